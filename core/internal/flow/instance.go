package flow

import (
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/resolve"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/syntax"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// instance gives p its archetype's code, with the arguments and mappings that text gives.
func (b *builder) instance(p *Process, text *syntax.Process) {
	archetype := b.archetypes[p.Archetype]
	if archetype == nil {
		b.Errorf(text.Archetype.Start, "there is no archetype %s%s", p.Archetype, suggest(p.Archetype, b.archetypes))
	}
	if archetype == nil || !b.countMatches(text.Archetype, archetype, len(text.Args)) {
		for _, clause := range text.Clauses {
			b.mappedArgument(text, clause)
		}
		return
	}
	for _, local := range archetype.Locals {
		p.Vars = append(p.Vars, b.claimedVar(local.Ident, p.Set))
	}
	code := &body{builder: b, unit: b.unit, hasSelf: true, archetype: p.Archetype}
	refs := make([]*Ref, len(text.Args)) // nil for a value parameter
	for i, param := range archetype.Params {
		v := b.instanceArgument(p, param, text.Args[i])
		if !param.Ref {
			code.declare(v)
			continue
		}
		refs[i] = &Ref{param.Span, param.Name, Target{Var: v, Holes: param.Holes}}
		for _, earlier := range p.Refs {
			if earlier.Var == v {
				refs[i].Repeat++
			}
		}
		p.Refs = append(p.Refs, refs[i])
		code.declareRef(refs[i], param.Holes)
	}
	b.applyClauses(text, refs)
	b.applyOverrides(p)
	locals := p.Vars[:len(archetype.Locals)]
	p.InitOrder = slices.Concat(p.Vars[len(locals):], locals)
	b.initialise(locals, archetype.Locals, code)
	p.Steps = code.steps(archetype, Done)
}

// instanceArgument returns the global that arg names, or a new variable that starts as arg.
func (b *builder) instanceArgument(p *Process, param syntax.Parameter, arg syntax.Argument) *Var {
	if arg.Value != nil {
		v := b.claimedVar(param.Ident, p.Set)
		head := &body{builder: b, unit: b.unit, hasSelf: true, seesGlobals: true, selfName: p.Source}
		v.Argument, v.Init = true, (&env{body: head}).initialiser(arg.Value)
		p.Vars = append(p.Vars, v)
		return v
	}
	b.checkRefArgument(param, arg)
	if global := b.globals[arg.Name.Name]; global != nil {
		return global
	}
	b.Errorf(arg.Name.Start, "there is no global variable %s%s", arg.Name.Name, suggest(arg.Name.Name, b.globals))
	return b.newVar(arg.Name, false)
}

func withHoles(name string, holes int) string { return name + strings.Repeat("[_]", holes) }

func (b *builder) checkRefArgument(param syntax.Parameter, arg syntax.Argument) {
	if !param.Ref {
		b.Errorf(arg.Start, "%s is a value parameter, so its argument is not written with ref", param.Name)
	} else if param.Holes != arg.Holes {
		b.Errorf(arg.Start, "the parameter is ref %s, so write ref %s",
			withHoles(param.Name, param.Holes), withHoles(arg.Name.Name, param.Holes))
	}
}

// mappedArgument returns the index of the argument that a clause picks, or -1.
func (b *builder) mappedArgument(text *syntax.Process, clause syntax.Clause) int {
	name := clause.Target.Name
	if name == "" {
		if clause.Position >= 1 && clause.Position <= len(text.Args) {
			return clause.Position - 1
		}
		b.Errorf(clause.Target.Start, "there is no argument @%d: this instance has %s", clause.Position,
			resolve.Count(len(text.Args), "argument"))
		return -1
	}
	for i, arg := range slices.Backward(text.Args) {
		if arg.Name.Name == name {
			return i
		}
	}
	b.Errorf(clause.Target.Start, "no argument of this instance is written ref %s", name)
	return -1
}

func (b *builder) applyClauses(text *syntax.Process, refs []*Ref) {
	mapped := map[int]bool{}
	for _, clause := range text.Clauses {
		macro := b.findMapping(clause.Macro, true)
		switch i := b.mappedArgument(text, clause); {
		case i < 0:
		case refs[i] == nil:
			b.Errorf(clause.Target.Start, "argument %d goes to a value parameter, which cannot be mapped", i+1)
		case mapped[i]:
			b.Errorf(clause.Start, "argument %d is already mapped", i+1)
		case refs[i].Holes != clause.Holes:
			b.Errorf(clause.Target.Start, "the parameter is ref %s, so its mapping needs %s",
				withHoles(refs[i].Name, refs[i].Holes), resolve.Count(refs[i].Holes, "hole"))
		default:
			mapped[i], refs[i].Mapping = true, macro
		}
	}
}

// findMapping returns a macro module's mapping macro, or first the algorithm's own if own is set.
func (b *builder) findMapping(name syntax.Ident, own bool) *Mapping {
	var known []string
	search := func(u *unit) *Mapping {
		for _, text := range u.algorithm.Mappings {
			if known = append(known, text.Name.Name); text.Name.Name == name.Name {
				return b.mapping(u, text)
			}
		}
		return nil
	}
	if own {
		if m := search(b.unit); m != nil {
			return m
		}
	}
	for _, module := range b.MacroModules {
		u := b.macroModule(syntax.Ident{Span: name.Span, Name: module})
		if u == nil {
			continue
		}
		if m := search(u); m != nil {
			for _, constant := range u.library.Missing(slices.Concat(m.Read, m.Write)) {
				b.Errorf(name.Start, "mapping macro %s needs %s: declare or define it before the algorithm", m.Name, constant)
			}
			return m
		}
	}
	b.Errorf(name.Start, "there is no mapping macro %s%s", name.Name, source.Suggest(name.Name, known))
	return nil
}

func (b *builder) macroModule(name syntax.Ident) *unit {
	if _, read := b.libraries[name.Name]; !read {
		b.libraries[name.Name] = nil
		if library := b.Library(name); library != nil {
			b.libraries[name.Name] = newUnit(library.Scope, library.Algorithm)
			b.libraries[name.Name].library = library
		}
	}
	return b.libraries[name.Name]
}

func (b *builder) mapping(u *unit, text *syntax.Mapping) *Mapping {
	if m := u.mappings[text.Name.Name]; m != nil {
		return m
	}
	m := &Mapping{
		Span: text.Span, Name: text.Name.Name, Module: u.Module(),
		Variable: &tla.Variable{Span: text.Name.Span, Name: "$variable", Module: u.Module()},
		Value:    &tla.Bound{Span: text.Name.Span, Name: "$value"},
	}
	u.mappings[m.Name] = m
	block := func(written []*syntax.Stmt, writing bool) []tla.Stmt {
		eachWritten(written, func(s *syntax.Stmt) {
			if s.Label != nil {
				u.Errorf(s.Label.Start, "a mapping macro cannot hold a label")
			}
		})
		code := u.expand(written, nil)
		each(code, func(s *stmt) { s.label = nil })
		u.checkMappingBlock(code, writing)
		e := &env{body: &body{builder: b, unit: u, hasSelf: true, mapping: m, writing: writing}}
		stmts, _ := e.sequence(code, sequel{})
		return stmts
	}
	m.Read, m.Write = block(text.Read, false), block(text.Write, true)
	return m
}

// checkMappingBlock refuses jumps, and statements that follow a read's yield. It reports whether code yields.
func (u *unit) checkMappingBlock(code []*stmt, writing bool) (yields bool) {
	jumped := false
	for _, s := range code {
		if yields && !writing {
			u.Errorf(s.start, "nothing can follow the yield of a read block")
		}
		if jumped && s.Kind == syntax.Yield {
			u.Errorf(s.start, "a yield cannot follow a call or a jump")
		}
		switch jumped, yields = false, s.Kind == syntax.Yield; s.Kind {
		case syntax.Call, syntax.Goto, syntax.Return, syntax.While:
			u.Errorf(s.Start, "a mapping macro is part of one step, so it cannot hold a call, goto, return or while")
			jumped = true
		}
		for _, block := range s.blocks {
			yields = u.checkMappingBlock(block, writing) || yields
		}
	}
	return yields
}
