package resolve

import (
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/syntax"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// leadCount is how many lead parameters a definition in s takes. One in an expression sees its owner's.
func (s *Scope) leadCount() int {
	if s != s.scope {
		return 0
	}
	return len(s.lead)
}

func copyParams(params []*tla.Param) []*tla.Param {
	var copies []*tla.Param
	for _, p := range params {
		fresh := *p
		copies = append(copies, &fresh)
	}
	return copies
}

func newParams(params []syntax.Param) []*tla.Param {
	var list []*tla.Param
	for _, p := range params {
		list = append(list, &tla.Param{Span: p.Span, Name: p.Name, Arity: p.Arity})
	}
	return list
}

func (s *Scope) newDef(name syntax.Ident, params []syntax.Param) *tla.Def {
	return &tla.Def{
		Span: name.Span, Name: name.Name, Module: s.Module(), Instance: s.instance.id, Nested: s.defs != nil,
		Params: append(copyParams(s.lead[:s.leadCount()]), newParams(params)...),
	}
}

// inside returns the scope of def's body.
func (s *Scope) inside(def *tla.Def) *Scope {
	inner := s.child()
	if s == s.scope {
		inner.lead = def.Params[:len(s.lead)]
	}
	inner.declareParams(def.Params[s.leadCount():])
	return inner
}

func (s *Scope) declareParams(params []*tla.Param) {
	for _, p := range params {
		s.declare(syntax.Ident{Span: p.Span, Name: p.Name}, symbol{decl: p})
	}
}

// announce declares a RECURSIVE operator.
func (s *Scope) announce(name syntax.Param) {
	def := s.newDef(name.Ident, make([]syntax.Param, name.Arity))
	def.Recursive = true
	s.declare(name.Ident, symbol{decl: def, lead: s.leadCount()})
	s.undefined = append(s.undefined, def)
	s.r.recursive++
}

func (s *Scope) definition(d *syntax.Definition) {
	def := s.newDef(d.Name, d.Params)
	i := slices.IndexFunc(s.undefined, func(u *tla.Def) bool { return u.Name == def.Name })
	if i >= 0 {
		announced := s.undefined[i]
		s.undefined = slices.Delete(s.undefined, i, i+1)
		if len(announced.Params) != len(def.Params) {
			s.Errorf(d.Start, "%s was declared RECURSIVE with %s", def.Name, Count(len(announced.Params)-s.leadCount(), "parameter"))
		}
		announced.Params = def.Params
		def = announced
	}
	def.Span, def.Function = d.Span, d.Function
	sym := symbol{pos: d.Start, decl: def, lead: s.leadCount(), local: d.Local}
	switch {
	case i >= 0:
		s.set(def.Name, sym)
		def.Body = s.body(def, d.Body)
		s.r.recursive--
	case d.Function:
		s.declare(d.Name, sym)
		def.Recursive = true // for now, so that its level is not asked of a missing body
		s.r.recursive++
		def.Body = s.body(def, d.Body)
		s.r.recursive--
		def.Recursive = tla.Uses(def.Body, func(used tla.Decl) bool { return used == def })
	default:
		def.Body = s.body(def, d.Body)
		s.declare(d.Name, sym)
	}
	s.complete(def)
}

func (s *Scope) body(def *tla.Def, body syntax.Expr) tla.Expr {
	outer := s.r.defining
	defer func() { s.r.defining = outer }()
	s.r.defining = def
	return s.inside(def).Expr(body)
}

// complete records a definition whose body has been resolved.
func (s *Scope) complete(def *tla.Def) { s.r.record(def, s.defs) }

func (r *Resolver) record(def *tla.Def, let *[]*tla.Def) {
	if let != nil {
		*let = append(*let, def)
	} else if !def.Lambda {
		r.Defs = append(r.Defs, def)
	}
	r.unsettled = append(r.unsettled, def)
	if r.recursive > 0 {
		tla.Settle(def)
		return
	}
	tla.Settle(r.unsettled...)
	r.unsettled = nil
}
