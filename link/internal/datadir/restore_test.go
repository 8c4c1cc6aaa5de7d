package datadir

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestAnUnfinishedRestoreIsNeverTakenForData(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	path, killed := t.TempDir(), t.TempDir()
	f, err := Inspect(path, Identity{Composition: "a+b", Nodes: 2, Restored: "ab12"}, 0)
	must(err)
	defer f.Close()
	err = f.Restore(func() error {
		must(os.WriteFile(filepath.Join(ModuleDir(path, 2, "b"), "half"), nil, 0o600))
		must(os.CopyFS(killed, os.DirFS(path))) // as a kill would leave it now
		return errors.ErrUnsupported
	})
	if left, _ := os.ReadDir(path); !errors.Is(err, errors.ErrUnsupported) || len(left) > 0 {
		t.Errorf("a failed restore returned %v, and left %v", err, left)
	}

	next, err := Inspect(killed, Identity{Composition: "b+c", Nodes: 3}, 0)
	must(err)
	defer next.Close()
	must(next.Create())
	if left, err := os.ReadDir(ModuleDir(killed, 2, "b")); err != nil || len(left) > 0 {
		t.Errorf("a new cluster starts with %v (%v)", left, err)
	}
}

func TestNodesThatStartFromDifferentBackupsAreNotOneCluster(t *testing.T) {
	idOf := func(node int, backup string) uint64 {
		id := Identity{Name: "orders", Nodes: 3, Node: node, Restored: backup}
		id.complete()
		return id.Cluster
	}
	if id := idOf(1, "ab12"); id != idOf(2, "ab12") || id == idOf(2, "cd34") || id == idOf(2, "") {
		t.Error("the cluster's id does not go by its backup")
	}
}
