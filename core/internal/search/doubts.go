package search

import (
	"fmt"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/liveness"
)

// doubts lists the ways in which a finished search shows less than it seems to.
func (b *breadthFirst) doubts() ([]string, error) {
	if b.distinct == 0 {
		if b.plan.Width == 0 || len(b.plan.Invariants)+len(b.plan.Steps)+len(b.plan.Liveness) == 0 && !b.plan.Deadlock {
			return nil, nil
		}
		return []string{"the model has no initial state, so every property holds vacuously"}, nil
	}
	var warnings, names []string
	// A property may come as several conjuncts with one name, and is vacuous only if all are.
	tested := map[string]bool{}
	for _, check := range slices.Concat(b.plan.Initially, b.plan.Invariants, b.plan.Steps) {
		met := slices.ContainsFunc(b.checkers, func(c *checker) bool { return c.premiseMet[check.Premise] })
		names, tested[check.Name] = append(names, check.Name), tested[check.Name] || check.Premise == 0 || met
	}
	if b.temporal != nil {
		fair, err := b.possible(b.temporal.logic.And())
		switch {
		case err != nil:
			return nil, err
		case !fair:
			warnings = append(warnings, "no behaviour of the model satisfies the fairness conditions, so every liveness property holds vacuously")
		case slices.ContainsFunc(b.checkers, func(c *checker) bool { return c.cut }):
			warnings = append(warnings, "liveness was not checked on behaviours that leave the constraints")
		}
		for _, property := range b.plan.Liveness {
			if names = append(names, property.Name); !tested[property.Name] {
				met, err := b.premiseMet(property.Formula)
				if err != nil {
					return nil, err
				}
				tested[property.Name] = met || !fair
			}
		}
	}
	for _, name := range names {
		if !tested[name] {
			tested[name] = true
			warnings = append(warnings, fmt.Sprintf("%s holds vacuously: its premise is never true", name))
		}
	}
	return warnings, nil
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
	if f = logic.And(b.temporal.fairness, f); f == logic.And() {
		return true, nil
	}
	for _, c := range logic.Cases(f) {
		if lasso, err := b.graph.Find(b.ctx, c); lasso != nil || err != nil {
			return lasso != nil, err
		}
	}
	return false, nil
}
