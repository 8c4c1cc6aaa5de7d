package internal

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"testing"
)

func TestLibraryLeavesOutNoTLA(t *testing.T) {
	err := fs.WalkDir(os.DirFS("."), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.Name() == "testdata" || name == "stock/reusable") {
			return fs.SkipDir
		}
		if _, missing := fs.Stat(Library, name); missing != nil && slices.Contains([]string{".tla", ".tmpl", ".cfg"}, path.Ext(name)) {
			t.Errorf("a change to %s would void no certificate; embed it in Library", name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
