package eval

import (
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// actionFn finds each way to satisfy an action, as TLC does: from left to right, where the first x' = e or x' \in S
// gives x' its value and a disjunction forks. It was compiled with what follows it, and runs that for each way.
// It leaves the machine as it found it, and returns true if the search is to stop.
type actionFn = func(*Machine) bool

func found(*Machine) bool { return true }

// resume ends an action whose sequel is known only when it runs. See runThen.
func resume(m *Machine) bool { return m.resume() }

func (m *Machine) runThen(action actionFn, then func() bool) bool {
	outer := m.resume
	var inner func() bool
	inner = func() bool {
		m.resume = outer
		stop := then()
		m.resume = inner
		return stop
	}
	m.resume = inner
	stop := action(m)
	m.resume = outer
	return stop
}

// action compiles t followed by then. If naming, t is the whole action or one of its disjuncts, and so may name the step.
func (c *compiler) action(t *Term, then actionFn, naming bool) actionFn {
	if !t.has(assigns) && t.pending == closed {
		test := c.test(t)
		return func(m *Machine) bool { return test(m) && then(m) }
	}
	if c.traced {
		return traced(t, c.fork(t, untraced(t, then), naming))
	}
	f := c.fork(t, then, naming)
	if t.call == nil || c.labels == nil || !naming && !t.isLabel() {
		return f
	}
	label := c.labels(t.call.innermost())
	return func(m *Machine) bool {
		outer := m.label
		m.label = label
		stop := f(m)
		m.label = outer
		return stop
	}
}

// isLabel reports whether t is the action of an algorithm's label.
func (t *Term) isLabel() bool {
	return t.op == opStep || t.op == tla.And && t.args[len(t.args)-1].op == opStep
}

// untraced runs what follows t, which is not inside it.
func untraced(t *Term, then actionFn) actionFn {
	return func(m *Machine) bool {
		inside := slices.Clone(m.trace)
		for i := len(inside) - 1; i >= 0; i-- {
			if inside[i] == t {
				m.trace = m.trace[:i]
				break
			}
		}
		stop := then(m)
		m.trace = inside
		return stop
	}
}

func (c *compiler) fork(t *Term, then actionFn, naming bool) actionFn {
	switch t.op {
	case tla.And:
		for _, arg := range slices.Backward(t.args) {
			then = c.action(arg, then, false)
		}
		return then
	case tla.Or, tla.BoxAction:
		return either(t.args, func(arg *Term) actionFn { return c.action(arg, then, naming) })
	case tla.AngleAction:
		unchanged := c.test(t.args[1])
		return c.action(t.args[0], func(m *Machine) bool { return !unchanged(m) && then(m) }, naming)
	case tla.Implies:
		return branch(c.test(t.args[0]), c.action(t.args[1], then, false), then)
	case tla.IfThenElse:
		return branch(c.test(t.args[0]), c.action(t.args[1], then, false), c.action(t.args[2], then, false))
	case opExists:
		return c.exists(t, c.action(t.args[1], then, naming))
	case opForall:
		return c.forall(t, then)
	case opCell:
		return c.action(t.args[0], then, naming)
	case opLet:
		body := c.action(t.args[0], then, naming)
		return restoring(t.slots, func(m *Machine) bool {
			for _, cell := range t.slots {
				m.locals[cell] = unkept
			}
			return body(m)
		})
	case tla.Eq, tla.In, tla.SubsetEq:
		if t.args[0].op == opNext {
			return c.assignment(t, then)
		}
	case tla.Unchanged:
		return c.frame(t, then)
	case opStep:
		return c.step(t, then)
	case opBeta:
		locate, body := c.locate(t), c.action(t.args[0].args[1], then, naming)
		return restoring(t.args[0].pattern.slots(), func(m *Machine) bool {
			locate(m)
			return body(m)
		})
	case opCall:
		return c.callAction(t, then)
	}
	test := c.test(t)
	return func(m *Machine) bool { return test(m) && then(m) }
}

func either(terms []*Term, compile func(*Term) actionFn) actionFn {
	arms := make([]actionFn, len(terms))
	for i, t := range terms {
		arms[i] = compile(t)
	}
	return func(m *Machine) bool {
		for _, arm := range arms {
			if arm(m) {
				return true
			}
		}
		return false
	}
}

func branch(condition testFn, then, otherwise actionFn) actionFn {
	return func(m *Machine) bool {
		if condition(m) {
			return then(m)
		}
		return otherwise(m)
	}
}

// restoring puts slots back after an action, since it may be running further out too, as in A /\ A.
func restoring(slots []int, action actionFn) actionFn {
	return func(m *Machine) bool {
		base := len(m.stack)
		for _, slot := range slots {
			m.stack = append(m.stack, m.locals[slot])
		}
		stop := action(m)
		for i, slot := range slots {
			m.locals[slot] = m.stack[base+i]
		}
		m.stack = m.stack[:base]
		return stop
	}
}

func (c *compiler) exists(t *Term, body actionFn) actionFn {
	set, pattern := c.value(t.args[0]), t.pattern
	return restoring(pattern.slots(), func(m *Machine) bool { return !m.search(set(m), pattern, body, true).Absent() })
}

// forall is a conjunction with one conjunct for each element.
func (c *compiler) forall(t *Term, then actionFn) actionFn {
	set, body := c.value(t.args[0]), c.action(t.args[1], resume, false)
	var from func(m *Machine, elements []value.Value) bool
	from = func(m *Machine, elements []value.Value) bool {
		if len(elements) == 0 {
			return then(m)
		}
		t.pattern.bind(m, elements[0])
		return m.runThen(body, func() bool {
			stop := from(m, elements[1:])
			t.pattern.bind(m, elements[0])
			return stop
		})
	}
	return restoring(t.pattern.slots(), func(m *Machine) bool { return from(m, value.Elements(set(m))) })
}

// assignment compiles x' = e, x' \in S or x' \subseteq S, which is a test if x' has its value already.
func (c *compiler) assignment(t *Term, then actionFn) actionFn {
	variable, test := t.args[0].slot, c.test(t)
	var assign actionFn
	if t.op == tla.Eq {
		rhs := c.binding(t.args[1], c.root(variable))
		assign = func(m *Machine) bool {
			m.next[variable] = rhs(m)
			return then(m)
		}
	} else {
		choices := c.value(t.args[1])
		assign = func(m *Machine) bool {
			set := choices(m)
			if t.op == tla.SubsetEq {
				set = value.Powerset(set)
			}
			for x := range value.All(set) {
				if m.next[variable] = (binding{state: replaced, whole: x}); then(m) {
					return true
				}
			}
			return false
		}
	}
	return func(m *Machine) bool {
		if m.next[variable].state != unassigned {
			return test(m) && then(m)
		}
		patches := len(m.patches)
		stop := assign(m)
		m.next[variable], m.patches = binding{}, m.patches[:patches]
		return stop
	}
}

// frame compiles UNCHANGED.
func (c *compiler) frame(t *Term, then actionFn) actionFn {
	roots := c.roots(t.slots)
	return func(m *Machine) bool {
		base, holds := len(m.framed), true
		for _, root := range roots {
			if b := &m.next[root.variable]; b.state == unassigned {
				b.state, m.framed = patched, append(m.framed, root.variable)
			} else if holds = m.agree(root, *b, binding{state: patched}); !holds {
				break
			}
		}
		stop := holds && then(m)
		for _, variable := range m.framed[base:] {
			m.next[variable] = binding{}
		}
		m.framed = m.framed[:base]
		return stop
	}
}

func (c *compiler) enabled(t *Term) testFn {
	labels := c.labels
	c.labels = nil
	action := c.action(t.args[0], found, false)
	c.labels = labels
	return func(m *Machine) bool {
		saved, given, resume, stepBase := len(m.saved), m.given, m.resume, m.stepBase
		patches, framed, taken := len(m.patches), len(m.framed), len(m.taken)
		m.saved, m.given = append(m.saved, m.next...), false
		clear(m.next)
		defer func() {
			copy(m.next, m.saved[saved:])
			m.saved, m.given, m.resume, m.stepBase = m.saved[:saved], given, resume, stepBase
			m.patches, m.framed, m.taken = m.patches[:patches], m.framed[:framed], m.taken[:taken]
		}()
		return action(m)
	}
}
