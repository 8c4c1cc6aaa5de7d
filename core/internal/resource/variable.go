package resource

import (
	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/store"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Variable is a variable, log or map that belongs to one node. It never blocks.
type Variable struct {
	name    string
	node    int
	cell    store.Cell
	onWrite func()
	written value.Value // in this step, or absent
}

// NewVariable makes a variable that keeps its contents in cell, and calls onWrite after each step that changes them.
func NewVariable(name string, node int, cell store.Cell, onWrite func()) *Variable {
	return &Variable{name: name, node: node, cell: cell, onWrite: onWrite}
}

// NewShared makes a variable that a crash resets.
func NewShared(name string, node int, initial value.Value) *Variable {
	return NewVariable(name, node, &memory{initial}, func() {})
}

func (v *Variable) current() value.Value {
	if v.written.Absent() {
		return v.cell.Value()
	}
	return v.written
}

func (v *Variable) Read(_ *machine.Step, at Index) (value.Value, bool) {
	mustBeOwn(at, v.node, v.name)
	return v.current(), true
}

func (v *Variable) Write(s *machine.Step, at Index, next value.Value) bool {
	mustBeOwn(at, v.node, v.name)
	if next != v.current() {
		v.written = v.cell.Prepare(next)
		s.Touch(v)
	}
	return true
}

func (v *Variable) Keep() {
	if !v.written.Absent() {
		v.cell.Set(v.written)
		v.onWrite()
		v.Discard()
	}
}

func (v *Variable) Discard() { v.written = value.Value{} }

type memory struct{ contents value.Value }

func (m *memory) Value() value.Value                { return m.contents }
func (m *memory) Prepare(v value.Value) value.Value { return value.Own(v) }
func (m *memory) Set(v value.Value)                 { m.contents = v }
