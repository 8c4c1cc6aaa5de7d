package live

import (
	"github.com/mpcal-link/mpcal-link/core/internal/contract"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// atRest rewrites a contract's Progress for a behaviour that stays in one state for ever.
// There []P and <>P are both P, so what is left is a predicate that a real cluster can be waited on to reach.
func atRest(c *contract.Contract) error {
	var mistakes source.Errors
	seen := map[*tla.Def]bool{}
	var rewrite func(tla.Node) bool
	rewrite = func(n tla.Node) bool {
		if def, ok := tla.NameOf(n).(*tla.Def); ok && !seen[def] {
			seen[def] = true
			tla.Walk(def.Body, rewrite)
		}
		if call, ok := n.(*tla.Apply); ok {
			switch call.Op {
			case tla.Always, tla.Eventually:
				call.Op = tla.And
			case tla.LeadsTo:
				call.Op = tla.Implies
			case tla.WeakFair, tla.StrongFair, tla.WhilePlus, tla.BoxAction, tla.AngleAction:
				mistakes.Add(call.Pos(), "a live check can wait for a Progress made of [], <> and ~>, but not for %s", call.Op)
			}
		}
		return true
	}
	if c.Progress != nil {
		tla.Walk(c.Progress.Body, rewrite)
	}
	// A definition remembers its level. One pass settles those that use no other, and so on up.
	for range len(seen) + 1 {
		for def := range seen {
			tla.Settle(def)
		}
	}
	return mistakes.Err()
}

// unkept returns the part of Progress that is false now, or nil.
func unkept(state *contract.State, sending []value.Value) tla.Expr {
	if state.Progress == nil {
		return nil
	}
	state.Bind(state.Progress.Params[0], value.SetOf(sending...))
	var blame func(tla.Expr) tla.Expr
	blame = func(e tla.Expr) tla.Expr {
		if state.Value(e).Bool() {
			return nil
		}
		if call, ok := e.(*tla.Apply); ok && call.Op == tla.Implies {
			return blame(call.Args[1])
		} else if ok && call.Op == tla.And && len(call.Args) > 1 {
			for _, conjunct := range call.Args {
				if part := blame(conjunct); part != nil {
					return part
				}
			}
		}
		return e
	}
	return blame(state.Progress.Body)
}

// isUrgent reports whether the contract expects a consumer to insist on an event.
func isUrgent(state *contract.State, node int, event value.Value) bool {
	if state.Urgent == nil {
		return false
	}
	state.Bind(state.Urgent.Params[0], value.Int(int64(node)))
	state.Bind(state.Urgent.Params[1], event)
	return state.Value(state.Urgent.Body).Bool()
}
