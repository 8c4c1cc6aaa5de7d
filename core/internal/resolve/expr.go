package resolve

import (
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/syntax"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// bad stands for an expression whose mistake has been reported.
func bad(span source.Span) tla.Expr { return &tla.Bool{Span: span} }

// Expr resolves e, which may be nil. Mistakes go to the Resolver's Errors.
func (s *Scope) Expr(e syntax.Expr) tla.Expr {
	switch e := e.(type) {
	case *syntax.Name:
		return s.name(e)
	case *syntax.Form:
		return s.checkLevels(tla.Call(e.Span, e.Op, s.exprs(e.Args)...))
	case *syntax.Paren:
		inner := s.Expr(e.Inner)
		if e.Label != "" {
			s.r.label(e.Label, inner)
		}
		return inner
	case *syntax.Binder:
		return s.binder(e)
	case *syntax.Record:
		return s.record(e)
	case *syntax.Except:
		except := &tla.Except{Span: e.Span, Base: s.Expr(e.Base)}
		for _, u := range e.Updates {
			except.Updates = append(except.Updates, s.Update(u))
		}
		return except
	case *syntax.Case:
		c := &tla.Case{Span: e.Span}
		for i, guard := range e.Guards {
			c.Arms = append(c.Arms, tla.Arm{Guard: s.Expr(guard), Value: s.Expr(e.Values[i])})
		}
		c.Other = s.Expr(e.Other)
		return c
	case *syntax.Let:
		let := &tla.Let{Span: e.Span}
		inner := s.child()
		inner.defs = &let.Defs
		inner.Units(e.Units)
		let.Body = inner.Expr(e.Body)
		return let
	case *syntax.Lambda:
		s.Errorf(e.Start, "LAMBDA can only be the argument for a parameter that is an operator")
		return bad(e.Span)
	case *syntax.Bad:
		return bad(e.Span)
	}
	return e
}

func (s *Scope) exprs(list []syntax.Expr) []tla.Expr {
	var resolved []tla.Expr
	for _, e := range list {
		resolved = append(resolved, s.Expr(e))
	}
	return resolved
}

// Update resolves a clause of an EXCEPT, or the target and value of an assignment.
func (s *Scope) Update(u syntax.Update) tla.Update {
	old := &tla.Bound{Span: u.Value.Extent(), Name: "@"}
	update := tla.Update{Path: s.exprs(u.Path), Value: s.Binding(old).Expr(u.Value)}
	if tla.Uses(update.Value, func(d tla.Decl) bool { return d == old }) {
		update.Old = old
	}
	return update
}

func (s *Scope) binder(e *syntax.Binder) tla.Expr {
	binder := &tla.Binder{Span: e.Span, Kind: e.Kind}
	inner := s.child()
	for i, b := range e.Bindings {
		binding := tla.Binding{Tuple: b.Tuple}
		if s.inEnv && i > 0 && b.Set == e.Bindings[i-1].Set {
			binding.Set = binder.Bindings[i-1].Set
		} else {
			binding.Set = s.Expr(b.Set)
		}
		for _, name := range b.Names {
			bound := &tla.Bound{Span: name.Span, Name: name.Name}
			inner.declare(name, symbol{decl: bound})
			binding.Names = append(binding.Names, bound)
		}
		binder.Bindings = append(binder.Bindings, binding)
	}
	binder.Body = inner.Expr(e.Body)
	return binder
}

func (s *Scope) record(e *syntax.Record) tla.Expr {
	r := &tla.Record{Span: e.Span, Set: e.Set}
	for i, name := range e.Names {
		if slices.ContainsFunc(r.Fields, func(f tla.Field) bool { return f.Name == name.Name }) {
			s.Errorf(name.Start, "this record already has a field %s", name.Name)
		}
		r.Fields = append(r.Fields, tla.Field{Name: name.Name, Value: s.Expr(e.Values[i])})
	}
	return r
}

// checkLevels refuses what has no meaning, such as priming an action.
func (s *Scope) checkLevels(e *tla.Apply) tla.Expr {
	limit := func(i int, most tla.Level, role string) {
		if level := tla.LevelOf(e.Args[i]); level > most {
			s.Errorf(e.Args[i].Pos(), "%s must be at most at %s level, and this is at %s level", role, most, level)
		}
	}
	switch e.Op {
	case tla.Prime:
		limit(0, tla.StateLevel, "what is primed")
	case tla.Unchanged:
		limit(0, tla.StateLevel, "what is UNCHANGED")
	case tla.Enabled:
		limit(0, tla.ActionLevel, "what is ENABLED")
	case tla.BoxAction, tla.AngleAction, tla.WeakFair, tla.StrongFair:
		limit(0, tla.ActionLevel, "the action")
		limit(1, tla.StateLevel, "the subscript")
	}
	return e
}
