package lower

import (
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/flow"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// view rewrites code for one process: self gets a meaning, and the process's variables their index.
type view struct {
	tla.Rewriter
	*lowering
	self      func(source.Span) tla.Expr
	procedure *flow.Procedure // whose step is being lowered, or nil
}

// viewAs returns the view of the process that self gives the id of. In a uniprocess algorithm it is never asked.
func (l *lowering) viewAs(self func(source.Span) tla.Expr) *view {
	v := &view{lowering: l, self: self}
	v.Replace, v.ReplaceStmt = v.expr, v.stmt
	return v
}

func named(d tla.Decl) func(source.Span) tla.Expr {
	return func(span source.Span) tla.Expr { return tla.Call(span, d) }
}

func copyOf(e tla.Expr) func(source.Span) tla.Expr {
	return func(source.Span) tla.Expr { return tla.Clone(e) }
}

func (v *view) expr(e tla.Expr) tla.Expr {
	switch e := e.(type) {
	case *tla.Apply:
		if e.Op == v.Self {
			return v.self(e.Span)
		}
	case *tla.Current:
		if v.indexed[e.Var] {
			return v.own(e.Span, e.Var)
		}
	}
	return nil
}

// path leads from a variable to this process's part of it.
func (v *view) path(span source.Span, variable *tla.Variable) []tla.Expr {
	if v.indexed[variable] || !v.Uniprocess && (variable == v.PC || variable == v.Stack) {
		return []tla.Expr{v.self(span)}
	}
	return nil
}

func (v *view) own(span source.Span, variable *tla.Variable) tla.Expr {
	return element(span, variable, v.path(span, variable))
}

func (v *view) store(span source.Span, variable *tla.Variable, value tla.Expr) tla.Target {
	return tla.Target{Var: variable, Update: tla.Update{Path: v.path(span, variable), Value: value}}
}

func (v *view) stmt(s tla.Stmt) ([]tla.Stmt, bool) {
	var stmts []tla.Stmt
	switch s := s.(type) {
	case *tla.Assign:
		stores := v.Stmt(s).(*tla.Assign)
		for i, t := range stores.Targets {
			stores.Targets[i].Path = slices.Concat(v.path(s.Span, t.Var), t.Path)
		}
		return []tla.Stmt{stores}, true
	case *flow.Goto:
		stmts = v.jump(s.Span, s.To)
	case *flow.Call:
		stmts = v.call(s)
	case *flow.Return:
		stores := []tla.Target{v.store(s.Span, v.PC, v.saved(s.Span, "pc"))}
		stores = append(stores, v.restore(s.Span, slices.Concat(v.procedure.Locals, v.procedure.Params))...)
		stores = append(stores, v.store(s.Span, v.Stack, tla.Call(s.Span, tla.Tail, v.own(s.Span, v.Stack))))
		stmts = []tla.Stmt{&tla.Assign{Span: s.Span, Targets: stores}}
	default:
		return nil, false
	}
	return append(stmts, &tla.Stop{Span: s.Extent()}), true
}

func text(span source.Span, s string) tla.Expr { return &tla.String{Span: span, Value: s} }

func (v *view) jump(span source.Span, to *flow.Step) []tla.Stmt {
	if v.PC == nil {
		return nil
	}
	return []tla.Stmt{assign(span, v.PC, v.path(span, v.PC), text(span, to.Label))}
}

// saved is a field of the newest stack frame.
func (v *view) saved(span source.Span, field string) tla.Expr {
	return tla.Call(span, tla.Index, tla.Call(span, tla.Head, v.own(span, v.Stack)), text(span, field))
}

func (v *view) restore(span source.Span, vars []*flow.Var) (stores []tla.Target) {
	for _, variable := range vars {
		stores = append(stores, v.store(span, variable.Decl, v.saved(span, variable.Decl.Name)))
	}
	return stores
}

func (v *view) call(c *flow.Call) []tla.Stmt {
	span, callee := c.Span, c.Procedure
	var stores []tla.Target
	for i, param := range callee.Params {
		stores = append(stores, v.store(span, param.Decl, v.Expr(c.Args[i])))
	}
	switch stack := v.own(span, v.Stack); {
	case c.Resume != nil:
		stores = append(stores, v.push(span, callee, text(span, c.Resume.Label), stack))
	case callee != v.procedure:
		stores = append(stores, v.restore(span, v.procedure.Locals)...)
		stores = append(stores, v.push(span, callee, v.saved(span, "pc"), tla.Call(span, tla.Tail, stack)))
	}
	var stmts []tla.Stmt
	if len(stores) > 0 {
		stmts = append(stmts, &tla.Assign{Span: span, Targets: stores})
	}
	for _, local := range callee.Locals {
		stmts = append(stmts, assign(span, local.Decl, v.path(span, local.Decl), v.Expr(local.Init)))
	}
	return append(stmts, v.jump(span, callee.Steps[0])...)
}

func (v *view) push(span source.Span, callee *flow.Procedure, resume, below tla.Expr) tla.Target {
	frame := &tla.Record{Span: span, Fields: []tla.Field{{Name: "procedure", Value: text(span, callee.Name)}, {Name: "pc", Value: resume}}}
	for _, variable := range slices.Concat(callee.Locals, callee.Params) {
		frame.Fields = append(frame.Fields, tla.Field{Name: variable.Decl.Name, Value: v.own(span, variable.Decl)})
	}
	return v.store(span, v.Stack, tla.Call(span, tla.Concat, tla.Call(span, tla.Tuple, frame), below))
}

// trimStops removes each Stop that nothing follows.
func trimStops(stmts []tla.Stmt) []tla.Stmt {
	if len(stmts) == 0 {
		return nil
	}
	switch last := stmts[len(stmts)-1].(type) {
	case *tla.Stop:
		return trimStops(stmts[:len(stmts)-1])
	case *tla.With:
		last.Body = trimStops(last.Body)
	case *tla.If:
		last.Then.Body, last.Else.Body = trimStops(last.Then.Body), trimStops(last.Else.Body)
	case *tla.Either:
		for i, arm := range last.Arms {
			last.Arms[i].Body = trimStops(arm.Body)
		}
	}
	return stmts
}
