package store

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/dgraph-io/badger/v4"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
	"github.com/mpcal-link/mpcal-link/internal/world"
)

// A power cut leaves any mix of the old and the new bytes of the record that was being written.
func TestATornRecordIsDroppedAndTheOnesBeforeItAreKept(t *testing.T) {
	r, path := rand.New(rand.NewPCG(1, 0)), filepath.Join(t.TempDir(), journalName)
	j, _, err := openJournal(path, 0)
	must(t, err)
	defer j.file.Close()
	must(t, j.restart())
	contents := func() []byte {
		all, err := os.ReadFile(path)
		must(t, err)
		return all[:16<<10]
	}
	var kept batch
	for range 100 {
		if r.IntN(6) == 0 || len(kept) > 20 {
			must(t, j.restart())
			kept = nil
		}
		var changes batch
		changes.set(randomKey(r), bytes.Repeat([]byte{byte(r.IntN(2))}, 1+100*r.IntN(3)))
		changes.deleteRange(randomKey(r), randomRange(r))
		before, start := contents(), int(j.end)
		must(t, j.append(changes))
		after := contents()
		for range 20 {
			torn, lo := bytes.Clone(after), start+r.IntN(int(j.end)-start)
			if r.IntN(2) == 0 {
				copy(torn[lo:], before[lo:])
			} else {
				copy(torn[:lo], before)
			}
			want := kept.appendTo(nil)
			if bytes.Equal(torn, after) {
				want = changes.appendTo(want)
			}
			if got, err := readJournal(torn, j.epoch); err != nil || !bytes.Equal(got.appendTo(nil), want) {
				t.Fatalf("got %d changes and %v, after %d were kept", len(got), err, len(kept))
			}
		}
		kept = append(kept, changes...)
	}
}

func TestDamageIsRefusedRatherThanForgotten(t *testing.T) {
	for want, damage := range map[string]func(journal string) error{
		"its journal is missing": os.Remove,
		"cut short":              func(journal string) error { return os.Truncate(journal, 10) },
		"a record in the middle of its journal fails its checksum": func(journal string) error {
			contents, err := os.ReadFile(journal)
			return errors.Join(err, os.WriteFile(journal, bytes.Replace(contents, []byte("first"), []byte("worst"), 1), 0o600))
		},
		"its journal follows checkpoint 1, and the last that Badger holds is 0": func(journal string) error {
			dir := filepath.Dir(journal)
			return errors.Join(os.Rename(journal, dir+"-journal"), os.RemoveAll(dir), os.Mkdir(dir, 0o700), os.Rename(dir+"-journal", journal))
		},
	} {
		dir := t.TempDir()
		c := mustOpen(t, dir)
		for _, text := range []string{"first", "second"} {
			assign(c.variable, value.String(text))
			must(t, c.Commit())
		}
		must(t, c.Close())
		must(t, damage(filepath.Join(dir, journalName)))
		for range 2 { // a refusal must not mend it into a store that has forgotten
			_, err := openCells(dir)
			wantError(t, err, want)
		}
	}
}

func TestReadsSeeCommitsThatOnlyTheJournalHolds(t *testing.T) {
	c := mustOpen(t, t.TempDir())
	defer c.Close()
	a, b := value.String("a"), value.String("b")
	assign(c.table, value.Single(a, value.True))
	must(t, c.Commit())
	assign(c.table, value.MapPut(value.MapDeleteRange(c.table.Value(), value.Range{Lo: "a", Hi: "a\x00"}), b, value.True))
	must(t, c.Commit())
	c.table.(*orderedMap).clean = cache{}
	if table := c.table.Value(); len(c.db.pending) == 0 || value.InDomain(a, table) || !value.InDomain(b, table) || table.String() != "[b |-> TRUE]" {
		t.Errorf("got %s", table)
	}
}

func TestAQuietStoreRestsAndStillServes(t *testing.T) {
	c := mustOpen(t, t.TempDir())
	defer func() { must(t, c.Close()) }()
	resting := func() bool {
		c.db.upkeep.mu.Lock()
		defer c.db.upkeep.mu.Unlock()
		err := c.db.badger.Update(func(txn *badger.Txn) error { return txn.Set([]byte(formatKey), []byte(format)) })
		return errors.Is(err, badger.ErrBlockedWrites)
	}
	for keys := 10; keys <= 20; keys += 10 {
		fill(t, c, keys)
		eventually(t, "Badger rests", resting)
		if got := value.MapCount(c.table.Value(), doomed); got != int64(keys) {
			t.Fatalf("it holds %d keys, want %d", got, keys)
		}
	}
}

func FuzzJournal(f *testing.F) {
	var changes batch
	changes.set("key", []byte("value"))
	changes.deleteRange("prefix", value.Range{Lo: "a", Hi: "b"})
	f.Add(changes.appendTo(nil))
	f.Fuzz(func(t *testing.T, encoded []byte) {
		_, _ = readJournal(encoded, 0) // a fuzzer cannot forge a checksum, so this tries the headers alone
		decoded, err := decodeBatch(encoded)
		if err != nil {
			return
		}
		if again, err := decodeBatch(decoded.appendTo(nil)); err != nil || !bytes.Equal(again.appendTo(nil), decoded.appendTo(nil)) {
			t.Errorf("%v comes back as %v, %v", decoded, again, err)
		}
	})
}

// diary notes the syncs of a journal and the writes to a table, in order.
type diary struct {
	world.File
	entries []string
}

func (d *diary) Sync() error       { d.entries = append(d.entries, "sync"); return nil }
func (d *diary) write(batch) error { d.entries = append(d.entries, "write"); return nil }
func (*diary) now() moment         { return rows{} }
func (*diary) close() error        { return nil }

func TestRecoverySyncsTheJournalBeforeItBuildsOnIt(t *testing.T) {
	seen := &diary{}
	d := &database{table: seen}
	err := d.recover(func(epoch uint64) (*journal, batch, error) {
		return &journal{file: seen, epoch: epoch}, batch{{key: "unsynced"}}, nil
	})
	if want := []string{"sync", "write"}; err != nil || !slices.Equal(seen.entries, want) {
		t.Errorf("it did %v (%v), want %v", seen.entries, err, want)
	}
}
