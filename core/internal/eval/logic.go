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
		args, decisive := c.tests(t.args), t.op == tla.Or
		return func(m *Machine) bool {
			for _, arg := range args {
				if arg(m) == decisive {
					return decisive
				}
			}
			return !decisive
		}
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
	case tla.In, tla.NotIn:
		x, member, want := c.value(t.args[0]), c.member(t.args[1]), t.op == tla.In
		return func(m *Machine) bool { return member(m, x(m)) == want }
	case tla.SubsetEq:
		return c.subset(t)
	case opForall, opExists:
		set, pattern, body, decisive := c.value(t.args[0]), t.pattern, c.test(t.args[1]), t.op == opExists
		return func(m *Machine) bool { return m.search(set(m), pattern, body, decisive).Absent() != decisive }
	case opUnset:
		return func(m *Machine) bool { return m.next[t.slot].state == unassigned }
	case tla.Unchanged:
		return c.unchanged(t)
	case tla.Enabled:
		return c.enabled(t)
	case opStep:
		return c.stepTaken(t)
	}
	return nil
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

// memberFn tests whether a value is in a set.
type memberFn func(*Machine, value.Value) bool

// member compiles membership. It builds no more of the set than it must, so the set may be infinite.
func (c *compiler) member(t *Term) memberFn {
	if t.has(sieved) || !c.kept(t) {
		if f := c.memberByForm(t); f != nil {
			return f
		}
	}
	set := c.value(t)
	return func(m *Machine, x value.Value) bool { return value.In(x, set(m)) }
}

func (c *compiler) memberByForm(t *Term) memberFn {
	switch t.op {
	case tla.Range:
		lo, hi := c.value(t.args[0]), c.value(t.args[1])
		return func(m *Machine, x value.Value) bool {
			from, to := lo(m).Int(), hi(m).Int()
			return x.Kind() == value.KindInt && from <= x.Int() && x.Int() <= to
		}
	case tla.Cup:
		a, b := c.member(t.args[0]), c.member(t.args[1])
		return func(m *Machine, x value.Value) bool { return a(m, x) || b(m, x) }
	case tla.Cap, tla.SetMinus:
		a, b, want := c.member(t.args[0]), c.member(t.args[1]), t.op == tla.Cap
		return func(m *Machine, x value.Value) bool { return a(m, x) && b(m, x) == want }
	case opFilter:
		among, keep := c.member(t.args[0]), c.test(t.args[1])
		return func(m *Machine, x value.Value) bool {
			if !among(m, x) {
				return false
			}
			t.pattern.bind(m, x)
			return keep(m)
		}
	case tla.Domain:
		if f := c.value(t.args[0]); t.args[0].op != opVar || c.root(t.args[0].slot).parts == nil {
			return func(m *Machine, x value.Value) bool { return value.InDomain(x, f(m)) }
		}
	}
	if t.has(sieved) {
		return c.memberOfSieved(t)
	}
	return nil
}

// memberOfSieved tests membership in a set that has no value, since part of it is like {n \in Nat : n > x}.
func (c *compiler) memberOfSieved(t *Term) memberFn {
	switch t.op {
	case opCell:
		return c.member(t.args[0])
	case opLet:
		member, empty := c.member(t.args[0]), emptying(t, func(*Machine) bool { return true })
		return func(m *Machine, x value.Value) bool { return empty(m) && member(m, x) }
	case tla.IfThenElse:
		condition, then, otherwise := c.test(t.args[0]), c.member(t.args[1]), c.member(t.args[2])
		return func(m *Machine, x value.Value) bool {
			if condition(m) {
				return then(m, x)
			}
			return otherwise(m, x)
		}
	case tla.PowerSet:
		member := c.member(t.args[0])
		return func(m *Machine, x value.Value) bool {
			return x.Kind() == value.KindSet && member.all(m, value.Elements(x))
		}
	case tla.Seq:
		member := c.member(t.args[0])
		return func(m *Machine, x value.Value) bool { return value.IsSequence(x) && member.all(m, value.Items(x)) }
	case tla.FunctionSet:
		domain, member := c.value(t.args[0]), c.member(t.args[1])
		return func(m *Machine, x value.Value) bool {
			return x.Kind() == value.KindFunction && value.Equal(value.Domain(x), domain(m)) && member.all(m, value.Results(x))
		}
	case tla.Product, opRecordSet:
		return c.memberByField(t)
	case tla.Union:
		if image := t.args[0].inner(); image.op == opImage {
			set, member := c.value(image.args[0]), c.member(image.args[1])
			return func(m *Machine, x value.Value) bool {
				return !m.search(set(m), image.pattern, func(m *Machine) bool { return member(m, x) }, true).Absent()
			}
		}
	}
	return nil
}

func (c *compiler) memberByField(t *Term) memberFn {
	members, numbers := make([]memberFn, len(t.args)), make([]value.Value, len(t.args))
	for i, arg := range t.args {
		members[i], numbers[i] = c.member(arg), value.Int(int64(i))
	}
	places := value.Tuple(numbers...)
	if t.op == opRecordSet {
		places = t.shape.Record(numbers...)
	}
	return func(m *Machine, x value.Value) bool {
		if !value.HasDomain(x, places) {
			return false
		}
		for i, place := range value.Results(places) {
			if !members[place.Int()](m, value.Results(x)[i]) {
				return false
			}
		}
		return true
	}
}

func (member memberFn) all(m *Machine, items []value.Value) bool {
	for _, item := range items {
		if !member(m, item) {
			return false
		}
	}
	return true
}

func (c *compiler) subset(t *Term) testFn {
	a := c.value(t.args[0])
	if t.args[1].has(sieved) {
		member := c.member(t.args[1])
		return func(m *Machine) bool { return member.all(m, value.Elements(a(m))) }
	}
	b := c.value(t.args[1])
	return func(m *Machine) bool { return value.SubsetEq(a(m), b(m)) }
}
