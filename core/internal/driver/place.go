package driver

import "github.com/mpcal-link/mpcal-link/core/internal/value"

// Placement holds the id of an instance's process on each node that has one.
type Placement map[int]value.Value

// Place puts the processes of an instance on the nodes in on. If self is nil, a node runs the
// process with its own number, if there is one. Each of ids must end up on exactly one node,
// or the cluster would not be the system that was checked.
func (c *Cluster) Place(instance string, ids, on value.Value, self func(node value.Value) value.Value) Placement {
	placement, placed := Placement{}, value.EmptySet
	for i, node := range value.Elements(c.nodes) {
		if !value.In(node, on) {
			continue
		}
		id := node
		if self != nil {
			id = self(node)
		} else if !value.In(id, ids) {
			continue
		}
		if value.In(id, placed) {
			value.Fail("process %s of %s would run on two nodes; see its self and on in module.toml", id, instance)
		}
		placement[i+1], placed = id, value.Union(placed, value.SetOf(id))
	}
	if !value.Equal(placed, ids) {
		value.Fail("%s has the processes %s, but %d nodes run %s; see its self and on in module.toml",
			instance, ids.Brief(), c.count, placed.Brief())
	}
	return placement
}

// On returns the id of the process that runs on a node, if one does.
func (p Placement) On(node *Node) (self value.Value, here bool) {
	self, here = p[node.plug.ID]
	return self, here
}
