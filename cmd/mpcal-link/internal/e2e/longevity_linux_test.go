package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"golang.org/x/sync/errgroup"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
)

const (
	mebibyte     = 1 << 20
	restartTries = 7
)

// residentMiB adds up processes, and counts the program's pages in each.
func residentMiB(pids []int) (total float64) {
	for _, pid := range pids {
		var size, pages int
		text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
		if _, err := fmt.Sscan(string(text), &size, &pages); err == nil {
			total += float64(pages*os.Getpagesize()) / mebibyte
		}
	}
	return total
}

// footprint is the most that any one node took.
type footprint struct{ memory, disk float64 }

// watchFootprint samples the nodes until peak is called.
func (c *cluster) watchFootprint() (peak func() footprint) {
	var most footprint
	var sampler sync.WaitGroup
	ctx, stop := context.WithCancel(c.t.Context())
	nodes, dir := slices.Clone(c.Nodes), c.Plan.DataDir()
	sampler.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
			for _, node := range nodes {
				most.memory = max(most.memory, residentMiB(node.PIDs()))
				most.disk = max(most.disk, float64(diskBytes(filepath.Join(dir, fmt.Sprint("node", node.ID))))/mebibyte)
			}
		}
	})
	return func() footprint {
		stop()
		sampler.Wait()
		return most
	}
}

// timeRestart is the time from a start after kill -9 until every node serves.
func (c *cluster) timeRestart() time.Duration {
	c.killAll()
	began := time.Now()
	c.resume()
	return time.Since(began)
}

// overwrite sets 1,000 keys so many times in all.
func (c *cluster) overwrite(count int) footprint {
	host, port, _ := net.SplitHostPort(c.Nodes[0].Redis)
	peak := c.watchFootprint()
	load := exec.Command(installed(c.t, "redis-benchmark"), "-h", host, "-p", port, "-q", "-t", "set", "-r", "1000", "-d", "100", "-c", "64", "-P", "8", "-n", fmt.Sprint(count))
	if output, err := load.CombinedOutput(); err != nil {
		c.t.Fatalf("%v: %s", err, output)
	}
	return peak()
}

// BenchmarkHistory compares a store of 1,000 keys after 2,000,000 writes with one after 200,000.
// Memory and disk go up and down, so each is its peak during the last 200,000 writes.
// The two take turns to restart, so that a drift in the machine's speed touches both.
func BenchmarkHistory(b *testing.B) {
	for _, p := range providers {
		b.Run(p.name, func(b *testing.B) {
			old := composePlan(b, launch.Plan{Composition: p.name + "+kv", Nodes: p.nodes})
			old.overwrite(1_800_000)
			late := old.overwrite(200_000)
			young := composePlan(b, launch.Plan{Composition: p.name + "+kv", Nodes: p.nodes})
			early := young.overwrite(200_000)
			restarts := map[*cluster][]time.Duration{}
			for range restartTries {
				for _, c := range []*cluster{young, old} {
					// A start replays the log since the last snapshot, so the tries are spread over the writes between two.
					c.overwrite(4_000)
					restarts[c] = append(restarts[c], c.timeRestart())
				}
			}
			if revision := get(b, old.clients[0], "any").Header.Revision; revision < 2_000_000 {
				b.Fatalf("the store is at revision %d", revision)
			}
			b.ReportMetric(0, "ns/op")
			for name, pair := range map[string][2]float64{"MiB-memory": {early.memory, late.memory}, "MiB-disk": {early.disk, late.disk},
				"s-restart": {medianSeconds(restarts[young]), medianSeconds(restarts[old])}} {
				b.ReportMetric(pair[1], name)
				b.ReportMetric(pair[1]/pair[0], name+"-ratio")
			}
		})
	}
}

// BenchmarkLargeStore writes 1 GiB while a node is down, and then brings that node up to date beside a client that writes.
func BenchmarkLargeStore(b *testing.B) {
	for _, p := range providers {
		b.Run(p.name+"/ascending", func(b *testing.B) { p.measureLargeStore(b, 1) })
	}
	b.Run("raft/scattered", func(b *testing.B) { providers[0].measureLargeStore(b, 7919) })
}

// measureLargeStore writes keys that are stride apart. Scattered ones cost Badger more compaction.
func (p provider) measureLargeStore(b *testing.B, stride int) {
	const keys, valueBytes, perTxn = 1 << 18, 4 << 10, 32
	valueOf := func(i int) string {
		value := make([]byte, valueBytes)
		_, _ = rand.NewChaCha8([32]byte{byte(i), byte(i >> 8), byte(i >> 16)}).Read(value)
		return string(value)
	}
	keyOf := func(i int) string { return numberedKey("large/", i*stride%keys) }
	c := composePlan(b, launch.Plan{Composition: p.name + "+kv", Nodes: p.nodes})
	absent := (c.reportedLeader(p.name) + 1) % p.nodes
	client := c.clients[(absent+1)%p.nodes]
	comeBack := c.keepDown(p, absent)
	loading, began := c.watchFootprint(), time.Now()
	var writers errgroup.Group
	writers.SetLimit(16)
	for first := 0; first < keys; first += perTxn {
		writers.Go(func() error {
			var puts []clientv3.Op
			for i := first; i < first+perTxn; i++ {
				puts = append(puts, clientv3.OpPut(keyOf(i), valueOf(i)))
			}
			_, err := client.Txn(b.Context()).Then(puts...).Commit()
			return err
		})
	}
	check(b, writers.Wait())
	b.ReportMetric(time.Since(began).Seconds(), "s-load")
	loaded := loading()

	began = time.Now()
	c.Nodes[absent] = comeBack()
	catchingUp := c.watchFootprint()
	var slowest time.Duration
	for behind := true; behind; {
		asked := time.Now()
		revision := put(b, client, "meanwhile", "v")
		slowest = max(slowest, time.Since(asked))
		behind = get(b, c.clients[absent], "meanwhile", clientv3.WithSerializable()).Header.Revision < revision-1
		time.Sleep(20 * time.Millisecond)
	}
	b.ReportMetric(time.Since(began).Seconds(), "s-catch-up")
	for i := 0; i < keys; i += 61 {
		wantValue(b, c.clients[absent], keyOf(i), valueOf(i))
	}
	if count := get(b, c.clients[absent], "large/", clientv3.WithPrefix(), clientv3.WithCountOnly()).Count; count != keys {
		b.Fatalf("the node has %d keys of %d", count, keys)
	}
	caughtUp := catchingUp()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(slowest.Seconds(), "s-slowest-write")
	b.ReportMetric(max(loaded.memory, caughtUp.memory), "MiB-memory")
	b.ReportMetric(max(loaded.disk, caughtUp.disk), "MiB-disk")
	var restarts []time.Duration
	for range restartTries {
		restarts = append(restarts, c.timeRestart())
	}
	b.ReportMetric(medianSeconds(restarts), "s-restart")
}

// keepDown kills a node, and holds compose still so that it starts no other. comeBack returns the node once it runs.
func (c *cluster) keepDown(p provider, node int) (comeBack func() launch.Node) {
	killed := c.Nodes[node]
	c.kill(killed.PIDs()...)
	if p.awaitsDeath {
		put(c.t, c.clients[(node+1)%len(c.Nodes)], "confirmed", "death")
	}
	thaw := c.freeze(c.PID())
	return func() (back launch.Node) {
		thaw()
		eventually(c.t, func() error {
			output, _ := exec.Command(c.Plan.Binary, "status", "--json", "--data", c.Plan.DataDir()).Output()
			var status struct{ Nodes []launch.Node }
			if err := json.Unmarshal(output, &status); err != nil {
				return err
			}
			if back = status.Nodes[node]; len(back.PIDs()) != len(killed.PIDs()) {
				return fmt.Errorf("node %d has the processes %v", killed.ID, back.PIDs())
			}
			return nil
		})
		return back
	}
}
