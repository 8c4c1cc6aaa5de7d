package lower

import (
	"cmp"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/flow"
	"github.com/mpcal-link/mpcal-link/core/internal/resolve"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

type lowering struct {
	*flow.Program
	result     *Algorithm
	scope      *resolve.Scope
	span       source.Span // for what belongs to the algorithm as a whole
	indexed    map[*tla.Variable]bool
	vars       *tla.Def
	steps      map[*flow.Step]*tla.Def
	procedures map[*flow.Procedure]*tla.Def
	processes  map[*flow.Process]*tla.Def
	branches   map[*tla.Branch]bool
}

// Lower makes the definitions of a program that has no mistakes, and declares them in scope.
func Lower(scope *resolve.Scope, p *flow.Program) *Algorithm {
	l := &lowering{
		Program: p, result: &Algorithm{Program: p}, scope: scope, span: p.Self.Span, indexed: map[*tla.Variable]bool{},
		steps: map[*flow.Step]*tla.Def{}, procedures: map[*flow.Procedure]*tla.Def{}, processes: map[*flow.Process]*tla.Def{},
		branches: map[*tla.Branch]bool{},
	}
	if len(p.Processes) == 0 {
		return l.result
	}
	l.listVariables()
	if p.ProcSet != nil {
		l.result.Defs = append(l.result.Defs, p.ProcSet)
	}
	init := l.define(l.span, "Init", nil, l.init())
	for _, proc := range p.Procedures {
		l.procedures[proc] = l.actions(proc.Span, proc.Name, proc.Steps, Action{Procedure: proc})
	}
	for _, proc := range p.Processes {
		l.processes[proc] = l.actions(proc.Span, proc.Name, proc.Steps, Action{Process: proc})
	}
	l.specification(init)
	l.initialValues()
	return l.result
}

func (l *lowering) listVariables() {
	var uses []tla.Expr
	add := func(v *tla.Variable) {
		if v != nil {
			l.result.Variables, uses = append(l.result.Variables, v), append(uses, tla.Call(l.span, v))
		}
	}
	add(l.PC)
	for _, v := range l.Globals {
		add(v.Decl)
	}
	add(l.Stack)
	for _, v := range l.Vars()[len(l.Globals):] {
		add(v.Decl)
		l.indexed[v.Decl] = v.Indexed
	}
	l.vars = l.define(l.span, "vars", nil, tla.Call(l.span, tla.Tuple, uses...))
}

func (l *lowering) newDef(span source.Span, name string, self *tla.Param, body tla.Expr) *tla.Def {
	def := &tla.Def{Span: span, Name: name, Module: l.Module, Body: body}
	if self != nil {
		def.Params = []*tla.Param{self}
	}
	tla.Settle(def)
	return def
}

func (l *lowering) define(span source.Span, name string, self *tla.Param, body tla.Expr) *tla.Def {
	def := l.newDef(span, name, self, body)
	l.scope.Generated(def, false)
	l.result.Defs = append(l.result.Defs, def)
	return def
}

// enter returns the view from a process, or from a procedure if p is nil, and the parameter that is its self, if any.
func (l *lowering) enter(p *flow.Process) (*view, *tla.Param) {
	switch {
	case l.Uniprocess:
		return l.viewAs(nil), nil
	case p != nil && !p.Set:
		return l.viewAs(copyOf(p.ID)), nil
	}
	self := &tla.Param{Span: l.span, Name: "self"}
	return l.viewAs(named(self)), self
}

// apply is def, for this process if it takes one.
func (v *view) apply(def *tla.Def) tla.Expr {
	if len(def.Params) == 0 {
		return tla.Call(def.Span, def)
	}
	return tla.Call(def.Span, def, v.self(def.Span))
}

// at compares this process's pc with a label.
func (v *view) at(op tla.Builtin, step *flow.Step, span source.Span) tla.Expr {
	return tla.Call(span, op, flow.BeforeStep(v.own(span, v.PC)), text(span, step.Label))
}

// actions defines an action for each step, and then their disjunction under the owner's name.
func (l *lowering) actions(span source.Span, name string, steps []*flow.Step, owner Action) *tla.Def {
	if l.Uniprocess && owner.Process != nil {
		name = ""
	}
	for _, step := range steps {
		v, self := l.enter(owner.Process)
		v.procedure = owner.Procedure
		var body tla.Expr = &tla.Step{Span: step.Span, Body: trimStops(v.Stmts(Inline(step))), Vars: l.result.Variables}
		l.noteBranches(body)
		action := owner
		action.Step = step
		l.result.Actions = append(l.result.Actions, &action)
		if l.PC == nil {
			// With no pc the one step goes by its process's name.
			action.Def = l.define(step.Span, cmp.Or(name, "Next"), self, body)
			return action.Def
		}
		action.Def = l.define(step.Span, step.Label, self, tla.Call(step.Span, tla.And, v.at(tla.Eq, step, step.Span), body))
		l.steps[step] = action.Def
	}
	if name == "" {
		return nil
	}
	v, self := l.enter(owner.Process)
	return l.define(span, name, self, junction(span, tla.Or, v.applyAll(steps)))
}

func (v *view) applyAll(steps []*flow.Step) (actions []tla.Expr) {
	for _, step := range steps {
		actions = append(actions, v.apply(v.steps[step]))
	}
	return actions
}

func junction(span source.Span, op tla.Builtin, items []tla.Expr) tla.Expr {
	if len(items) == 1 {
		return items[0]
	}
	return tla.Call(span, op, slices.Clone(items)...)
}

func conjunction(span source.Span, items []tla.Expr) tla.Expr {
	if len(items) == 0 {
		return &tla.Bool{Span: span, Value: true}
	}
	return junction(span, tla.And, items)
}

func (l *lowering) noteBranches(step tla.Expr) {
	note := func(blocks ...tla.Block) {
		for _, block := range blocks {
			if block.Branch != nil && !l.branches[block.Branch] {
				l.branches[block.Branch], l.result.Branches = true, append(l.result.Branches, block.Branch)
			}
		}
	}
	tla.Walk(step, func(n tla.Node) bool {
		switch n := n.(type) {
		case *tla.If:
			note(n.Then, n.Else)
		case *tla.Either:
			note(n.Arms...)
		}
		return true
	})
}

// over binds self to each element of set, around what body makes of it.
func (l *lowering) over(kind tla.BinderKind, set tla.Expr, body func(*view) tla.Expr) tla.Expr {
	self := &tla.Bound{Span: l.span, Name: "self"}
	inner := body(l.viewAs(named(self)))
	return bind(inner.Extent(), kind, self, set, inner)
}

func bind(span source.Span, kind tla.BinderKind, name *tla.Bound, set, body tla.Expr) tla.Expr {
	return &tla.Binder{Span: span, Kind: kind, Bindings: []tla.Binding{{Names: []*tla.Bound{name}, Set: set}}, Body: body}
}

// overAll is over for every process id, or just body if there are none.
func (l *lowering) overAll(kind tla.BinderKind, body func(*view) tla.Expr) tla.Expr {
	if l.Uniprocess {
		return body(l.viewAs(nil))
	}
	return l.over(kind, tla.Call(l.span, l.ProcSet), body)
}

// overProcess is over for the ids of p, or just body if it has only one.
func (l *lowering) overProcess(kind tla.BinderKind, p *flow.Process, body func(*view) tla.Expr) tla.Expr {
	if p.Set {
		return l.over(kind, p.IDs(), body)
	}
	v, _ := l.enter(p)
	return body(v)
}
