package resource_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

func (l *life) wantFile(name, want string) {
	l.t.Helper()
	if got, err := os.ReadFile(filepath.Join(l.dir("files"), "file", name)); string(got) != want {
		l.t.Errorf("the file %s holds %q, want %q: %v", name, got, want, err)
	}
}

func TestAFileIsWrittenAfterItsStepIsSyncedEvenAcrossACrash(t *testing.T) {
	w := newWorld(t, 1, 1, openFiles)
	done, _ := w.lives[0].run(false, access{"file", 1, value.String("text")})
	w.lives[0].sync(done)
	w.lives[0].wantFile("=1", "")
	w.lives[0].crash()
	w.lives[0].turn()
	w.lives[0].wantFile("=1", "text")
}

func TestEachIndexHasAFileOfItsOwnInsideTheFolder(t *testing.T) {
	one := newWorld(t, 1, 1, openFiles).lives[0]
	index := func(key value.Value) [2]value.Value { return [2]value.Value{key} }
	names := map[string]value.Value{"notes.txt": value.String("notes.txt"), "1": value.String("1"), "=1": value.Int(1),
		"%3D1": value.String("=1"), "..%2Fout": value.String("../out"), "=%22..%22": value.String(".."), "=%22%22": value.String("")}
	for name, key := range names {
		one.write(one.resources["file"], index(key), value.String(name))
	}
	one.turn()
	for name := range names {
		one.wantFile(name, name)
	}
	one.wantWriteToFail(one.resources["file"], index(value.String(strings.Repeat("x", 256))), value.String(""), "the limit is 255")
	newRig(t, 1).wantWriteToFail(one.resources["file"], at(1), value.Int(1), "a file holds a string, not 1")
}
