package model

import (
	"context"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/report"
	"github.com/mpcal-link/mpcal-link/core/internal/search"
)

// newMachine plans a search of m, or lists its mistakes.
func newMachine[S any](m *Model[S], stop context.CancelCauseFunc) (*machine[S], []report.Note) {
	if mistakes := m.mistakes(); len(mistakes) > 0 {
		return nil, mistakes
	}
	c := &machine[S]{model: m, stop: stop, plan: search.Plan{Width: 1, Deadlock: true}, taken: make([]bool, len(m.actions))}
	for i, a := range m.actions {
		if a.fairness != Unfair {
			c.plan.Fairness = append(c.plan.Fairness, search.Fair(search.Fairness{
				Strong: a.fairness == Strong, Includes: func(taken search.Action) bool { return int(taken) == i },
			}))
		}
	}
	for _, p := range m.properties {
		c.demand(p, p.formula)
	}
	return c, nil
}

func (m *Model[S]) mistakes() (notes []report.Note) {
	if len(m.initial) == 0 {
		notes = append(notes, report.At(m.pos, "the model has no initial state: give New at least one"))
	}
	for _, a := range m.actions {
		if a.step == nil {
			notes = append(notes, report.At(a.pos, "action "+a.name+" has a nil function"))
		}
		if a.fairness < Unfair || a.fairness > Strong {
			notes = append(notes, report.At(a.pos, "the fairness of action "+a.name+" is none of Unfair, Weak and Strong"))
		}
	}
	for _, p := range m.properties {
		if m.malformed(p.formula) {
			notes = append(notes, report.At(p.pos, p.name+" has a nil function, a zero Formula, or an Action that is not of this model"))
		}
	}
	for _, end := range m.ends {
		if m.malformed(end) {
			notes = append(notes, report.At(end.pos, "MayEnd has a nil function"))
		}
	}
	return notes
}

func (m *Model[S]) malformed(f Formula[S]) bool {
	return f.kind == statePredicate && f.holds == nil || f.kind == actionEnabled && f.action.model != m || slices.ContainsFunc(f.args, m.malformed)
}

// demand takes a property apart as a TLA+ one is, so that its safety parts get shortest traces.
func (c *machine[S]) demand(p property[S], f Formula[S]) {
	switch {
	case !f.temporal():
		c.plan.Initially = append(c.plan.Initially, search.Check{Name: p.name, Pos: p.pos, Pred: c.number(f)})
	case f.is(search.OpAnd):
		for _, conjunct := range f.args {
			c.demand(p, conjunct)
		}
	case f.is(search.OpAlways) && !f.args[0].temporal():
		c.plan.Invariants = append(c.plan.Invariants, search.Check{Name: p.name, Pos: p.pos, Pred: c.number(f.args[0])})
	default:
		c.plan.Liveness = append(c.plan.Liveness, search.Temporal{Name: p.name, Pos: p.pos, Formula: c.translate(f)})
	}
}

func (c *machine[S]) translate(f Formula[S]) *search.Formula {
	// A negation stays in view, since the search warns of a premise that never holds.
	if !f.temporal() && !f.is(search.OpNot) {
		return search.Now(c.number(f))
	}
	translated := &search.Formula{Op: f.op}
	for _, arg := range f.args {
		translated.Args = append(translated.Args, c.translate(arg))
	}
	return translated
}

func (c *machine[S]) number(f Formula[S]) search.Pred {
	c.predicates = append(c.predicates, f)
	return search.Pred(len(c.predicates))
}
