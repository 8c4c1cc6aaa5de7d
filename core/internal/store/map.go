package store

import (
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
	store   *Store
	prefix  string
	cleared value.Ranges           // deleted since the last commit, before dirty
	dirty   map[string]value.Value // an absent value is a deleted key
	clean   cache
	view    value.Value
}

// Map returns the cell that holds a function on strings, which is cheap to read and change by key or range.
func (s *Store) Map(name string) Cell {
	m := &orderedMap{store: s, dirty: map[string]value.Value{}}
	m.prefix = s.claim(name, "map", m)
	m.view = value.StoredMap(m)
	return m
}

func (m *orderedMap) Get(key string) (value.Value, bool) {
	v, known := m.dirty[key]
	if !known && !m.cleared.Contains(key) {
		if v, known = m.clean.get(key); !known {
			v, _ = m.store.read(m.prefix + key)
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
	mustRead(m.store.db.scan(m.prefix, r, withResults, func(stored string, encoded []byte) bool {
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
	next = value.OwnMap(next, m)
	_, puts := value.MapChange(next, m)
	for key, v := range puts {
		if limit := maxKeyBytes - len(m.prefix); len(key) > limit {
			value.Fail("cannot store a key of %d bytes: the limit is %d", len(key), limit)
		}
		checkSize(v)
	}
	return next
}

func (m *orderedMap) Set(next value.Value) {
	cleared, puts := value.MapChange(next, m)
	for r := range cleared.All() {
		if r.Single() && len(m.prefix)+len(r.Lo) <= maxKeyBytes {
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
	for r := range m.cleared.All() {
		changes.deleteRange(m.prefix, r)
	}
	if !m.cleared.Empty() {
		m.clean.drop(m.cleared.Contains)
	}
	for key, v := range m.dirty {
		if v.Absent() {
			changes.delete(m.prefix + key)
		} else {
			changes.set(m.prefix+key, value.Encode(nil, v))
		}
		m.clean.put(key, v)
	}
	m.cleared, m.dirty = value.Ranges{}, map[string]value.Value{}
}
