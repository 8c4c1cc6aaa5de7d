package store

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// What a change costs until it is committed, beyond its bytes. Every scan looks at all uncommitted
// keys, and passes over the stored keys of uncommitted ranges, so these keep both few.
const (
	keyCost   = 128
	rangeCost = 32 << 10
)

type orderedMap struct {
	place
	store   *Store
	reader  reader
	prefix  string
	stored  place                  // as of the last commit
	draft   *orderedMap            // what may be set in its place
	cleared value.Ranges           // deleted since the last commit, before dirty
	dirty   map[string]value.Value // an absent value is a deleted key
	clean   cache
	view    value.Value
}

func newMap(s *Store, at place) *orderedMap {
	m := &orderedMap{place: at, store: s, reader: s.db, prefix: at.prefix(), stored: at, dirty: map[string]value.Value{}}
	m.view = value.StoredMap(m)
	return m
}

// Map returns the cell that holds a function on strings, which is cheap to read and change by key or range.
func (s *Store) Map(name string) Bulk {
	m := newMap(s, s.findPlace(name))
	s.claim(name, "map", m)
	return m
}

// behind returns the map that v is a view of.
func (m *orderedMap) behind(v value.Value) *orderedMap {
	if m.draft != nil && value.IsViewOfMap(v, m.draft) {
		return m.draft
	}
	return m
}

// longestKey is the same for every edition, so that what one node stores, all can.
func (m *orderedMap) longestKey() int {
	return maxKeyBytes - len(editionsPrefix(m.name)) - len(editionKey(0))
}

func (m *orderedMap) Get(key string) (value.Value, bool) {
	v, known := m.dirty[key]
	if !known && !m.cleared.Contains(key) {
		if v, known = m.clean.get(key); !known {
			v, _ = read(m.reader, m.prefix+key)
			m.clean.put(key, v)
		}
	}
	return v, !v.Absent()
}

func (m *orderedMap) Scan(r value.Range, withResults bool, yield func(string, value.Value) bool) {
	var newer []string
	for key, v := range m.dirty {
		if r.Contains(key) && !v.Absent() {
			newer = append(newer, key)
		}
	}
	slices.Sort(newer)
	going := true
	yieldNewerWhile := func(due func(key string) bool) {
		for ; going && len(newer) > 0 && due(newer[0]); newer = newer[1:] {
			going = yield(newer[0], m.dirty[newer[0]])
		}
	}
	mustRead(m.reader.scan(m.prefix, r, withResults, func(stored string, encoded []byte) bool {
		yieldNewerWhile(func(key string) bool { return key < stored })
		if _, replaced := m.dirty[stored]; going && !replaced && !m.cleared.Contains(stored) {
			var v value.Value
			if withResults {
				v = decode(encoded)
			}
			going = yield(stored, v)
		}
		return going
	}))
	yieldNewerWhile(func(string) bool { return true })
}

func (m *orderedMap) Value() value.Value { return m.view }

func (m *orderedMap) Prepare(next value.Value) value.Value {
	next = value.OwnMap(next, m.behind(next))
	_, puts := value.MapChange(next, m.behind(next))
	for key, v := range puts {
		if limit := m.longestKey(); len(key) > limit {
			value.Fail("cannot store a key of %d bytes: the limit is %d", len(key), limit)
		}
		checkSize(v)
	}
	return next
}

func (m *orderedMap) Set(next value.Value) {
	source := m.behind(next)
	cleared, puts := value.MapChange(next, source)
	if source != m {
		m.store.leave(m.stored, m.place)
		source.stored = m.stored
		*m = *source
		m.store.unsaved++
	}
	m.apply(cleared, puts)
}

func (m *orderedMap) apply(cleared value.Ranges, puts iter.Seq2[string, value.Value]) {
	for r := range cleared.All() {
		if r.Single() && len(r.Lo) <= m.longestKey() {
			m.change(r.Lo, value.Value{})
			continue
		}
		maps.DeleteFunc(m.dirty, func(key string, _ value.Value) bool { return r.Contains(key) })
		m.cleared = m.cleared.With(r)
		m.store.unsaved += rangeCost
	}
	for key, v := range puts {
		m.change(key, v)
	}
	m.view = value.StoredMap(m)
}

func (m *orderedMap) change(key string, v value.Value) {
	if old, known := m.dirty[key]; known {
		m.store.unsaved -= pairCost(key, old)
	}
	m.dirty[key] = v
	m.store.unsaved += pairCost(key, v)
}

func pairCost(key string, v value.Value) int {
	if v.Absent() {
		return keyCost + len(key)
	}
	return keyCost + len(key) + value.Size(v)
}

func (m *orderedMap) drain(changes *batch) {
	m.store.move(changes, m.stored, m.place)
	m.stored = m.place
	for r := range m.cleared.All() {
		changes.deleteRange(m.prefix, r)
	}
	if !m.cleared.Empty() {
		m.clean.drop(m.cleared.Contains)
	}
	first := len(*changes)
	for key, v := range m.dirty {
		if v.Absent() {
			changes.delete(m.prefix + key)
		} else {
			changes.set(m.prefix+key, value.Encode(nil, v))
		}
		m.clean.put(key, v)
	}
	if m.store.orderly {
		slices.SortFunc((*changes)[first:], func(a, b change) int { return cmp.Compare(a.key, b.key) })
	}
	m.cleared, m.dirty = value.Ranges{}, map[string]value.Value{}
}
