// Package handwritten makes a module from plain Go, with no spec.
//
// No check can cover such a module, so it declares itself tested only, and compose and status say so.
// The host links and monitors it like any other. A plugin's main is
//
//	core.Serve(handwritten.TestedOnly(handwritten.Module{...}))
package handwritten

import (
	"context"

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
