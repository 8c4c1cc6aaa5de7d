package search

import (
	"math"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/liveness"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
)

// doubts lists the ways in which a finished search shows less than it seems to.
func (b *breadthFirst) doubts() (warnings source.Errors, err error) {
	checks := slices.Concat(b.plan.Initially, b.plan.Invariants, b.plan.Steps)
	if b.distinct == 0 {
		if len(checks)+len(b.plan.Liveness) > 0 || b.plan.Deadlock && b.plan.Width > 0 {
			warnings.Add(source.Pos{}, "the model has no initial state, so every property holds vacuously")
		}
		return warnings, nil
	}
	warnings = collisionWarning(b.distinct)
	// A property may come as several conjuncts with one name, and is vacuous only if all are.
	tested := map[string]bool{}
	for _, check := range checks {
		met := slices.ContainsFunc(b.checkers, func(c *checker) bool { return c.premiseMet[check.Premise] })
		tested[check.Name] = tested[check.Name] || check.Premise == 0 || met
	}
	if len(b.plan.Liveness) > 0 {
		cut := slices.ContainsFunc(b.checkers, func(c *checker) bool { return c.cut })
		fair := !cut && achievable(And(b.plan.Fairness...))
		if !fair {
			if fair, err = b.possible(b.temporal.logic.And()); err != nil {
				return nil, err
			}
		}
		switch {
		case !fair:
			warnings.Add(b.plan.Liveness[0].Pos, "no behaviour of the model satisfies its fairness conditions, so every liveness property holds vacuously")
		case cut && b.plan.Calm == 0:
			warnings.Add(b.plan.Liveness[0].Pos, "liveness is not checked on the behaviours that leave the constraints")
		}
		for _, property := range b.plan.Liveness {
			checks = append(checks, Check{Name: property.Name, Pos: property.Pos})
			if tested[property.Name] = tested[property.Name] || !fair; !tested[property.Name] {
				if tested[property.Name], err = b.premiseMet(property.Formula); err != nil {
					return nil, err
				}
			}
		}
	}
	for _, check := range checks {
		if !tested[check.Name] {
			tested[check.Name] = true
			warnings.Add(check.Pos, "%s holds vacuously: its premise is never true", check.Name)
		}
	}
	return warnings, nil
}

// collisionWarning speaks up once the chance that two states shared a fingerprint is over one in a thousand.
func collisionWarning(states uint32) (warnings source.Errors) {
	if chance := -math.Expm1(-float64(states) * float64(states) / (1 << 65)); chance > 0.001 {
		warnings.Add(source.Pos{}, "there is a %.1f%% chance that two of so many states shared a fingerprint, so that one was "+
			"missed; a second run with the same count all but rules it out", 100*chance)
	}
	return warnings
}

// achievable reports whether f is only fairness for the model's own actions, which a round-robin schedule satisfies.
func achievable(f *Formula) bool {
	if f.Op == OpAnd {
		return !slices.ContainsFunc(f.Args, func(conjunct *Formula) bool { return !achievable(conjunct) })
	}
	return f.Op == OpFair && f.Fair.Includes != nil
}

// premiseMet reports false if each conjunct of f is P => Q, [](P => Q) or P ~> Q with a P that never holds.
func (b *breadthFirst) premiseMet(f *Formula) (bool, error) {
	if f.Op == OpAnd {
		for _, conjunct := range f.Args {
			if met, err := b.premiseMet(conjunct); met || err != nil {
				return met, err
			}
		}
		return false, nil
	}
	always := f.Op == OpAlways
	if always {
		f = f.Args[0]
	}
	if f.Op != OpOr || len(f.Args) != 2 || f.Args[0].Op != OpNot {
		return true, nil
	}
	premise := b.temporal.translate(f.Args[0].Args[0])
	switch {
	case always && premise.Plain():
		return slices.ContainsFunc(b.graph.Letters, premise.Holds), nil
	case always:
		return b.possible(b.temporal.logic.Eventually(premise))
	}
	return b.possible(premise)
}

// possible reports whether some fair behaviour satisfies f.
func (b *breadthFirst) possible(f *liveness.Formula) (bool, error) {
	logic := &b.temporal.logic
	for _, c := range logic.Cases(logic.And(b.temporal.fairness, f)) {
		if lasso, err := b.graph.Find(b.ctx, c); lasso != nil || err != nil {
			return lasso != nil, err
		}
	}
	return false, nil
}
