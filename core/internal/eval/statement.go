package eval

import (
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// step compiles a step of an algorithm. Its working copy is the next state itself, so any next values that
// are known already are set aside, and compared when a path ends.
func (c *compiler) step(t *Term, then actionFn) actionFn {
	roots, outer := c.roots(t.slots), c.stop
	c.stop = func(m *Machine) bool {
		if m.stepBase >= 0 {
			for i, root := range roots {
				if known := m.saved[m.stepBase+i]; known.state != unassigned && !m.agree(root, known, m.next[root.variable]) {
					return false
				}
			}
		}
		return then(m)
	}
	body := c.statement(t.args[0], c.stop)
	c.stop = outer
	variables := t.slots
	return func(m *Machine) bool {
		base, outerBase, given := len(m.saved), m.stepBase, m.given
		m.stepBase, m.given = -1, false
		for _, variable := range variables {
			known := m.next[variable]
			if known.state != unassigned {
				m.stepBase = base
			}
			m.saved, m.next[variable] = append(m.saved, known), binding{state: patched}
		}
		defer func() {
			for i, variable := range variables {
				m.next[variable] = m.saved[base+i]
			}
			m.saved, m.stepBase, m.given = m.saved[:base], outerBase, given
		}()
		return body(m)
	}
}

// stepTaken compiles a step as a test of a next state that is known.
func (c *compiler) stepTaken(t *Term) testFn {
	step := c.step(t, found)
	return func(m *Machine) bool {
		for _, variable := range t.slots {
			m.assigned(variable)
		}
		return step(m)
	}
}

func (c *compiler) statement(t *Term, then actionFn) actionFn {
	if c.traced && (t.op == opAssign || t.op == opCheck || t.op == opExists) {
		return traced(t, c.bareStatement(t, untraced(t, then)))
	}
	return c.bareStatement(t, then)
}

func (c *compiler) bareStatement(t *Term, then actionFn) actionFn {
	switch {
	case t.op == opBlock:
		for _, arg := range slices.Backward(t.args) {
			then = c.statement(arg, then)
		}
		return then
	case t.op == tla.IfThenElse && t.args[1].op == opBlock:
		return branch(c.test(t.args[0]), c.statement(t.args[1], then), c.statement(t.args[2], then))
	case t.op == tla.Or && t.args[0].op == opBlock:
		return either(t.args, func(arm *Term) actionFn { return c.statement(arm, then) })
	case t.op == opExists && t.args[1].op == opBlock:
		return c.exists(t, c.statement(t.args[1], then))
	case t.op == opStop:
		return c.stop
	case t.op == opAssign:
		variable, root, u := t.slot, c.root(t.slot), c.updates(t.args)[0]
		return func(m *Machine) bool {
			before, patches := m.next[variable], len(m.patches)
			m.next[variable] = u.write(m, before, root)
			stop := then(m)
			m.next[variable], m.patches = before, m.patches[:patches]
			return stop
		}
	case t.op == opBind:
		slot, v := t.slot, c.value(t.args[0])
		return func(m *Machine) bool {
			before := m.locals[slot]
			m.locals[slot] = m.deferring(v, slot)
			stop := then(m)
			m.locals[slot] = before
			return stop
		}
	case t.op == opMark:
		return c.mark(t.branch, then)
	case t.op == opCheck:
		holds, failure := c.test(t.args[0]), &assertion{t.value.Text()}
		return func(m *Machine) bool {
			if !holds(m) {
				panic(failure)
			}
			return then(m)
		}
	}
	test := c.test(t)
	return func(m *Machine) bool { return test(m) && then(m) }
}

func (c *compiler) mark(branch *tla.Branch, then actionFn) actionFn {
	if c.labels == nil {
		return then
	}
	r := c.code.reachOf(*branch)
	return func(m *Machine) bool {
		m.taken = append(m.taken, r)
		stop := then(m)
		m.taken = m.taken[:len(m.taken)-1]
		return stop
	}
}
