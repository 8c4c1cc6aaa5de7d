package eval

import (
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// memberFn tests whether a value is in a set.
type memberFn func(*Machine, value.Value) bool

// in compiles x \in S. A tuple is sought without being built, since that is how relations are used.
func (c *compiler) in(element, set *Term) testFn {
	if element.op == tla.Tuple && (set.trivial() || set.op == tla.Index) && !set.has(sieved) {
		items, among := c.values(element.args), c.value(set)
		return func(m *Machine) bool {
			base := m.push(items)
			set := among(m)
			found := value.TupleIn(m.stack[base:], set)
			m.stack = m.stack[:base]
			return found
		}
	}
	x, member := c.value(element), c.member(set)
	return func(m *Machine) bool { return member(m, x(m)) }
}

// member compiles membership. It builds no more of the set than it must, so the set may be infinite.
func (c *compiler) member(t *Term) memberFn {
	if t.has(sieved) || !c.kept(t) || t.op == opFilter && t.call == nil {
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

// sift compiles the elements of set that are, or are not, in another that has no value.
func (c *compiler) sift(set, other *Term, want bool) valueFn {
	all, member := c.value(set), c.member(other)
	return func(m *Machine) value.Value {
		return value.Filter(m.visiting(all(m)), func(x value.Value) bool { return member(m, x) == want })
	}
}
