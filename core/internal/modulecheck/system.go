package modulecheck

import (
	"embed"
	"slices"
	"text/template"

	"github.com/mpcal-link/mpcal-link/core/internal/contract"
	"github.com/mpcal-link/mpcal-link/core/internal/flow"
	"github.com/mpcal-link/mpcal-link/core/internal/stock"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/wiring"
)

//go:embed *.tmpl
var templates embed.FS

var systemTemplate = template.Must(template.New("System.tla.tmpl").ParseFS(templates, "*.tmpl"))

// system is what the template needs to know of a module. Its strings are TLA+.
type system struct {
	Spec, Nodes, Close string
	FaultsStop         bool
	Instances          []placement
	Ports              []*port
	Constants          []string // the contracts', less those that the spec supplies

	// The spec's variables, by what a crash does to them.
	Reset, Lazy            []nodeVariable
	Control, Clients, Kept []string
	Altered                []altered

	Logs, Maps, Durable  []nodeVariable
	Snapshot, Generation *nodeVariable // nil unless the module has one
	Wiping               bool          // this is the copy in which a crash loses the node's data
}

type placement struct{ Name, IDs, Self, On string }

// nodeVariable is a variable of which a node holds a part.
type nodeVariable struct {
	Name            string
	Index           string // the set of the one index that node n__ holds, or the empty set
	Global, Indexed bool   // it is a function of nodes, or of processes, or with neither all of it is one process's
}

// altered is a variable to which a crash applies an operator of the stock macros.
type altered struct{ Name, Operator string }

func describe(m *wiring.Module, faultsStop bool) *system {
	s := &system{Spec: m.Spec.Name, Nodes: m.Manifest.Cluster.Nodes, Close: contract.CloseEvent, FaultsStop: faultsStop}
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
		case r.Kind == stock.Port:
			s.addPort(m, r)
		case r.Kind == stock.InboxLength: // its variable is its link's
		case r.AtCrash != "":
			s.Altered = append(s.Altered, altered{Name: s.take(r.Var.Decl), Operator: r.AtCrash})
		case r.Kind == stock.ClientRequests:
			s.Clients = append(s.Clients, s.take(r.Var.Decl))
		case r.Survival == stock.Reset:
			s.Reset = append(s.Reset, s.held(r.Var, r.Owner))
		case r.Survival == stock.Lazy:
			s.Lazy = append(s.Lazy, s.held(r.Var, r.Owner))
		}
		part := partOf(r.Var, r.Owner)
		if r.Survival == stock.Durable {
			s.Durable = append(s.Durable, part)
		}
		switch r.Kind {
		case stock.Snapshot:
			s.Snapshot = &part
		case stock.Generation:
			s.Generation = &part
		case stock.DurableLog:
			s.Logs = append(s.Logs, part)
		case stock.DurableMap, stock.LazyMap:
			s.Maps = append(s.Maps, part)
		}
	}
	s.relatePorts(m)
	return s
}

// Wiped returns the system as a wipe sees it: a crash after which all that was stored starts afresh.
func (s *system) Wiped() *system {
	w := *s
	w.Wiping, w.Reset = true, slices.Concat(s.Reset, s.Lazy, s.Durable)
	w.Kept = slices.DeleteFunc(slices.Clone(s.Kept), func(name string) bool {
		return name == s.Generation.Name || slices.ContainsFunc(s.Durable, func(v nodeVariable) bool { return v.Name == name })
	})
	return &w
}

func (s *system) place(m *wiring.Module, instance *wiring.Instance) {
	ids := "(" + m.Spec.Text(instance.ID.Extent()) + ")"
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
