package handwritten

import (
	"context"
	"net"

	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/core/internal/store"
)

// Node is a running module's view of its host. Its methods are safe for concurrent use.
type Node struct{ inner *plug.Node }

// ID returns the number of this node, from 1 to Nodes.
func (n *Node) ID() int { return n.inner.ID }

// Nodes returns how many nodes the cluster has.
func (n *Node) Nodes() int { return n.inner.Count }

// Cluster returns a number that tells this cluster from others.
func (n *Node) Cluster() uint64 { return n.inner.Cluster }

// Generation returns 0 on a founding node. Each replacement of a node has a greater number than the one before.
func (n *Node) Generation() int64 { return n.inner.Generation }

// Dir returns the module's data folder on this node. The name "blobs" in it is taken.
func (n *Node) Dir() string { return n.inner.Dir }

// CheckRoom fails if writing so many bytes in Dir would leave the node's other modules too little of the disk.
// A module should then wait: every protocol bears a slow disk.
func (n *Node) CheckRoom(bytes int64) error { return store.CheckRoom(n.Dir(), bytes) }

// Setting returns one of Module.Settings, as the user set it.
func (n *Node) Setting(name string) string { return n.inner.Settings[name] }

// Listener returns the socket of one of Module.Listeners, with TLS on it if the cluster has that.
func (n *Node) Listener(name string) net.Listener { return n.inner.Listener(name) }

// Address returns HOST:PORT of one of Module.Listeners on any node.
func (n *Node) Address(node int, listener string) string { return n.inner.Address(node, listener) }

// Dial connects to the Address of a listener that is not for clients, with mutual TLS if the cluster has that.
// ctx bounds the connecting, and not the connection.
func (n *Node) Dial(ctx context.Context, address string) (net.Conn, error) {
	return n.inner.Dial(ctx, address)
}

// Ready declares that the module has started. The probe, which may be nil, shows to `status` that it serves requests.
func (n *Node) Ready(probe func(context.Context) error) { n.inner.Ready(probe) }

// Report replaces the module's advisory status, such as its role.
func (n *Node) Report(fields map[string]string) { n.inner.Report(fields) }

// Warn writes a line in the cluster's log, under the names of this node and module, whether or not it is fused.
func (n *Node) Warn(message string) { n.inner.Log.Warn().Msg(message) }

// FirstStream returns the stream that a port began with.
func (n *Node) FirstStream(port int) uint64 { return n.inner.FirstStream(port) }

// Receive yields all the events that are waiting, in order. The channel is never closed.
func (n *Node) Receive() <-chan []Event { return n.inner.Receive() }

// Send passes events to their ports' partners, in order, and drops those of a closed stream.
// It waits while a partner is far behind. Go on receiving meanwhile, or two partners could wait for each other.
func (n *Node) Send(ctx context.Context, events ...Event) error { return n.inner.Send(ctx, events) }
