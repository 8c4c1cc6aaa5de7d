package eval

import (
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// members holds ids, each plus one, that are known to be in some set. An id replaces whichever had its place.
type members [1024]uint32

// slotType returns T if t is x \in [S -> T], or x \in [S -> [S -> T]], and each slot of x should hold a T.
// That is how a type invariant is written, and it is quicker to check slot by slot than to remember.
func (c *compiler) slotType(t *Term) (value.Value, bool) {
	if t.op != tla.In || t.args[0].op != opVar || c.traced {
		return value.Value{}, false
	}
	root, set := c.root(t.args[0].slot), t.args[1]
	for p := root; p.parts != nil; p = p.parts[0] {
		form := set.unfolded
		if form == nil || form.args[0].op != opConst || form.args[0].has(huge) || !value.Equal(form.args[0].value, p.domain) {
			return value.Value{}, false
		}
		set = form.args[1]
	}
	return set.value, root.parts != nil && set.op == opConst
}

// typed compiles a test that each slot of a variable is in set. general is for when the variable has another shape.
func (c *compiler) typed(root *part, set value.Value, general testFn) testFn {
	number := c.code.typeTests
	c.code.typeTests++
	return func(m *Machine) bool {
		known := &m.members[number]
		for slot := m.base + root.lo; slot < m.base+root.hi; slot++ {
			m.note(observation(slot) << 2)
			id := m.ids[slot]
			if entry := &known[id%uint32(len(known))]; *entry != id+1 {
				if id >= irregular {
					return general(m)
				}
				if !value.In(m.code.values.value(id), set) {
					return false
				}
				*entry = id + 1
			}
		}
		return true
	}
}
