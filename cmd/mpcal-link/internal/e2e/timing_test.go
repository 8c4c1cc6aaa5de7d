//go:build unix

package e2e

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
)

// BenchmarkReadOneKey reads random keys from a small store and a large one in turns.
func BenchmarkReadOneKey(b *testing.B) {
	sizes := [2]int{1_000, 1_000_000}
	var clusters [2]*cluster
	for i, size := range sizes {
		clusters[i] = compose(b, 3)
		fill(b, clusters[i].clients[0], "key", size)
	}
	random := rand.New(rand.NewPCG(1, 0))
	var spent [2]time.Duration
	for b.Loop() {
		for i, c := range clusters {
			key, client := numberedKey("key", random.IntN(sizes[i])), c.clients[random.IntN(3)]
			began := time.Now()
			wantValue(b, client, key, key)
			spent[i] += time.Since(began)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(spent[0].Microseconds())/float64(b.N), "µs/read-of-1k")
	b.ReportMetric(float64(spent[1].Microseconds())/float64(b.N), "µs/read-of-1M")
	b.ReportMetric(float64(spent[1])/float64(spent[0]), "ratio")
}

// BenchmarkStart times a new cluster until `status` finds every node serving.
func BenchmarkStart(b *testing.B) {
	plan := launch.Plan{Binary: binary(b), Composition: "raft+kv", Nodes: 3}
	var total, slowest time.Duration
	for b.Loop() {
		plan.Dir = b.TempDir()
		began := time.Now()
		c, err := launch.Compose(b.Context(), plan)
		check(b, err)
		took := time.Since(began)
		total, slowest = total+took, max(slowest, took)
		c.Stop()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(total.Seconds()/float64(b.N), "s/start")
	b.ReportMetric(slowest.Seconds(), "s/slowest")
}

// BenchmarkIdle adds up compose, the hosts and the plugins of a cluster with connected clients.
func BenchmarkIdle(b *testing.B) {
	c := compose(b, 3)
	for _, client := range c.clients {
		put(b, client, "k", "v")
	}
	before, known := launch.CPUTime(c.PIDs())
	if !known {
		b.Skip("the CPU time of other processes is known on Linux only")
	}
	for b.Loop() {
		time.Sleep(10 * time.Second)
	}
	after, _ := launch.CPUTime(c.PIDs()) // a restart in between fails the benchmark at its end
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(100*float64(after-before)/float64(b.Elapsed()), "%core")
}
