package eval

import (
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Action is a compiled part of the next-state relation.
type Action struct {
	// If the action begins with pc[self] = "L", the slot of that and the id of "L".
	guardSlot int
	guardID   uint32

	memo  *memo
	term  *Term
	label uint32
	run   actionFn
	end   actionFn  // what run does with each way to satisfy term
	arms  []*Action // if it has any, they are remembered too, and run in its place
}

// Action compiles an alternative of the next-state relation. It returns nil for one that is plainly FALSE.
func (c *Code) Action(alternative Alternative) *Action {
	c.compiler.labels = func(call *Call) uint32 {
		if last := len(c.labels) - 1; last >= 0 && c.labels[last].Call == call && c.labels[last].Alternative == alternative {
			return uint32(last)
		}
		c.labels = append(c.labels, &Label{Alternative: alternative, Call: call})
		return uint32(len(c.labels) - 1)
	}
	label := c.compiler.labels(alternative.Call)
	a := c.action(alternative.Term, func(m *Machine) bool {
		m.code.labels[m.label].reach.note()
		for _, branch := range m.taken {
			branch.note()
		}
		return m.successorIn(m.code.layout.roots)
	})
	a.label, c.compiler.labels = label, nil
	if a.term.op == opConst && a.term.value == value.False {
		return nil
	}
	return a
}

func (c *Code) action(t *Term, end actionFn) *Action {
	a := &Action{guardSlot: -1, memo: c.ownMemo(), term: t, end: end}
	if a.memo != nil {
		c.findGuard(a)
		for _, arm := range c.program.arms(t) {
			a.arms = append(a.arms, &Action{memo: c.ownMemo(), run: c.compiler.action(arm, end, true)})
		}
	}
	if a.arms == nil {
		a.run = c.compiler.action(t, end, true)
	} else {
		a.run, a.memo.wanted = a.runArms, wantedOverArms
	}
	return a
}

func (c *Code) findGuard(a *Action) {
	first := a.term
	for first.op == tla.And || first.op == opLet {
		first = first.args[0]
	}
	if first.op != tla.Eq || first.args[1].op != opConst || first.args[1].value.Kind() != value.KindString {
		return
	}
	if p := c.compiler.fixedPart(first.args[0], opVar); p != nil && p.parts == nil && c.program.names[p.variable] == "pc" {
		a.guardSlot, a.guardID = p.lo, c.values.id(first.args[1].value)
		c.guardIDs = max(c.guardIDs, a.guardID+1)
	}
}

func (a *Action) runArms(m *Machine) bool {
	for _, arm := range a.arms {
		if !m.recalls[arm.memo.number].awake() {
			arm.run(m)
		} else if words := m.lookUp(arm.memo, arm.memo.table.Load()); words != nil {
			m.out = append(m.out, words[1:1+words[0]]...)
		} else {
			start := len(m.out)
			m.runAndStore(arm)
			m.out = append(m.out[:start], m.out[start+1:]...)
		}
	}
	return false
}

// runAndStore appends a count of words to m.out, and then an action's successors. It remembers both.
func (m *Machine) runAndStore(a *Action) {
	start, recording := len(m.out), m.record()
	m.out = append(m.out, 0)
	a.run(m)
	if m.out[start] = uint32(len(m.out) - start - 1); m.finish(recording) {
		m.store(a.memo, recording.start, m.out[start:], value.Value{})
	}
}

// successorIn ends an action. It appends a label, a count of words, and those words: slots and their new ids.
func (m *Machine) successorIn(roots []*part) bool {
	start := len(m.out)
	m.out = append(m.out, m.label, 0)
	m.emit(roots)
	m.out[start+1] = uint32(len(m.out) - start - 2)
	return false
}

// Sink receives successors. Add returns a copy of s, which is then changed into the successor.
type Sink interface {
	Add(label uint32, s []uint32) []uint32
}

// Next gives out the successors of s under each action in turn. With an error, it returns the label that failed.
func (m *Machine) Next(actions []*Action, s []uint32, out Sink) (failed uint32, err error) {
	if m.keyer.renamer != nil {
		m.keyer.parent = append(m.keyer.parent[:0], s...)
	}
	for _, a := range actions {
		if a.guardSlot >= 0 && s[a.guardSlot] != a.guardID && s[a.guardSlot] < irregular {
			continue
		}
		words, recall := m.consult(a.memo, s)
		if words == nil {
			if failed, err := m.generate(a, s, recall); err != nil {
				return failed, err
			}
			words = m.out
		}
		for words = words[1 : 1+words[0]]; len(words) > 0; words = words[2+words[1]:] {
			t := out.Add(words[0], s)
			for changes := words[2 : 2+words[1]]; len(changes) > 1; changes = changes[2:] {
				t[changes[0]] = changes[1]
			}
		}
	}
	return 0, nil
}

// consult looks up the result of a whole action or predicate. If there is none, it says whether to store it.
func (m *Machine) consult(mo *memo, ids []uint32) (result []uint32, store bool) {
	if mo == nil || !m.recalls[mo.number].awake() {
		return nil, false
	}
	result = mo.table.Load().find(ids)
	m.recalls[mo.number].count(mo, result != nil)
	return result, result == nil
}

// generate leaves in m.out a count of words, and then an action's successors.
func (m *Machine) generate(a *Action, s []uint32, store bool) (failed uint32, err error) {
	m.load(s, nil)
	failure := m.catch(func() {
		if m.label = a.label; store {
			m.runAndStore(a)
			return
		}
		m.out = append(m.out, 0)
		a.run(m)
		m.out[0] = uint32(len(m.out) - 1)
	})
	if failure.cause == nil {
		return 0, nil
	}
	t := *a.term
	t.call, failed = m.code.labels[a.label].Call, m.label
	return failed, m.explain(&t, failure, func(c *compiler) { c.action(&t, a.end, false)(m) })
}
