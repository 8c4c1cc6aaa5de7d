package core

import "github.com/mpcal-link/mpcal-link/core/internal/resource"

// Resource is a resource in hand-written Go. A module is checked under the mapping macro that module.toml
// names beside it, and that the Go does only what the macro allows is trusted. The manifest also names
// a function that makes it, once on each node, and whose context ends when the module stops:
//
//	func open(ctx context.Context, site core.Site) (core.Resource, error)
//
// One goroutine calls the methods, in turns: Poll, then any number of steps, then Flush. None may wait.
// An error other than ErrBlocked ends the module, as a crash does.
type Resource interface {
	// Poll shows the steps what has arrived. Between two Polls, only steps may change what Read and Write do.
	Poll()
	// Read performs the macro's read. at holds the access's indices.
	Read(at []Value) (Value, error)
	// Write performs the macro's write, whose effects must not leave before Flush.
	Write(at []Value, v Value) error
	// EndStep follows each attempt at a step that called Read or Write. Unless it was taken, those calls must be undone.
	EndStep(taken bool)
	// Flush lets the effects of the steps that were taken leave. Their durable writes have been synced.
	Flush() error
}

// ErrBlocked is returned by a Resource's Read or Write where its macro would await. The step is tried again in a later turn.
var ErrBlocked = resource.ErrBlocked

// Site says where a Resource runs.
type Site struct {
	Node, Nodes int    // the nodes are numbered from 1
	Dir         string // a folder of the resource's own, which lasts through restarts
	Wake        func() // starts a turn soon; any goroutine may call it
}
