package eval

import (
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Predicate is a compiled formula about a state or a step.
type Predicate struct {
	memo *memo
	term *Term
	test testFn

	// For [A]_v or <<A>>_v, term is A, and these are the slots of v and the answer when none of them changes.
	// They are compared apart from the memo, which would otherwise learn A anew for each slot that can be first to differ.
	frame      []int
	stuttering bool

	fair *fairAction // if not nil, a quicker way to the answer
}

// Predicate compiles a term of constant, state or action level.
func (c *Code) Predicate(t *Term) *Predicate {
	const room = 64
	p := &Predicate{memo: c.ownMemo()}
	if (t.op == tla.BoxAction || t.op == tla.AngleAction) && t.args[1].op == tla.Unchanged && p.memo != nil {
		p.frame, p.stuttering = c.layout.slotsOf(t.args[1].slots...), t.op == tla.BoxAction
	}
	if p.frame != nil {
		t = t.args[0]
	}
	t = c.program.conjuncts(t, room)
	if t.shared {
		bare := *t
		bare.shared, t = false, &bare
	}
	p.term, p.test = t, c.compiler.test(t)
	return p
}

// Holds evaluates a predicate in the state s, or on the step from s to t. Those that it does not need may be nil.
func (m *Machine) Holds(p *Predicate, s, t []uint32) (holds bool, err error) {
	if p.fair != nil {
		if holds, decided := p.fair.decide(m, s, t); decided {
			return holds, nil
		}
	}
	ids := s
	if t != nil {
		if p.frame != nil && sameAt(p.frame, s, t) {
			return p.stuttering, nil
		}
		m.load(s, t)
		ids = m.ids
	}
	result, store := m.consult(p.memo, ids)
	if result != nil {
		return result[0] == storedTrue, nil
	}
	if t == nil {
		m.load(s, nil)
	}
	failure := m.catch(func() {
		if !store {
			holds = p.test(m)
			return
		}
		recording := m.record()
		if holds = p.test(m); m.finish(recording) {
			m.storeValue(p.memo, recording.start, value.Bool(holds))
		}
	})
	if failure.cause != nil {
		return false, m.explain(p.term, failure, func(c *compiler) { c.test(p.term)(m) })
	}
	return holds, nil
}

// Function is a compiled expression about a state or a step.
type Function struct {
	term  *Term
	value valueFn
}

// Function compiles a term that is not temporal.
func (c *Code) Function(t *Term) *Function { return &Function{t, c.compiler.value(t)} }

// Value evaluates a function in the state s, or on the step from s to t.
func (m *Machine) Value(f *Function, s, t []uint32) (v value.Value, err error) {
	m.load(s, t)
	if failure := m.catch(func() { v = hashed(f.value(m)) }); failure.cause != nil {
		return v, m.explain(f.term, failure, func(c *compiler) { hashed(c.value(f.term)(m)) })
	}
	return v, nil
}

// hashed fails unless v can be listed.
func hashed(v value.Value) value.Value {
	value.Hash(v)
	return v
}
