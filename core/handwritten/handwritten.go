// Package handwritten makes a module from plain Go, with no spec.
//
// No check can cover such a module, so it declares itself tested only, and compose and status say so.
// The host links and monitors it like any other. A plugin's main is
//
//	core.Serve(handwritten.TestedOnly(handwritten.Module{...}))
package handwritten

import (
	"context"
	"net"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/core/internal/plug"
)

// Module describes a module to the host, and runs it on one node.
type Module struct {
	Name      string
	Ports     []Port
	Listeners []Listener
	// Settings gives the name and default of each that `compose --set` may change.
	Settings map[string]string
	// Replaceable says that a node may start on an empty folder, in a new Generation, while the others keep their data.
	// Without it, `compose --replace` is refused.
	Replaceable bool

	// Check, if set, refuses a cluster size or a setting before anything is stored.
	Check func(nodes int, settings map[string]string) error
	// Run calls Ready once it has started, and serves until ctx ends. If it returns sooner, the host starts it again.
	Run func(ctx context.Context, node *Node) error
}

type (
	// Port is one end of a link: its Name, its Contract and Version, whether it Provides that, and the
	// contract's Files by name, which a built-in contract does not need.
	Port = plug.Port
	// Listener is a TCP socket that the host binds: its Name, whether it serves Clients, a command to Try,
	// and whether the module also takes Datagrams on that port.
	Listener = plug.Listener
	// Event is an action of a contract: the index of its Port, its Stream, its Name, and its Args after the node.
	// A module sends on the stream that the port began with, and then on that of the last Close that it has acted on.
	Event = plug.Event
	// Arg is an argument of an event: a Kind, and an Int or Bytes.
	Arg = plug.Arg
)

// The kinds of Arg, named after a contract's Types.
const (
	Integer = plug.KindInt
	Opaque  = plug.KindOpaque
	Value   = plug.KindValue // Bytes holds an encoded TLA+ value
)

// Close is the Name of the event that says that a port's partner has died. Its Stream is the new one.
const Close = plug.Close

// TestedOnly makes the value that core.Serve takes.
func TestedOnly(m Module) core.Module {
	return plug.Wrap(plug.Module{
		Name: m.Name, Ports: m.Ports, Listeners: m.Listeners, Settings: m.Settings, Replaceable: m.Replaceable, Check: m.Check,
		Run: func(ctx context.Context, node *plug.Node) error { return m.Run(ctx, &Node{node}) },
	})
}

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
