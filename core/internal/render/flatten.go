package render

// A flattened branch has all its arms in one line of statements, each under a guard that says whether its arm
// was taken. Where the guard is false a statement changes nothing, waits for nothing and chooses from one
// dummy, and none of its expressions is evaluated. No two arms' values meet in a set, which TLC would compare.

import (
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// guard is the condition under which an arm runs. The nil guard always holds.
type guard = tla.Expr

func choose(g guard, value, otherwise tla.Expr) tla.Expr {
	if g == nil {
		return value
	}
	return tla.Call(value.Extent(), tla.IfThenElse, g, value, otherwise)
}

func joined(g guard, op tla.Builtin, cond tla.Expr) tla.Expr {
	if g == nil {
		return cond
	}
	return tla.Call(cond.Extent(), op, g, cond)
}

// flatten writes s, which holds no jump.
func (p *path) flatten(s tla.Stmt, g guard) {
	span := s.Extent()
	number := func(n int) tla.Expr { return &tla.Int{Span: span, Value: int64(n)} }
	dummy := tla.Call(span, tla.SetOf, number(0))
	all := func(body []tla.Stmt, g guard) {
		for _, s := range body {
			p.flatten(s, g)
		}
	}
	switch s := s.(type) {
	case *tla.Assign:
		for _, t := range p.newValues(s) {
			p.hold(t.Var, p.keep(t.Var.Name, choose(g, t.Value, p.expr(&tla.Current{Span: span, Var: t.Var}))))
		}
	case *tla.With:
		value := p.expr(s.Value)
		if s.In {
			value = choose(g, value, dummy)
		}
		p.let(s.Name, s.In, value)
		all(s.Body, g)
	case *tla.Set:
		value := p.expr(s.Value)
		if earlier := p.held[s.Name]; earlier != nil {
			value = choose(g, value, tla.Call(span, earlier))
		}
		p.held[s.Name] = &tla.Bound{Span: span, Name: s.Name.Name}
		p.let(p.held[s.Name], false, value)
	case *tla.Await:
		p.emit(&tla.Await{Span: span, Cond: joined(g, tla.Implies, p.expr(s.Cond))})
	case *tla.Check:
		p.emit(&tla.Check{Span: span, Cond: joined(g, tla.Implies, p.expr(s.Cond)), Message: s.Message})
	case *tla.Output:
		p.emit(&tla.If{Span: span, Cond: g, Then: tla.Block{Body: []tla.Stmt{&tla.Output{Span: span, Value: p.expr(s.Value)}}}})
	case *tla.If:
		taken := tla.Call(span, p.keep("taken", joined(g, tla.And, p.expr(s.Cond))))
		all(s.Then.Body, taken)
		var otherwise tla.Expr = tla.Call(span, tla.Not, taken)
		if g != nil && len(s.Else.Body) > 0 {
			otherwise = tla.Call(span, p.keep("taken", joined(g, tla.And, otherwise)))
		}
		all(s.Else.Body, otherwise)
	case *tla.Either:
		arm, numbers := &tla.Bound{Span: span, Name: "arm"}, tla.Call(span, tla.SetOf)
		for i := range s.Arms {
			numbers.Args = append(numbers.Args, number(i+1))
		}
		p.let(arm, true, choose(g, numbers, dummy))
		for i, block := range s.Arms {
			all(block.Body, tla.Call(span, tla.Eq, tla.Call(span, arm), number(i+1)))
		}
	}
}
