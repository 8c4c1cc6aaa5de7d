// Package interpret runs an algorithm's statements as they are written, with the checker's evaluator for their
// expressions. It shares no code with the generator, so the two can be held against each other.
//
// A fork is a call of machine.Step.Choose, so the caller explores a step with machine.Step.Paths.
package interpret

import (
	"cmp"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/eval"
	"github.com/mpcal-link/mpcal-link/core/internal/flow"
	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Interpreter acts as one process at a time. Its methods fail as values do.
type Interpreter struct {
	*eval.Direct
	self      *eval.Cell
	variables map[*tla.Variable]*tla.Bound // each stands for a variable's working value
	rewritten map[tla.Expr]tla.Expr
}

// New returns an interpreter for a program whose spec is that of evaluator.
func New(program *flow.Program, evaluator *eval.Direct) *Interpreter {
	return &Interpreter{Direct: evaluator, self: evaluator.Cell(program.Self),
		variables: map[*tla.Variable]*tla.Bound{}, rewritten: map[tla.Expr]tla.Expr{}}
}

// SetSelf says which process acts.
func (in *Interpreter) SetSelf(self value.Value) { in.self.Value = self }

// Variable returns where a variable is kept. One of which each process has its own holds only the acting one's.
func (in *Interpreter) Variable(v *tla.Variable) *value.Value { return &in.Cell(in.name(v)).Value }

func (in *Interpreter) name(v *tla.Variable) *tla.Bound {
	if in.variables[v] == nil {
		in.variables[v] = &tla.Bound{Span: v.Span, Name: v.Name}
	}
	return in.variables[v]
}

// Initialise gives a variable its initial value, or the set of them. If that fails, so does any use of it.
func (in *Interpreter) Initialise(v *flow.Var) (value.Value, error) {
	cell := in.Cell(in.name(v.Decl))
	cell.Value, cell.Err = in.Value(in.rewrite(v.Init))
	return cell.Value, cell.Err
}

// Eval returns the value of an expression of the algorithm.
func (in *Interpreter) Eval(e tla.Expr) value.Value {
	v, err := in.Value(in.rewrite(e))
	if err != nil {
		value.Fail("%v", err)
	}
	return v
}

func (in *Interpreter) evalAll(list []tla.Expr) []value.Value {
	values := make([]value.Value, len(list))
	for i, e := range list {
		values[i] = in.Eval(e)
	}
	return values
}

func (in *Interpreter) rewrite(e tla.Expr) tla.Expr {
	if known := in.rewritten[e]; known != nil {
		return known
	}
	r := &tla.Rewriter{}
	r.Replace = func(e tla.Expr) tla.Expr {
		switch e := e.(type) {
		case *tla.Current:
			return tla.Call(e.Span, in.name(e.Var))
		case *flow.Access:
			var part tla.Expr = tla.Call(e.Span, in.name(e.Ref.Var.Decl))
			for _, index := range e.Index {
				part = tla.Call(e.Span, tla.Index, part, r.Expr(index))
			}
			return part
		}
		return nil
	}
	in.rewritten[e] = r.Expr(e)
	return in.rewritten[e]
}

// Devices stand behind the mapped parameters of a process. A result of false blocks the path.
type Devices interface {
	Read(s *machine.Step, read *flow.Read, index []value.Value) (value.Value, bool)
	Write(s *machine.Step, write *flow.Write, index []value.Value, v value.Value) bool
}

// Process is a process's steps, numbered as the generated code numbers them.
type Process struct {
	*flow.Process
	Labels []*flow.Step
}

// NewProcess numbers the steps of p.
func NewProcess(p *flow.Process) Process {
	labels := slices.Clone(p.Steps)
	for _, procedure := range p.Procedures {
		labels = append(labels, procedure.Steps...)
	}
	return Process{p, labels}
}

// Label returns the number of a step.
func (p Process) Label(step *flow.Step) machine.Label {
	switch step {
	case flow.Done:
		return machine.Done
	case flow.Error:
		return machine.Stuck
	}
	return machine.Label(slices.Index(p.Labels, step))
}

// Step returns the step with a number, or flow.Error if there is none.
func (p Process) Step(label machine.Label) *flow.Step {
	switch {
	case label == machine.Done:
		return flow.Done
	case label < 0 || int(label) >= len(p.Labels):
		return flow.Error
	}
	return p.Labels[label]
}

// Procedure returns the procedure that a step is in, or nil.
func (p Process) Procedure(step *flow.Step) *flow.Procedure {
	for _, procedure := range p.Procedures {
		if slices.Contains(procedure.Steps, step) {
			return procedure
		}
	}
	return nil
}

// Run takes one path through a step of p, and returns where it leads.
func (in *Interpreter) Run(s *machine.Step, p Process, step *flow.Step, devices Devices) machine.Label {
	return (&path{Interpreter: in, s: s, process: p, step: step, devices: devices}).block(step.Body)
}

// Read takes one path through the read block of a parameter's mapping macro, or just looks if it has none.
func (in *Interpreter) Read(s *machine.Step, ref flow.Target, index []value.Value) (value.Value, bool) {
	if ref.Mapping == nil {
		part := *in.Variable(ref.Var.Decl)
		for _, key := range index {
			part = part.At(key)
		}
		return part, true
	}
	w := &path{Interpreter: in, s: s}
	ok := w.macro(ref, index, ref.Mapping.Read)
	if ok && w.yielded.Absent() {
		value.Fail("the read block of mapping macro %s ended without a yield", ref.Mapping.Name)
	}
	return w.yielded, ok
}

// Write takes one path through its write block, or assigns if it has no macro.
func (in *Interpreter) Write(s *machine.Step, ref flow.Target, index []value.Value, v value.Value) bool {
	w := &path{Interpreter: in, s: s}
	if ref.Mapping == nil {
		w.store(ref.Var.Decl, index, v)
		return true
	}
	in.Cell(ref.Mapping.Value).Value, w.yieldsTo = v, ref.Mapping.Variable
	return w.macro(ref, index, ref.Mapping.Write)
}

// onward is the outcome of statements after which the step goes on.
const onward = machine.Stuck - 1

type path struct {
	*Interpreter
	s       *machine.Step
	process Process
	step    *flow.Step
	devices Devices

	yieldsTo *tla.Variable // in a write block
	yielded  value.Value   // in a read block
}

func (w *path) macro(ref flow.Target, index []value.Value, body []tla.Stmt) bool {
	variable := w.Variable(ref.Mapping.Variable)
	// A macro that ignores $variable, as a timer's does, may have indices that its variable lacks.
	before := *w.Variable(ref.Var.Decl)
	for _, key := range index {
		if !before.Absent() {
			before, _ = value.Lookup(before, key)
		}
	}
	*variable = before
	if w.block(body) == machine.Blocked {
		return false
	}
	if *variable != before {
		w.store(ref.Var.Decl, index, *variable)
	}
	return true
}

func (w *path) store(v *tla.Variable, keys []value.Value, contents value.Value) {
	variable := w.Variable(v)
	w.s.Set(variable, value.Update(*variable, keys, func(value.Value) value.Value { return contents }))
}

func (w *path) block(body []tla.Stmt) machine.Label {
	for _, stmt := range body {
		if next := w.statement(stmt); next != onward {
			return next
		}
	}
	return onward
}

func onwardIf(open bool) machine.Label {
	if open {
		return onward
	}
	return machine.Blocked
}

func (w *path) statement(stmt tla.Stmt) machine.Label {
	switch stmt := stmt.(type) {
	case *tla.Assign:
		w.assign(stmt)
	case *tla.If:
		if w.Eval(stmt.Cond).Bool() {
			return w.block(stmt.Then.Body)
		}
		return w.block(stmt.Else.Body)
	case *tla.Either:
		return w.block(stmt.Arms[w.s.Choose(len(stmt.Arms))].Body)
	case *tla.With:
		return w.with(stmt)
	case *tla.Await:
		return onwardIf(w.Eval(stmt.Cond).Bool())
	case *tla.Check:
		if !w.Eval(stmt.Cond).Bool() {
			value.Fail("%s: %s", stmt.Pos(), cmp.Or(stmt.Message, "assertion failed"))
		}
	case *tla.Output:
	case *flow.Read:
		v, ok := w.devices.Read(w.s, stmt, w.evalAll(stmt.Index))
		w.Cell(stmt.Result).Value = v
		return onwardIf(ok)
	case *flow.Write:
		if stmt.Ref.Mapping != nil {
			return onwardIf(w.devices.Write(w.s, stmt, w.evalAll(stmt.Index), w.Eval(stmt.Value)))
		}
		w.store(stmt.Ref.Var.Decl, w.evalAll(stmt.Index), w.Eval(stmt.Value))
	case *flow.Yield:
		if w.yielded = w.Eval(stmt.Value); w.yieldsTo != nil {
			w.store(w.yieldsTo, nil, w.yielded)
		}
	case *flow.Goto:
		return w.process.Label(stmt.To)
	case *flow.Call:
		return w.call(stmt)
	case *flow.Return:
		return w.s.Return()
	default:
		value.Fail("%s: this statement cannot be interpreted", stmt.Pos())
	}
	return onward
}

func (w *path) with(stmt *tla.With) machine.Label {
	cell, some := w.Cell(stmt.Name), true
	if stmt.In {
		cell.Value, some = w.s.Pick(w.Eval(stmt.Value))
	} else {
		cell.Value, cell.Err = w.Value(w.rewrite(stmt.Value))
	}
	if !some {
		return machine.Blocked
	}
	return w.block(stmt.Body)
}

// assign evaluates all paths and values before it stores any.
func (w *path) assign(stmt *tla.Assign) {
	keys, values := make([][]value.Value, len(stmt.Targets)), make([]value.Value, len(stmt.Targets))
	for i, target := range stmt.Targets {
		keys[i] = w.evalAll(target.Path)
		if target.Old != nil {
			old := w.Cell(target.Old)
			old.Value = *w.Variable(target.Var)
			for _, key := range keys[i] {
				old.Value = old.Value.At(key)
			}
		}
		values[i] = w.Eval(target.Value)
	}
	for i, target := range stmt.Targets {
		w.store(target.Var, keys[i], values[i])
	}
}

func (w *path) call(stmt *flow.Call) machine.Label {
	callee, caller, args := stmt.Procedure, w.process.Procedure(w.step), w.evalAll(stmt.Args)
	var variables []*value.Value
	for _, v := range slices.Concat(callee.Params, callee.Locals) {
		variables = append(variables, w.Variable(v.Decl))
	}
	if stmt.Resume != nil {
		w.s.Call(w.process.Label(stmt.Resume), variables...)
	} else if caller != callee {
		w.s.Call(w.s.Leave(len(caller.Params)), variables...)
	}
	for i, arg := range args {
		w.s.Set(variables[i], arg)
	}
	for i, local := range callee.Locals {
		w.s.Set(variables[len(args)+i], w.Eval(local.Init))
	}
	return w.process.Label(callee.Steps[0])
}
