package flow

import (
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/syntax"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// maxCopying stops a procedure that passes its own variable to itself by ref, which needs a copy for each depth.
const maxCopying = 100

func (b *builder) newProcedure(text *syntax.Body, name string, newVar func(syntax.Ident, bool) *Var) *Procedure {
	p := &Procedure{Span: text.Span, Name: name, Source: text.Name.Name}
	for _, param := range text.Params {
		if !param.Ref {
			p.Params = append(p.Params, newVar(param.Ident, !b.program.Uniprocess))
		}
	}
	for _, local := range text.Locals {
		p.Locals = append(p.Locals, newVar(local.Ident, !b.program.Uniprocess))
	}
	return p
}

// procedureBody gives p its initialisers and steps. If unused, it is only checked, and calls nothing into being.
func (b *builder) procedureBody(p *Procedure, text *syntax.Body, unused bool) {
	code := &body{builder: b, unit: b.unit, hasSelf: !b.program.Uniprocess, seesGlobals: text.Plain, unused: unused}
	if b.archetypes[text.Name.Name] != text {
		code.procedure = p
	}
	var values []syntax.Variable
	refs := p.Refs
	for _, param := range text.Params {
		if param.Ref {
			code.declareRef(refs[0], param.Holes)
			refs = refs[1:]
		} else {
			values = append(values, param.Variable)
		}
	}
	b.initialise(p.Params, values, code)
	b.initialise(p.Locals, text.Locals, code)
	p.Steps = code.steps(text, Error)
}

// copyFor returns the copy of a procedure whose ref parameters stand for those of refs.
func (b *builder) copyFor(call syntax.Ident, text *syntax.Body, refs []*Ref) *Procedure {
	same := func(x, y *Ref) bool {
		return x.Var == y.Var && x.Mapping == y.Mapping && x.Repeat == y.Repeat && (x.Mapping == nil || x.Holes == y.Holes)
	}
	for _, p := range b.copies[text] {
		if slices.EqualFunc(p.Refs, refs, same) {
			return p
		}
	}
	if b.copying >= maxCopying {
		b.Errorf(call.Start, "%s would need endless copies: a recursive procedure cannot pass its own variable by ref", call.Name)
		b.expansion = maxExpansion + 1
	}
	if !b.grow(maxExpansion / 5000) {
		return &Procedure{}
	}
	p := b.newProcedure(text, b.claim(text.Name.Name, true), b.claimedVar)
	p.Refs = refs
	b.copies[text], b.program.Procedures = append(b.copies[text], p), append(b.program.Procedures, p)
	b.copying++
	b.procedureBody(p, text, false)
	b.copying--
	return p
}

func (e *env) call(s *stmt, after sequel, reads *accesses) tla.Stmt {
	call := &Call{Span: s.Span, Procedure: &Procedure{}, Resume: after.step}
	if next := after.stmt; next != nil && next.Kind == syntax.Goto {
		call.Resume = e.target(next)
	}
	name := s.Name.Name
	text := e.procedures[name]
	if text == nil {
		e.Errorf(s.Name.Start, "there is no procedure %s%s", name, suggest(name, e.procedures))
	}
	if text == nil || !e.countMatches(s.Name, text, len(s.Args)) {
		return call
	}
	var refs []*Ref
	for i, param := range text.Params {
		switch arg := s.Args[i]; {
		case arg.Value == nil:
			e.checkRefArgument(param, arg)
			if target := e.refArgument(arg); param.Ref {
				refs = append(refs, &Ref{param.Span, param.Name, target})
			}
		case param.Ref:
			e.Errorf(arg.Start, "the parameter is ref %s, so a call must pass a variable with ref", withHoles(param.Name, param.Holes))
			refs = append(refs, &Ref{param.Span, param.Name, Target{Var: e.newVar(param.Ident, false)}})
		default:
			call.Args = append(call.Args, reads.Expr(e.resolve(arg.Value)))
		}
	}
	if text.Plain {
		call.Procedure = e.plain[text]
	} else if !e.unused {
		call.Procedure = e.copyFor(s.Name, text, refs)
	}
	return call
}

func (e *env) refArgument(arg syntax.Argument) Target {
	mistakes := e.Mistakes()
	switch named := e.resolve(nameOf(arg.Name)).(type) {
	case *refName:
		if arg.Holes < named.holes {
			e.Errorf(arg.Start, "%s is declared ref %s, so it is passed on with at least as many holes",
				arg.Name.Name, withHoles(named.ref.Name, named.holes))
		}
		return named.ref.Target
	case *tla.Current:
		if v := e.variables[named.Var]; v != nil {
			return Target{Var: v, Holes: arg.Holes}
		}
	}
	if e.Mistakes() == mistakes {
		e.Errorf(arg.Name.Start, "%s is not a variable or a parameter, so it cannot be passed by ref", arg.Name.Name)
	}
	return Target{Var: e.newVar(arg.Name, false)}
}
