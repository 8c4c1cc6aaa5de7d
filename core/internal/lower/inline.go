package lower

import (
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/flow"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// Inline returns a step's statements with mapping macros in place of its reads and writes.
func Inline(step *flow.Step) []tla.Stmt {
	r := &tla.Rewriter{}
	r.Replace = func(e tla.Expr) tla.Expr {
		if access, ok := e.(*flow.Access); ok {
			return element(access.Span, access.Ref.Var.Decl, r.Exprs(access.Index))
		}
		return nil
	}
	r.ReplaceStmt = func(s tla.Stmt) ([]tla.Stmt, bool) {
		switch s := s.(type) {
		case *flow.Read:
			use := &macroUse{span: s.Span, ref: s.Ref, index: r.Exprs(s.Index), result: r.Bind(s.Result)}
			return append([]tla.Stmt{&tla.Temporary{Span: s.Span, Name: use.result}}, use.inline()...), true
		case *flow.Write:
			use := &macroUse{span: s.Span, ref: s.Ref, index: r.Exprs(s.Index), value: r.Expr(s.Value)}
			if s.Ref.Mapping == nil {
				return []tla.Stmt{assign(s.Span, s.Ref.Var.Decl, use.index, use.value)}, true
			}
			return use.inline(), true
		}
		return nil, false
	}
	return r.Stmts(step.Body)
}

func element(span source.Span, v *tla.Variable, path []tla.Expr) tla.Expr {
	var e tla.Expr = &tla.Current{Span: span, Var: v}
	for _, index := range path {
		e = tla.Call(span, tla.Index, e, index)
	}
	return e
}

func assign(span source.Span, v *tla.Variable, path []tla.Expr, value tla.Expr) *tla.Assign {
	return &tla.Assign{Span: span, Targets: []tla.Target{{Var: v, Update: tla.Update{Path: path, Value: value}}}}
}

// macroUse is one read or write through a mapping macro.
type macroUse struct {
	tla.Rewriter
	span   source.Span
	ref    *flow.Ref
	index  []tla.Expr
	result *tla.Bound // of a read
	value  tla.Expr   // of a write
}

func (u *macroUse) inline() []tla.Stmt {
	m := u.ref.Mapping
	// The location is fixed before the macro runs, and evaluated only if the macro uses it.
	var withs []*tla.With
	for i, index := range u.index {
		if !isFixed(index) {
			with := &tla.With{Span: u.span, Name: &tla.Bound{Span: index.Extent(), Name: u.ref.Name + "Index"}, Value: index}
			withs, u.index[i] = append(withs, with), tla.Call(index.Extent(), with.Name)
		}
	}
	u.Replace, u.ReplaceStmt = u.expr, u.stmt
	var stmts []tla.Stmt
	if u.result != nil {
		stmts = u.requireYield(u.Stmts(m.Read))
	} else {
		value := &tla.Bound{Span: u.value.Extent(), Name: u.ref.Name + "Value"}
		u.Rename(m.Value, value)
		withs, stmts = append(withs, &tla.With{Span: u.span, Name: value, Value: u.value}), u.Stmts(m.Write)
	}
	for _, with := range slices.Backward(withs) {
		if len(stmts) > 0 {
			with.Body, stmts = stmts, []tla.Stmt{with}
		}
	}
	return stmts
}

// isFixed reports whether e is a literal or a bound name, which may be repeated at no cost.
func isFixed(e tla.Expr) bool {
	switch e := e.(type) {
	case *tla.Int, *tla.String, *tla.Bool:
		return true
	case *tla.Apply:
		_, bound := e.Op.(*tla.Bound)
		return bound
	}
	return false
}

func (u *macroUse) expr(e tla.Expr) tla.Expr {
	if current, ok := e.(*tla.Current); ok && current.Var == u.ref.Mapping.Variable {
		return element(current.Span, u.ref.Var.Decl, u.index)
	}
	return nil
}

func (u *macroUse) stmt(s tla.Stmt) ([]tla.Stmt, bool) {
	switch s := s.(type) {
	case *flow.Yield:
		if u.result != nil {
			return []tla.Stmt{&tla.Set{Span: s.Span, Name: u.result, Value: u.Expr(s.Value)}}, true
		}
		return []tla.Stmt{assign(s.Span, u.ref.Var.Decl, u.index, u.Expr(s.Value))}, true
	case *tla.Assign:
		stores := u.Stmt(s).(*tla.Assign)
		for i := range stores.Targets {
			if t := &stores.Targets[i]; t.Var == u.ref.Mapping.Variable {
				t.Var, t.Path = u.ref.Var.Decl, slices.Concat(u.index, t.Path)
			}
		}
		return []tla.Stmt{stores}, true
	}
	return nil, false
}

// requireYield makes each path through a read block that ends without a yield an error.
// Such a path also gets a result, though none can be used, so that every path has one.
func (u *macroUse) requireYield(stmts []tla.Stmt) []tla.Stmt {
	if len(stmts) > 0 {
		switch last := stmts[len(stmts)-1].(type) {
		case *tla.Set:
			return stmts
		case *tla.With:
			last.Body = u.requireYield(last.Body)
			return stmts
		case *tla.If:
			last.Then.Body, last.Else.Body = u.requireYield(last.Then.Body), u.requireYield(last.Else.Body)
			return stmts
		case *tla.Either:
			for i, arm := range last.Arms {
				last.Arms[i].Body = u.requireYield(arm.Body)
			}
			return stmts
		}
	}
	never := &tla.Bool{Span: u.span}
	return append(stmts,
		&tla.Check{Span: u.span, Cond: never, Message: "the read block of mapping macro " + u.ref.Mapping.Name + " ended without a yield"},
		&tla.Set{Span: u.span, Name: u.result, Value: never})
}
