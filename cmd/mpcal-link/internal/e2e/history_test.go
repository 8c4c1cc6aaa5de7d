//go:build unix

package e2e

import (
	"testing"

	histories "github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/history"
)

// A history is torture's clients, on a cluster that the test itself does harm to.
type history struct {
	*histories.History
	t testing.TB
}

func record(c *cluster) *history {
	const clientsPerNode = 3
	return &history{histories.Start(c.t.Context(), c.clients, clientsPerNode*len(c.clients), 1), c.t}
}

// progress waits until each of the nodes has acknowledged some more changes.
func (h *history) progress(nodes ...int) {
	h.t.Helper()
	check(h.t, h.Progress(bounded(h.t), 50, nodes...))
}

// verify stops the clients, and checks what they saw.
func (h *history) verify(t *testing.T) {
	t.Helper()
	check(t, h.Finish(bounded(t)))
	if found := h.Stop().Finding; found != nil {
		t.Fatalf("%s: %s", found.Verdict, found.Message)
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
