//go:build unix

package e2e

import (
	"syscall"
	"testing"
)

// Torture's freezes end before a host gives up on a plugin. These do not end.
func TestFrozenPluginsAreReplaced(t *testing.T) {
	t.Parallel()
	heavy(t)
	wantLinearizable(t, compose(t, 3), func(c *cluster, _ *history, leader int) {
		frozen := []int{c.plugin(leader, "raft"), c.plugin((leader+1)%3, "kv")}
		c.harmed = true
		signal(t, syscall.SIGSTOP, frozen)
		awaitGone(t, frozen)
	})
}
