package resolve

import (
	"fmt"
	"maps"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/syntax"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// Count spells a number of things for a message.
func Count(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", n, thing)
}

// reference is a name whose instances have been followed.
type reference struct {
	decl  tla.Decl
	lead  []tla.Expr    // its first arguments
	parts []syntax.Part // its own part, then any that select from its body
}

func (s *Scope) name(n *syntax.Name) tla.Expr {
	if id, ok := syntax.Bare(n); ok {
		for outer := s; outer != nil; outer = outer.parent {
			if _, hidden := outer.names[id.Name]; hidden {
				break
			}
			if outer.env != nil {
				if e := outer.env.Lookup(id, s); e != nil {
					return e
				}
			}
		}
	}
	ref, ok := s.follow(n)
	if !ok {
		for _, part := range n.Parts {
			s.checkStray(part.Args)
		}
		return bad(n.Span)
	}
	args, ok := s.arguments(ref.parts[0], paramArities(ref.decl)[len(ref.lead):])
	if !ok {
		return bad(n.Span)
	}
	call := tla.Call(n.Span, ref.decl, append(ref.lead, args...)...)
	if len(ref.parts) > 1 {
		return s.subexpression(call, ref.parts[1:])
	}
	return s.checkLevels(call)
}

// checkStray looks for more mistakes in the arguments of an application that has one.
func (s *Scope) checkStray(args []syntax.Expr) {
	for _, arg := range args {
		_, lambda := arg.(*syntax.Lambda)
		id, bare := syntax.Bare(arg)
		if _, known := s.find(id.Name); !lambda && (!bare || !known) {
			s.Expr(arg)
		}
	}
}

func paramUses(params []*tla.Param, span source.Span) []tla.Expr {
	var uses []tla.Expr
	for _, p := range params {
		if p.Arity > 0 {
			uses = append(uses, &tla.Operator{Span: span, Op: p})
		} else {
			uses = append(uses, tla.Call(span, p))
		}
	}
	return uses
}

func (s *Scope) follow(n *syntax.Name) (reference, bool) {
	parts := n.Parts
	sym, ok := s.find(parts[0].Name)
	if !ok {
		s.undefinedName(parts[0].Ident)
		return reference{}, false
	}
	lead := paramUses(s.lead, n.Span)
	for sym.decl == nil {
		if len(parts) == 1 {
			s.Errorf(n.Start, "%s is an instance: name one of its definitions, as in %[1]s!Op", parts[0].Name)
			return reference{}, false
		}
		args, ok := s.arguments(parts[0], arities(sym.params))
		if !ok {
			return reference{}, false
		}
		lead = append(lead[:sym.lead], args...)
		members, member := sym.members, parts[1]
		if sym, ok = members[member.Name]; !ok {
			if !s.incomplete {
				s.Errorf(member.Start, "instance %s has no definition %s%s", parts[0].Name, member.Name,
					source.Suggest(member.Name, slices.Collect(maps.Keys(members))))
			}
			return reference{}, false
		}
		parts = parts[1:]
	}
	return reference{sym.decl, lead[:sym.lead], parts}, true
}

func (s *Scope) undefinedName(name syntax.Ident) {
	switch defining := s.r.defining; {
	case s.incomplete:
	case name.Name == "@":
		s.Errorf(name.Start, "@ has a meaning only in the new value of an EXCEPT")
	case defining != nil && defining.Name == name.Name:
		s.Errorf(name.Start, "%s uses itself, so it must first be declared RECURSIVE", name.Name)
	default:
		s.Errorf(name.Start, "%s is not defined%s", name.Name, s.hint(name))
	}
}

// maxHints bounds the time spent on spelling in a file that is all mistakes.
const maxHints = 200

func (s *Scope) hint(name syntax.Ident) string {
	if len(s.r.Errors) > maxHints {
		return ""
	}
	for b := range tla.Builtins() {
		if b.String() == name.Name && b.Module() != "" {
			return "; it comes with EXTENDS " + b.Module()
		}
	}
	for _, u := range s.syntax.Units {
		if d, ok := u.(*syntax.Definition); ok && d.Name.Name == name.Name {
			return fmt.Sprintf(" yet: its definition on line %d must come first", d.Start.Line)
		}
	}
	return source.Suggest(name.Name, s.Names())
}

func arities(params []*tla.Param) []int {
	list := make([]int, len(params))
	for i, p := range params {
		list[i] = p.Arity
	}
	return list
}

// paramArities returns how many arguments each of d's parameters takes.
func paramArities(d tla.Decl) []int {
	if def, ok := d.(*tla.Def); ok {
		return arities(def.Params)
	}
	switch d {
	case tla.SelectSeq:
		return []int{0, 1}
	case tla.SortSeq:
		return []int{0, 2}
	case tla.And, tla.Or, tla.Product:
		return []int{0, 0}
	}
	return make([]int, tla.Arity(d))
}

func (s *Scope) arguments(part syntax.Part, arities []int) ([]tla.Expr, bool) {
	if len(part.Args) != len(arities) {
		s.Errorf(part.Start, "%s takes %s, and is given %d", part.Name, Count(len(arities), "argument"), len(part.Args))
		s.checkStray(part.Args)
		return nil, false
	}
	var args []tla.Expr
	for i, arg := range part.Args {
		if arities[i] == 0 {
			args = append(args, s.Expr(arg))
		} else {
			args = append(args, s.operator(arg, arities[i]))
		}
	}
	return args, true
}

// operator resolves an argument that must be an operator.
func (s *Scope) operator(e syntax.Expr, arity int) tla.Expr {
	span := e.Extent()
	lambda := func(params []*tla.Param, body tla.Expr) tla.Expr {
		def := &tla.Def{
			Span: span, Name: "LAMBDA", Module: s.Module(), Params: params, Body: body,
			Instance: s.instance.id, Nested: true, Lambda: true,
		}
		s.r.record(def, nil)
		return &tla.Operator{Span: span, Op: def}
	}
	switch e := e.(type) {
	case *syntax.Lambda:
		if len(e.Params) == arity {
			inner, params := s.child(), newParams(e.Params)
			inner.declareParams(params)
			return lambda(params, inner.Expr(e.Body))
		}
	case *syntax.Name:
		ref, ok := s.follow(e)
		if !ok {
			return bad(span)
		}
		if len(ref.parts) > 1 || len(ref.parts[0].Args) > 0 || !slices.Equal(paramArities(ref.decl)[len(ref.lead):], make([]int, arity)) {
			break
		}
		if len(ref.lead) == 0 {
			return &tla.Operator{Span: span, Op: ref.decl}
		}
		params := copyParams(ref.decl.(*tla.Def).Params[len(ref.lead):])
		return lambda(params, tla.Call(span, ref.decl, append(ref.lead, paramUses(params, span)...)...))
	}
	s.Errorf(span.Start, "an operator that takes %s is needed here", Count(arity, "argument"))
	return bad(span)
}
