// Package resolve gives each name of a parsed module its declaration.
//
// A module is resolved afresh for each INSTANCE of it, with its constants and variables declared as what
// is substituted for them. So later phases never meet an instance. If the instance has parameters, each
// of its definitions takes them before its own, and hands them on to the others: these are the lead parameters.
// A module with nothing to substitute is resolved only once.
package resolve

import (
	"maps"
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/syntax"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// symbol is what a name means in a scope.
type symbol struct {
	pos  source.Pos
	decl tla.Decl // nil for a named instance
	lead int      // how many of the lead parameters in force it takes
	// A named instance has members, and params that it adds to the lead.
	members map[string]symbol
	params  []*tla.Param

	local bool // not seen by other modules
	weak  bool // gives way to another declaration of its name
}

// Env supplies names that are not TLA+ declarations: those of an algorithm.
type Env interface {
	// Lookup returns a name's meaning, or nil. at is the scope of its use.
	Lookup(name syntax.Ident, at *Scope) tla.Expr
	Names() []string
}

// Scope is the names that can be used at one place.
type Scope struct {
	*module
	parent     *Scope
	names      map[string]symbol
	submodules map[string]submodule
	env        Env
	inEnv      bool         // it or an ancestor has an env
	lead       []*tla.Param // of the definition being resolved
	defs       *[]*tla.Def  // the definitions of the LET that this is, or nil
	undefined  []*tla.Def   // declared RECURSIVE here, and not yet defined
}

func (s *Scope) child() *Scope {
	return &Scope{module: s.module, parent: s, lead: s.lead, inEnv: s.inEnv}
}

// Within returns a scope in which env's names hide those of s.
// Its expressions may share parts, so they must go through a tla.Rewriter.
func (s *Scope) Within(env Env) *Scope {
	inner := s.child()
	inner.env, inner.inEnv = env, true
	return inner
}

// Binding returns a scope that adds bound names to s.
func (s *Scope) Binding(names ...*tla.Bound) *Scope {
	inner := s.child()
	for _, b := range names {
		inner.set(b.Name, symbol{pos: b.Start, decl: b})
	}
	return inner
}

// Module returns the name of the module that s is in.
func (s *Scope) Module() string { return s.syntax.Name.Name }

func (s *Scope) set(name string, sym symbol) {
	if s.names == nil {
		s.names = map[string]symbol{}
	}
	s.names[name] = sym
}

func (s *Scope) find(name string) (symbol, bool) {
	for ; s != nil; s = s.parent {
		if sym, ok := s.names[name]; ok {
			return sym, true
		}
	}
	sym, ok := language[name]
	return sym, ok
}

// Lookup returns the declaration of a name such as Op or I!Op, or nil.
func (s *Scope) Lookup(name string) tla.Decl {
	if sym, ok := s.find(syntax.Canonical(name)); ok {
		return sym.decl
	}
	parts := strings.Split(name, "!")
	sym, _ := s.find(parts[0])
	for _, part := range parts[1:] {
		sym = sym.members[syntax.Canonical(part)]
	}
	return sym.decl
}

// Local returns a name's declaration only if it is bound between s and the nearest Env.
func (s *Scope) Local(name string) tla.Decl {
	for ; s != nil && s.env == nil; s = s.parent {
		if sym, ok := s.names[name]; ok {
			return sym.decl
		}
	}
	return nil
}

// Names lists the names in scope, sorted. Those of an instance are spelt I!Op.
func (s *Scope) Names() []string {
	var all []string
	for ; s != nil; s = s.parent {
		all = appendNames(all, "", s.names)
		if s.env != nil {
			all = append(all, s.env.Names()...)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func appendNames(all []string, prefix string, names map[string]symbol) []string {
	for name, sym := range names {
		all = appendNames(append(all, prefix+name), prefix+name+"!", sym.members)
	}
	return all
}

// declare adds a name to s. Only a name that is bound in an expression may hide another.
func (s *Scope) declare(name syntax.Ident, sym symbol) {
	sym.pos = name.Start
	old, taken := s.find(name.Name)
	_, here := s.names[name.Name]
	_, fixed := language[name.Name]
	switch {
	case !taken || old.weak:
	case sym.weak:
		return
	case here || fixed || s == s.scope:
		s.Errorf(name.Start, "%s is already %s", name.Name, origin(old))
		return
	case !s.inEnv:
		s.Warnf(name.Start, "%s is already %s; TLC refuses a name that hides another", name.Name, origin(old))
	}
	s.set(name.Name, sym)
}

func origin(sym symbol) string {
	if b, ok := sym.decl.(tla.Builtin); ok && b.Module() != "" {
		return "defined by module " + b.Module()
	} else if ok {
		return "part of TLA+"
	}
	return "defined at " + sym.pos.String()
}

// include adds the names that another module offers. As in SANY, the first of two rivals wins.
func (s *Scope) include(names map[string]symbol, local bool, from syntax.Ident) {
	for _, name := range slices.Sorted(maps.Keys(names)) {
		sym := names[name]
		sym.local = local
		switch old, taken := s.names[name]; {
		case !taken || old.weak && !sym.weak:
			s.set(name, sym)
		case old.decl == sym.decl && old.pos == sym.pos || sym.weak:
			old.local = old.local && local
			s.set(name, old)
		case old.pos != sym.pos || old.pos == source.Pos{}:
			report := &s.r.Warnings
			if !sameKind(old.decl, sym.decl) {
				report = &s.r.Errors
			}
			report.Add(from.Start, "module %s brings in %s, which is already %s", from.Name, name, origin(old))
		}
	}
}

func sameKind(a, b tla.Decl) bool {
	return isParameter(a) == isParameter(b) && tla.Arity(a) == tla.Arity(b)
}

func isParameter(d tla.Decl) bool {
	switch d.(type) {
	case *tla.Constant, *tla.Variable:
		return true
	}
	return false
}

// Variable declares one of an algorithm's variables.
func (s *Scope) Variable(v *tla.Variable) {
	s.declare(syntax.Ident{Span: v.Span, Name: v.Name}, symbol{decl: v})
	s.r.Variables = append(s.r.Variables, v)
}

// Generated declares a definition that was made from an algorithm. A weak one gives way to the user's.
func (s *Scope) Generated(def *tla.Def, weak bool) {
	s.declare(syntax.Ident{Span: def.Span, Name: def.Name}, symbol{decl: def, weak: weak})
	s.r.Defs = append(s.r.Defs, def)
}

// Namespace declares definitions that go by name!Op, unless the user has a use for name.
func (s *Scope) Namespace(name string, members map[string]*tla.Def) {
	sym := symbol{members: map[string]symbol{}, weak: true}
	for _, member := range slices.Sorted(maps.Keys(members)) {
		sym.members[member] = symbol{decl: members[member]}
		s.r.Defs = append(s.r.Defs, members[member])
	}
	s.declare(syntax.Ident{Name: name}, sym)
}

// Default declares defaultInitValue, unless the module has done so.
func (s *Scope) Default() *tla.Constant {
	c := s.r.defaultValue(source.Span{Start: s.syntax.Start, End: s.syntax.Start}, s.Module())
	s.declare(syntax.Ident{Span: c.Span, Name: c.Name}, symbol{decl: c, weak: true})
	return c
}

// Errorf records a mistake.
func (s *Scope) Errorf(pos source.Pos, format string, args ...any) {
	s.r.Errors.Add(pos, format, args...)
}

// Warnf records something that is allowed, but is probably not what was meant.
func (s *Scope) Warnf(pos source.Pos, format string, args ...any) {
	s.r.Warnings.Add(pos, format, args...)
}

// Mistakes counts the mistakes so far.
func (s *Scope) Mistakes() int { return len(s.r.Errors) }

// Spellings gives, for each declaration that s can name with no lead arguments, its shortest name.
func (s *Scope) Spellings() map[tla.Decl]string {
	spellings := map[tla.Decl]string{}
	var add func(prefix string, names map[string]symbol)
	add = func(prefix string, names map[string]symbol) {
		for _, name := range slices.Sorted(maps.Keys(names)) {
			sym := names[name]
			if old, ok := spellings[sym.decl]; sym.decl != nil && (!ok || len(prefix+name) < len(old)) {
				spellings[sym.decl] = prefix + name
			}
			if len(sym.params) == 0 {
				add(prefix+name+"!", sym.members)
			}
		}
	}
	add("", language)
	add("", s.names)
	return spellings
}

// Incomplete reports whether a mistake has hidden names from s, so that undefined ones go unreported.
func (s *Scope) Incomplete() bool { return s.incomplete }

// GivesWay reports whether a name was generated, and yields to a declaration of the user's.
func (s *Scope) GivesWay(name string) bool { return s.names[name].weak }
