package eval

import (
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// unkept is what a cell holds if its value may differ from one branch of an action to the next.
var unkept = value.String("unkept")

// name compiles the terms that stand for bound names.
func (c *compiler) name(t *Term) valueFn {
	slot := t.slot
	switch t.op {
	case opLocal:
		return func(m *Machine) value.Value { return m.locals[slot] }
	case opDeferred:
		return func(m *Machine) value.Value {
			v := m.locals[slot]
			if v.Absent() {
				m.raise(slot)
			}
			return v
		}
	case opCell:
		body, primed := c.value(t.args[0]), t.has(readsNext) || t.pending != closed
		return func(m *Machine) value.Value {
			v := m.locals[slot]
			if v.Absent() || v == unkept && !primed {
				v = body(m)
				m.locals[slot] = v
			} else if v == unkept {
				return body(m)
			}
			return v
		}
	case opLet:
		return emptying(t, c.value(t.args[0]))
	}
	before, after := c.value(t.args[0]), c.value(t.args[1])
	return func(m *Machine) value.Value {
		if !m.given {
			return after(m)
		}
		m.swapStates()
		defer m.swapStates()
		return before(m)
	}
}

// swapStates moves from the current state to the given next one, or back.
func (m *Machine) swapStates() {
	m.base = m.width - m.base
	m.given = !m.given
	m.epoch, m.nextEpoch = m.nextEpoch, m.epoch
}

// emptying runs the body of an opLet.
func emptying[T any](t *Term, body func(*Machine) T) func(*Machine) T {
	cells := t.slots
	return func(m *Machine) T {
		for _, cell := range cells {
			m.locals[cell] = value.Value{}
		}
		return body(m)
	}
}

// root returns a variable's part. Those that ENABLED adds have no slots.
func (c *compiler) root(variable int) *part {
	if roots := c.code.layout.roots; variable < len(roots) {
		return roots[variable]
	}
	return &part{variable: variable}
}

// access compiles a variable or f[key]. It reads no more of a split variable than the keys select.
func (c *compiler) access(t *Term) valueFn {
	root, keys := t.path()
	if root == nil || len(keys) > 0 && (c.traced || c.root(root.slot).parts == nil) {
		return index(c.value(t.args[0]), t.args[1], c.value(t.args[1]))
	}
	p := c.root(root.slot)
	for len(keys) > 0 && keys[0].op == opConst && p.child(keys[0].value) != nil {
		p, keys = p.child(keys[0].value), keys[1:]
	}
	read := func(m *Machine, p *part) value.Value { return m.read(p, m.base) }
	f := func(m *Machine) value.Value { return m.read(p, m.base) }
	if root.op == opNext {
		read = func(m *Machine, p *part) value.Value { return m.readBound(m.next[p.variable], p) }
		f = func(m *Machine) value.Value { return read(m, p) }
	}
	if p.parts == nil || len(keys) == 0 {
		for _, key := range keys {
			f = index(f, key, c.value(key))
		}
		return f
	}
	keyFns := c.values(keys)
	return func(m *Machine) value.Value {
		at := p
		for i, keyFn := range keyFns {
			key := keyFn(m)
			if child := at.child(key); child != nil {
				at = child
				continue
			}
			v := value.Apply(read(m, at), key)
			for _, keyFn := range keyFns[i+1:] {
				v = value.Apply(v, keyFn(m))
			}
			return v
		}
		return read(m, at)
	}
}

func index(f valueFn, key *Term, keyFn valueFn) valueFn {
	if fixed := key.value; key.op == opConst {
		return func(m *Machine) value.Value { return value.Apply(f(m), fixed) }
	}
	return func(m *Machine) value.Value { return value.Apply(f(m), keyFn(m)) }
}

func (c *compiler) domain(t *Term) valueFn {
	arg := t.args[0]
	f := c.value(arg)
	general := func(m *Machine) value.Value { return value.Domain(f(m)) }
	if arg.op != opVar || c.root(arg.slot).parts == nil {
		return general
	}
	root := c.root(arg.slot)
	return func(m *Machine) value.Value {
		if m.regular(root) {
			return root.domain
		}
		return general(m)
	}
}

// binding compiles the right side of x' = e, so that the slots which e leaves alone are not read.
func (c *compiler) binding(t *Term, root *part) func(*Machine) binding {
	inner := t.inner()
	switch {
	case c.traced || !inner.derivedFrom(root.variable):
		f := c.value(t)
		return func(m *Machine) binding { return binding{state: replaced, whole: f(m)} }
	case inner.op == opVar:
		return func(*Machine) binding { return binding{state: patched} }
	case inner.op == opLet:
		return emptying(inner, c.binding(inner.args[0], root))
	case inner.op == opExcept:
		base, updates := c.binding(inner.args[0], root), c.updates(inner.args[1:])
		return func(m *Machine) binding {
			b := base(m)
			for _, u := range updates {
				b = u.write(m, b, root)
			}
			return b
		}
	}
	condition, then, otherwise := c.test(inner.args[0]), c.binding(inner.args[1], root), c.binding(inner.args[2], root)
	return func(m *Machine) binding {
		if condition(m) {
			return then(m)
		}
		return otherwise(m)
	}
}

// derivedFrom reports whether t may be a variable's current value with a few changes.
func (t *Term) derivedFrom(variable int) bool {
	switch t = t.inner(); t.op {
	case opLet, opExcept:
		return t.args[0].derivedFrom(variable)
	case tla.IfThenElse:
		return t.args[1].derivedFrom(variable) || t.args[2].derivedFrom(variable)
	}
	return t.op == opVar && t.slot == variable
}
