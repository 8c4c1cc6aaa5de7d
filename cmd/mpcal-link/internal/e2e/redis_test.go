//go:build unix

package e2e

import (
	"fmt"
	"net"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	clientv3 "go.etcd.io/etcd/client/v3"
)

// goRedis has the default options, with which it may send a command again.
func goRedis(t testing.TB, address string) *redis.Client {
	client := redis.NewClient(&redis.Options{Addr: address})
	t.Cleanup(func() { client.Close() })
	return client
}

// redisTool runs redis-cli or redis-benchmark.
func redisTool(t *testing.T, program, address, args, input string) string {
	t.Helper()
	host, port, err := net.SplitHostPort(address)
	check(t, err)
	cmd := exec.CommandContext(bounded(t), installed(t, program), append([]string{"-h", host, "-p", port}, strings.Fields(args)...)...)
	cmd.Env, cmd.Stdin = []string{}, strings.NewReader(input)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", program, args, err, output)
	}
	return string(output)
}

// wantReply compares what go-redis makes of a command's reply.
func wantReply[T any](t *testing.T, command interface{ Result() (T, error) }, want string) {
	t.Helper()
	value, err := command.Result()
	got := fmt.Sprint(value)
	if err != nil {
		got = err.Error()
	}
	if got != want {
		t.Errorf("got %.200q, want %.200q", got, want)
	}
}

func TestGoRedisSharesEtcdsDataAndKeepsItThroughAKill(t *testing.T) {
	t.Parallel()
	c, ctx := compose(t, 3), bounded(t)
	first, second := goRedis(t, c.Nodes[0].Redis), goRedis(t, c.Nodes[1].Redis)
	wantReply(t, first.Ping(ctx), "PONG")
	put(t, c.clients[2], "n", "41")
	wantReply(t, first.Incr(ctx, "n"), "42")
	wantReply(t, second.SetNX(ctx, "n", 1, 0), "false")
	wantReply(t, second.SetXX(ctx, "n", 7, 0), "true")
	wantReply(t, first.MSet(ctx, "a", "1", "b", "\x00\xff\r\n", "", "no name"), "OK")
	wantReply(t, second.Get(ctx, "missing"), redis.Nil.Error())
	wantReply(t, second.Del(ctx, "a", "missing"), "1")
	wantReply(t, first.Exists(ctx, "a", "b", "n"), "2")

	wantReply(t, first.Set(ctx, "n", 0, patience), "ERR syntax error: SET takes NX or XX here, and EX is not supported")
	wantReply(t, first.LPush(ctx, "n", 1), "ERR unknown command 'lpush', with args beginning with: 'n' '1' ")
	_, err := first.TxPipelined(ctx, func(p redis.Pipeliner) error { return p.Incr(ctx, "n").Err() })
	wantError(t, "a transaction", err, "unknown command 'multi'")
	wantReply(t, first.Get(ctx, "n"), "7")

	// Five requests have changed something.
	all := get(t, c.clients[2], "", clientv3.WithPrefix())
	var pairs []string
	for _, kv := range all.Kvs {
		pairs = append(pairs, fmt.Sprintf("%s=%q created %d changed %d version %d", kv.Key, kv.Value, kv.CreateRevision, kv.ModRevision, kv.Version))
	}
	want := `6 [b="\x00\xff\r\n" created 5 changed 5 version 1 n="7" created 2 changed 4 version 3]`
	if got := fmt.Sprint(all.Header.Revision, pairs); got != want {
		t.Errorf("etcd's API shows %s, want %s", got, want)
	}

	c.killAll()
	c.resume()
	wantReply(t, goRedis(t, c.Nodes[2].Redis).MGet(ctx, "a", "b", "n", ""), "[<nil> \x00\xff\r\n 7 no name]")
}

func TestRedisCommandsAtTheirLimits(t *testing.T) {
	t.Parallel()
	heavy(t)
	c, ctx := compose(t, 1), bounded(t)
	client := goRedis(t, c.Nodes[0].Redis)
	longest, large := strings.Repeat("k", 64_000), strings.Repeat("v", 2<<20-65_000)
	wantReply(t, client.Set(ctx, longest, large, 0), "OK")
	wantReply(t, client.MSet(ctx, "a", 1, longest+"k", 2), "ERR key is too long: 64001 bytes, and the limit is 64000")
	wantReply(t, client.Set(ctx, "a", large+large, 0), "ERR Protocol error: command is larger than 2097152 bytes")
	wantReply(t, client.Exists(ctx, "a"), "0")

	// Two reads pass the limit on a request only together, and a third asks for 200 GB.
	wantReply(t, client.Set(ctx, "v", large, 0), "OK")
	patient := client.WithTimeout(patience)
	pipeline := patient.Pipeline()
	before := pipeline.Incr(ctx, "n")
	first := pipeline.MGet(ctx, slices.Repeat([]string{"v"}, 17)...)
	second := pipeline.MGet(ctx, slices.Repeat([]string{"v"}, 17)...)
	huge := pipeline.MGet(ctx, slices.Repeat([]string{"v"}, 100_000)...)
	after := pipeline.Incr(ctx, "n")
	_, _ = pipeline.Exec(ctx)
	wantReply(t, before, "1")
	for _, read := range []*redis.SliceCmd{first, second} {
		if values, err := read.Result(); len(values) != 17 || values[16] != large {
			t.Errorf("got %d values (%v), want 17 large ones", len(values), err)
		}
	}
	wantReply(t, huge, "ERR the values come to more than 67108864 bytes; ask for fewer keys")
	wantReply(t, after, "2")

	var keys, pairs []string
	for i := range 3000 {
		keys, pairs = append(keys, strconv.Itoa(i)), append(pairs, strconv.Itoa(i), "")
	}
	wantReply(t, client.MSet(ctx, pairs), "OK")
	c.Stop() // which saves the store
	c.resume()
	client = goRedis(t, c.Nodes[0].Redis)
	wantReply(t, client.Get(ctx, longest), large)
	wantReply(t, client.Del(ctx, append(keys, longest)...), "3001")
}

func TestRedisTools(t *testing.T) {
	t.Parallel()
	c := compose(t, 3)
	for i, step := range []struct{ program, args, input, want string }{
		{"redis-cli", "set fruit apple", "", "OK\n"},
		{"redis-cli", "--no-raw mget fruit none", "", "1) \"apple\"\n2) (nil)\n"},
		{"redis-cli", "-3 get fruit", "", "apple\n"},
		{"redis-cli", "", "incr n\nincr fruit\nincr n\n", "1\nERR value is not an integer or out of range\n\n2\n"},
		{"redis-cli", "--pipe", strings.Repeat("incr n\r\n", 1000), "errors: 0, replies: 1000\n"},
		{"redis-cli", "get n", "", "1002\n"},
		{"redis-benchmark", "-t ping,set,get,mset -n 400 -c 5 -P 8 -r 100 --csv", "", `"MSET (10 keys)",`},
		{"redis-benchmark", "-t incr -n 200 -c 10 --csv", "", `"INCR",`},
		{"redis-cli", "get counter:__rand_int__", "", "200\n"},
	} {
		if output := redisTool(t, step.program, c.Nodes[i%3].Redis, step.args, step.input); !strings.Contains(output, step.want) {
			t.Errorf("%s %s printed\n%s\nwant %q", step.program, step.args, output, step.want)
		}
	}
}

// With the client's retries left on, a reply that invited one would show as a count that is too high.
func TestRedisWithoutAMajorityAnswersInTimeAndAppliesOnce(t *testing.T) {
	t.Parallel()
	heavy(t)
	c, ctx := compose(t, 3), bounded(t)
	client := goRedis(t, c.Nodes[0].Redis)
	wantReply(t, client.Incr(ctx, "n"), "1")
	thaw := c.freeze(append(c.Nodes[1].PIDs(), c.Nodes[2].PIDs()...)...)
	wantReply(t, client.Incr(ctx, "n"), "ERR timed out: the command may or may not take effect")
	wantReply(t, client.Incr(ctx, "n"), "ERR not run: the store has yet to answer a command that timed out")
	thaw()
	eventually(t, func() error { return client.Get(ctx, "n").Err() })
	wantReply(t, client.Get(ctx, "n"), "2")
}
