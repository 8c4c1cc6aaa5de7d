//go:build unix

package e2e

import (
	"runtime"
	"testing"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
)

var fused = launch.Plan{Composition: "raft+kv", Nodes: 3, Fuse: true}

func TestFusedAndUnfusedOpenEachOthersData(t *testing.T) {
	t.Parallel()
	heavy(t)
	c := composePlan(t, fused)
	acknowledged := &ledger{revisions: map[string]int64{}}
	// Each form takes over once after a clean stop of the other, and once after its crash.
	for run, crash := range []bool{false, false, true, true} {
		wantProcesses(t, c)
		stop := acknowledged.load(c, run)
		if crash {
			c.killAll()
		} else {
			c.Stop()
		}
		stop()

		c.Plan.Fuse = !c.Plan.Fuse
		acknowledged.resumeAndVerify(t, c)
	}
}

func wantProcesses(t *testing.T, c *cluster) {
	t.Helper()
	want := 3 * c.Plan.Nodes
	if c.Plan.Fuse {
		want = c.Plan.Nodes
	}
	if listed := c.PIDs()[1:]; len(listed) != want {
		t.Fatalf("status lists the processes %v, want %d", listed, want)
	}
	if runtime.GOOS == "linux" {
		if running := descendants(t, c.PID()); len(running) != want {
			t.Fatalf("compose runs the processes %v, want %d", running, want)
		}
	}
}
