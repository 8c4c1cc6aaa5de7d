package render

import (
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/flow"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// arms returns the statement lists directly within s.
func arms(s tla.Stmt) (lists [][]tla.Stmt) {
	switch s := s.(type) {
	case *tla.With:
		return [][]tla.Stmt{s.Body}
	case *tla.If:
		return [][]tla.Stmt{s.Then.Body, s.Else.Body}
	case *tla.Either:
		for _, arm := range s.Arms {
			lists = append(lists, arm.Body)
		}
	}
	return lists
}

// anyStmt reports whether a statement of body, at any depth, is wanted.
func anyStmt(body []tla.Stmt, wanted func(tla.Stmt) bool) bool {
	return slices.ContainsFunc(body, func(s tla.Stmt) bool {
		return wanted(s) || slices.ContainsFunc(arms(s), func(arm []tla.Stmt) bool { return anyStmt(arm, wanted) })
	})
}

// mayCopy takes copies of tail out of the allowance, if they fit in it.
func (s *step) mayCopy(tail []tla.Stmt, copies int) bool {
	total := s.copied
	if anyStmt(tail, func(tla.Stmt) bool { total += copies; return total > allowance }) {
		return false
	}
	s.copied = total
	return true
}

func isJump(s tla.Stmt) bool {
	switch s.(type) {
	case *tla.Stop, *flow.Goto, *flow.Call, *flow.Return:
		return true
	}
	return false
}

// isDeadEnd recognises assert FALSE and await FALSE.
func isDeadEnd(s tla.Stmt) bool {
	var cond tla.Expr
	switch s := s.(type) {
	case *tla.Check:
		cond = s.Cond
	case *tla.Await:
		cond = s.Cond
	}
	literal, ok := cond.(*tla.Bool)
	return ok && !literal.Value
}

func fallsThrough(body []tla.Stmt) bool {
	return !slices.ContainsFunc(body, func(s tla.Stmt) bool {
		inner := arms(s)
		return isJump(s) || isDeadEnd(s) || len(inner) > 0 && !slices.ContainsFunc(inner, fallsThrough)
	})
}

// followed returns body and then rest, if any path gets that far.
func followed(body, rest []tla.Stmt) []tla.Stmt {
	if len(rest) == 0 || !fallsThrough(body) {
		return body
	}
	return slices.Concat(body, rest)
}

func among(vars []*flow.Var, v *tla.Variable) bool {
	return slices.ContainsFunc(vars, func(candidate *flow.Var) bool { return candidate.Decl == v })
}

func owns(p *flow.Procedure, v *tla.Variable) bool { return among(p.Params, v) || among(p.Locals, v) }

// assigns reports whether some path through body assigns v.
func (s *step) assigns(body []tla.Stmt, v *tla.Variable) bool {
	return anyStmt(body, func(stmt tla.Stmt) bool {
		switch stmt := stmt.(type) {
		case *tla.Assign:
			return slices.ContainsFunc(stmt.Targets, func(t tla.Target) bool { return t.Var == v })
		case *flow.Call:
			return owns(stmt.Procedure, v) || stmt.Resume == nil && owns(s.procedure, v)
		case *flow.Return:
			return owns(s.procedure, v)
		}
		return false
	})
}

// escapes reports whether branch makes a value that must reach rest by name:
// it sets a temporary from outside it, or assigns a variable that rest assigns again.
func (s *step) escapes(branch tla.Stmt, rest []tla.Stmt) bool {
	own := map[*tla.Bound]bool{}
	return anyStmt([]tla.Stmt{branch}, func(stmt tla.Stmt) bool {
		switch stmt := stmt.(type) {
		case *tla.Temporary:
			own[stmt.Name] = true
		case *tla.Set:
			return !own[stmt.Name]
		case *tla.Assign:
			return slices.ContainsFunc(stmt.Targets, func(t tla.Target) bool { return s.assigns(rest, t.Var) })
		}
		return false
	})
}
