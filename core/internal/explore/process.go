package explore

import (
	"fmt"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/flow"
	"github.com/mpcal-link/mpcal-link/core/internal/interpret"
	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/search"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// process can be put in any state of the spec, and its steps read back as states of the spec.
type process struct {
	interpret.Process
	system        *system
	name          string
	self          value.Value
	held          []holding
	pc, stackSlot int

	compiled *machine.Process       // nil if it is interpreted, as one that is only in the model is
	targets  map[string]flow.Target // by resource
}

// holding says where a process keeps a variable, or its own part of it, during a step.
type holding struct {
	*flow.Var
	slot int
	cell *value.Value
}

func (s *system) interpreted(of *flow.Process, self value.Value) *process {
	p := &process{Process: interpret.NewProcess(of), system: s, name: fmt.Sprintf("%s(%s)", of.Source, self), self: self,
		pc: s.slot(s.program.PC), stackSlot: s.slot(s.program.Stack)}
	vars := slices.Concat(s.program.Globals, of.Vars)
	for _, procedure := range of.Procedures {
		vars = slices.Concat(vars, procedure.Params, procedure.Locals)
	}
	for _, v := range vars {
		p.held = append(p.held, holding{v, s.slot(v.Decl), s.in.Variable(v.Decl)})
	}
	return p
}

func (p *process) holding(name string) *holding {
	i := slices.IndexFunc(p.held, func(h holding) bool { return h.Decl.Name == name })
	if i < 0 {
		value.Fail("the code of %s has a variable %s, which the spec does not", p.name, name)
	}
	return &p.held[i]
}

func (p *process) key(v *flow.Var) value.Value {
	if v.Indexed {
		return p.self
	}
	return value.Value{}
}

func (p *process) labelled(label value.Value) machine.Label {
	if label.Text() == flow.Done.Label {
		return machine.Done
	}
	if i := slices.IndexFunc(p.Labels, func(step *flow.Step) bool { return step.Label == label.Text() }); i >= 0 {
		return machine.Label(i)
	}
	return machine.Stuck
}

func (p *process) addMoves(moves []move, from state) ([]move, error) {
	at, in := p.labelled(from[p.pc].At(p.self)), p.system.in
	if at < 0 {
		return moves, nil
	}
	in.SetSelf(p.self)
	before := make([]value.Value, len(p.held))
	for i, h := range p.held {
		if before[i] = from[h.slot]; h.Indexed {
			before[i] = before[i].At(p.self)
		}
		*h.cell = before[i]
	}
	step, stacks := p.Step(at), map[*machine.Frame]value.Value{nil: value.EmptySeq}
	run := func(s *machine.Step) machine.Label { return in.Run(s, p.Process, step, macros{in}) }
	if p.compiled != nil {
		run = p.compiled.Code[at].Run
	}
	var stack *machine.Frame
	if p.stackSlot >= 0 {
		stack = p.frames(from[p.stackSlot].At(p.self), stacks)
	}
	_, err := p.system.step.Paths(stack, run, func(next machine.Label, top *machine.Frame) bool {
		to := slices.Clone(from)
		for i, h := range p.held {
			if v := *h.cell; v != before[i] && h.Indexed {
				to[h.slot] = value.Except(to[h.slot], p.self, v)
			} else if v != before[i] {
				to[h.slot] = v
			}
		}
		if next != at {
			to[p.pc] = value.Except(to[p.pc], p.self, value.String(p.Step(next).Label))
		}
		if top != stack {
			to[p.stackSlot] = value.Except(to[p.stackSlot], p.self, p.stack(top, next, stacks))
		}
		moves = append(moves, move{search.Label{Process: p.name, Name: step.Source, Pos: step.Pos()}, to})
		return false
	})
	if err != nil {
		return nil, fmt.Errorf("%s: the code fails at label %s of %s, and the spec does not: %w", step.Pos(), step.Source, p.name, err)
	}
	return moves, nil
}

// frames converts the spec's stack, and notes in stacks what each frame stands for.
func (p *process) frames(stack value.Value, stacks map[*machine.Frame]value.Value) *machine.Frame {
	if value.Len(stack) == 0 {
		return nil
	}
	top := value.Head(stack)
	frame := &machine.Frame{Caller: p.frames(value.Tail(stack), stacks), Resume: p.labelled(value.Field(top, "pc"))}
	procedure := p.Procedures[slices.IndexFunc(p.Procedures, func(q *flow.Procedure) bool { return q.Name == value.Field(top, "procedure").Text() })]
	for _, v := range slices.Concat(procedure.Params, procedure.Locals) {
		frame.Saved = append(frame.Saved, machine.Saved{Variable: p.holding(v.Decl.Name).cell, Value: value.Field(top, v.Decl.Name)})
	}
	stacks[frame] = stack
	return frame
}

// stack converts back. A step adds at most one frame, for the procedure that it enters.
func (p *process) stack(top *machine.Frame, next machine.Label, stacks map[*machine.Frame]value.Value) value.Value {
	if stack, old := stacks[top]; old {
		return stack
	}
	procedure := p.Procedure(p.Step(next))
	if procedure == nil {
		value.Fail("it makes a call that enters no procedure")
	}
	names := []string{"procedure", "pc"}
	fields := []value.Value{value.String(procedure.Name), value.String(p.Step(top.Resume).Label)}
	for _, saved := range top.Saved {
		h := p.held[slices.IndexFunc(p.held, func(h holding) bool { return h.cell == saved.Variable })]
		names, fields = append(names, h.Decl.Name), append(fields, saved.Value)
	}
	return value.Concat(value.Tuple(value.NewShape(names...).Record(fields...)), stacks[top.Caller])
}

// macros stand behind the parameters of an interpreted process.
type macros struct{ in *interpret.Interpreter }

func (m macros) Read(s *machine.Step, read *flow.Read, index []value.Value) (value.Value, bool) {
	return m.in.Read(s, read.Ref.Target, index)
}

func (m macros) Write(s *machine.Step, write *flow.Write, index []value.Value, v value.Value) bool {
	return m.in.Write(s, write.Ref.Target, index, v)
}

// modelled stands behind a parameter of the generated code.
type modelled struct {
	system *system
	name   string
}

func (m modelled) Read(s *machine.Step, at resource.Index) (value.Value, bool) {
	return m.system.in.Read(s, m.system.acting.targets[m.name], slices.DeleteFunc(at[:], value.Value.Absent))
}

func (m modelled) Write(s *machine.Step, at resource.Index, v value.Value) bool {
	return m.system.in.Write(s, m.system.acting.targets[m.name], slices.DeleteFunc(at[:], value.Value.Absent), v)
}
