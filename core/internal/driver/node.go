package driver

import (
	"context"
	"slices"
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/stock"
	"github.com/mpcal-link/mpcal-link/core/internal/store"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Node is one node's part of a module: its processes and their resources.
type Node struct {
	bindings []Binding
	cluster  *Cluster
	plug     *plug.Node
	machine  *machine.Machine
	bell     resource.Bell
	lifetime context.Context // ends when the module stops

	resources map[string]resource.Resource
	devices   []resource.Device
	ports     []*resource.Port
	services  []func(context.Context) error
	fronts    []*Clients
	detectors []*resource.PerfectDetector
	store     *store.Store    // nil if nothing is stored
	blobs     *resource.Blobs // nil if no resource holds one
	pace      *resource.Pace
	mustSync  bool
	commitBy  time.Time // for lazily durable writes; zero if none wait
	reported  []reported
	lastTold  time.Time // when they were last published

	backup *Backup
	saves  *liveBackups

	recorder *recorder                                                // nil unless steps are recorded
	modelled func(name string, initial value.Value) resource.Resource // nil in production
}

// ID returns the number of this node.
func (n *Node) ID() value.Value { return value.Nth(n.cluster.nodes, int64(n.plug.ID-1)) }

// Add starts a process of an instance.
func (n *Node) Add(instance string, self value.Value, code []machine.Code, locals ...machine.Local) {
	n.machine.Add(machine.Process{Instance: instance, Self: self, Code: code, Locals: locals})
}

// Device returns the resource, other than a variable, log or map, with a name in Program.Bindings.
func (n *Node) Device(name string) resource.Resource { return n.resources[name] }

// Variable returns the variable, log or map with a name in Program.Bindings.
func (n *Node) Variable(name string, initial value.Value) resource.Resource {
	if n.resources[name] == nil {
		n.resources[name] = n.newVariable(n.binding(name), initial)
	}
	return n.resources[name]
}

func (n *Node) newVariable(b Binding, initial value.Value) resource.Resource {
	var cell store.Cell
	switch b.Kind {
	case stock.SharedVariable:
		return resource.NewShared(b.Name, n.plug.ID, initial)
	case stock.DurableLog:
		cell = n.store.Log(b.Name)
	case stock.DurableMap, stock.LazyMap:
		cell = n.store.Map(b.Name)
	default:
		cell = n.store.Variable(b.Name, initial)
	}
	durable := b.traits().Survival == stock.Durable
	return resource.NewVariable(b.Name, n.plug.ID, cell, func() { n.mustSync = n.mustSync || durable })
}

func (n *Node) binding(name string) Binding {
	return n.bindings[slices.IndexFunc(n.bindings, func(b Binding) bool { return b.Name == name })]
}
