// Package link is the host: it joins modules by their contracts and runs them as a cluster.
//
// Compose starts a host process for each node, and each host starts a plugin process for each module.
// Everything that can be wrong with the input is found first, in an order that stores nothing until the
// end: the modules are questioned, wired and matched to certificates, the data folder is inspected, and the sockets are bound.
// The package knows no module by name. It learns what each one needs by asking its plugin.
package link

import (
	"context"
	"io"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/link/internal/host"
)

// defaultRoot holds the data folder of each composition that is not given one.
const defaultRoot = "mpcal-link-data"

// ErrBreach matches the error of Compose if it ended because the monitor stopped a module.
var ErrBreach = host.ErrBreach

// Options says what Compose runs. Errors name these fields by the flags of `mpcal-link compose`.
type Options struct {
	// Composition is built-in modules, module folders or plugin binaries, joined by "+".
	Composition string
	// Set overrides modules' settings, each as [module.]NAME=VALUE.
	Set []string
	// Links settles a wiring that is ambiguous, each as module.port=module.port.
	Links []string
	// Data is the data folder. If empty, it is named after the composition, under ./mpcal-link-data.
	Data string
	// Restore, if set, is a file from Save. The cluster must be new, and starts with that file's data.
	Restore string
	// Replace, unless it is 0, is a node that starts as a new generation if its data is gone. It deletes nothing.
	// In a cluster that began with a backup, Restore must name that again.
	Replace int

	// Nodes is the size of a cluster on this machine, from 1 to 9. With 0 it is the largest that a module asks for, or 3.
	Nodes int
	// Port is that of the first node's first client listener. With 0, every port is any free one.
	Port int

	// ClusterFile, if set, takes the place of Nodes and Port. Only its node with the id Node runs here.
	ClusterFile string
	Node        int

	// ClientTLS covers the client listeners. PeerTLS covers all others, and needs each of its files.
	// With ClientTLS alone, nodes that all run on this machine get a key of their own.
	ClientTLS, PeerTLS TLS
	// AllowPlaintext lets a listener that TLS does not cover be beyond loopback. AllowUDP does so for a link that uses UDP.
	AllowPlaintext, AllowUDP bool

	// Fuse runs each node's modules in one process.
	Fuse bool
	// Record, if set, is a folder in which the nodes log their steps and events, for `mpcal-link trace check`.
	Record string

	// Unchecked runs the composition without asking whether it has been checked.
	Unchecked bool
	// Check says where certificates are kept, and how to run the checks that lack one.
	Check core.CheckOptions
	// Certificates are more of them: texts from core.CheckReport.WriteCertificates, by what to call each in an error.
	Certificates map[string]string

	// HostCommand starts a process that calls Host.
	HostCommand []string
	// Builtins gives the command that starts the plugin of each module that needs no path.
	Builtins map[string][]string
	// BuiltinFolder returns a folder that holds the spec of one of those, or "" if it has none. It may be nil.
	BuiltinFolder func(name string) (string, error)

	// Out gets the data folder, and the endpoints once they serve. Log gets the log. Neither may be nil.
	Out, Log io.Writer

	standIn bool // for CheckLive
	sealed  bool // for Save: every listener has TLS, with a key that is only in the data folder
}

// Host is the main function of the process that Options.HostCommand starts.
// It returns once the node has stopped, at the end of ctx or at the word of Compose.
// Options.Fuse needs builtins: the modules that the commands in Options.Builtins serve.
func Host(ctx context.Context, builtins ...core.Module) error { return host.Main(ctx, builtins...) }
