//go:build unix

package e2e

import (
	"fmt"
	"strings"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"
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

func TestNodeThatMissedMuchCatchesUp(t *testing.T) {
	t.Parallel()
	heavy(t)
	// More entries than raft's window, and more bytes than that or the link's queue.
	const small, large = 300, 36
	f := newFleet(t, 3)
	f.start(0, 1, 2)
	put(t, f.client(2), "before", "the kill")
	f.kill(2)
	for i := range small {
		put(t, f.client(i%2), numberedKey("small/", i), "v")
	}
	value := strings.Repeat("v", 1<<20)
	var revision int64
	for i := range large {
		revision = put(t, f.client(i%2), numberedKey("large/", i), value)
	}

	f.start(2)
	// Serializable reads show the node's own copy, and do nothing to bring it up to date.
	eventually(t, func() error {
		own := get(t, f.client(2), "", clientv3.WithPrefix(), clientv3.WithSerializable(), clientv3.WithCountOnly())
		if own.Count != 1+small+large || own.Header.Revision != revision {
			return fmt.Errorf("the node has %d keys at revision %d, want %d at %d", own.Count, own.Header.Revision, 1+small+large, revision)
		}
		return nil
	})

	f.kill(0) // now there is no majority without it
	put(t, f.client(2), "after", "rejoining")
	wantValue(t, f.client(1), "after", "rejoining")
	wantValue(t, f.client(2), numberedKey("large/", 0), value)
}
