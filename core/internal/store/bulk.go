package store

import (
	"iter"
	"maps"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Bulk is a log or a map, which can be copied out and replaced in the background, whatever its size.
type Bulk interface {
	Cell
	// Freeze fixes v, which is the contents or a prepared value, while the cell goes on changing.
	Freeze(v value.Value) Frozen
	// Draft begins new contents beside the present ones.
	Draft() *Draft
}

// Frozen is for one goroutine, which must release it before the store closes.
type Frozen struct {
	// Entries yields a map's keys and values in order, or a log's entries with empty keys. It may be run again.
	Entries iter.Seq2[string, value.Value]
	Release func()
}

func (s *Store) freeze() moment {
	mustRead(s.db.settle())
	return s.db.table.now()
}

func (l *entryLog) Freeze(v value.Value) Frozen {
	source, then := *l.behind(v), l.store.freeze()
	dropped, kept, added := value.SeqChange(v, l.behind(v))
	source.reader, source.tail, source.older = then, slices.Clone(source.tail), map[int]value.Value{}
	return Frozen{Release: then.release, Entries: func(yield func(string, value.Value) bool) {
		for i := range kept {
			if !yield("", source.At(dropped+i)) {
				return
			}
		}
		for _, entry := range added {
			if !yield("", entry) {
				return
			}
		}
	}}
}

func (m *orderedMap) Freeze(v value.Value) Frozen {
	source, then := m.behind(v), m.store.freeze()
	copied := &orderedMap{place: source.place, store: &Store{}, reader: then, prefix: source.prefix, cleared: source.cleared, dirty: maps.Clone(source.dirty)}
	copied.apply(value.MapChange(v, source))
	return Frozen{Release: then.release, Entries: func(yield func(string, value.Value) bool) { copied.Scan(value.Range{}, true, yield) }}
}

// Draft is new contents for a Bulk. Any one goroutine may fill it, until the store closes.
// Nothing reads it unless its Value is set, and that commits like any other write.
type Draft struct {
	db      *database
	place   place
	isLog   bool
	entries int
	pending batch
	bytes   int
	offer   func() value.Value
	view    value.Value
}

func (l *entryLog) Draft() *Draft {
	d := &Draft{db: l.store.db, place: l.store.newPlace(l.name), isLog: true}
	d.offer = func() value.Value {
		l.draft = newLog(l.store, d.place, d.entries)
		return l.draft.view
	}
	return d
}

func (m *orderedMap) Draft() *Draft {
	d := &Draft{db: m.store.db, place: m.store.newPlace(m.name)}
	d.offer = func() value.Value {
		m.draft = newMap(m.store, d.place)
		return m.draft.view
	}
	return d
}

// Add takes an encoded value: a log's next entry, or what a map has at key.
func (d *Draft) Add(key string, encoded []byte) error {
	if d.isLog {
		key = slotKey(d.entries)
	}
	d.entries++
	d.pending.set(d.place.prefix()+key, encoded)
	if d.bytes += keyCost + len(key) + len(encoded); d.bytes < checkpointBytes {
		return nil
	}
	return d.Sync()
}

// Sync makes what was added durable.
func (d *Draft) Sync() error {
	changes := d.pending
	d.pending, d.bytes = nil, 0
	return d.db.table.write(changes)
}

// Value returns a view of a synced draft, for the store's own goroutine. It may be set once.
func (d *Draft) Value() value.Value {
	if d.view.Absent() {
		d.view = d.offer()
	}
	return d.view
}

// Abandon frees the space of a draft that was not set.
func (d *Draft) Abandon() { d.db.sweeper.add(litter{prefix: d.place.prefix()}) }
