package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Under the race detector, this also shows that collecting does not race with a write.
func TestGarbageIsCollectedAmidWrites(t *testing.T) {
	dir := t.TempDir()
	c := mustOpen(t, dir)
	defer func() { must(t, c.Close()) }()
	store := func(key string, v value.Value) {
		assign(c.table, value.MapPut(c.table.Value(), value.String(key), v))
		must(t, c.Commit())
		must(t, c.db.settle())
	}
	kept := value.String(strings.Repeat("k", largeValue))
	store("kept", kept)

	ctx, cancel := context.WithCancel(t.Context())
	var collector sync.WaitGroup
	defer collector.Wait()
	defer cancel()
	collector.Go(func() {
		for ctx.Err() == nil {
			c.db.upkeep.collect(ctx)
		}
	})
	for i := range 400 {
		store("overwritten", value.String(fmt.Sprint(i, kept.Text())))
	}
	eventually(t, "the first value log is gone", func() bool {
		store("small", value.True) // which keeps Badger awake
		_, err := os.Stat(filepath.Join(dir, "000001.vlog"))
		return errors.Is(err, fs.ErrNotExist)
	})
	c.table.(*orderedMap).clean = cache{}
	if !value.Equal(value.Apply(c.table.Value(), value.String("kept")), kept) {
		t.Error("a value that was moved has changed")
	}
}
