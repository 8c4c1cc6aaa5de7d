package eval

import (
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// moves are the steps of some part of an algorithm, such as one process.
//
// Fairness is often stated many times of one process, each time with another condition: P(n) /\ C. Finding the
// process's successors once in a state, and trying each condition on those, spares running it again for each.
type moves struct {
	number    int
	actions   []*Action
	variables []int // those that its steps assign
	slots     []int // theirs
}

// foundMoves are the successors under some moves of the state of an epoch, but for that state itself.
type foundMoves struct {
	epoch  uint64
	ids    []uint32
	failed bool
}

func (f *foundMoves) Add(_ uint32, s []uint32) []uint32 {
	f.ids = append(f.ids, s...)
	return f.ids[len(f.ids)-len(s):]
}

// fairAction is <<guard /\ moves /\ condition>>_v.
type fairAction struct {
	guard, condition *Predicate // the condition includes that v changes
	moves            *moves
}

// Fairness compiles the operands of WF_v(A) or SF_v(A).
func (c *Code) Fairness(enabled, taken *Term) (isEnabled, isTaken *Predicate) {
	isEnabled, isTaken = c.Predicate(enabled), c.Predicate(taken)
	if !c.program.options.Plain && !enabled.has(standsIn|impure) {
		isEnabled.fair = c.fairAction(taken)
		isTaken.fair = isEnabled.fair
	}
	return isEnabled, isTaken
}

// fairAction returns nil if taken is not of that form.
func (c *Code) fairAction(taken *Term) *fairAction {
	p := c.program
	op, angle, _ := p.Open(taken) // an error leaves op as Other
	if op != tla.AngleAction || angle[1].op != tla.Unchanged {
		return nil
	}
	conjuncts := p.aroundSteps(angle[0])
	i := slices.IndexFunc(conjuncts, func(t *Term) bool { return t.has(readsNext) })
	if i < 0 {
		return nil
	}
	moves := c.movesOf(conjuncts[i])
	condition := p.node(op, taken.pos, p.Junction(tla.And, taken.pos, conjuncts[i+1:]...), angle[1])
	if moves == nil || !condition.primesOnly(moves.variables, map[*Term]bool{}) {
		return nil
	}
	return &fairAction{c.Predicate(p.Junction(tla.And, taken.pos, conjuncts[:i]...)), c.Predicate(condition), moves}
}

// aroundSteps lists the conjuncts of an action, and leaves each step together with its guards.
func (p *Program) aroundSteps(t *Term) (conjuncts []*Term) {
	core := t
	for core.op == opLet || core.op == opCell {
		core = core.args[0]
	}
	if core.op != tla.And || t.stepVariables() != nil {
		return []*Term{t}
	}
	_, args, _ := p.Open(t) // a conjunction always opens
	for _, arg := range args {
		conjuncts = append(conjuncts, p.aroundSteps(arg)...)
	}
	return conjuncts
}

// stepVariables returns those of the step that t is, after any guards, or nil if it is something else.
func (t *Term) stepVariables() []int {
	last := len(t.args) - 1
	switch {
	case t.op == opStep:
		return t.slots
	case t.op == tla.And && !slices.ContainsFunc(t.args[:last], func(guard *Term) bool { return guard.has(readsNext) }):
		return t.args[last].stepVariables()
	}
	return nil
}

// primesOnly reports whether t speaks of the next values of no variables but these.
func (t *Term) primesOnly(variables []int, seen map[*Term]bool) bool {
	if seen[t] || !t.has(readsNext) {
		return true
	}
	seen[t] = true
	switch t.op {
	case opNext:
		return slices.Contains(variables, t.slot)
	case tla.Unchanged:
		return !slices.ContainsFunc(t.slots, func(variable int) bool { return !slices.Contains(variables, variable) })
	case opStep, opCall:
		return false
	}
	return !slices.ContainsFunc(t.args, func(arg *Term) bool { return !arg.primesOnly(variables, seen) })
}

// movesOf returns nil unless each alternative of t is a step of one algorithm.
func (c *Code) movesOf(t *Term) *moves {
	if known := c.moves[t.origin]; known != nil {
		return known
	}
	alternatives := c.program.Alternatives(t)
	variables := alternatives[0].Term.stepVariables()
	if variables == nil || slices.ContainsFunc(alternatives, func(a Alternative) bool { return !slices.Equal(a.Term.stepVariables(), variables) }) {
		return nil
	}
	all := &moves{number: len(c.moves), variables: variables, slots: c.layout.slotsOf(variables...)}
	roots := c.compiler.roots(variables)
	for _, alternative := range alternatives {
		all.actions = append(all.actions, c.action(alternative.Term, func(m *Machine) bool { return m.successorIn(roots) }))
	}
	c.moves[t.origin] = all
	return all
}

func (m *Machine) findMoves(all *moves, s []uint32) *foundMoves {
	m.load(s, nil)
	f := &m.moves[all.number]
	if f.epoch != m.epoch {
		f.epoch, f.ids = m.epoch, f.ids[:0]
		_, err := m.Next(all.actions, s, f)
		found := f.ids
		f.ids, f.failed = f.ids[:0], err != nil
		for t := range slices.Chunk(found, len(s)) {
			if !sameIDs(s, t) {
				f.ids = append(f.ids, t...)
			}
		}
	}
	return f
}

// decide says whether the step from s to t is one of the action's, or if t is nil, whether there is any.
// It leaves an error undecided, for the formula as it was written to meet or to avoid.
func (f *fairAction) decide(m *Machine, s, t []uint32) (holds, decided bool) {
	if holds, err := m.Holds(f.guard, s, nil); !holds {
		return false, err == nil
	}
	found := m.findMoves(f.moves, s)
	if found.failed {
		return false, false
	}
	for next := range slices.Chunk(found.ids, len(s)) {
		if t == nil || sameAt(f.moves.slots, next, t) {
			if holds, err := m.Holds(f.condition, s, next); holds || err != nil || t != nil {
				return holds, err == nil
			}
		}
	}
	return false, true
}
