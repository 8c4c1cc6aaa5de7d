//go:build unix

package e2e

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
)

func oneSetsNode(t *testing.T) (address string) {
	t.Helper()
	return composePlan(t, launch.Plan{Composition: "crdt+sets", Nodes: 1}).Nodes[0].Redis
}

func TestOneSetsNodeAnswersRandomPipelinesAsRedisDoes(t *testing.T) {
	t.Parallel()
	theirs, ours := goRedis(t, startRedisServer(t)), goRedis(t, oneSetsNode(t))
	random := rand.New(rand.NewPCG(*seed, 0))
	var transcript []string
	for round := range 200 {
		pipeline := make([][]string, 1+random.IntN([]int{1, 5, 30, 400}[round%50/16]))
		for i := range pipeline {
			pipeline[i] = randomSetsCommand(random, round/10)
		}
		got, want := repliesTo(t, ours, pipeline), repliesTo(t, theirs, pipeline)
		if !slices.Equal(got, want) {
			t.Fatalf("seed %d, pipeline %d: %q\ngot  %q\nwant %q", *seed, round, pipeline, got, want)
		}
		transcript = append(transcript, want...)
	}
	for _, reply := range []string{"WRONGTYPE", "not an integer", "for 'sadd' command", "redis: nil", "[]", `"/" "0"`, `"-`} {
		if !slices.ContainsFunc(transcript, func(line string) bool { return strings.Contains(line, reply) }) {
			t.Errorf("seed %d never led to %q", *seed, reply)
		}
	}
}

// randomSetsCommand takes new names in each era, since a counter stays one for good.
func randomSetsCommand(random *rand.Rand, era int) []string {
	pick := func(words ...string) string { return words[random.IntN(len(words))] }
	verb := pick("sadd", "SADD", "sadd", "srem", "srem", "smembers", "sismember", "scard", "get", "incrby")
	command := []string{verb, strings.Repeat("\xff", era) + pick("", "a", "a/", "a0", "a\x00", "1:a", "c", "\r\n")}
	count := map[string]int{"sadd": 2, "SADD": 1, "srem": 3, "sismember": 1}[verb]
	if random.IntN(15) == 0 {
		count = random.IntN(3)
	}
	for range count {
		command = append(command, pick("", "/", "0", "x", "x\x00", "\xff"))
	}
	if verb == "incrby" {
		command = append(command, pick("1", "0", "-7", "1000000000000", "+1", "01", "-0", "1.0", "", "9223372036854775808"))
	}
	return command
}

// repliesTo sorts members, which Redis gives in any order.
func repliesTo(t *testing.T, client *redis.Client, commands [][]string) (replies []string) {
	pipeline, ctx := client.Pipeline(), bounded(t)
	var sent []*redis.Cmd
	for _, command := range commands {
		var words []any
		for _, word := range command {
			words = append(words, word)
		}
		sent = append(sent, pipeline.Do(ctx, words...))
	}
	_, _ = pipeline.Exec(ctx) // each command has its own error
	for _, command := range sent {
		if members, err := command.StringSlice(); err == nil {
			slices.Sort(members)
			replies = append(replies, fmt.Sprintf("%q", members))
		} else {
			replies = append(replies, fmt.Sprintf("%#v %v", command.Val(), command.Err()))
		}
	}
	return replies
}

func TestSetsCommandsAtTheirLimits(t *testing.T) {
	t.Parallel()
	address, ctx := oneSetsNode(t), bounded(t)
	client := goRedis(t, address)

	const share = math.MaxInt64 / 2
	const overflow = "ERR increment or decrement would overflow this node's share of the counter"
	wantReply(t, client.IncrBy(ctx, "n", math.MinInt64), overflow)
	wantReply(t, client.Get(ctx, "n"), redis.Nil.Error())
	wantReply(t, client.IncrBy(ctx, "n", share), fmt.Sprint(share))
	wantReply(t, client.IncrBy(ctx, "n", 1), overflow)
	wantReply(t, client.IncrBy(ctx, "n", -2*share), fmt.Sprint(-share))
	wantReply(t, client.IncrBy(ctx, "n", -1), overflow)

	name := strings.Repeat("k", 63_997)
	wantReply(t, client.SAdd(ctx, name, "ok", "long"), "ERR key is too long: 64001 bytes with its member, and the limit is 64000")
	wantReply(t, client.SAdd(ctx, name, numberedMembers(0, 200)),
		"ERR too many members: with the key they take 12868711 bytes, and the limit for one command is 8388608")
	wantReply(t, client.SCard(ctx, name), "0")
	wantReply(t, client.SAdd(ctx, name, "max"), "1")
	wantReply(t, client.Del(ctx, "n"), "ERR unknown command 'del', with args beginning with: 'n' ")

	// Together these are more than one request holds. They write nothing, so they take no time on the disk.
	absent := append([]string{"srem", name}, numberedMembers(0, 100)...)
	replies := repliesTo(t, client, [][]string{absent, {"srem", name, "max"}, absent, {"scard", name}, absent})
	if want := []string{"0 <nil>", "1 <nil>", "0 <nil>", "0 <nil>", "0 <nil>"}; !slices.Equal(replies, want) {
		t.Errorf("got %q, want %q", replies, want)
	}

	redisTool(t, "redis-benchmark", address, "-t sadd -n 500 -c 5 -P 10 -q", "")
	if got := redisTool(t, "redis-cli", address, "smembers myset", ""); got != "element:__rand_int__\n" {
		t.Errorf("redis-cli printed %q", got)
	}
}
