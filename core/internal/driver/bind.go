package driver

import (
	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// BindDevice returns what a process uses as the device with a name.
func BindDevice(n *Node, name string) resource.Resource {
	switch {
	case n.modelled != nil:
		return n.modelled(name, value.Value{})
	case n.recorder != nil:
		return &watchedDevice{n.Device(name), name, n.binding(name).Of, n.recorder}
	}
	return n.Device(name)
}

// BindVariable returns what a process uses as the variable, log or map with a name.
func BindVariable(n *Node, name string, initial value.Value) resource.Resource {
	switch {
	case n.modelled != nil:
		return n.modelled(name, initial)
	case n.recorder != nil:
		return n.recorder.watchVariable(name, initial, n.Variable(name, initial))
	}
	return n.Variable(name, initial)
}

// Model stands in for the world around a compiled spec.
type Model struct {
	Nodes     value.Value // a set of any values
	ID        uint64
	Constants map[string]value.Value
	// Resource returns a node's resource with a name. The initial value of a device is absent.
	Resource func(node value.Value, name string, initial value.Value) resource.Resource
}

// Start makes the processes of each node in turn, for the caller to run.
func (m Model) Start(configure func(*Cluster) func(*Node)) (processes [][]*machine.Process, err error) {
	err = value.Catch(func() {
		cluster := &Cluster{count: int(value.Cardinality(m.Nodes)), nodes: m.Nodes, id: m.ID, constants: m.Constants}
		start := configure(cluster)
		for i, node := range value.Elements(m.Nodes) {
			n := &Node{cluster: cluster, plug: &plug.Node{ID: i + 1}, machine: machine.New(0, nil),
				modelled: func(name string, initial value.Value) resource.Resource { return m.Resource(node, name, initial) }}
			start(n)
			processes = append(processes, n.machine.Processes())
		}
	})
	return processes, err
}
