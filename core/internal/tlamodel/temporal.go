package tlamodel

import (
	"errors"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/config"
	"github.com/mpcal-link/mpcal-link/core/internal/eval"
	"github.com/mpcal-link/mpcal-link/core/internal/search"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

func (b *builder) properties() {
	plan := &b.plan
	for _, name := range b.cfg.Invariants {
		if t := b.term(name, tla.StateLevel, "an invariant"); t != nil {
			plan.Invariants = append(plan.Invariants, b.check(name, t, t))
		}
	}
	for _, name := range b.cfg.Constraints {
		if t := b.term(name, tla.StateLevel, "a constraint"); t != nil {
			plan.Constraints = append(plan.Constraints, b.pred(t))
		}
	}
	for _, name := range b.cfg.ActionConstraints {
		if t := b.term(name, tla.ActionLevel, "an action constraint"); t != nil {
			plan.StepConstraints = append(plan.StepConstraints, b.pred(t))
		}
	}
	for _, name := range b.cfg.Properties {
		if whole := b.term(name, tla.TemporalLevel, "a property"); whole != nil {
			for _, t := range b.conjuncts(whole) {
				b.property(name, t)
			}
		}
	}
}

// property adds one conjunct of a property to the plan.
func (b *builder) property(name config.Name, t *eval.Term) {
	plan := &b.plan
	switch t.Level() {
	case tla.ConstantLevel, tla.StateLevel:
		plan.Initially = append(plan.Initially, b.check(name, t, nil))
		return
	case tla.ActionLevel:
		b.errors.Add(t.Pos(), "the property %s is an action; write [][A]_vars to check it of every step", name.Text)
		return
	}
	if action, box := b.boxedAction(t); action != nil {
		plan.Steps = append(plan.Steps, b.check(name, box, action))
	} else if op, args := b.open(t); op == tla.Always && args[0].Level() <= tla.StateLevel {
		plan.Invariants = append(plan.Invariants, b.check(name, args[0], args[0]))
	} else if slices.Contains(b.derived.ByClause, name.Text) {
		b.clauses(name.Text, nil, t)
	} else {
		plan.Liveness = append(plan.Liveness, search.Temporal{Name: name.Text, Pos: b.definedAt(name), Formula: b.formula(t)})
	}
}

// clauses adds each conclusion of t as a property of its own, which holds also if one of the excuses does.
func (b *builder) clauses(name string, excuses []*search.Formula, t *eval.Term) {
	for _, clause := range b.conjuncts(t) {
		if clause.Level() == tla.TemporalLevel {
			if op, args := b.open(clause); op == tla.Implies {
				b.clauses(name, append(slices.Clone(excuses), search.Not(b.formula(args[0]))), args[1])
				continue
			}
		}
		formula := search.Or(append(slices.Clone(excuses), b.formula(clause))...)
		b.plan.Liveness = append(b.plan.Liveness, search.Temporal{Name: name, Pos: clause.Pos(), Formula: formula})
	}
}

// check makes a check of t. If claim is an implication, the search will say if its premise never holds.
func (b *builder) check(name config.Name, t, claim *eval.Term) search.Check {
	check := search.Check{Name: name.Text, Pos: b.definedAt(name), Pred: b.pred(t)}
	if claim != nil {
		if premise := b.program.Premise(claim); premise != nil {
			check.Premise = b.pred(premise)
		}
	}
	return check
}

func (b *builder) definedAt(name config.Name) source.Pos {
	if def, ok := b.spec.Lookup(name.Text).(*tla.Def); ok {
		return def.Pos()
	}
	return name.Pos
}

func (b *builder) open(t *eval.Term) (tla.Builtin, []*eval.Term) {
	op, args, err := b.program.Open(t)
	if err != nil {
		b.report(t.Pos(), err)
		return eval.Other, nil
	}
	return op, args
}

func (b *builder) report(pos source.Pos, err error) {
	located := source.Errorf(pos, "%v", err)
	errors.As(err, &located)
	b.errors = append(b.errors, located)
}

// conjuncts takes a temporal formula apart, down to the conjuncts that are not temporal.
func (b *builder) conjuncts(t *eval.Term) (all []*eval.Term) {
	if t.Level() == tla.TemporalLevel {
		if op, args := b.open(t); op == tla.And {
			for _, arg := range args {
				all = append(all, b.conjuncts(arg)...)
			}
			return all
		}
	}
	return []*eval.Term{t}
}

// boxedAction returns A and [A]_v if t is [][A]_v.
func (b *builder) boxedAction(t *eval.Term) (action, box *eval.Term) {
	if t.Level() != tla.TemporalLevel {
		return nil, nil
	}
	if op, outer := b.open(t); op == tla.Always && outer[0].Level() == tla.ActionLevel {
		if op, inner := b.open(outer[0]); op == tla.BoxAction {
			return inner[0], outer[0]
		}
	}
	return nil, nil
}

func (b *builder) formula(t *eval.Term) *search.Formula {
	switch t.Level() {
	case tla.ConstantLevel, tla.StateLevel:
		return search.Now(b.pred(t))
	case tla.ActionLevel:
		return search.Step(b.pred(t))
	}
	known := len(b.errors)
	op, args := b.open(t)
	if op == tla.WeakFair || op == tla.StrongFair {
		enabled, taken := b.code.Fairness(args[0], args[1])
		return search.Fair(search.Fairness{
			Strong: op == tla.StrongFair, Enabled: b.number(enabled), Taken: b.number(taken),
			Includes: b.includes(b.program.FairSteps(args[0], args[1])),
		})
	}
	if connect := connectives[op]; connect != nil {
		fs := make([]*search.Formula, len(args))
		for i, arg := range args {
			fs[i] = b.formula(arg)
		}
		return connect(fs...)
	}
	switch {
	case len(b.errors) > known:
	case op == tla.WhilePlus:
		b.errors.Add(t.Pos(), "the operator -+-> is not supported")
	default:
		b.errors.Add(t.Pos(), "this temporal formula cannot be checked: temporal operators may be combined "+
			"by Boolean operators, by IF, and by quantifiers over constant sets")
	}
	return search.And()
}

var connectives = map[tla.Builtin]func(...*search.Formula) *search.Formula{
	tla.And:        search.And,
	tla.Or:         search.Or,
	tla.Not:        func(f ...*search.Formula) *search.Formula { return search.Not(f[0]) },
	tla.Implies:    func(f ...*search.Formula) *search.Formula { return search.Or(search.Not(f[0]), f[1]) },
	tla.Equiv:      func(f ...*search.Formula) *search.Formula { return choice(f[0], f[1], search.Not(f[1])) },
	tla.IfThenElse: func(f ...*search.Formula) *search.Formula { return choice(f[0], f[1], f[2]) },
	tla.Always:     func(f ...*search.Formula) *search.Formula { return search.Always(f[0]) },
	tla.Eventually: func(f ...*search.Formula) *search.Formula { return search.Eventually(f[0]) },
	tla.LeadsTo:    func(f ...*search.Formula) *search.Formula { return search.LeadsTo(f[0], f[1]) },
}

func choice(condition, then, otherwise *search.Formula) *search.Formula {
	return search.Or(search.And(condition, then), search.And(search.Not(condition), otherwise))
}

// includes tells the steps of a fair action by their labels, if each of its alternatives is one of Next's.
func (b *builder) includes(alternatives []eval.Alternative) func(search.Action) bool {
	inNext := map[*eval.Term]bool{}
	for _, alternative := range alternatives {
		inNext[alternative.Term.Origin()] = false
	}
	labels := b.code.Labels()
	included := make([]bool, len(labels))
	for i, label := range labels {
		origin := label.Alternative.Term.Origin()
		if _, included[i] = inNext[origin]; included[i] {
			inNext[origin] = true
		}
	}
	for _, found := range inNext {
		if !found {
			return nil
		}
	}
	if len(alternatives) == 0 {
		return nil
	}
	return func(a search.Action) bool { return included[a] }
}
