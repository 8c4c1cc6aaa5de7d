package resolve

import (
	"slices"
	"strconv"

	"github.com/mpcal-link/mpcal-link/core/internal/syntax"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// label notes `name:: e` in the definition being resolved.
func (r *Resolver) label(name string, e tla.Expr) {
	if r.labels == nil {
		r.labels = map[label]tla.Expr{}
	}
	r.labels[label{r.defining, name}] = e
}

type label struct {
	def  *tla.Def
	name string
}

// subexpression resolves Op!label and Op!2, as a copy of Op that has only that part for its body.
func (s *Scope) subexpression(call *tla.Apply, selectors []syntax.Part) tla.Expr {
	def, ok := call.Op.(*tla.Def)
	if !ok || def.Body == nil {
		s.Errorf(selectors[0].Start, "%s is not an instance, nor a complete definition to select from", call.Op)
		return bad(call.Span)
	}
	part := def.Body
	for _, selector := range selectors {
		n, _ := strconv.Atoi(selector.Name)
		apply, _ := part.(*tla.Apply)
		switch labelled := s.r.labels[label{def, selector.Name}]; {
		case len(selector.Args) == 0 && selector.Name == ":":
		case len(selector.Args) == 0 && labelled != nil && !bindsAround(def.Body, labelled):
			part = labelled
		case len(selector.Args) == 0 && apply != nil && 1 <= n && n <= len(apply.Args) && numberedAsWritten(apply):
			part = apply.Args[n-1]
		default:
			s.Errorf(selector.Start, "%s has no part %s that can be selected: only labels and operands outside "+
				"any quantifier or LET are supported", def.Name, selector.Name)
			return bad(call.Span)
		}
	}
	copier := new(tla.Rewriter)
	selected := copier.Defs([]*tla.Def{{
		Span: part.Extent(), Name: def.Name + "_part", Module: def.Module, Params: def.Params, Body: part,
		Instance: def.Instance, Nested: true,
	}})
	return &tla.Let{Span: call.Span, Defs: selected, Body: tla.Call(call.Span, selected[0], call.Args...)}
}

// numberedAsWritten reports whether e's arguments are the operands that a selector counts.
// They are not in a chain a /\ b /\ c, which is one node here, nor where lead arguments may have been added.
func numberedAsWritten(e *tla.Apply) bool {
	switch e.Op {
	case tla.And, tla.Or:
		return len(e.Args) <= 2 || e.Args[0].Pos().Line < e.Args[1].Pos().Line && e.Args[0].Pos().Column >= e.Start.Column+2
	case tla.WeakFair, tla.StrongFair:
		return false
	}
	def, ok := e.Op.(*tla.Def)
	return !ok || def.Instance == 0
}

// bindsAround reports whether part lies within something in whole that binds names.
func bindsAround(whole, part tla.Expr) bool {
	if whole == part {
		return false
	}
	apply, ok := whole.(*tla.Apply)
	return !ok || !slices.ContainsFunc(apply.Args, func(arg tla.Expr) bool { return !bindsAround(arg, part) })
}
