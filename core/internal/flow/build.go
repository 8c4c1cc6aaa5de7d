package flow

import (
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/resolve"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/syntax"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// Config is what an algorithm is given from outside its text.
type Config struct {
	MacroModules []string // lend their mapping macros
	Overrides    []Override
}

type builder struct {
	*unit
	Config
	program  *Program
	settings settings

	processes              []*syntax.Process // the algorithm's, or its one body
	archetypes, procedures map[string]*syntax.Body
	code                   map[*syntax.Body][]*stmt
	built                  map[*syntax.Body]bool
	libraries              map[string]*unit

	globals   map[string]*Var
	shared    map[string][]*Var // the variables of plain processes and plain procedures
	variables map[*tla.Variable]*Var
	taken     map[string]bool // names that an instance's variable or a procedure copy cannot have
	plain     map[*syntax.Body]*Procedure
	copies    map[*syntax.Body][]*Procedure
	copying   int // how many procedure copies are being built, one within another
	branches  map[tla.Branch]*tla.Branch
}

// Build checks an algorithm and divides it into steps. It declares the define block, the variables
// and ProcSet in scope, which also receives the mistakes. After any, the program is not to be used.
func Build(scope *resolve.Scope, a *syntax.Algorithm, config Config) *Program {
	b := newBuilder(scope, a, config)
	b.expandBodies()
	b.declareGlobals()
	plain, instances := b.heads()
	b.initialise(b.program.Globals, a.Globals, &body{builder: b, unit: b.unit, seesGlobals: true, firstGlobals: true})
	for _, m := range a.Mappings {
		b.mapping(b.unit, m)
	}
	b.checkOverrides()
	for _, p := range b.processes {
		if p.Archetype.Name != "" {
			b.instance(instances[p], p)
		}
	}
	for _, p := range a.Procedures {
		if p.Plain {
			b.procedureBody(b.plain[p], p, false)
		}
	}
	for _, p := range b.processes {
		if proc := plain[p]; proc != nil {
			code := &body{builder: b, unit: b.unit, hasSelf: !b.program.Uniprocess, seesGlobals: true}
			b.initialise(proc.Vars, p.Locals, code)
			proc.Steps = code.steps(&p.Body, Done)
		}
	}
	b.checkUnused()
	b.finish()
	return b.program
}

func newBuilder(scope *resolve.Scope, a *syntax.Algorithm, config Config) *builder {
	b := &builder{
		unit: newUnit(scope, a), Config: config, processes: a.Processes,
		code: map[*syntax.Body][]*stmt{}, built: map[*syntax.Body]bool{}, libraries: map[string]*unit{},
		globals: map[string]*Var{}, shared: map[string][]*Var{}, variables: map[*tla.Variable]*Var{},
		taken: map[string]bool{"pc": true, "stack": true, "self": true},
		plain: map[*syntax.Body]*Procedure{}, copies: map[*syntax.Body][]*Procedure{}, branches: map[tla.Branch]*tla.Branch{},
	}
	b.settings = b.readOptions()
	b.archetypes, b.procedures = b.index("archetype", a.Archetypes), b.index("procedure", a.Procedures)
	b.program = &Program{
		Span: a.Span, Name: a.Name.Name, Module: scope.Module(), MPCal: a.MPCal, Uniprocess: a.Main != nil,
		Self: &tla.Bound{Span: a.Name.Span, Name: "self"}, Default: scope.Default(), Options: b.settings.Options,
		PC: &tla.Variable{Span: a.Name.Span, Name: "pc", Module: scope.Module()},
	}
	if a.Main != nil {
		b.processes = []*syntax.Process{{Body: *a.Main}}
	}
	seen := names{}
	for _, m := range a.Mappings {
		seen.add(b.unit, "mapping macro", m.Name)
	}
	return b
}

func (b *builder) expandBodies() {
	bodies := slices.Concat(b.algorithm.Procedures, b.algorithm.Archetypes)
	var processes []*syntax.Body
	for _, p := range b.processes {
		processes = append(processes, &p.Body)
	}
	b.index("process", processes)
	for _, text := range append(bodies, processes...) {
		b.code[text] = b.expand(text.Stmts, nil)
		b.checkLabels(b.code[text])
		if b.algorithm.MPCal {
			b.requireLabels(b.code[text], true)
		}
	}
	if !b.algorithm.MPCal {
		b.labelPlusCal()
	}
}

// declareGlobals comes to the define block, which sees the globals in PlusCal but not in MPCal.
func (b *builder) declareGlobals() {
	seen := names{}
	for _, v := range b.algorithm.Globals {
		seen.add(b.unit, "variable", v.Ident)
		b.globals[v.Name] = b.newVar(v.Ident, false)
		b.program.Globals = append(b.program.Globals, b.globals[v.Name])
		b.taken[v.Name] = true
	}
	if !b.algorithm.MPCal {
		b.declareShared(len(b.algorithm.Procedures) > 0)
	}
	b.Units(b.algorithm.Defines)
}

func (b *builder) declareShared(withStack bool) {
	for _, v := range b.program.Globals {
		if b.globals[v.Source] == v {
			b.Variable(v.Decl)
		}
	}
	if len(b.processes) == 0 {
		return
	}
	if b.program.PC != nil {
		b.Variable(b.program.PC)
	}
	if withStack {
		b.program.Stack = &tla.Variable{Span: b.algorithm.Name.Span, Name: "stack", Module: b.Module()}
		b.Variable(b.program.Stack)
	}
}

func (b *builder) newVar(name syntax.Ident, indexed bool) *Var {
	v := &Var{
		Decl:   &tla.Variable{Span: name.Span, Name: name.Name, Module: b.Module()},
		Source: name.Name, Init: tla.Call(name.Span, b.program.Default), Indexed: indexed,
	}
	b.variables[v.Decl] = v
	return v
}

// sharedVar makes a variable of a plain process or a plain procedure.
func (b *builder) sharedVar(name syntax.Ident, indexed bool) *Var {
	v := b.newVar(name, indexed)
	b.shared[name.Name], b.taken[name.Name] = append(b.shared[name.Name], v), true
	return v
}

// heads declares the processes and the plain procedures, which may use each other's variables.
func (b *builder) heads() (plain, instances map[*syntax.Process]*Process) {
	for _, text := range b.algorithm.Procedures {
		if text.Plain {
			b.plain[text] = b.newProcedure(text, text.Name.Name, b.sharedVar)
			b.program.Procedures = append(b.program.Procedures, b.plain[text])
		}
	}
	plain, instances = map[*syntax.Process]*Process{}, map[*syntax.Process]*Process{}
	var last []*Process
	for _, text := range b.processes {
		p := b.head(text)
		if p.Archetype != "" {
			instances[text], last = p, append(last, p)
			continue
		}
		for _, v := range text.Locals {
			p.Vars = append(p.Vars, b.sharedVar(v.Ident, p.Set))
		}
		p.InitOrder = p.Vars
		plain[text], b.program.Processes = p, append(b.program.Processes, p)
	}
	b.program.Processes = append(b.program.Processes, last...)
	if !b.program.Uniprocess && len(b.processes) > 0 {
		b.declareProcSet()
	}
	return plain, instances
}

func (b *builder) head(text *syntax.Process) *Process {
	p := &Process{
		Span: text.Span, Name: text.Name.Name, Source: text.Name.Name, Archetype: text.Archetype.Name,
		Set: text.Set, Fairness: b.settings.fairness,
	}
	if text.Strong {
		p.Fairness = Strong
	} else if text.Fair {
		p.Fairness = max(p.Fairness, Weak)
	}
	if text.ID != nil {
		id := (&env{body: &body{builder: b, unit: b.unit, seesGlobals: true}}).resolve(text.ID)
		p.ID = BeforeStep(id)
	}
	return p
}

// BeforeStep copies e for use outside a step, where a variable has no working value.
func BeforeStep(e tla.Expr) tla.Expr {
	return (&tla.Rewriter{Replace: func(e tla.Expr) tla.Expr {
		if current, ok := e.(*tla.Current); ok {
			return tla.Call(current.Span, current.Var)
		}
		return nil
	}}).Expr(e)
}

// IDs returns a new expression for the set of p's ids.
func (p *Process) IDs() tla.Expr {
	if p.Set {
		return tla.Clone(p.ID)
	}
	return tla.Call(p.ID.Extent(), tla.SetOf, tla.Clone(p.ID))
}

func (b *builder) declareProcSet() {
	span := b.algorithm.Name.Span
	all := b.program.Processes[0].IDs()
	for _, p := range b.program.Processes[1:] {
		all = tla.Call(span, tla.Cup, all, p.IDs())
	}
	b.program.ProcSet = &tla.Def{Span: span, Name: "ProcSet", Module: b.Module(), Body: all}
	tla.Settle(b.program.ProcSet)
	b.Generated(b.program.ProcSet, false)
}

// initialise resolves the initialisers of vars in order, bringing each variable into code's scope after its own.
func (b *builder) initialise(vars []*Var, text []syntax.Variable, code *body) {
	for i, v := range vars {
		if text[i].Init != nil {
			v.Init, v.In = (&env{body: code}).initialiser(text[i].Init), text[i].In
		}
		code.declare(v)
	}
}

// checkUnused finds the mistakes in archetypes that have no instance and procedures that have no caller.
func (b *builder) checkUnused() {
	scratch := func(name syntax.Ident, _ bool) *Var { return b.newVar(name, false) }
	for _, text := range slices.Concat(b.algorithm.Procedures, b.algorithm.Archetypes) {
		if !b.built[text] {
			p := b.newProcedure(text, text.Name.Name, scratch)
			for _, param := range text.Params {
				if param.Ref {
					p.Refs = append(p.Refs, &Ref{param.Span, param.Name, Target{Var: scratch(param.Ident, false), Holes: param.Holes}})
				}
			}
			b.procedureBody(p, text, true)
		}
	}
}

func (b *builder) finish() {
	p := b.program
	b.disambiguate()
	if p.MPCal {
		b.declareShared(len(p.Procedures) > 0)
	}
	for _, v := range p.Vars()[len(p.Globals):] {
		b.Variable(v.Decl)
	}
	fair := p.Options.FairNext
	for _, proc := range p.Processes {
		proc.Procedures, fair = reachable(proc.Steps, nil), fair || proc.Fairness != Unfair
	}
	if b.algorithm.FairTranslation && !fair {
		b.Warnf(b.algorithm.Translation.Start, "this translation is ignored, and so is its fairness, which the algorithm lacks: "+
			"write fair process or (* PlusCal options (-wf) *), or use --translation")
	}
}

// Vars lists every variable but pc and stack, in an order in which their initialisers can run.
func (p *Program) Vars() []*Var {
	all := slices.Clone(p.Globals)
	for _, proc := range p.Procedures {
		all = slices.Concat(all, proc.Params, proc.Locals)
	}
	for _, proc := range p.Processes {
		all = append(all, proc.InitOrder...)
	}
	return all
}

// VariesByProcess reports whether d is self, or a variable of which each process has its own.
func (p *Program) VariesByProcess(d tla.Decl) bool {
	return d == p.Self || slices.ContainsFunc(p.Vars(), func(v *Var) bool { return v.Indexed && v.Decl == d })
}

func reachable(steps []*Step, found []*Procedure) []*Procedure {
	for _, step := range steps {
		tla.WalkAll(step.Body, func(n tla.Node) bool {
			if call, ok := n.(*Call); ok && !slices.Contains(found, call.Procedure) {
				found = reachable(call.Procedure.Steps, append(found, call.Procedure))
			}
			return true
		})
	}
	return found
}

func spanAt(pos source.Pos) source.Span { return source.Span{Start: pos, End: pos} }
