package resolve

import (
	"maps"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/syntax"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// maxInstances stops modules that multiply each other's instances without bound.
const maxInstances = 20000

// instance is one INSTANCE, or the root, in which constants and variables stand for themselves.
type instance struct {
	id      int
	syntax  *syntax.Instance
	outer   *Scope       // where the INSTANCE stands
	lead    []*tla.Param // the outer lead parameters, then its own
	defs    *[]*tla.Def  // the LET that receives its definitions, or nil
	modules map[*syntax.Module]*module
	asked   map[string]bool // the constants and variables that have been substituted
	aliases []tla.Decl      // the outer variables that one of its own stands for
	library *Library
}

func (s *Scope) newInstance(u *syntax.Instance) *instance {
	s.r.instances++
	return &instance{
		id: s.r.instances, syntax: u, outer: s, defs: s.defs, asked: map[string]bool{},
		lead: append(slices.Clone(s.lead), newParams(u.Params)...),
	}
}

func (s *Scope) instantiate(u *syntax.Instance) {
	if s.r.instances >= maxInstances {
		s.Errorf(u.Start, "the specification has more than %d instances", maxInstances)
		s.incomplete = true
		return
	}
	inst := s.newInstance(u)
	m := s.use(u.Module, inst)
	if m == nil {
		return
	}
	given := map[string]bool{}
	for _, sub := range u.With {
		name := sub.Name.Name
		if given[name] {
			s.Errorf(sub.Name.Start, "%s is substituted twice", name)
		} else if !inst.asked[name] && !m.incomplete {
			s.Errorf(sub.Name.Start, "module %s has no constant or variable %s%s", u.Module.Name, name,
				source.Suggest(name, slices.Collect(maps.Keys(inst.asked))))
		}
		given[name] = true
	}
	if u.Name.Name == "" {
		s.include(m.exports(false), u.Local, u.Module)
		return
	}
	s.declare(u.Name, symbol{members: m.exports(false), lead: len(s.lead), params: inst.lead[len(s.lead):], local: u.Local})
}

// substitute returns what a constant or a variable of the instantiated module stands for.
func (inst *instance) substitute(name syntax.Param, variable bool, module string) symbol {
	inst.asked[name.Name] = true
	def := &tla.Def{
		Name: name.Name, Module: module, Params: copyParams(inst.lead),
		Instance: inst.id, Nested: inst.defs != nil, Substitute: variable,
	}
	s := inst.outer.child()
	s.lead = def.Params[:len(inst.outer.lead)]
	s.declareParams(def.Params[len(s.lead):])

	var value syntax.Expr
	at := inst.syntax.Module.Span
	if i := slices.IndexFunc(inst.syntax.With, func(sub syntax.Substitution) bool { return sub.Name.Name == name.Name }); i >= 0 {
		value = inst.syntax.With[i].Value
	} else if _, ok := s.find(name.Name); ok || s.inEnv {
		value = &syntax.Name{Span: at, Parts: []syntax.Part{{Ident: syntax.Ident{Span: at, Name: name.Name}}}}
	} else {
		return inst.missing(name, module)
	}
	if id, ok := syntax.Bare(value); ok && !s.inEnv {
		_, own := s.names[id.Name]
		sym, _ := s.find(id.Name)
		// ENABLED tells apart two variables that stand for one, so only the first can simply be it.
		_, plain := sym.decl.(*tla.Variable)
		if plain = plain && !slices.Contains(inst.aliases, sym.decl); plain && variable {
			inst.aliases = append(inst.aliases, sym.decl)
		}
		if !own && sym.decl != nil && tla.Arity(sym.decl)-sym.lead == name.Arity && (plain || !variable) {
			return symbol{decl: sym.decl, lead: sym.lead}
		}
	}
	def.Span = value.Extent()
	if name.Arity == 0 {
		def.Body = s.Expr(value)
	} else {
		def.Body = forward(def, s.operator(value, name.Arity), name.Arity)
	}
	s.r.record(def, inst.defs)
	return symbol{decl: def, lead: len(inst.lead)}
}

// forward gives def more parameters, and returns a body that hands them to op.
func forward(def *tla.Def, op tla.Expr, arity int) tla.Expr {
	operator, ok := op.(*tla.Operator)
	var args []tla.Expr
	for range arity {
		p := &tla.Param{Span: def.Span, Name: "argument"}
		def.Params, args = append(def.Params, p), append(args, tla.Call(def.Span, p))
	}
	if !ok {
		return op
	}
	call := tla.Call(def.Span, operator.Op, args...)
	if lambda, ok := operator.Op.(*tla.Def); ok && lambda.Lambda {
		lambda.Lambda = false
		return &tla.Let{Span: def.Span, Defs: []*tla.Def{lambda}, Body: call}
	}
	return call
}

func (inst *instance) missing(name syntax.Param, module string) symbol {
	s, at := inst.outer, inst.syntax.Module
	placeholder := &tla.Constant{Span: name.Span, Name: name.Name, Module: module, Arity: name.Arity}
	switch {
	case name.Name == defaultName && name.Arity == 0:
		return symbol{decl: s.r.defaultValue(name.Span, module)}
	case inst.library != nil:
		inst.library.missing[placeholder] = true
	case !s.incomplete:
		s.Errorf(at.Start, "module %s needs a value for %s: define it here, or add WITH %s <- ...", at.Name, name.Name, name.Name)
	}
	return symbol{decl: placeholder}
}

// Library is a module whose algorithm lends its mapping macros.
type Library struct {
	Scope     *Scope
	Algorithm *syntax.Algorithm
	missing   map[tla.Decl]bool
}

// Library resolves a module with its constants taken, by name, from s. It returns nil if that has no algorithm.
func (s *Scope) Library(name syntax.Ident) *Library {
	inst := s.newInstance(&syntax.Instance{Span: name.Span, Module: name})
	inst.library = &Library{missing: map[tla.Decl]bool{}}
	if s.use(name, inst); inst.library.Algorithm == nil {
		return nil
	}
	return inst.library
}

// Missing lists the library's constants that body depends on and that the borrower does not declare.
func (l *Library) Missing(body []tla.Stmt) []string {
	var names []string
	seen := map[tla.Decl]bool{}
	var visit func(tla.Node) bool
	visit = func(n tla.Node) bool {
		if d := tla.NameOf(n); d != nil && !seen[d] {
			seen[d] = true
			if def, ok := d.(*tla.Def); ok {
				tla.Walk(def.Body, visit)
			} else if l.missing[d] {
				names = append(names, d.String())
			}
		}
		return true
	}
	tla.WalkAll(body, visit)
	return names
}
