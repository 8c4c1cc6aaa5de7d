//go:build unix

package e2e

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"github.com/redis/go-redis/v9"
)

// A twoKeys is the numbers under the keys a and b, with 0 for a missing one.
type twoKeys struct{ a, b int64 }

type redisCall struct {
	verb string
	n    int64
}

// step gives the state after a call, and its reply.
func (c redisCall) step(s twoKeys) (twoKeys, string) {
	switch c.verb {
	case "incr":
		return twoKeys{s.a + 1, s.b}, fmt.Sprint(s.a + 1)
	case "mset":
		return twoKeys{c.n, c.n}, "OK"
	case "del":
		return twoKeys{}, fmt.Sprint(min(s.a, 1) + min(s.b, 1))
	case "setnx":
		if s.b == 0 {
			return twoKeys{s.a, c.n}, "true"
		}
		return s, "false"
	}
	return s, fmt.Sprint(s)
}

// send returns "" if the outcome is unknown.
func (c redisCall) send(ctx context.Context, client *redis.Client) string {
	switch c.verb {
	case "incr":
		return textIfKnown(client.Incr(ctx, "a").Result())
	case "mset":
		return textIfKnown(client.MSet(ctx, "a", c.n, "b", c.n).Result())
	case "del":
		return textIfKnown(client.Del(ctx, "a", "b").Result())
	case "setnx":
		return textIfKnown(client.SetNX(ctx, "b", c.n, 0).Result())
	}
	values, err := client.MGet(ctx, "a", "b").Result()
	var numbers [2]int64
	for i, value := range values {
		numbers[i], _ = strconv.ParseInt(fmt.Sprint(value), 10, 64) // nil gives 0
	}
	return textIfKnown(twoKeys{numbers[0], numbers[1]}, err)
}

func textIfKnown[T any](reply T, err error) string {
	if err != nil {
		return ""
	}
	return fmt.Sprint(reply)
}

var twoKeysModel = porcupine.Model{
	Init: func() any { return twoKeys{} },
	Step: func(state, input, output any) (bool, any) {
		next, reply := input.(redisCall).step(state.(twoKeys))
		return output == "" || output == reply, next
	},
}

func TestRedisHistoryOverTwoKeysIsLinearizableThroughALeadersDeath(t *testing.T) {
	t.Parallel()
	heavy(t)
	c, began := compose(t, 3), time.Now()
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	var answered [3]atomic.Int64
	histories := make([][]porcupine.Operation, 6)
	for id := range histories {
		// A command that was sent again after a broken connection would be a second call.
		client := redis.NewClient(&redis.Options{Addr: c.Nodes[id%3].Redis, MaxRetries: -1, ReadTimeout: patience})
		running.Go(func() {
			defer client.Close()
			random := rand.New(rand.NewPCG(1, uint64(id)))
			verbs := []string{"mget", "mget", "mget", "incr", "incr", "mset", "setnx", "del"}
			for n, lost := int64(1), false; ctx.Err() == nil; n++ {
				call := redisCall{verbs[random.IntN(len(verbs))], (n*10 + int64(id)) * 1000}
				if lost { // each write with an unknown outcome doubles the search
					call.verb = "mget"
				}
				op := porcupine.Operation{Input: call, Call: int64(time.Since(began)), Return: math.MaxInt64}
				op.Output = call.send(t.Context(), client)
				if lost = op.Output == ""; !lost {
					op.Return = int64(time.Since(began))
					answered[id%3].Add(1)
				}
				if !lost || call.verb != "mget" {
					histories[id] = append(histories[id], op)
				}
			}
		})
	}
	progress := func() {
		for node := range answered {
			goal := answered[node].Load() + 100
			eventually(t, func() error {
				if left := goal - answered[node].Load(); left > 0 {
					return fmt.Errorf("node %d has %d more calls to answer", node+1, left)
				}
				return nil
			})
		}
	}
	progress()
	c.kill(c.Nodes[c.leader()].PIDs()...)
	progress()
	stop()
	running.Wait()

	history := slices.Concat(histories...)
	if result := porcupine.CheckOperationsTimeout(twoKeysModel, history, patience); result != porcupine.Ok {
		t.Fatalf("the history of %d calls is %s", len(history), result)
	}
	// The checker must refuse a read that saw half of an MSET.
	end := int64(time.Since(began))
	history = append(history,
		porcupine.Operation{Input: redisCall{"mset", 7}, Output: "OK", Call: end, Return: end + 2},
		porcupine.Operation{Input: redisCall{verb: "mget"}, Output: fmt.Sprint(twoKeys{0, 7}), Call: end, Return: end + 2})
	if result := porcupine.CheckOperationsTimeout(twoKeysModel, history, patience); result != porcupine.Illegal {
		t.Errorf("with a torn read added, the history is %s", result)
	}
}
