package eval

import (
	"math"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

func unpack(x value.Value, n int) []value.Value {
	if !value.IsSequence(x) || value.Len(x) != int64(n) {
		value.Fail("expected a tuple of %d, found %s", n, x.Brief())
	}
	return value.Items(x)
}

func (p *pattern) bind(m *Machine, x value.Value) {
	if p.parts == nil {
		m.locals[p.slot] = x
		return
	}
	for i, item := range unpack(x, len(p.parts)) {
		p.parts[i].bind(m, item)
	}
}

// slots lists those that a pattern binds.
func (p *pattern) slots() (slots []int) {
	if p.parts == nil {
		return []int{p.slot}
	}
	for _, part := range p.parts {
		slots = append(slots, part.slots()...)
	}
	return slots
}

// visiting charges for a walk over a set, while folding.
func (m *Machine) visiting(set value.Value) value.Value {
	if m.folding {
		if size := value.SizeBound(set); !math.IsInf(size, 1) {
			m.spend(int64(min(size, foldingFuel+1)))
		}
	}
	return set
}

// search returns the first element of a set for which body gives want, or an absent value.
func (m *Machine) search(set value.Value, p *pattern, body func(*Machine) bool, want bool) value.Value {
	if lo, hi, isRange := value.Bounds(m.visiting(set)); isRange {
		for n := lo; ; n++ {
			if p.bind(m, value.Int(n)); body(m) == want {
				return value.Int(n)
			}
			if n == hi {
				return value.Value{}
			}
		}
	}
	for _, x := range value.Elements(set) {
		if p.bind(m, x); body(m) == want {
			return x
		}
	}
	return value.Value{}
}

// filter gathers on the stack, so that it allocates once, and not at all if it keeps everything or nothing.
func (m *Machine) filter(set value.Value, p *pattern, keep testFn) value.Value {
	base, all := len(m.stack), true
	for x := range value.All(m.visiting(set)) {
		if p.bind(m, x); keep(m) {
			m.stack = append(m.stack, x)
		} else {
			all = false
		}
	}
	kept := m.stack[base:]
	switch m.stack = m.stack[:base]; {
	case all:
		return set
	case len(kept) == 0:
		return value.EmptySet
	}
	return value.SortedSet(slices.Clone(kept))
}

// image compiles the value of args[1] for each element of args[0], and returns that set too.
func (c *compiler) image(t *Term) func(*Machine) (value.Value, []value.Value) {
	set, pattern, body := c.value(t.args[0]), t.pattern, c.value(t.args[1])
	return func(m *Machine) (value.Value, []value.Value) {
		domain := m.visiting(set(m))
		elements := value.Elements(domain)
		results := make([]value.Value, len(elements))
		for i, x := range elements {
			pattern.bind(m, x)
			results[i] = body(m)
		}
		return domain, results
	}
}

// comprehension compiles the terms that walk a set or a sequence to make a value.
func (c *compiler) comprehension(t *Term) valueFn {
	switch t.op {
	case opImage:
		image := c.image(t)
		return func(m *Machine) value.Value {
			_, results := image(m)
			return value.SetOf(results...)
		}
	case opFunction:
		image := c.image(t)
		return func(m *Machine) value.Value { return value.Function(image(m)) }
	case opBeta:
		locate, body := c.locate(t), c.value(t.args[0].args[1])
		return func(m *Machine) value.Value {
			locate(m)
			return body(m)
		}
	case tla.Union:
		return c.union(t.args[0])
	}
	over, pattern, body := c.value(t.args[0]), t.pattern, c.test(t.args[1])
	switch t.op {
	case opChoose:
		return func(m *Machine) value.Value {
			set := over(m)
			chosen := m.search(set, pattern, body, true)
			if chosen.Absent() {
				value.Fail("CHOOSE finds nothing that satisfies its condition in %s", set.Brief())
			}
			return chosen
		}
	case opFilter:
		return func(m *Machine) value.Value {
			return m.filter(over(m), pattern, body)
		}
	case tla.SelectSeq:
		return func(m *Machine) value.Value {
			return value.SelectSeq(over(m), func(x value.Value) bool {
				pattern.parts[0].bind(m, x)
				return body(m)
			})
		}
	}
	return func(m *Machine) value.Value {
		return value.SortSeq(over(m), func(a, b value.Value) bool {
			pattern.parts[0].bind(m, a)
			pattern.parts[1].bind(m, b)
			return body(m)
		})
	}
}

// locate compiles the first half of an opBeta, which binds the function's names to the key.
func (c *compiler) locate(t *Term) func(*Machine) {
	f := t.args[0]
	key, inDomain := c.value(t.args[1]), c.member(f.args[0])
	return func(m *Machine) {
		x := key(m)
		if !inDomain(m, x) {
			value.Fail("%s is not in the domain of the function defined at %s", x.Brief(), f.pos)
		}
		f.pattern.bind(m, x)
	}
}

// union compiles UNION. It avoids making a set of the sets, since that lists them and they may be infinite.
func (c *compiler) union(sets *Term) valueFn {
	switch sets.op {
	case opImage:
		image := c.image(sets)
		return func(m *Machine) value.Value {
			_, results := image(m)
			return value.UnionOf(results)
		}
	case tla.SetOf:
		args := c.values(sets.args)
		return func(m *Machine) value.Value { return value.UnionOf(evaluateAll(m, args)) }
	}
	f := c.value(sets)
	return func(m *Machine) value.Value { return value.BigUnion(m.visiting(f(m))) }
}
