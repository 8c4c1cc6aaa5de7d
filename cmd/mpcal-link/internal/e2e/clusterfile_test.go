//go:build unix

package e2e

import (
	"fmt"
	"testing"
)

func TestClusterFileServesOnceAMajorityRuns(t *testing.T) {
	f := newFleet(t, 3)
	f.start(0)
	if report, exit := f.status(0, 1, 2); exit != 1 || len(report) != 3 {
		t.Errorf("with one node of three, status exits with %d and reports %+v", exit, report)
	}
	f.start(1)
	put(t, f.client(0), "k", "from two nodes")
	eventually(t, func() error {
		if report, exit := f.status(0, 1, 2); exit != 0 || !report[0].Serving || !report[1].Serving || report[2].Serving {
			return fmt.Errorf("with two nodes of three, status exits with %d and reports %+v", exit, report)
		}
		return nil
	})

	f.start(2)
	wantValue(t, f.client(2), "k", "from two nodes")
	members, err := f.client(2).MemberList(bounded(t))
	check(t, err)
	for node, m := range f.machines {
		if urls := members.Members[node].ClientURLs; len(urls) != 1 || urls[0] != "http://"+m.etcd {
			t.Errorf("node %d is listed at %v, want %s", node+1, urls, m.etcd)
		}
	}
}

func TestRollingRestartLosesNothing(t *testing.T) {
	t.Parallel()
	heavy(t)
	f := newFleet(t, 3)
	f.start(0, 1, 2)
	for node := range 3 {
		put(t, f.client(node), "k", fmt.Sprint("before stopping ", node))
		pids := f.pids(node)
		f.machines[node].compose.Stop()
		awaitGone(t, pids)
		wantValue(t, f.client((node+1)%3), "k", fmt.Sprint("before stopping ", node))
		put(t, f.client((node+2)%3), "k", fmt.Sprint("while without ", node))
		f.start(node)
		wantValue(t, f.client(node), "k", fmt.Sprint("while without ", node))
	}
	if version := get(t, f.client(0), "k").Kvs[0].Version; version != 6 {
		t.Errorf("6 writes made version %d", version)
	}
}
