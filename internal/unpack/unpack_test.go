package unpack

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
)

func TestAChangedCopyIsMadeAgain(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CACHE_HOME", "")
	files := fstest.MapFS{"raft/Raft.tla": {Data: []byte("as shipped")}}
	for range 2 {
		folder, err := Folder("modules", files)
		if err != nil {
			t.Fatal(err)
		}
		path := filepath.Join(folder, "raft", "Raft.tla")
		if text, err := os.ReadFile(path); string(text) != "as shipped" {
			t.Fatalf("the copy holds %q: %v", text, err)
		}
		if err := os.WriteFile(path, []byte("edited"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}
