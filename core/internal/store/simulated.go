package store

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
	"github.com/mpcal-link/mpcal-link/internal/world"
)

// Simulate is Open on a simulated disk. All is real but the journal's file and Badger.
func Simulate(host world.Host) (*Store, error) {
	d := &database{dir: "the simulator", log: &badgerLog{}, recent: map[string][]byte{}, sweeper: sweeper{added: make(chan struct{}, 1)}}
	d.table = simulatedTable{host}
	err := d.recover(func(epoch uint64) (*journal, batch, error) {
		file, contents := host.Journal()
		changes, err := readJournal(contents, epoch)
		return &journal{file: file, epoch: epoch, end: int64(len(contents))}, changes, err
	})
	if err != nil {
		return nil, err
	}
	s, err := newStore(d)
	if err == nil {
		s.orderly = true
	}
	return s, err
}

// Sweeping returns the job that a simulated store now has for the background, or nil.
func (s *Store) Sweeping() func() {
	select {
	case <-s.db.sweeper.added:
		return func() { s.db.removeWaiting(context.Background()) }
	default:
		return nil
	}
}

type simulatedTable struct{ host world.Host }

// write takes two transactions, as Badger may, so that a crash can fall between them.
func (t simulatedTable) write(changes batch) error {
	cut := t.host.Random().IntN(len(changes) + 1)
	for _, transaction := range []batch{changes[:cut], changes[cut:]} {
		pairs := rows(slices.Clone(t.host.Table()))
		for _, c := range transaction {
			pairs = pairs.apply(c)
		}
		t.host.KeepTable(pairs)
	}
	return nil
}

func (t simulatedTable) now() moment { return rows(t.host.Table()) }

func (simulatedTable) close() error { return nil }

type rows []world.Pair

func (r rows) find(key string) (int, bool) {
	return slices.BinarySearchFunc(r, key, func(p world.Pair, key string) int { return cmp.Compare(p.Key, key) })
}

// span returns the indices of the keys prefix+k with k in keys.
func (r rows) span(prefix string, keys value.Range) (start, end int) {
	start, _ = r.find(prefix + keys.Lo)
	for end = start; end < len(r); end++ {
		if k, within := strings.CutPrefix(r[end].Key, prefix); !within || !keys.Contains(k) {
			break
		}
	}
	return start, end
}

func (r rows) apply(c change) rows {
	switch at, found := r.find(c.key); {
	case c.kind == deleteRange:
		start, end := r.span(c.key, c.span)
		return slices.Delete(r, start, end)
	case c.kind == deleteKey && found:
		return slices.Delete(r, at, at+1)
	case c.kind == setKey && found:
		r[at].Value = c.contents
	case c.kind == setKey:
		return slices.Insert(r, at, world.Pair{Key: c.key, Value: c.contents})
	}
	return r
}

func (r rows) get(key string) ([]byte, error) {
	if at, found := r.find(key); found {
		return slices.Clone(r[at].Value), nil
	}
	return nil, nil
}

func (r rows) scan(prefix string, keys value.Range, _ bool, visit func(k string, v []byte) bool) error {
	start, end := r.span(prefix, keys)
	for _, pair := range r[start:end] {
		if !visit(pair.Key[len(prefix):], pair.Value) {
			break
		}
	}
	return nil
}

func (r rows) last(prefix string) []byte {
	if start, end := r.span(prefix, value.Range{}); start < end {
		return []byte(r[end-1].Key[len(prefix):])
	}
	return nil
}

func (rows) release() {}
