//go:build unix

package e2e

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
)

func TestStreamletKeepsWritesThroughKillingEveryProcess(t *testing.T) {
	t.Parallel()
	heavy(t)
	steps := filepath.Join(t.TempDir(), "steps")
	c := composePlan(t, launch.Plan{Composition: "streamlet+kv", Record: steps, Set: []string{"store-snapshot-bytes=2000"}})
	if len(c.Nodes) != 4 {
		t.Fatalf("there are %d nodes by default, want 4", len(c.Nodes))
	}
	acknowledged := &ledger{revisions: map[string]int64{}}
	for run := range 2 {
		stop := acknowledged.load(c, run)
		c.killAll()
		stop()

		c.Plan.Fuse = !c.Plan.Fuse
		acknowledged.resumeAndVerify(t, c)
	}
	c.harmed = true
	c.Stop()
	if held := blobsIn(filepath.Join(c.Plan.DataDir(), "node*", "streamlet")); len(held) == 0 {
		t.Error("no node holds a snapshot, so no chain was cut")
	}
	wantTrace(t, steps, 0, "ok: every recorded step fits")
}

// Three of four nodes are a quorum, so once another stops, nothing is decided without the one that came back.
func TestStreamletNodeRejoinsAndVotes(t *testing.T) {
	t.Parallel()
	heavy(t)
	c := composePlan(t, launch.Plan{Composition: "streamlet+kv", Fuse: true})
	absent := c.reportedLeader("streamlet")
	others := c.allBut(absent)
	thaw := c.freeze(c.PID())
	c.kill(c.Nodes[absent].PIDs()...)
	// A write that waits for the last takes two blocks, so these fill several messages.
	const missed = 100
	for i := range missed {
		put(t, c.clients[others[i%len(others)]], "k", strconv.Itoa(i))
	}

	thawSecond := c.freeze(c.Nodes[others[0]].PIDs()...)
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	if _, err := c.clients[others[1]].Put(ctx, "unknown", "outcome"); err == nil {
		t.Error("two of four nodes acknowledged a write")
	}

	thaw()
	eventually(t, func() error {
		if _, err := c.clients[absent].Put(t.Context(), "rejoined", "yes"); err != nil {
			return fmt.Errorf("the node that was killed: %w", err)
		}
		return nil
	})
	wantValue(t, c.clients[absent], "k", strconv.Itoa(missed-1))
	thawSecond()
	c.awaitAllNodes()
	wantValue(t, c.clients[others[0]], "rejoined", "yes")
}
