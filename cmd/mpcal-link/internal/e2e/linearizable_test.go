//go:build unix

package e2e

import (
	"syscall"
	"testing"

	"github.com/anishathalye/porcupine"
)

func TestHistoriesAreLinearizable(t *testing.T) {
	t.Parallel()
	for _, scenario := range []struct {
		name  string
		heavy bool
		fault func(c *cluster, h *history, leader int)
	}{
		{"no fault", false, func(*cluster, *history, int) {}},
		{"leader killed", false, killLeader},
		{"leader's raft plugin killed", true, func(c *cluster, _ *history, leader int) { c.kill(c.plugin(leader, "raft")) }},
		{"kv plugins killed", true, killStores},
		{"leader frozen", true, freezeLeader},
		{"leader's host killed", true, func(c *cluster, _ *history, leader int) { c.kill(c.Nodes[leader].PID) }},
		{"plugins frozen", true, freezePlugins},
	} {
		t.Run(scenario.name, func(t *testing.T) {
			t.Parallel()
			if scenario.heavy {
				heavy(t)
			}
			wantLinearizable(t, compose(t, 3), scenario.fault)
		})
	}
}

// wantLinearizable checks the history of every node from before a fault until all serve again.
func wantLinearizable(t *testing.T, c *cluster, fault func(c *cluster, h *history, leader int)) {
	h := record(c)
	h.progress(c.allBut()...)
	fault(c, h, c.leader())
	h.progress(c.allBut()...)
	h.verify(t)
}

// verify stops the clients, and checks what they saw.
func (h *history) verify(t *testing.T) {
	events := h.stop()

	if result := linearizable(events); result != porcupine.Ok {
		t.Fatalf("the history of %d calls is %s", len(events), result)
	}
	checkRevisions(t, events)
	checkNotTrivial(t, events)
}

func killLeader(c *cluster, h *history, leader int) {
	thaw := c.freeze(c.PID()) // keeps the node down until the others have moved on
	c.kill(c.Nodes[leader].PIDs()...)
	h.progress(c.allBut(leader)...)
	thaw()
}

func killStores(c *cluster, h *history, leader int) {
	c.kill(c.plugin(leader, "kv"))
	h.progress(0, 1, 2)
	c.kill(c.plugin((leader+1)%3, "kv"))
}

// freezePlugins leaves it to the hosts to find them out and replace them.
func freezePlugins(c *cluster, _ *history, leader int) {
	frozen := []int{c.plugin(leader, "raft"), c.plugin((leader+1)%3, "kv")}
	c.harmed = true
	signal(c.t, syscall.SIGSTOP, frozen)
	awaitGone(c.t, frozen)
}

// freezeLeader wakes a deposed leader to reads that were sent after its successor's writes.
func freezeLeader(c *cluster, h *history, leader int) {
	others := []int{(leader + 1) % 3, (leader + 2) % 3}
	thaw := c.freeze(c.Nodes[leader].PIDs()...)
	h.progress(others...)
	for i := range historyKeys {
		h.running.Go(func() { h.do(leader, call{verb: read, key: numberedKey("register", i)}) })
	}
	h.progress(others...)
	thaw()
}
