package datadir

import (
	"strings"
	"testing"
)

func TestWiringIsPartOfTheIdentity(t *testing.T) {
	wired := func(links string) Identity {
		id := Identity{Composition: "p+q+hub", Name: "orders", Nodes: 3, Links: strings.Fields(links)}
		id.complete()
		return id
	}
	stored, crossed := wired("p.o=hub.x q.o=hub.y"), wired("p.o=hub.y q.o=hub.x")
	if err := stored.admit(crossed); err == nil || !strings.Contains(err.Error(), "pass --link p.o=hub.x --link q.o=hub.y") {
		t.Errorf("another wiring: %v", err)
	}
	if stored.Cluster == crossed.Cluster {
		t.Error("nodes that are wired differently would take each other for one cluster")
	}
	if err := stored.admit(wired("p.out=hub.x q.o=hub.y")); err != nil {
		t.Errorf("a renamed port: %v", err)
	}
	if err := wired("").admit(stored); err != nil {
		t.Errorf("a folder that lists no links: %v", err)
	}
}
