package store

import "github.com/mpcal-link/mpcal-link/core/internal/value"

// maxValueBytes keeps one value well inside a file of Badger's value log.
const maxValueBytes = 60 << 20

// Cell is a variable, log or map, read and written as one value.
type Cell interface {
	// Value returns the contents, which for a log or map is a view that lasts until Set.
	Value() value.Value
	// Prepare checks that v can be stored here, and returns it in a form that depends on no other Cell.
	Prepare(v value.Value) value.Value
	// Set replaces the contents with a prepared value.
	Set(v value.Value)
}

func checkSize(v value.Value) {
	if size := value.Size(v); size > maxValueBytes {
		value.Fail("cannot store a value of %d bytes: the limit is %d", size, maxValueBytes)
	}
}

type variable struct {
	store   *Store
	key     string
	current value.Value
	dirty   bool
}

// Variable returns the cell that holds one value, and initial until it is set.
func (s *Store) Variable(name string, initial value.Value) Cell {
	v := &variable{store: s, current: initial, key: variablePrefix + name}
	s.claim(name, "variable", v)
	stored, found := read(s.db, v.key)
	if found {
		v.current = stored
	}
	s.noteInitial(name, initial, found)
	return v
}

func (v *variable) Value() value.Value { return v.current }

func (v *variable) Prepare(next value.Value) value.Value {
	next = value.Own(next)
	checkSize(next)
	return next
}

func (v *variable) Set(next value.Value) {
	if !v.dirty {
		v.store.unsaved += value.Size(next)
	}
	v.current, v.dirty = next, true
}

func (v *variable) drain(changes *batch) {
	if v.dirty {
		changes.set(v.key, value.Encode(nil, v.current))
		v.dirty = false
	}
}
