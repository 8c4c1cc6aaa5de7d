package contract

import (
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// FailingClause returns the smallest part of an action that cannot hold after those before it.
// The action is not enabled, and holds evaluates a formula in the state at hand.
func FailingClause(action tla.Expr, holds func(tla.Expr) bool) tla.Expr {
	var passed []tla.Expr
	var lets []*tla.Let
	enabled := func(clause tla.Expr) bool {
		var e tla.Expr = tla.Call(clause.Extent(), tla.And, append(slices.Clone(passed), clause)...)
		for _, let := range slices.Backward(lets) {
			e = &tla.Let{Span: let.Span, Defs: let.Defs, Body: e}
		}
		ok := holds(tla.Call(clause.Extent(), tla.Enabled, e))
		if ok {
			passed = append(passed, clause)
		}
		return ok
	}
	for {
		call, _ := action.(*tla.Apply)
		switch let, _ := action.(*tla.Let); {
		case let != nil:
			lets, action = append(lets, let), let.Body
		case call != nil && call.Op == tla.And:
			i := slices.IndexFunc(call.Args, func(clause tla.Expr) bool { return !enabled(clause) })
			if i < 0 {
				return action
			}
			action = call.Args[i]
		case call != nil && call.Op == tla.IfThenElse:
			if action = call.Args[2]; enabled(call.Args[0]) {
				action = call.Args[1]
			}
		default:
			return action
		}
	}
}
