package search

import (
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/liveness"
)

// temporal is a plan's liveness properties, put in terms of numbered atoms.
type temporal struct {
	logic         liveness.Logic
	atoms         int
	states, steps []atom
	derived       []derivedFairness
	translated    map[*Formula]*liveness.Formula
	fairness      *liveness.Formula
	calm          *liveness.Formula // or nil
	faults        []fault
	processes     []processAtoms
	cutAtom       int // if there are processes: a constraint excludes some step from this state
}

type atom struct {
	pred Pred
	bit  int
	// The <<A>>_v of a fairness condition is false where its ENABLED is, and of a stuttering step, so it is not evaluated there.
	enabled *liveness.Formula
}

// derivedFairness is a condition whose two atoms are read off the successors.
type derivedFairness struct {
	*Fairness
	enabled, taken int
}

// fault is one way for a fair behaviour to break a property.
type fault struct {
	property *Temporal
	liveness.Case
}

func newTemporal(plan *Plan) *temporal {
	t := &temporal{translated: map[*Formula]*liveness.Formula{}}
	t.fairness = t.translate(And(plan.Fairness...))
	t.watch(plan.Processes)
	if plan.Calm != 0 && len(plan.Liveness) > 0 {
		t.calm = t.translate(Now(plan.Calm))
	}
	for i := range plan.Liveness {
		property := &plan.Liveness[i]
		for _, c := range t.logic.Cases(t.logic.And(t.fairness, t.logic.Not(t.translate(property.Formula)))) {
			t.faults = append(t.faults, fault{property, c})
		}
	}
	return t
}

func (t *temporal) translate(f *Formula) *liveness.Formula {
	if t.translated[f] == nil {
		t.translated[f] = t.translateAnew(f)
	}
	return t.translated[f]
}

func (t *temporal) translateAnew(f *Formula) *liveness.Formula {
	l := &t.logic
	args := make([]*liveness.Formula, len(f.Args))
	for i, arg := range f.Args {
		args[i] = t.translate(arg)
	}
	switch f.Op {
	case OpState:
		return t.atom(&t.states, f.Pred, nil)
	case OpStep:
		return t.atom(&t.steps, f.Pred, nil)
	case OpNot:
		return l.Not(args[0])
	case OpAnd:
		return l.And(args...)
	case OpOr:
		return l.Or(args...)
	case OpAlways:
		return l.Always(args[0])
	case OpEventually:
		return l.Eventually(args[0])
	case OpUntil:
		return l.Until(args[0], args[1])
	case OpFair:
		enabled, taken := t.fairnessAtoms(f.Fair)
		if f.Fair.Strong {
			return l.Or(l.Eventually(l.Always(l.Not(enabled))), l.Always(l.Eventually(taken)))
		}
		return l.Always(l.Eventually(l.Or(l.Not(enabled), taken)))
	}
	panic("search: a formula has an unknown operator")
}

func (t *temporal) atom(known *[]atom, p Pred, enabled *liveness.Formula) *liveness.Formula {
	i := slices.IndexFunc(*known, func(a atom) bool { return a.pred == p })
	if i < 0 {
		i, *known = len(*known), append(*known, atom{p, t.atoms, enabled})
		t.atoms++
	}
	return t.logic.Atom((*known)[i].bit)
}

func (t *temporal) fairnessAtoms(f *Fairness) (enabled, taken *liveness.Formula) {
	if f.Includes == nil {
		enabled = t.atom(&t.states, f.Enabled, nil)
		return enabled, t.atom(&t.steps, f.Taken, enabled)
	}
	d := derivedFairness{f, t.atoms, t.atoms + 1}
	t.derived, t.atoms = append(t.derived, d), t.atoms+2
	return t.logic.Atom(d.enabled), t.logic.Atom(d.taken)
}
