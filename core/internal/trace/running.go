package trace

import (
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/flow"
	"github.com/mpcal-link/mpcal-link/core/internal/interpret"
	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/record"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
	"github.com/mpcal-link/mpcal-link/core/internal/wiring"
)

// running is the spec's state on one node, in one life.
type running struct {
	*module
	node      value.Value
	in        *interpret.Interpreter
	step      *machine.Step
	processes []*process
	variables []*wiring.Resource // that this node has
	saving    value.Value        // the contents of the snapshot that is begun and unread, if any
}

type process struct {
	interpret.Process
	instance *wiring.Instance
	self     value.Value
	at       machine.Label
	stack    *machine.Frame
	vars     []*flow.Var   // its locals, and then those of its procedures
	values   []value.Value // of those
}

// begin starts the processes as the spec does, requires that the code did the same, and then loads what was stored.
func begin(m *module, start *record.Start, stored map[string]value.Value) *running {
	r := &running{module: m, node: value.Int(int64(start.Node)), in: interpret.New(m.Program, m.evaluator(start.Constants)), step: machine.NewStep()}
	for _, global := range m.Program.Globals {
		_, _ = r.in.Initialise(global) // a failure shows if it is used
	}
	for _, instance := range m.Instances {
		logged := slices.IndexFunc(start.Processes, func(p record.Process) bool { return p.Instance == instance.Source })
		if self, here := r.place(instance); here != (logged >= 0) || here && !value.Equal(self, start.Processes[logged].Self) {
			value.Fail("the code does not place %s on this node as the manifest does", instance.Source)
		}
	}
	for _, logged := range start.Processes {
		r.processes = append(r.processes, r.start(logged))
	}
	for _, v := range r.variables {
		if logged := find(start.Initial, v.Name, value.Value{}); logged.Absent() || !value.Equal(logged, r.contents(v)) {
			value.Fail("the code starts %s as %s, and the spec as %s", v.Name, logged.Brief(), r.contents(v).Brief())
		}
		if cell := r.in.Variable(v.Var.Decl); v.Owner == nil {
			*cell = value.Except(*cell, r.node, stored[v.Name])
		} else {
			*cell = stored[v.Name]
		}
	}
	return r
}

// place returns the id of an instance's process on this node, if it has one.
func (r *running) place(instance *wiring.Instance) (self value.Value, here bool) {
	if instance.On != nil && !value.In(r.node, r.in.Eval(instance.On)) {
		return self, false
	}
	if self, r.in.Cell(r.Node).Value = r.node, r.node; instance.Self != nil {
		self = r.in.Eval(instance.Self)
	}
	ids := r.in.Eval(instance.ID)
	if !instance.Set {
		ids = value.SetOf(ids)
	}
	return self, value.In(self, ids)
}

func (r *running) start(logged record.Process) *process {
	i := slices.IndexFunc(r.Instances, func(i *wiring.Instance) bool { return i.Source == logged.Instance })
	if i < 0 {
		value.Fail("the code starts %s, which the spec does not have", logged.Instance)
	}
	instance := r.Instances[i]
	p := &process{Process: interpret.NewProcess(instance.Process), instance: instance, self: logged.Self, vars: instance.Locals()}
	r.in.SetSelf(p.self)
	for _, v := range instance.InitOrder {
		initial, err := r.in.Initialise(v)
		if !slices.Contains(p.vars, v) {
			continue
		}
		if err != nil {
			value.Fail("%v", err)
		}
		if !v.In {
			initial = value.SetOf(initial)
		}
		first := find(logged.Locals, v.Decl.Name, value.Value{})
		if first.Absent() || !value.In(first, initial) {
			value.Fail("the code starts %s as %s, and the spec allows only %s", v.Source, first.Brief(), initial.Brief())
		}
		*r.in.Variable(v.Decl) = first
	}
	for _, procedure := range instance.Procedures {
		p.vars = slices.Concat(p.vars, procedure.Params, procedure.Locals)
	}
	for _, v := range p.vars {
		p.values = append(p.values, find(logged.Locals, v.Decl.Name, value.Model("defaultInitValue")))
	}
	for _, ref := range instance.Refs {
		if v := instance.Resources[ref.Target]; v.Variable && !slices.Contains(r.variables, v) {
			r.variables = append(r.variables, v)
		}
	}
	return p
}

// contents returns this node's part of a variable, log or map.
func (r *running) contents(v *wiring.Resource) value.Value {
	if v.Owner == nil {
		return r.in.Variable(v.Var.Decl).At(r.node)
	}
	return *r.in.Variable(v.Var.Decl)
}
