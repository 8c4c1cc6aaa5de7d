//go:build unix

package store

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

func copyOf(t *testing.T, cell Bulk, frozen Frozen) *Draft {
	defer frozen.Release()
	draft := cell.Draft()
	for key, v := range frozen.Entries {
		must(t, draft.Add(key, value.Encode(nil, v)))
	}
	must(t, draft.Sync())
	return draft
}

// Each round freezes the middle of a step, goes on, and then installs what it froze in the middle of another.
func TestWhatWasFrozenComesBackAndTheRestIsSwept(t *testing.T) {
	r, dir := rand.New(rand.NewPCG(1, 0)), t.TempDir()
	c, want, committed := mustOpen(t, dir), initial, initial
	defer func() { must(t, c.Close()) }()
	wander := func() {
		for range r.IntN(12) {
			seed := r.Uint64()
			c.assign(c.state().step(seed))
			if want = want.step(seed); r.IntN(6) == 0 {
				must(t, c.Commit())
				committed = want
			}
		}
	}
	for round := range scaled(60) {
		wander()
		seed := r.Uint64()
		midway, saved := c.state().step(seed), want.step(seed)
		log, table := c.log.Freeze(c.log.Prepare(midway.log)), c.table.Freeze(c.table.Prepare(midway.table))
		wander()
		c.assign(state{saved.variable, copyOf(t, c.log, log).Value(), copyOf(t, c.table, table).Value()}.step(seed + 1))
		want = saved.step(seed + 1)
		if wander(); r.IntN(5) == 0 {
			must(t, c.Close())
			c, want = mustOpen(t, dir), committed
		}
		if got := c.state().whole(); !value.Equal(got, want.whole()) {
			t.Fatalf("round %d: it holds %s, want %s", round, got.Brief(), want.whole().Brief())
		}
	}
	must(t, c.Commit())
	must(t, c.db.settle())
	live := value.Len(want.log) + value.MapCount(want.table, value.Range{})
	eventually(t, "only live keys are stored", func() bool { return c.storedKeys(t) == live })
}

func diskUsed(t *testing.T, dir string) (bytes int64) {
	must(t, filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, _ error) error {
		if info, err := entry.Info(); err == nil { // Badger may have just deleted it
			bytes += info.Sys().(*syscall.Stat_t).Blocks * 512
		}
		return nil
	}))
	return bytes
}

func TestLargeEntriesThatWereCutGiveTheirSpaceBack(t *testing.T) {
	if testing.Short() {
		t.Skip("it writes 400 MiB")
	}
	dir := t.TempDir()
	c := mustOpen(t, dir)
	defer c.Close()
	for i := range 400 {
		log := value.Append(c.log.Value(), value.String(fmt.Sprint(i, strings.Repeat("x", 1<<20))))
		assign(c.log, value.SubSeq(log, max(value.Len(log)-3, 1), value.Len(log)))
		must(t, c.Commit())
	}
	eventually(t, "the store is under 200 MiB", func() bool { return diskUsed(t, dir) < 200<<20 })
}
