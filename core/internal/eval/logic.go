package eval

import (
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// test compiles a term that must be a Boolean.
func (c *compiler) test(t *Term) testFn {
	f := c.testFns[t]
	if f != nil {
		return f
	}
	if !c.kept(t) && !c.traced {
		f = c.logic(t)
	}
	if f == nil {
		v := c.value(t)
		f = func(m *Machine) bool { return v(m).Bool() }
	}
	if c.traced {
		f = traced(&Term{pos: t.pos}, f)
	}
	c.testFns[t] = f
	return f
}

func (c *compiler) tests(terms []*Term) []testFn {
	fns := make([]testFn, len(terms))
	for i, t := range terms {
		fns[i] = c.test(t)
	}
	return fns
}

// logic compiles a term whose operator always gives a Boolean, and returns nil for any other.
func (c *compiler) logic(t *Term) testFn {
	switch t.op {
	case tla.And, tla.Or:
		return junction(c.tests(t.args), t.op == tla.Or)
	case tla.Not:
		return not(c.test(t.args[0]))
	case tla.Implies, tla.Equiv, tla.BoxAction, tla.AngleAction:
		return connective(t.op, c.test(t.args[0]), c.test(t.args[1]))
	case tla.Eq:
		return c.equal(t)
	case tla.NotEq:
		return not(c.equal(t))
	case tla.Less, tla.LessEq, tla.Greater, tla.GreaterEq:
		return comparison(t.op, c.value(t.args[0]), c.value(t.args[1]))
	case tla.In:
		general := c.in(t.args[0], t.args[1])
		if set, found := c.slotType(t); found {
			return c.typed(c.root(t.args[0].slot), set, general)
		}
		return general
	case tla.NotIn:
		return not(c.in(t.args[0], t.args[1]))
	case tla.SubsetEq:
		return c.subset(t)
	case opForall, opExists:
		set, pattern, body, decisive := c.value(t.args[0]), t.pattern, c.test(t.args[1]), t.op == opExists
		return func(m *Machine) bool { return m.search(set(m), pattern, body, decisive).Absent() != decisive }
	case opUnset:
		return func(m *Machine) bool { return m.next[t.slot].state == unassigned }
	case opShaped:
		root := c.root(t.slot)
		split := root.parts != nil && value.Equal(root.domain, t.value)
		return func(m *Machine) bool { return split && m.regular(root) }
	case tla.Unchanged:
		return c.unchanged(t)
	case tla.Enabled:
		return c.enabled(t)
	case opStep:
		return c.stepTaken(t)
	}
	return nil
}

func junction(args []testFn, decisive bool) testFn {
	return func(m *Machine) bool {
		for _, arg := range args {
			if arg(m) == decisive {
				return decisive
			}
		}
		return !decisive
	}
}

func not(f testFn) testFn { return func(m *Machine) bool { return !f(m) } }

// connective combines two tests. For [A]_v and <<A>>_v, b is UNCHANGED v, which is the cheaper to ask first.
func connective(op tla.Builtin, a, b testFn) testFn {
	switch op {
	case tla.Implies:
		return func(m *Machine) bool { return !a(m) || b(m) }
	case tla.BoxAction:
		return func(m *Machine) bool { return b(m) || a(m) }
	case tla.AngleAction:
		return func(m *Machine) bool { return !b(m) && a(m) }
	}
	return func(m *Machine) bool { return a(m) == b(m) }
}

func comparison(op tla.Builtin, a, b valueFn) testFn {
	switch op {
	case tla.Less:
		return func(m *Machine) bool { return a(m).Int() < b(m).Int() }
	case tla.LessEq:
		return func(m *Machine) bool { return a(m).Int() <= b(m).Int() }
	case tla.Greater:
		return func(m *Machine) bool { return a(m).Int() > b(m).Int() }
	}
	return func(m *Machine) bool { return a(m).Int() >= b(m).Int() }
}

func (c *compiler) equal(t *Term) testFn {
	left, right := t.args[0], t.args[1]
	if left.op == opNext {
		root := c.root(left.slot)
		rhs := c.binding(right, root)
		return func(m *Machine) bool {
			patches, b := len(m.patches), m.assigned(left.slot)
			same := m.agree(root, b, rhs(m))
			m.patches = m.patches[:patches]
			return same
		}
	}
	a, b := c.value(left), c.value(right)
	if fixed := right.value; right.op == opConst {
		return func(m *Machine) bool { return value.Eq(a(m), fixed) }
	}
	if untouched := c.untouched(left, right); untouched != nil && !c.code.program.options.Plain {
		return func(m *Machine) bool { return untouched(m) || value.Eq(a(m), b(m)) }
	}
	return func(m *Machine) bool { return value.Eq(a(m), b(m)) }
}

func (m *Machine) assigned(variable int) binding {
	if m.next[variable].state == unassigned {
		m.unassigned(variable)
	}
	return m.next[variable]
}

func (c *compiler) unchanged(t *Term) testFn {
	roots := c.roots(t.slots)
	return func(m *Machine) bool {
		for _, root := range roots {
			if !m.agree(root, m.assigned(root.variable), binding{state: patched}) {
				return false
			}
		}
		return true
	}
}

func (c *compiler) roots(variables []int) []*part {
	roots := make([]*part, len(variables))
	for i, variable := range variables {
		roots[i] = c.root(variable)
	}
	return roots
}
