//go:build unix

package e2e

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"syscall"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"
)

func TestKilledRangeDeleteIsAllOrNothing(t *testing.T) {
	t.Parallel()
	heavy(t)
	const keys = 200_000
	f := newFleet(t, 3)
	f.start(0, 1, 2)
	fill(t, f.client(0), "doomed/", keys)
	before := put(t, f.client(0), "doomed0", "just past the prefix")

	// deleted fails unless the node has all the keys, or none of them and one more revision.
	deleted := func(node int, options ...clientv3.OpOption) bool {
		t.Helper()
		got := get(t, f.client(node), "doomed/", append(options, clientv3.WithPrefix(), clientv3.WithCountOnly())...)
		none := got.Count == 0 && got.Header.Revision == before+1
		if !none && (got.Count != keys || got.Header.Revision != before) {
			t.Fatalf("node %d has %d of %d keys at revision %d; before the delete it was %d", node+1, got.Count, keys, got.Header.Revision, before)
		}
		return none
	}

	// A clean stop saves the keys, so that from here on the stores write nothing but the delete.
	for node := range 3 {
		deleted(node)
	}
	for _, m := range f.machines {
		m.compose.Stop()
	}
	f.start(0, 1, 2)
	var pids [3][]int
	var sizes [3]int64
	store := func(node int) string { return filepath.Join(f.dataDir(node), fmt.Sprint("node", node+1), "kv") }
	for node := range 3 {
		deleted(node)
		pids[node], sizes[node] = f.pids(node), diskBytes(store(node))
	}

	response, err := f.client(0).Delete(bounded(t), "doomed/", clientv3.WithPrefix())
	check(t, err)
	if response.Deleted != keys {
		t.Errorf("%d keys were deleted, want %d", response.Deleted, keys)
	}
	// A store saves the delete later, in many pieces, at over 30 bytes a key.
	// One node is killed at once, and the others when they have written this much of it.
	for node, written := range []int64{0, 1 << 20, 3 << 20} {
		eventually(t, func() error {
			// If the moment was missed, a compaction may have shrunk the folder.
			if grown := diskBytes(store(node)) - sizes[node]; max(grown, -grown) < written {
				return fmt.Errorf("node %d has written %d of %d bytes", node+1, grown, written)
			}
			return nil
		})
		kill(t, pids[node])
		f.awaitExit(node)
	}

	// Alone, a node shows what its disk holds. With a majority, the log would repair that.
	for node, m := range f.machines {
		f.start(node)
		t.Logf("node %d alone: deleted is %t", node+1, deleted(node, clientv3.WithSerializable()))
		m.compose.Stop()
	}
	f.start(0, 1, 2)
	for node := range 3 {
		if !deleted(node) {
			t.Errorf("node %d has lost the acknowledged delete", node+1)
		}
		wantValue(t, f.client(node), "doomed0", "just past the prefix")
	}
}

// diskBytes counts as du does, since Badger's open files are sparse. Files that vanish meanwhile count for nothing.
func diskBytes(dir string) (total int64) {
	seen := map[uint64]bool{}
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			if stat := info.Sys().(*syscall.Stat_t); !seen[stat.Ino] {
				seen[stat.Ino], total = true, total+stat.Blocks*512
			}
		}
		return nil
	})
	return total
}
