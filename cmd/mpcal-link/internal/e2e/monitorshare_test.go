//go:build unix

package e2e

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// BenchmarkMonitorShare sets the time that all three monitors spend on a write beside the time that the cluster
// takes for one. It errs against the monitor: it adds up work that three hosts do at once, and batches no events.
func BenchmarkMonitorShare(b *testing.B) {
	const nodes, clients, valueBytes = 3, 256, 100
	for _, fuse := range []bool{false, true} {
		b.Run(fmt.Sprint("fuse=", fuse), func(b *testing.B) {
			c := composePlan(b, launch.Plan{Composition: "raft+kv", Nodes: nodes, Fuse: fuse})
			value := strings.Repeat("v", valueBytes)
			var writers errgroup.Group
			var begun atomic.Int64
			b.ResetTimer()
			for i := range clients {
				writers.Go(func() (err error) {
					for err == nil && begun.Add(1) <= int64(b.N) {
						_, err = c.clients[i%nodes].Put(b.Context(), numberedKey("key", i), value)
					}
					return err
				})
			}
			check(b, writers.Wait())
			b.StopTimer()
			watching := monitorTime(b, nodes, b.N, []byte(value))
			b.ReportMetric(float64(watching.Nanoseconds())/float64(b.N), "monitor-ns/op")
			b.ReportMetric(100*watching.Seconds()/b.Elapsed().Seconds(), "monitor-%")
		})
	}
}

// monitorTime measures the events of so many writes: for each, a Propose on one node and an Accept on every node.
func monitorTime(b *testing.B, nodes, writes int, command []byte) time.Duration {
	parcel := func(name string, args ...*pluginv1.Argument) []byte {
		encoded, err := proto.Marshal(&pluginv1.Events{Events: []*pluginv1.Event{{Name: name, Arguments: args}}})
		check(b, err)
		return encoded
	}
	index := func(i int) *pluginv1.Argument {
		return &pluginv1.Argument{Kind: &pluginv1.Argument_Integer{Integer: int64(i)}}
	}
	cmd := &pluginv1.Argument{Kind: &pluginv1.Argument_Opaque{Opaque: command}}
	propose, accepts := parcel("Propose", cmd), make([][]byte, writes)
	for i := range accepts {
		accepts[i] = parcel("Accept", index(i+1), cmd)
	}
	monitors := make([]*core.Monitor, nodes)
	for i := range monitors {
		monitor, err := core.NewMonitor(&pluginv1.Port{Contract: "TotalOrder", Version: 1}, nodes)
		check(b, err)
		check(b, monitor.Check(false, parcel("Resume", index(0))))
		monitors[i] = monitor
	}

	began := time.Now()
	for i, accept := range accepts {
		err := monitors[i%nodes].Check(false, propose)
		for node := 0; node < nodes && err == nil; node++ {
			err = monitors[node].Check(true, accept)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
	return time.Since(began)
}
