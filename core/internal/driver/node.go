package driver

import (
	"context"
	"path/filepath"
	"slices"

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

	resources map[string]resource.Resource
	devices   []resource.Device
	ports     []*resource.Port
	services  []func(context.Context) error
	fronts    []*Clients
	store     *store.Store // nil if nothing is stored
	mustSync  bool
	reported  []reported

	recorder *recorder                                                // nil unless steps are recorded
	modelled func(name string, initial value.Value) resource.Resource // nil in production
}

// ID returns the number of this node.
func (n *Node) ID() value.Value { return value.Nth(n.cluster.nodes, int64(n.plug.ID-1)) }

// Add starts a process of an instance.
func (n *Node) Add(instance string, self value.Value, code []machine.Code, locals ...machine.Local) {
	n.machine.Add(machine.Process{Instance: instance, Self: self, Code: code, Locals: locals})
}

// Device returns the link, port, timer or client requests with a name in Program.Bindings.
func (n *Node) Device(name string) resource.Resource { return n.resources[name] }

// Variable returns the variable, log or map with a name in Program.Bindings.
func (n *Node) Variable(name string, initial value.Value) resource.Resource {
	if n.resources[name] == nil {
		b := n.bindings[slices.IndexFunc(n.bindings, func(b Binding) bool { return b.Name == name })]
		n.resources[name] = n.newVariable(b, initial)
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
	durable := survival(b) == stock.Durable
	return resource.NewVariable(b.Name, n.plug.ID, cell, func() { n.mustSync = n.mustSync || durable })
}

func survival(b Binding) stock.Survival {
	traits, _ := stock.Find(b.Kind)
	return traits.Survival
}

// open makes the store and the devices. Variables wait for the processes, which know their initial values.
func (n *Node) open() (err error) {
	if slices.ContainsFunc(n.bindings, func(b Binding) bool { return survival(b) == stock.Durable || survival(b) == stock.Lazy }) {
		if n.store, err = store.Open(n.storeDir(), n.plug.Log); err != nil {
			return err
		}
	}
	for _, b := range n.bindings {
		switch b.Kind {
		case stock.Timer:
			set := n.cluster.durations
			n.resources[b.Name] = resource.NewTimer(set[b.Name], set[b.jitterSetting()]).WithBackoff(set[b.backoffSetting()])
		case stock.Port:
			port := resource.NewPort(b.Name, n.plug.ID, len(n.ports), n.plug, n.bell, b.Contract, b.Provides)
			n.ports = append(n.ports, port)
			n.addDevice(b, port)
		case stock.FIFOLink:
			peers, err := n.peers(b.Name)
			if err != nil {
				return err
			}
			link := resource.NewFIFO(b.Name, peers, n.bell)
			n.services = append(n.services, link.Serve)
			n.addDevice(b, link)
		case stock.ClientRequests:
			n.addFrontend(b)
		}
	}
	return nil
}

func (n *Node) storeDir() string { return filepath.Join(n.plug.Dir, "store") }

func (n *Node) addDevice(b Binding, device resource.Device) {
	n.resources[b.Name] = device
	n.devices = append(n.devices, device)
}

func (n *Node) peers(listener string) (peers resource.Peers, err error) {
	peers = resource.Peers{Cluster: n.plug.Cluster, Node: n.plug.ID, Listener: n.plug.Listener(listener), Log: n.plug.Log}
	for id := 1; id <= n.plug.Count; id++ {
		peers.Addresses = append(peers.Addresses, n.plug.Address(id, listener))
	}
	if n.store != nil {
		// It lies in the store's folder, so that it is lost if that is.
		peers.Roster, err = resource.OpenRoster(filepath.Join(n.storeDir(), listener+".roster"), n.plug.ID, n.plug.Count)
	}
	return peers, err
}
