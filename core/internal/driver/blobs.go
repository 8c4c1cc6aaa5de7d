package driver

import (
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/stock"
)

// The bytes that a module's partners must send between two of its snapshots are a setting.
const (
	paceSuffix  = "-bytes"
	defaultPace = 4 << 20
)

// sharedBlobs returns what the module's resources that hold blobs have in common.
func (n *Node) sharedBlobs() *resource.Blobs {
	if n.blobs != nil {
		return n.blobs
	}
	var listener string
	if i := slices.IndexFunc(n.bindings, func(b Binding) bool { return b.Kind == stock.DurableBlob }); i >= 0 {
		listener = n.bindings[i].Name
	}
	shelf := n.plug.Shelf(listener)
	if listener != "" {
		n.services = append(n.services, shelf.Share)
	}
	n.blobs = resource.NewBlobs(shelf, n.bell, n.plug.Log)
	return n.blobs
}

func (n *Node) newSnapshot(b Binding) *resource.Snapshot {
	if least, paced := n.cluster.paces[b.Name]; paced {
		n.pace = resource.NewPace(b.Name, least, n.disk())
	}
	return resource.NewSnapshot(func() []resource.Part { return n.parts(b) }, n.sharedBlobs(), n.pace)
}

func (p Program) isPaced(b Binding) bool {
	return b.Kind == stock.Snapshot && slices.ContainsFunc(p.Bindings, Binding.hasPort)
}

func (n *Node) parts(snapshot Binding) (parts []resource.Part) {
	for _, name := range snapshot.Of {
		part := resource.Part{Name: name, Form: resource.WholeForm, Variable: n.resources[name].(*resource.Variable)}
		switch n.binding(name).Kind {
		case stock.DurableLog:
			part.Form = resource.LogForm
		case stock.DurableMap, stock.LazyMap:
			part.Form = resource.MapForm
		}
		parts = append(parts, part)
	}
	return parts
}
