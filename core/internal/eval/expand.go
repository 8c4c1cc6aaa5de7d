package eval

import (
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// mode is what surrounds an expression and changes the meaning of the variables in it.
type mode struct {
	primed   bool
	enabled  int // how many ENABLEDs it stands under
	instance int // the instance whose own primed variables the nearest of them binds
}

func (p *Program) expand(e tla.Expr, s *scope, m mode) *Term {
	pos := e.Pos()
	switch e := e.(type) {
	case *tla.Bool:
		return p.literal(pos, value.Bool(e.Value))
	case *tla.Int:
		return p.literal(pos, value.Int(e.Value))
	case *tla.String:
		return p.literal(pos, value.Name(e.Value))
	case *tla.Apply:
		args := make([]*meaning, len(e.Args))
		for i, arg := range e.Args {
			args[i] = p.argument(arg, s)
		}
		return p.apply(p.lookup(e.Op, s), args, site{pos, s, m})
	case *tla.Binder:
		return p.binder(e, s, m)
	case *tla.Record:
		return p.record(e, s, m)
	case *tla.Except:
		args := []*Term{p.expand(e.Base, s, m)}
		for _, update := range e.Updates {
			args = append(args, p.update(update, s, m))
		}
		return p.build(opExcept, pos, args...)
	case *tla.Case:
		return p.cases(e, e.Arms, s, m)
	case *tla.Let:
		owner := p.newOwner(m)
		s = s.with(nil, nil)
		for _, def := range e.Defs {
			s.parent = s.parent.with(def, &meaning{decl: def, scope: s, owner: owner})
		}
		return p.let(owner, p.expand(e.Body, s, m))
	case *tla.Step:
		return p.step(e, s, m)
	case *tla.Current:
		return p.current(e.Var, pos, s)
	}
	return p.failure(pos, "an operator cannot stand here without its arguments")
}

func (p *Program) record(e *tla.Record, s *scope, m mode) *Term {
	names, args := make([]string, len(e.Fields)), make([]*Term, len(e.Fields))
	for i, field := range e.Fields {
		names[i], args[i] = field.Name, p.expand(field.Value, s, m)
	}
	op := opRecord
	if e.Set {
		op = opRecordSet
	}
	t := p.node(op, e.Pos(), args...)
	t.shape = value.NewShape(names...)
	return p.fold(t)
}

func (p *Program) update(u tla.Update, s *scope, m mode) *Term {
	var args []*Term
	for _, key := range u.Path {
		args = append(args, p.expand(key, s, m))
	}
	mark, slot := p.newMark(), -1
	if u.Old != nil {
		old := p.local(opLocal, u.Old.Pos(), mark)
		s, slot = s.with(u.Old, &meaning{term: old}), old.slot
	}
	t := p.node(opUpdate, u.Value.Pos(), append(args, p.expand(u.Value, s, m))...)
	t.slot = slot
	return t.binding(mark)
}

func (p *Program) cases(e *tla.Case, arms []tla.Arm, s *scope, m mode) *Term {
	switch {
	case len(arms) > 0:
		return p.choice(e.Pos(), p.expand(arms[0].Guard, s, m),
			func() *Term { return p.expand(arms[0].Value, s, m) },
			func() *Term { return p.cases(e, arms[1:], s, m) })
	case e.Other != nil:
		return p.expand(e.Other, s, m)
	}
	return p.failure(e.Pos(), "no arm of this CASE applies, and it has no OTHER")
}

// choice is IF, which expands only the arm that a constant condition selects.
func (p *Program) choice(pos source.Pos, condition *Term, then, otherwise func() *Term) *Term {
	switch truth, known := condition.truth(); {
	case !known || p.options.Plain:
		return p.node(tla.IfThenElse, pos, condition, then(), otherwise())
	case truth:
		return then()
	}
	return otherwise()
}

var binderOps = map[tla.BinderKind]tla.Builtin{
	tla.Forall: opForall, tla.Exists: opExists, tla.Choose: opChoose,
	tla.Filter: opFilter, tla.Image: opImage, tla.Function: opFunction,
}

func (p *Program) binder(e *tla.Binder, s *scope, m mode) *Term {
	op, known := binderOps[e.Kind]
	switch {
	case !known:
		t := p.failure(e.Pos(), `temporal quantifiers (\EE and \AA) cannot be checked`)
		t.traits |= temporal
		return t
	case e.Bindings[0].Set == nil && op == opChoose:
		return p.failure(e.Pos(), "a CHOOSE without a set cannot be evaluated; "+
			"to make its definition a model value, write Name = Name among the configuration's constants")
	case e.Bindings[0].Set == nil:
		t := p.failure(e.Pos(), "a quantifier without a set cannot be evaluated")
		t.traits |= map[tla.Level]traits{tla.StateLevel: readsState, tla.ActionLevel: readsNext, tla.TemporalLevel: temporal}[tla.LevelOf(e)]
		return t
	case op == opForall || op == opExists:
		return p.quantifier(op, e, e.Bindings, s, m)
	}
	t := p.loop(op, e.Pos(), p.domain(e, s, m), func(mark int) (*pattern, *Term) {
		pattern, inner := p.bindAll(e.Bindings, s, opLocal, mark)
		return pattern, p.expand(e.Body, inner, m)
	})
	if t.op == opFunction && len(e.Bindings) == 1 {
		t.instance = p.instantiator(e, e.Bindings, s, m)
	}
	return t
}

// loop makes a term that binds names to each element of set.
func (p *Program) loop(op tla.Builtin, pos source.Pos, set *Term, inside func(mark int) (*pattern, *Term)) *Term {
	mark := p.newMark()
	pattern, body := inside(mark)
	t := p.node(op, pos, set, body).binding(mark)
	t.pattern = pattern
	return p.fold(t)
}

func (p *Program) quantifier(op tla.Builtin, e *tla.Binder, bindings []tla.Binding, s *scope, m mode) *Term {
	if len(bindings) == 0 {
		return p.expand(e.Body, s, m)
	}
	first, rest := bindings[0], bindings[1:]
	t := p.loop(op, e.Pos(), p.expand(first.Set, s, m), func(mark int) (*pattern, *Term) {
		pattern, inner := p.bind(first, s, opLocal, mark)
		return pattern, p.quantifier(op, e, rest, inner, m)
	})
	t.instance = p.instantiator(e, bindings, s, m)
	return t
}

// instantiator returns what expands the rest of a binder, given a value for the first of these bindings.
func (p *Program) instantiator(e *tla.Binder, bindings []tla.Binding, s *scope, m mode) func(value.Value) *Term {
	first := bindings[0]
	return func(x value.Value) *Term {
		parts, inner := []value.Value{x}, s
		if first.Tuple {
			if err := value.Catch(func() { parts = unpack(x, len(first.Names)) }); err != nil {
				return p.failure(e.Pos(), "%v", err)
			}
		}
		for i, name := range first.Names {
			inner = inner.with(name, &meaning{term: p.literal(name.Pos(), parts[i])})
		}
		return p.quantifier(binderOps[e.Kind], e, bindings[1:], inner, m)
	}
}

func (p *Program) domain(e *tla.Binder, s *scope, m mode) *Term {
	sets := make([]*Term, len(e.Bindings))
	for i, b := range e.Bindings {
		sets[i] = p.expand(b.Set, s, m)
	}
	if len(sets) == 1 {
		return sets[0]
	}
	return p.build(tla.Product, e.Pos(), sets...)
}

func (p *Program) bindAll(bindings []tla.Binding, s *scope, op tla.Builtin, mark int) (*pattern, *scope) {
	parts := make([]*pattern, len(bindings))
	for i, b := range bindings {
		parts[i], s = p.bind(b, s, op, mark)
	}
	if len(parts) == 1 {
		return parts[0], s
	}
	return &pattern{parts: parts}, s
}

func (p *Program) bind(b tla.Binding, s *scope, op tla.Builtin, mark int) (*pattern, *scope) {
	parts := make([]*pattern, len(b.Names))
	for i, name := range b.Names {
		local := p.local(op, name.Pos(), mark)
		parts[i], s = &pattern{slot: local.slot}, s.with(name, &meaning{term: local})
	}
	if !b.Tuple {
		return parts[0], s
	}
	return &pattern{parts: parts}, s
}
