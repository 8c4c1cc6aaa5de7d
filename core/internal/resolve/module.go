package resolve

import (
	"maps"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/syntax"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// Host finds modules and gives algorithms their meaning.
type Host interface {
	// Module returns nil once it has reported why there is no such module.
	Module(name syntax.Ident) *syntax.Module
	// Algorithm declares an algorithm's variables and actions. It returns false if it has mistakes.
	Algorithm(*Scope, *syntax.Algorithm) bool
	// Translation returns the TLA+ for a module's algorithm, for an instance to substitute into.
	Translation(*syntax.Module) ([]syntax.Unit, bool)
}

// Resolver resolves one specification, and collects what it declares.
type Resolver struct {
	Host             Host
	Parts            map[string]*Scope // other specifications, whose names the root module sees as part!Name
	Constants        []*tla.Constant
	Variables        []*tla.Variable
	Defs             []*tla.Def
	Errors, Warnings source.Errors

	root      instance
	modules   []*module
	active    []*syntax.Module // being resolved, outermost first
	instances int
	implicit  *tla.Constant
	defining  *tla.Def // the innermost definition being resolved
	labels    map[label]tla.Expr
	recursive int        // RECURSIVE operators and functions whose bodies are not complete
	unsettled []*tla.Def // defined meanwhile, so that their levels may still rise
}

// module is one instance's view of a module.
type module struct {
	r           *Resolver
	syntax      *syntax.Module
	instance    *instance
	scope       *Scope
	assumptions []*tla.Assumption
	parameters  map[string]bool // its constants and variables, which an INSTANCE does not pass on
	// incomplete says that a reported mistake may have hidden names, so that a missing one is no news.
	incomplete bool
}

type submodule struct {
	syntax *syntax.Module
	outer  *Scope
}

// Root resolves the specification whose root is m, and returns the scope at its end and its assumptions.
func (r *Resolver) Root(m *syntax.Module) (*Scope, []*tla.Assumption) {
	resolved := r.resolve(submodule{syntax: m}, &r.root)
	return resolved.scope, resolved.assumptions
}

// LookupIn returns what a name means in each instance of a module.
func (r *Resolver) LookupIn(module, name string) []tla.Decl {
	var decls []tla.Decl
	for _, m := range r.modules {
		if d := m.scope.Lookup(name); m.syntax.Name.Name == module && d != nil && !slices.Contains(decls, d) {
			decls = append(decls, d)
		}
	}
	return decls
}

func (r *Resolver) defaultValue(span source.Span, module string) *tla.Constant {
	if r.implicit == nil {
		r.implicit = &tla.Constant{Span: span, Name: defaultName, Module: module, Implicit: true}
		r.Constants = append(r.Constants, r.implicit)
	}
	return r.implicit
}

const defaultName = "defaultInitValue"

// use resolves the module of that name for inst, or returns nil.
func (s *Scope) use(name syntax.Ident, inst *instance) *module {
	var found submodule
	for outer := s; outer != nil && found.syntax == nil; outer = outer.parent {
		found = outer.submodules[name.Name]
	}
	if found.syntax == nil {
		found.syntax = s.r.Host.Module(name)
	}
	switch {
	case found.syntax == nil:
	case slices.Contains(s.r.active, found.syntax):
		s.Errorf(name.Start, "module %s uses itself, directly or through others", name.Name)
	default:
		if found.outer == nil && inst != &s.r.root && !s.r.hasParameters(found.syntax, map[*syntax.Module]bool{}) {
			inst = &s.r.root
		}
		m := s.r.resolve(found, inst)
		s.incomplete = s.incomplete || m.incomplete
		return m
	}
	s.incomplete = true
	return nil
}

func (r *Resolver) hasParameters(m *syntax.Module, seen map[*syntax.Module]bool) bool {
	if m == nil || seen[m] {
		return false
	}
	seen[m] = true
	for _, u := range m.Units {
		switch u := u.(type) {
		case *syntax.Algorithm:
			return true
		case *syntax.Declaration:
			if u.Keyword != "RECURSIVE" {
				return true
			}
		}
	}
	return slices.ContainsFunc(m.Extends, func(name syntax.Ident) bool { return r.hasParameters(r.Host.Module(name), seen) })
}

func (r *Resolver) resolve(text submodule, inst *instance) *module {
	if m := inst.modules[text.syntax]; m != nil {
		return m
	}
	m := &module{r: r, syntax: text.syntax, instance: inst, incomplete: text.syntax.Broken, parameters: map[string]bool{}}
	s := &Scope{module: m, parent: text.outer, lead: inst.lead, defs: inst.defs}
	m.scope = s
	if inst.modules == nil {
		inst.modules = map[*syntax.Module]*module{}
	}
	inst.modules[text.syntax] = m
	r.modules = append(r.modules, m)
	r.active = append(r.active, text.syntax)
	for _, name := range m.syntax.Extends {
		if base := s.use(name, inst); base != nil {
			m.extend(base, name)
		}
	}
	if len(r.active) == 1 {
		for name, part := range r.Parts {
			s.set(name, symbol{members: part.exports(true)})
		}
	}
	s.declareNatives()
	s.Units(m.syntax.Units)
	r.active = r.active[:len(r.active)-1]
	return m
}

func (m *module) extend(base *module, name syntax.Ident) {
	m.scope.include(base.exports(true), false, name)
	for parameter := range base.parameters {
		m.parameters[parameter] = true
	}
	for _, a := range base.assumptions {
		if !slices.Contains(m.assumptions, a) {
			m.assumptions = append(m.assumptions, a)
		}
	}
}

func (m *module) exports(withParameters bool) map[string]symbol {
	names := map[string]symbol{}
	for name, sym := range m.scope.names {
		if !sym.local && (withParameters || !m.parameters[name]) {
			names[name] = sym
		}
	}
	return names
}

// Units resolves the units of a module, a LET or a define block, and declares their names in s.
func (s *Scope) Units(units []syntax.Unit) {
	before := len(s.undefined)
	for _, u := range units {
		s.unit(u)
	}
	for len(s.undefined) > before {
		def := s.undefined[len(s.undefined)-1]
		if !s.incomplete {
			s.Errorf(def.Start, "%s is declared RECURSIVE but never defined", def.Name)
		}
		def.Body = bad(def.Span)
		s.undefined = s.undefined[:len(s.undefined)-1]
		s.r.recursive--
	}
}

func (s *Scope) unit(u syntax.Unit) {
	switch u := u.(type) {
	case *syntax.Declaration:
		for _, name := range u.Names {
			s.declaration(u.Keyword, name)
		}
	case *syntax.Definition:
		s.definition(u)
	case *syntax.Instance:
		s.instantiate(u)
	case *syntax.Claim:
		s.claim(u)
	case *syntax.Module:
		if s.submodules == nil {
			s.submodules = map[string]submodule{}
		}
		sofar := *s // it sees only what precedes it
		sofar.names, sofar.submodules = maps.Clone(s.names), maps.Clone(s.submodules)
		s.submodules[u.Name.Name] = submodule{u, &sofar}
	case *syntax.Algorithm:
		s.incomplete = !s.algorithm(u) || s.incomplete
	}
}

func (s *Scope) algorithm(a *syntax.Algorithm) bool {
	switch {
	case a.Broken:
		return false
	case s.instance == &s.r.root:
		return s.r.Host.Algorithm(s, a)
	case s.instance.library != nil:
		s.Units(a.Defines)
		s.instance.library.Scope, s.instance.library.Algorithm = s, a
		return true
	case s.incomplete:
		return false // as after a cycle of modules, which a translation would go round again
	}
	units, ok := s.r.Host.Translation(s.syntax)
	s.Units(units)
	return ok
}

func (s *Scope) declaration(keyword string, name syntax.Param) {
	if keyword == "RECURSIVE" {
		s.announce(name)
		return
	}
	s.parameters[name.Name] = true
	switch {
	case s.instance != &s.r.root:
		s.declare(name.Ident, s.instance.substitute(name, keyword == "VARIABLE", s.Module()))
	case keyword == "VARIABLE":
		s.Variable(&tla.Variable{Span: name.Span, Name: name.Name, Module: s.Module()})
	case name.Name == defaultName && name.Arity == 0:
		s.declare(name.Ident, symbol{decl: s.r.defaultValue(name.Span, s.Module())})
	default:
		c := &tla.Constant{Span: name.Span, Name: name.Name, Module: s.Module(), Arity: name.Arity}
		s.declare(name.Ident, symbol{decl: c})
		s.r.Constants = append(s.r.Constants, c)
	}
}

func (s *Scope) claim(c *syntax.Claim) {
	if c.Body == nil {
		return
	}
	mistakes, warnings := len(s.r.Errors), len(s.r.Warnings)
	def := s.newDef(c.Name, nil)
	def.Span = c.Span
	def.Body = s.inside(def).Expr(c.Body)
	if c.Proved && len(s.r.Errors) > mistakes {
		// It may use the prover's libraries or notation, of which only a part is known here.
		s.r.Errors, s.r.Warnings = s.r.Errors[:mistakes], s.r.Warnings[:warnings]
		return
	}
	body := def.Body
	if c.Name.Name != "" {
		s.declare(c.Name, symbol{decl: def, lead: len(def.Params)})
		s.complete(def)
		body = tla.Call(body.Extent(), def)
	}
	if !c.Assumption || s.instance != &s.r.root {
		return
	}
	if level := tla.LevelOf(body); level != tla.ConstantLevel {
		s.Errorf(c.Start, "an assumption must be constant, and this one is at %s level", level)
	}
	s.assumptions = append(s.assumptions, &tla.Assumption{Span: c.Span, Name: c.Name.Name, Body: body})
}
