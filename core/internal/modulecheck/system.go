package modulecheck

import (
	_ "embed"
	"slices"
	"text/template"

	"github.com/mpcal-link/mpcal-link/core/internal/contract"
	"github.com/mpcal-link/mpcal-link/core/internal/flow"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/stock"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/wiring"
)

//go:embed System.tla.tmpl
var systemText string

var systemTemplate = template.Must(template.New("System").Parse(systemText))

// system is what the template needs to know of a module. Its strings are TLA+.
type system struct {
	Spec, Nodes string
	Instances   []placement
	Port        *port

	// The spec's variables, by what a crash does to them.
	Reset, Lazy            []nodeVariable
	Control, Clients, Kept []string

	Logs, Maps []nodeVariable
}

type placement struct{ Name, IDs, Self, On string }

// nodeVariable is a variable of which a node holds a part.
type nodeVariable struct {
	Name            string
	Index           string // the set of the one index that node n__ holds, or the empty set
	Global, Indexed bool   // it is a function of nodes, or of processes, or with neither all of it is one process's
}

type port struct {
	Var, Contract, Invariant   string
	Constants, Variables       []string // the contract's, less the constants that the spec supplies
	Events, Incoming, Outgoing []resource.Event
	Others                     []string // the spec's other variables
}

func describe(m *wiring.Module) (*system, error) {
	s := &system{Spec: m.Spec.Name, Nodes: m.Manifest.Cluster.Nodes}
	if s.Nodes == "" {
		s.Nodes = "1.." + m.Manifest.Cluster.Count
	}
	for _, v := range m.Spec.Variables {
		s.Kept = append(s.Kept, v.Name)
	}
	for _, instance := range m.Instances {
		s.place(m, instance)
	}
	for _, v := range []*tla.Variable{m.Program.PC, m.Program.Stack} {
		if v != nil {
			s.Control = append(s.Control, s.take(v))
		}
	}
	for _, r := range m.Resources {
		switch {
		case r.Kind == stock.Port && s.Port != nil:
			return nil, source.Errorf(r.Pos, "a module with more than one port cannot be checked")
		case r.Kind == stock.Port:
			s.Port = describePort(m, r)
		case r.Kind == stock.ClientRequests:
			s.Clients = append(s.Clients, s.take(r.Var.Decl))
		case r.Survival == stock.Reset:
			s.Reset = append(s.Reset, s.held(r.Var, r.Owner))
		case r.Survival == stock.Lazy:
			s.Lazy = append(s.Lazy, s.held(r.Var, r.Owner))
		}
		switch r.Kind {
		case stock.DurableLog:
			s.Logs = append(s.Logs, partOf(r.Var, r.Owner))
		case stock.DurableMap, stock.LazyMap:
			s.Maps = append(s.Maps, partOf(r.Var, r.Owner))
		}
	}
	return s, nil
}

func (s *system) place(m *wiring.Module, instance *wiring.Instance) {
	ids := "(" + quote(m, instance.ID.Extent()) + ")"
	if !instance.Set {
		ids = "{" + ids + "}"
	}
	s.Instances = append(s.Instances, placement{Name: instance.Source, IDs: ids, Self: instance.Settings.Self, On: instance.Settings.On})
	for _, v := range instance.Locals() {
		s.Reset = append(s.Reset, s.held(v, instance))
	}
	// Instances may share a procedure, whose variables are then those of any process on the node.
	for _, procedure := range instance.Procedures {
		for _, v := range slices.Concat(procedure.Params, procedure.Locals) {
			if slices.Contains(s.Kept, v.Decl.Name) {
				s.Control = append(s.Control, s.take(v.Decl))
			}
		}
	}
}

func quote(m *wiring.Module, span source.Span) string {
	return m.Spec.Files[slices.IndexFunc(m.Spec.Files, func(f source.File) bool { return f.Path == span.Start.File })].Quote(span)
}

// take removes a variable from those that a crash keeps.
func (s *system) take(v *tla.Variable) string {
	s.Kept = slices.DeleteFunc(s.Kept, func(name string) bool { return name == v.Name })
	return v.Name
}

// held takes a variable, and says which part of it a node holds.
func (s *system) held(v *flow.Var, owner *wiring.Instance) nodeVariable {
	s.take(v.Decl)
	return partOf(v, owner)
}

func partOf(v *flow.Var, owner *wiring.Instance) nodeVariable {
	if owner == nil {
		return nodeVariable{Name: v.Decl.Name, Index: `{n__} \cap DOMAIN ` + v.Decl.Name, Global: true}
	}
	return nodeVariable{Name: v.Decl.Name, Index: "At_" + owner.Source + "__(n__)", Indexed: v.Indexed}
}

func describePort(m *wiring.Module, r *wiring.Resource) *port {
	c := r.Contract
	p := &port{Var: r.Var.Decl.Name, Contract: c.Name, Invariant: "Keeps" + c.Name, Events: c.Events}
	for _, constant := range c.Spec.Constants {
		if constant.Name != contract.NodesConstant && m.Spec.Lookup(constant.Name) == nil {
			p.Constants = append(p.Constants, constant.Name)
		}
	}
	for _, v := range c.Spec.Variables {
		p.Variables = append(p.Variables, v.Name)
	}
	for _, event := range c.Events {
		if event.ByProvider == r.Provides() {
			p.Outgoing = append(p.Outgoing, event)
		} else {
			p.Incoming = append(p.Incoming, event)
		}
	}
	for _, v := range m.Spec.Variables {
		if v != r.Var.Decl {
			p.Others = append(p.Others, v.Name)
		}
	}
	return p
}
