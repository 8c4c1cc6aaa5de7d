//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAReplacedNodeOfARestoredClusterNeedsTheSameBackup(t *testing.T) {
	t.Parallel()
	heavy(t)
	origin := compose(t, 1)
	older := save(t, "--data", origin.Plan.DataDir())
	put(t, origin.clients[0], "k", "in no log")
	file := save(t, "--data", origin.Plan.DataDir())

	local := restore(t, "raft+kv", 3, file)
	local.end()
	data := local.Plan.DataDir()
	check(t, os.RemoveAll(filepath.Join(data, "node3")))
	wantRefused(t, "pass that file with --restore too", "raft+kv", "--port=0", "--data", data, "--replace=3")
	wantRefused(t, "began with another backup", "raft+kv", "--port=0", "--data", data, "--replace=3", "--restore", older)
	for range 2 { // the flags may be left on
		c := composeIn(t, local.Plan.Dir, "raft+kv", "--replace=3", "--restore", file)
		wantValue(t, dial(t, c.Nodes[2].Etcd), "k", "in no log")
		c.Stop()
	}

	f := newFleet(t, 3)
	for _, m := range f.machines {
		m.flags = []string{"--restore", file}
	}
	f.start(0, 1)
	wantValue(t, f.client(0), "k", "in no log")
	wantRefused(t, "pass that file with --restore", "raft+kv", "--cluster", f.file(), "--node=3", "--replace=3")
	f.machines[2].flags = append(f.machines[2].flags, "--replace=3")
	f.start(2)
	wantValue(t, f.client(2), "k", "in no log")
}
