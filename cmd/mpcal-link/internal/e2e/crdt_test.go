//go:build unix

package e2e

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
)

// A replica is one node of crdt+sets. Its own cluster file gives it a cable to each peer.
type replica struct {
	*redis.Client
	t        *testing.T
	id       int
	dir      string
	cables   map[int]*cable // by the peer's id
	compose  *launch.Process
	provoked []string // failures that its log may hold
}

func startReplicas(t *testing.T, count int) (replicas []*replica) {
	t.Helper()
	var addresses [][]string // redis, crdt-network and http
	for node := range count {
		free, err := launch.FreeAddresses(net.IPv4(127, 0, 1, byte(node+2)).String(), 3)
		if err != nil {
			t.Skipf("needs more loopback addresses: %v", err)
		}
		addresses = append(addresses, free)
	}
	for node := range count {
		r := &replica{Client: goRedis(t, addresses[node][0]), t: t, id: node + 1, dir: t.TempDir(), cables: map[int]*cable{}}
		text := "name = \"baskets\"\n"
		for peer, its := range addresses {
			network := its[1]
			if peer != node {
				r.cables[peer+1] = newCable(t, network)
				network = r.cables[peer+1].address()
			}
			text += fmt.Sprintf("[[node]]\nid = %d\nredis = %q\ncrdt-network = %q\nhttp = %q\n", peer+1, its[0], network, its[2])
		}
		check(t, os.WriteFile(filepath.Join(r.dir, "cluster.toml"), []byte(text), 0o600))
		r.start()
		t.Cleanup(func() {
			r.compose.Stop()
			wantCleanLog(t, r.compose, r.provoked...)
		})
		replicas = append(replicas, r)
	}
	return replicas
}

func (r *replica) data() string { return filepath.Join(r.dir, "data") }

func (r *replica) start(flags ...string) {
	r.t.Helper()
	cmd := exec.Command(binary(r.t), "compose", "crdt+sets", "--unchecked", "--cluster", "cluster.toml", "--node", strconv.Itoa(r.id), "--data", "data",
		"--set", "crdt.Page=10000")
	cmd.Args, cmd.Dir = append(cmd.Args, flags...), r.dir
	var err error
	r.compose, err = launch.Start(cmd, filepath.Join(r.dir, "log"))
	check(r.t, err)
	eventually(r.t, func() error { return exec.Command(binary(r.t), "status", "--data", r.data()).Run() })
}

// setApart cuts or mends the cables between a replica and some others.
func (r *replica) setApart(apart bool, others ...*replica) {
	for _, other := range others {
		r.cables[other.id].setCut(apart)
		other.cables[r.id].setCut(apart)
	}
}

// basket shows all that the tests below write.
func basket(t *testing.T, client *redis.Client) string {
	ctx := bounded(t)
	fruit, err := client.SMembers(ctx, "fruit").Result()
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("%v, %d seeds, %s visits", fruit, client.SCard(ctx, "seeds").Val(), client.Get(ctx, "visits").Val())
}

func awaitBasket(t *testing.T, want string, replicas ...*replica) {
	t.Helper()
	for _, r := range replicas {
		eventually(t, func() error {
			if got := basket(t, r.Client); got != want {
				return fmt.Errorf("node %d has %s, want %s", r.id, got, want)
			}
			return nil
		})
	}
}

func numberedMembers(from, to int) (members []string) {
	for i := from; i < to; i++ {
		members = append(members, strconv.Itoa(i))
	}
	return members
}

func TestReplicasConvergeAfterAPartitionHeals(t *testing.T) {
	t.Parallel()
	all, ctx := startReplicas(t, 3), bounded(t)
	alone, second, third := all[0], all[1], all[2]
	wantReply(t, alone.SAdd(ctx, "fruit", "apple", "pear", "plum"), "3")
	wantReply(t, second.SAdd(ctx, "seeds", numberedMembers(0, 500)), "500")
	wantReply(t, third.IncrBy(ctx, "visits", 1), "1")
	awaitBasket(t, "[apple pear plum], 500 seeds, 1 visits", all...)

	alone.setApart(true, second, third)
	wantReply(t, alone.SAdd(ctx, "fruit", "apple", "fig"), "1")
	wantReply(t, alone.SRem(ctx, "fruit", "pear", "lime"), "1")
	wantReply(t, alone.IncrBy(ctx, "visits", 10), "11")
	wantReply(t, alone.SAdd(ctx, "either", "a member"), "1")
	wantReply(t, second.SRem(ctx, "fruit", "apple", "plum"), "2")
	wantReply(t, second.SAdd(ctx, "fruit", "lime"), "1")
	wantReply(t, second.SRem(ctx, "seeds", numberedMembers(0, 300)), "300")
	wantReply(t, third.SAdd(ctx, "seeds", numberedMembers(500, 1500)), "1000")
	wantReply(t, third.IncrBy(ctx, "visits", -100), "-99")
	wantReply(t, third.IncrBy(ctx, "either", 7), "7")
	awaitBasket(t, "[lime pear], 1200 seeds, -99 visits", second, third)

	// A restart forgets which keys the updates touched, so the third has to send a copy, of several pages.
	third.compose.Stop()
	third.start()
	awaitBasket(t, "[lime pear], 1200 seeds, -99 visits", third)
	awaitBasket(t, "[apple fig plum], 500 seeds, 11 visits", alone)

	// The second hears of the first only through the third. The add of apple wins over the remove that had not seen it.
	alone.setApart(false, third)
	awaitBasket(t, "[apple fig lime], 1200 seeds, -89 visits", all...)
	for _, r := range all {
		wantReply(t, r.SMembers(ctx, "either"), "[a member]")
		wantReply(t, r.Get(ctx, "either"), "7")
	}

	alone.setApart(false, second)
	wantReply(t, second.SRem(ctx, "fruit", "apple"), "1")
	awaitBasket(t, "[fig lime], 1200 seeds, -89 visits", all...)
}

func TestReplicaOnAnOldCopyOfItsFolderIsToldSoAndIsReplaced(t *testing.T) {
	t.Parallel()
	all, ctx := startReplicas(t, 2), bounded(t)
	restored, old := all[0], filepath.Join(t.TempDir(), "old")
	restored.compose.Stop()
	check(t, os.CopyFS(old, os.DirFS(restored.data())))
	restored.start()
	wantReply(t, restored.IncrBy(ctx, "visits", 1), "1")
	awaitBasket(t, "[], 0 seeds, 1 visits", all...)

	restored.compose.Stop()
	check(t, os.RemoveAll(restored.data()))
	check(t, os.Rename(old, restored.data()))
	restored.setApart(true, all[1])
	restored.start()
	restored.setApart(false, all[1])
	const cause = "its data folder is an old copy"
	restored.provoked = []string{cause}
	eventually(t, func() error {
		if !strings.Contains(restored.compose.Log(), cause) {
			return errors.New("the log does not name the cause")
		}
		return nil
	})
	awaitBasket(t, "[], 0 seeds, 1 visits", all[1])

	// The replacement takes its own share back, and adds to it under a tag that its peer has not seen.
	wantReply(t, all[1].SAdd(ctx, "seeds", numberedMembers(0, 500)), "500")
	restored.compose.Stop()
	check(t, os.RemoveAll(restored.data()))
	restored.start("--replace=1")
	wantReply(t, restored.IncrBy(ctx, "visits", 10), "11")
	awaitBasket(t, "[], 500 seeds, 11 visits", all...)
}

func TestEachIncrementCountsOnceThroughKills(t *testing.T) {
	t.Parallel()
	steps := filepath.Join(t.TempDir(), "steps")
	c, ctx := composePlan(t, launch.Plan{Composition: "crdt+sets", Nodes: 2, Record: steps}), bounded(t)
	client := redis.NewClient(&redis.Options{Addr: c.Nodes[0].Redis, MaxRetries: -1})
	defer client.Close()
	var answered, unknown atomic.Int64
	var stop atomic.Bool
	var writers sync.WaitGroup
	defer writers.Wait()
	defer stop.Store(true)
	for range 4 {
		writers.Go(func() {
			for !stop.Load() {
				if client.IncrBy(ctx, "visits", 1).Err() == nil {
					answered.Add(1)
				} else {
					unknown.Add(1)
				}
			}
		})
	}
	// sets outlives its provider, and must find out whether its update did.
	for range 3 {
		goal := answered.Load() + 20
		eventually(t, func() error {
			if count := answered.Load(); count < goal {
				return fmt.Errorf("%d increments are answered, want %d", count, goal)
			}
			return nil
		})
		c.awaitAllNodes()
		c.kill(c.plugin(0, "crdt"))
	}
	stop.Store(true)
	writers.Wait()

	c.awaitAllNodes()
	c.killAll()
	c.Plan.Fuse = true
	c.resume()
	count, err := goRedis(t, c.Nodes[0].Redis).Get(ctx, "visits").Int64()
	check(t, err)
	if count < answered.Load() || count > answered.Load()+unknown.Load() {
		t.Errorf("the count is %d, after %d increments that were answered and %d that were not", count, answered.Load(), unknown.Load())
	}
	awaitBasket(t, fmt.Sprintf("[], 0 seeds, %d visits", count), &replica{Client: goRedis(t, c.Nodes[1].Redis), id: 2})
	wantTrace(t, steps, 0, "ok: every recorded step fits")
}

func TestCRDTUnderKVIsRefusedWithTheReason(t *testing.T) {
	cmd := exec.CommandContext(bounded(t), binary(t), "compose", "crdt+kv", "--port=0")
	cmd.Dir = t.TempDir()
	output, _ := cmd.CombinedOutput()
	reasons := []string{"MergedView, which crdt provides, does not fit TotalOrder, which kv requires",
		"in no agreed order.", "TotalOrder says: Every node is handed the same commands in the same order"}
	if cmd.ProcessState.ExitCode() != 1 || slices.ContainsFunc(reasons, func(why string) bool { return !strings.Contains(string(output), why) }) {
		t.Errorf("compose: %v, and output\n%s\nwant status 1 and %q", cmd.ProcessState, output, reasons)
	}
	wantEmpty(t, cmd.Dir)
}
