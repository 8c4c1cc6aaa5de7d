//go:build unix

package e2e

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
)

// A contender is a cluster whose elections are measured: ours, or etcd's.
type contender struct {
	clients []*clientv3.Client // each talks to one node only
	// kill returns once the node is dead. It stays so until revive, which returns once all serve.
	kill func(node int) (revive func())
}

// eachContender runs raft+kv and then etcd, on 3 and on 5 nodes. Only one cluster is up at a time.
func eachContender(b *testing.B, measure func(*testing.B, contender)) {
	for _, nodes := range []int{3, 5} {
		b.Run(fmt.Sprintf("nodes=%d/raft", nodes), func(b *testing.B) {
			c := compose(b, nodes)
			measure(b, contender{clients: c.clients, kill: func(node int) func() {
				thaw := c.freeze(c.PID()) // or compose would start the node again
				c.kill(c.Nodes[node].PIDs()...)
				return func() { thaw(); c.awaitAllNodes() }
			}})
		})
		b.Run(fmt.Sprintf("nodes=%d/etcd", nodes), func(b *testing.B) {
			etcd, err := launch.StartEtcd(b.Context(), installed(b, "etcd"), b.TempDir(), nodes)
			check(b, err)
			defer etcd.Stop()
			peer := contender{kill: func(node int) func() {
				restart := etcd.Kill(node)
				return func() { check(b, restart(b.Context())) }
			}}
			for _, endpoint := range etcd.Endpoints {
				peer.clients = append(peer.clients, dial(b, endpoint))
			}
			measure(b, peer)
		})
	}
}

// BenchmarkFailover times from killing the leader until a write that was sent after that is acknowledged. An iteration is 20 kills.
func BenchmarkFailover(b *testing.B) {
	eachContender(b, func(b *testing.B, c contender) {
		var gaps []time.Duration
		random := rand.New(rand.NewPCG(1, 0))
		for b.Loop() {
			for range 20 {
				gaps = append(gaps, c.failOver(b, random))
			}
		}
		slices.Sort(gaps)
		quick, _ := slices.BinarySearch(gaps, time.Second)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(gaps[len(gaps)/2].Seconds(), "s/median")
		b.ReportMetric(gaps[len(gaps)-1].Seconds(), "s/max")
		b.ReportMetric(float64(len(gaps)-quick), "over-1s")
	})
}

// failOver sends the followers a write every 10 ms without waiting for the last, since etcd never answers one that a dead leader was sent.
func (c contender) failOver(b *testing.B, random *rand.Rand) time.Duration {
	for _, client := range c.clients {
		put(b, client, "k", "v")
	}
	leader := leaderAmong(b, c.clients)
	followers := slices.Delete(slices.Clone(c.clients), leader, leader+1)

	ctx, cancel := context.WithCancel(bounded(b))
	var dead atomic.Bool
	var writers sync.WaitGroup
	resumed := make(chan time.Time, 1)
	writers.Go(func() {
		for i, tick := 0, time.Tick(10*time.Millisecond); ctx.Err() == nil; i++ {
			<-tick
			counts := dead.Load()
			writers.Go(func() {
				if _, err := followers[i%len(followers)].Put(ctx, "k", "v"); err == nil && counts {
					select {
					case resumed <- time.Now():
					default:
					}
				}
			})
		}
	})
	time.Sleep(time.Second + time.Duration(random.IntN(100))*time.Millisecond) // to any point between heartbeats
	killed := time.Now()
	revive := c.kill(leader)
	dead.Store(true)
	defer func() { cancel(); writers.Wait(); revive() }()
	select {
	case at := <-resumed:
		return at.Sub(killed)
	case <-ctx.Done():
		b.Fatal("writes did not resume")
		return 0
	}
}

// BenchmarkElectionsUnderLoad counts the terms that begin while 64 clients write 100-byte values to 1,000 keys. An iteration is 30 seconds.
func BenchmarkElectionsUnderLoad(b *testing.B) {
	eachContender(b, func(b *testing.B, c contender) {
		term := func() (latest uint64) {
			for _, client := range c.clients {
				latest = max(latest, leadership(b, client).term)
			}
			return latest
		}
		before, value := term(), strings.Repeat("v", 100)
		var writes atomic.Int64
		for b.Loop() {
			ctx, cancel := context.WithTimeout(b.Context(), 30*time.Second)
			var writers sync.WaitGroup
			for i := range 64 {
				random := rand.New(rand.NewPCG(1, uint64(i)))
				writers.Go(func() {
					for ctx.Err() == nil {
						if _, err := c.clients[i%len(c.clients)].Put(ctx, numberedKey("key", random.IntN(1000)), value); err == nil {
							writes.Add(1)
						}
					}
				})
			}
			writers.Wait()
			cancel()
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(float64(term()-before), "elections")
		b.ReportMetric(float64(writes.Load())/b.Elapsed().Seconds(), "writes/s")
	})
}
