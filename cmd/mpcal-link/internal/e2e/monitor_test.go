//go:build unix

package e2e

import (
	"context"
	"regexp"
	"testing"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
)

func TestHandWrittenProviderServesUntilItSkipsAnIndex(t *testing.T) {
	t.Parallel()
	c := composePlan(t, launch.Plan{Composition: buildPlugin(t, "skipper") + "+kv", Nodes: 1})
	c.harmed = true
	put(t, c.clients[0], "k", "sound")
	wantValue(t, c.clients[0], "k", "sound")

	ctx, cancel := context.WithCancel(bounded(t))
	go func() {
		<-c.Exited()
		cancel()
	}()
	if _, err := c.clients[0].Put(ctx, "k", "trip"); err == nil {
		t.Fatal("the write at the wrong index was acknowledged")
	}
	awaitGone(t, c.PIDs())
	want := regexp.MustCompile(`\nnode 1: skipper\.order broke the contract TotalOrder, and was stopped: it sent Accept\(index = \d+, cmd\) .*` +
		`the clause at \S*TotalOrder\.tla:\d+:\d+: e\.event = "Accept" => e\.index = s\.cursor \+ 1\n$`)
	if !want.MatchString(c.Log()) {
		t.Errorf("the log does not end with %v", want)
	}
}
