package render

// A step may assign a variable many times, and what follows a branch is written once. TLA+ and PlusCal
// allow one assignment on each path, so a value that will be replaced is held in a bound name instead.
//
// What a branch holds is out of scope after it. What follows it is then copied into each arm, which reads
// well and suits TLC, until the step has used up its allowance. After that a branch is flattened (see flatten.go),
// so the text stays linear in the size of the step.

import (
	"maps"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/flow"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// allowance is how many statements may be added to a step by copying.
const allowance = 400

// path rewrites the statements of one path through a step.
type path struct {
	*step
	held  map[tla.Decl]*tla.Bound // the name that has a variable's or a temporary's value
	order []*tla.Variable         // the variables that have been held, so that they are stored in a fixed order
	out   *[]tla.Stmt             // where the next statement goes
}

// step is what the paths of one step share.
type step struct {
	procedure *flow.Procedure // or nil
	problem   *source.Error   // something that PlusCal cannot say
	copied    int             // of the allowance
}

// singleAssignment returns statements that do what body does, have no Temporary, and jump only at their end.
func (s *step) singleAssignment(body []tla.Stmt) (stmts []tla.Stmt) {
	s.copied = 0
	(&path{step: s, held: map[tla.Decl]*tla.Bound{}, out: &stmts}).run(body)
	return stmts
}

func (p *path) emit(s tla.Stmt) { *p.out = append(*p.out, s) }

// let binds a name for the rest of the path.
func (p *path) let(name *tla.Bound, in bool, value tla.Expr) {
	with := &tla.With{Span: name.Span, Name: name, In: in, Value: value}
	p.emit(with)
	p.out = &with.Body
}

// keep binds a name to a value that is computed once and at once, which TLC does not do for a LET.
func (p *path) keep(name string, value tla.Expr) *tla.Bound {
	bound := &tla.Bound{Span: value.Extent(), Name: name}
	p.let(bound, true, tla.Call(bound.Span, tla.SetOf, value))
	return bound
}

func (p *path) hold(v *tla.Variable, name *tla.Bound) {
	if p.held[v] = name; !slices.Contains(p.order, v) {
		p.order = append(slices.Clip(p.order), v)
	}
}

// expr returns e with the held values in it.
func (p *path) expr(e tla.Expr) tla.Expr {
	return (&tla.Rewriter{Replace: func(e tla.Expr) tla.Expr {
		if name := p.held[tla.NameOf(e)]; name != nil && !isBeforeStep(e) {
			return tla.Call(e.Extent(), name)
		}
		return nil
	}}).Expr(e)
}

func isBeforeStep(e tla.Expr) bool {
	apply, ok := e.(*tla.Apply)
	if ok {
		_, ok = apply.Op.(*tla.Variable)
	}
	return ok
}

func (p *path) run(rest []tla.Stmt) {
	for len(rest) > 0 {
		s := rest[0]
		switch rest = rest[1:]; s := s.(type) {
		case *tla.Assign:
			p.assign(s, rest)
		case *tla.With:
			p.let(s.Name, s.In, p.expr(s.Value))
			rest = followed(s.Body, rest)
		case *tla.Set:
			p.let(s.Name, false, p.expr(s.Value))
		case *tla.Await:
			p.emit(&tla.Await{Span: s.Span, Cond: p.expr(s.Cond)})
		case *tla.Check:
			p.emit(&tla.Check{Span: s.Span, Cond: p.expr(s.Cond), Message: s.Message})
		case *tla.Output:
			p.emit(&tla.Output{Span: s.Span, Value: p.expr(s.Value)})
		case *tla.If, *tla.Either:
			if !p.branch(s, rest) {
				return
			}
		case *tla.Stop:
			rest = nil
		case *flow.Goto, *flow.Call, *flow.Return:
			p.jump(s)
			return
		}
		if isDeadEnd(s) {
			return
		}
	}
	p.store(func(*tla.Variable) bool { return true })
}

// newValues returns, for each variable that s assigns, its whole new value.
func (p *path) newValues(s *tla.Assign) (whole []tla.Target) {
	for _, t := range s.Targets {
		current := &tla.Current{Span: s.Span, Var: t.Var}
		i := slices.IndexFunc(whole, func(w tla.Target) bool { return w.Var == t.Var })
		if i < 0 {
			i, whole = len(whole), append(whole, tla.Target{Var: t.Var, Update: tla.Update{Value: current}})
		}
		if len(t.Path) == 0 {
			whole[i].Value = (&tla.Rewriter{Replace: func(e tla.Expr) tla.Expr {
				if t.Old != nil && tla.NameOf(e) == t.Old {
					return current
				}
				return nil
			}}).Expr(t.Value)
		} else if except, ok := whole[i].Value.(*tla.Except); ok {
			except.Updates = append(except.Updates, t.Update)
		} else {
			whole[i].Value = &tla.Except{Span: s.Span, Base: whole[i].Value, Updates: []tla.Update{t.Update}}
		}
	}
	for i := range whole {
		whole[i].Value = p.expr(whole[i].Value)
	}
	return whole
}

func (p *path) assign(s *tla.Assign, rest []tla.Stmt) {
	stores := &tla.Assign{Span: s.Span}
	for _, t := range p.newValues(s) {
		if p.assigns(rest, t.Var) {
			p.hold(t.Var, p.keep(t.Var.Name, t.Value))
		} else {
			stores.Targets = append(stores.Targets, t)
			delete(p.held, t.Var)
		}
	}
	if len(stores.Targets) > 0 {
		p.emit(stores)
	}
}

// store assigns the chosen variables the values that are held for them.
func (p *path) store(chosen func(*tla.Variable) bool) {
	for _, v := range p.order {
		if name := p.held[v]; name != nil && chosen(v) {
			p.emit(&tla.Assign{Span: name.Span, Targets: []tla.Target{{Var: v, Update: tla.Update{Value: tla.Call(name.Span, name)}}}})
			delete(p.held, v)
		}
	}
}

// jump ends the path. A value that the jump replaces is dropped.
func (p *path) jump(s tla.Stmt) {
	if call, ok := s.(*flow.Call); ok {
		for _, v := range p.order {
			if p.held[v] != nil && p.assigns([]tla.Stmt{s}, v) && p.outlives(call, v) {
				p.problem = source.Errorf(call.Start, "PlusCal needs a label before this call, since the step assigns %s", v.Name)
			}
		}
		s = call.WithChildren(mapExprs(call.Args, p.expr))
	}
	p.store(func(v *tla.Variable) bool { return !p.assigns([]tla.Stmt{s}, v) })
	p.emit(s)
}

// outlives reports whether the value that v has before a call can be seen after it.
func (s *step) outlives(call *flow.Call, v *tla.Variable) bool {
	if call.Resume == nil && call.Procedure == s.procedure {
		return false
	}
	return call.Resume != nil || !among(s.procedure.Locals, v)
}

func mapExprs(list []tla.Expr, f func(tla.Expr) tla.Expr) (mapped []tla.Expr) {
	for _, e := range list {
		mapped = append(mapped, f(e))
	}
	return mapped
}

// branch writes an If or an Either, and reports whether rest is still to be run.
func (p *path) branch(s tla.Stmt, rest []tla.Stmt) bool {
	whole := []tla.Stmt{s}
	exits := 0
	for _, arm := range arms(s) {
		if fallsThrough(arm) {
			exits++
		}
	}
	switch escapes := p.escapes(s, rest); {
	case !escapes && exits > 1 && !anyStmt(whole, isJump):
		p.fork(s, nil, func(v *tla.Variable) bool { return p.assigns(whole, v) })
		return true
	case exits <= 1 || anyStmt(whole, isJump) || p.mayCopy(rest, exits-1):
		p.fork(s, rest, func(*tla.Variable) bool { return true })
		return false
	}
	p.flatten(s, nil)
	return true
}

// fork writes each arm of s with tail after it. The arms take over the chosen variables.
func (p *path) fork(s tla.Stmt, tail []tla.Stmt, chosen func(*tla.Variable) bool) {
	var blocks []tla.Block
	order := slices.DeleteFunc(slices.Clone(p.order), func(v *tla.Variable) bool { return !chosen(v) })
	for _, arm := range arms(s) {
		var body []tla.Stmt
		(&path{p.step, maps.Clone(p.held), order, &body}).run(followed(arm, tail))
		blocks = append(blocks, tla.Block{Body: body})
	}
	if s, ok := s.(*tla.If); ok {
		p.emit(&tla.If{Span: s.Span, Cond: p.expr(s.Cond), Then: blocks[0], Else: blocks[1]})
	} else {
		p.emit(&tla.Either{Arms: blocks})
	}
	for _, v := range order {
		delete(p.held, v)
	}
}
