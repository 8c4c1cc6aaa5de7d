package explore

import (
	"fmt"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/driver"
	"github.com/mpcal-link/mpcal-link/core/internal/eval"
	"github.com/mpcal-link/mpcal-link/core/internal/flow"
	"github.com/mpcal-link/mpcal-link/core/internal/interpret"
	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/tlamodel"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
	"github.com/mpcal-link/mpcal-link/core/internal/wiring"
)

// system is the processes of all nodes, on modelled resources.
type system struct {
	*Model
	program *flow.Program
	in      *interpret.Interpreter
	step    *machine.Step
	settled tla.Expr
	bounded tla.Expr // the step to the state in after, if the model permits it
	after   []*eval.Cell
	own     []int // the slots of the algorithm's variables

	processes []*process
	acting    *process
	starts    []start            // what the code starts with
	restarts  map[string][]start // of that, the locals of a node, by the name of its crash
}

// start is the value that the code gives to a part of a variable.
type start struct {
	slot       int
	key, value value.Value // key is absent for the whole
}

func newSystem(m *Model) (*system, error) {
	direct, err := tlamodel.Direct(m.spec, m.config)
	if err != nil {
		return nil, err
	}
	s := &system{Model: m, program: m.spec.Algorithm.Program, step: machine.NewStep(), restarts: map[string][]start{}}
	s.in = interpret.New(s.program, direct)
	for _, v := range m.spec.Algorithm.Variables {
		s.own = append(s.own, s.slot(v))
	}
	return s, value.Catch(func() {
		s.settled, s.bounded = s.named("Settled"), s.boundedStep()
		for _, p := range s.program.Processes {
			ids := s.in.Eval(p.ID)
			if !p.Set {
				ids = value.SetOf(ids)
			}
			for self := range value.All(ids) {
				s.processes = append(s.processes, s.interpreted(p, self))
			}
		}
		if m.code != nil {
			s.startCode()
		}
	})
}

func (s *system) slot(v *tla.Variable) int { return slices.Index(s.spec.Variables, v) }

func (s *system) named(name string) tla.Expr {
	decl := s.spec.Lookup(name)
	if decl == nil {
		value.Fail("the system does not define %s", name)
	}
	return tla.Call(source.Span{}, decl)
}

func (s *system) boundedStep() tla.Expr {
	var clauses []tla.Expr
	var nowhere source.Span
	for _, v := range s.spec.Variables {
		next := &tla.Bound{Name: v.Name}
		s.after = append(s.after, s.in.Cell(next))
		clauses = append(clauses, tla.Call(nowhere, tla.Eq, tla.Call(nowhere, tla.Prime, tla.Call(nowhere, v)), tla.Call(nowhere, next)))
	}
	return tla.Call(nowhere, tla.And, append(clauses, s.named("Permitted"))...)
}

// forbids reports whether a move is beyond the model's bounds, which the code knows nothing of.
func (s *system) forbids(m move) bool {
	for i, cell := range s.after {
		cell.Value = m.to[i]
	}
	states, err := s.in.Next(s.bounded)
	return err == nil && len(states) == 0
}

// startCode puts the generated processes in place of those that the manifest compiles.
func (s *system) startCode() {
	world := driver.Model{Nodes: s.in.Eval(s.named("SystemNodes")), Constants: map[string]value.Value{}, Resource: s.resource}
	for decl, constant := range s.module.Constants {
		switch name := decl.String(); constant.Origin {
		case wiring.Setting:
			world.Constants[name] = s.in.Eval(s.named(name))
		case wiring.ClusterID:
			world.ID = uint64(s.in.Eval(s.named(name)).Int())
		}
	}
	started, err := world.Start(s.code)
	if err != nil {
		value.Fail("the code does not start: %v", err)
	}
	for i, node := range value.Elements(world.Nodes) {
		for _, compiled := range started[i] {
			s.adopt(compiled, node)
		}
	}
	for _, p := range s.processes {
		if p.compiled == nil && s.instance(p.Source) != nil {
			value.Fail("the code does not start %s", p.name)
		}
	}
}

func (s *system) instance(name string) *wiring.Instance {
	if i := slices.IndexFunc(s.module.Instances, func(i *wiring.Instance) bool { return i.Source == name }); i >= 0 {
		return s.module.Instances[i]
	}
	return nil
}

func (s *system) adopt(compiled *machine.Process, node value.Value) {
	i := slices.IndexFunc(s.processes, func(p *process) bool { return p.Source == compiled.Instance && value.Equal(p.self, compiled.Self) })
	if i < 0 {
		value.Fail("the code starts %s(%s), which the spec does not have", compiled.Instance, compiled.Self)
	}
	p, instance, crash := s.processes[i], s.instance(compiled.Instance), "Crash("+node.Brief()+")"
	p.compiled, p.targets = compiled, map[string]flow.Target{}
	for i, ref := range instance.Refs {
		p.targets[instance.Resources[ref.Target].Name] = p.Refs[i].Target
	}
	for _, local := range compiled.Locals {
		held := p.holding(local.Name)
		held.cell = local.Value
		// A procedure's variables are set at each call, so what they start as is never seen.
		if slices.Contains(p.Vars, held.Var) {
			first := start{held.slot, p.key(held.Var), *local.Value}
			s.starts, s.restarts[crash] = append(s.starts, first), append(s.restarts[crash], first)
		}
	}
}

// resource is what the code is given in place of a stock one.
func (s *system) resource(node value.Value, name string, initial value.Value) resource.Resource {
	if !initial.Absent() {
		r := s.module.Resources[slices.IndexFunc(s.module.Resources, func(r *wiring.Resource) bool { return r.Name == name })]
		first := start{slot: s.slot(s.spec.Lookup(r.Var.Decl.Name).(*tla.Variable)), key: node, value: initial}
		if r.Owner != nil {
			first.key = value.Value{}
		}
		if r.Var.Indexed {
			first.key = s.in.Eval(tla.Call(source.Span{}, s.spec.Lookup("Self_"+r.Owner.Source+"__"), s.literal(node)))
		}
		s.starts = append(s.starts, first)
	}
	return modelled{s, name}
}

func (s *system) literal(v value.Value) tla.Expr {
	name := &tla.Bound{Name: "node"}
	s.in.Cell(name).Value = v
	return tla.Call(source.Span{}, name)
}

// startsIn requires that one of some states agrees with all that the code starts with.
func (s *system) startsIn(states []state, starts []start) (err error) {
	for _, st := range states {
		part := func(first start) value.Value {
			if first.key.Absent() {
				return st[first.slot]
			}
			return st[first.slot].At(first.key)
		}
		i := slices.IndexFunc(starts, func(first start) bool { return !value.Equal(part(first), first.value) })
		if i < 0 {
			return nil
		}
		err = fmt.Errorf("the code sets %s to %s, and the spec to %s", s.spec.Variables[starts[i].slot].Name, starts[i].value, part(starts[i]))
	}
	return err
}

func (s *system) same(a, b state) bool {
	return !slices.ContainsFunc(s.own, func(slot int) bool { return !value.Equal(a[slot], b[slot]) })
}

// moves returns every step that any process can take.
func (s *system) moves(from state) (moves []move, err error) {
	s.in.SetState(from)
	if settled, err := s.in.Value(s.settled); err != nil || !settled.Bool() {
		return nil, err
	}
	for _, s.acting = range s.processes {
		if moves, err = s.acting.addMoves(moves, from); err != nil {
			return nil, err
		}
	}
	return moves, nil
}
