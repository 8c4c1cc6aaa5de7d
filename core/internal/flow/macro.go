package flow

import (
	"maps"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/resolve"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/syntax"
)

// maxExpansion bounds the statements and arguments that macros may multiply into.
const maxExpansion = 500000

// stmt is a statement after macro expansion. Its expressions are still as written: frame gives them their meaning.
type stmt struct {
	*syntax.Stmt
	label  *syntax.Label
	blocks [][]*stmt
	frame  *frame
	start  source.Pos // where a label for it would go: before the macro call, if it is the first of one
}

// frame is one call of a macro. Code outside any macro has a nil frame.
type frame struct {
	macro  *syntax.Body
	call   *syntax.Stmt
	caller *frame
}

// written returns the statement of the body's own text that s comes from.
func (s *stmt) written() *syntax.Stmt {
	written := s.Stmt
	for f := s.frame; f != nil; f = f.caller {
		written = f.call
	}
	return written
}

// argument returns what was passed for a macro parameter of that name, or nil.
func (f *frame) argument(name string) syntax.Expr {
	for i, param := range f.macro.Params {
		if param.Name == name {
			return f.call.Args[i].Value
		}
	}
	return nil
}

// unit is an algorithm's text with the scope around it: the program's own, or a library's.
type unit struct {
	*resolve.Scope
	algorithm *syntax.Algorithm
	library   *resolve.Library // nil for the program's own
	macros    map[string]*syntax.Body
	endless   map[*syntax.Body]bool // macros whose expansion would not end
	mappings  map[string]*Mapping
	expansion int
}

func newUnit(scope *resolve.Scope, a *syntax.Algorithm) *unit {
	u := &unit{Scope: scope, algorithm: a, endless: map[*syntax.Body]bool{}, mappings: map[string]*Mapping{}}
	u.macros = u.index("macro", a.Macros)
	for _, m := range a.Macros {
		u.checkMacro(m)
	}
	return u
}

// index returns bodies by name.
func (u *unit) index(kind string, bodies []*syntax.Body) map[string]*syntax.Body {
	byName := map[string]*syntax.Body{}
	seen := names{}
	for _, b := range bodies {
		if seen.add(u, kind, b.Name) {
			byName[b.Name.Name] = b
		}
		params, locals := names{}, names{}
		for _, p := range b.Params {
			params.add(u, "parameter", p.Ident)
		}
		for _, v := range b.Locals {
			locals.add(u, "variable", v.Ident)
		}
	}
	return byName
}

// names finds what is declared twice.
type names map[string]source.Pos

func (n names) add(u *unit, kind string, id syntax.Ident) bool {
	if first, taken := n[id.Name]; taken {
		u.Errorf(id.Start, "there is already a %s %s, on line %d", kind, id.Name, first.Line)
		return false
	}
	n[id.Name] = id.Start
	return true
}

func suggest[V any](name string, known map[string]V) string {
	return source.Suggest(name, slices.Collect(maps.Keys(known)))
}

func eachWritten(body []*syntax.Stmt, visit func(*syntax.Stmt)) {
	for _, s := range body {
		visit(s)
		for _, block := range s.Blocks {
			eachWritten(block, visit)
		}
	}
}

func each(body []*stmt, visit func(*stmt)) {
	for _, s := range body {
		visit(s)
		for _, block := range s.blocks {
			each(block, visit)
		}
	}
}

// checkMacro applies the rules that hold even for a macro that is never called.
func (u *unit) checkMacro(m *syntax.Body) {
	eachWritten(m.Stmts, func(s *syntax.Stmt) {
		if s.Label != nil {
			u.Errorf(s.Label.Start, "a macro cannot hold a label")
		}
		if s.Kind == syntax.MacroCall {
			u.callee(s)
		}
	})
}

func (u *unit) isEndless(m *syntax.Body) bool {
	if endless, seen := u.endless[m]; seen {
		return endless
	}
	u.endless[m] = true // while its body is being searched
	endless := false
	eachWritten(m.Stmts, func(s *syntax.Stmt) {
		if callee := u.macros[s.Name.Name]; s.Kind == syntax.MacroCall && callee != nil && u.isEndless(callee) {
			endless = true
		}
	})
	u.endless[m] = endless
	return endless
}

// callee returns the macro that s calls, or nil if the call is wrong.
func (u *unit) callee(s *syntax.Stmt) *syntax.Body {
	name := s.Name.Name
	switch m := u.macros[name]; {
	case m == nil && slices.ContainsFunc(u.algorithm.Procedures, func(p *syntax.Body) bool { return p.Name.Name == name }):
		u.Errorf(s.Start, "%s is a procedure: write call %[1]s(...)", name)
	case m == nil:
		u.Errorf(s.Start, "there is no macro %s%s", name, suggest(name, u.macros))
	case u.isEndless(m):
		u.Errorf(s.Start, "expanding macro %s would never end: macros cannot be recursive", name)
	case !u.countMatches(s.Name, m, len(s.Args)):
	case slices.ContainsFunc(s.Args, func(arg syntax.Argument) bool { return arg.Value == nil }):
		u.Errorf(s.Start, "a macro's arguments are not written with ref")
	default:
		return m
	}
	return nil
}

func (u *unit) countMatches(call syntax.Ident, callee *syntax.Body, args int) bool {
	if args != len(callee.Params) {
		u.Errorf(call.Start, "%s takes %s, and is given %d", call.Name, resolve.Count(len(callee.Params), "argument"), args)
	}
	return args == len(callee.Params)
}

// grow counts work against maxExpansion, and reports whether there is room for it.
func (u *unit) grow(size int) bool {
	if u.expansion <= maxExpansion && u.expansion+size > maxExpansion {
		u.Errorf(u.algorithm.Start, "this algorithm is too large once its macros and procedures are expanded")
	}
	u.expansion += size
	return u.expansion <= maxExpansion
}

// expand replaces macro calls by their bodies. A wrong call becomes a skip.
func (u *unit) expand(body []*syntax.Stmt, f *frame) []*stmt {
	var expanded []*stmt
	for _, written := range body {
		first := len(expanded)
		var macro *syntax.Body
		if written.Kind == syntax.MacroCall && u.grow(1) {
			macro = u.callee(written)
		}
		if macro != nil {
			expanded = append(expanded, u.expand(macro.Stmts, &frame{macro, written, f})...)
		} else {
			s := &stmt{Stmt: written, frame: f}
			for _, block := range written.Blocks {
				s.blocks = append(s.blocks, u.expand(block, f))
			}
			u.grow(1)
			expanded = append(expanded, s)
		}
		if expanded[first].start = written.Start; f == nil {
			expanded[first].label = written.Label
		}
	}
	return expanded
}
