// Package plug is the plugin's side of the protocol: it turns a Module into a process that a host can link.
//
// A module sees a Node: its place in the cluster, its sockets, and batches of events on its ports.
// Every event carries the number of the stream that its sender believed to be open. When a partner dies
// the number rises, the module receives Close, and whatever still bears the old number is dropped.
// So a module may act on Close at its own pace, and no event crosses it.
package plug

import (
	"context"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
	"github.com/mpcal-link/mpcal-link/internal/world"
)

// Module is what one plugin runs.
type Module struct {
	Name       string
	SourceHash string // a hash of the spec that it was generated from; with none it is tested only
	Ports      []Port
	Listeners  []Listener
	Settings   map[string]string // names and default texts

	PerfectDetectors []string // their names; Run passes each to AddDetector

	// DefaultNodes is the size of a local cluster if the user gives none, or 0 for no preference.
	DefaultNodes int

	// Replaceable says that a node may start on an empty folder, in a new Generation, while the others keep their data.
	Replaceable bool

	// Check, if set, refuses a cluster size or a setting before anything is stored.
	Check func(nodes int, settings map[string]string) error

	// Run calls Ready once it has started, and serves until ctx ends. It then closes its stores and returns.
	// If it returns sooner the process ends, and the host starts another.
	Run func(ctx context.Context, node *Node) error

	Archivist Archivist // nil if the module cannot be backed up

	// Simulate stands in for Run under the simulator. It is nil for a module in plain Go.
	Simulate func(*Simulated) (world.Process[value.Value], error)
}

// Port is one end of a link. The host joins it to an opposite port whose contract fits.
type Port struct {
	Name     string
	Contract string
	Version  int
	Provides bool
	Files    map[string]string // the contract's text, by file name
}

// Listener is a TCP socket that the host binds, and that outlives a restart of the module.
type Listener struct {
	Name    string
	Clients bool   // it serves clients, rather than this module on other nodes
	Try     string // a command for users to try, with {address} where the address goes

	Datagrams bool // the module also binds the UDP port of this address, which TLS does not cover
}

// Handle lets a public package pass a Module around without showing it.
type Handle struct{ module *Module }

// Wrap hides a module in a Handle.
func Wrap(module Module) Handle { return Handle{&module} }

// Unwrap returns the module that Wrap was given.
func Unwrap(handle Handle) Module { return *handle.module }
