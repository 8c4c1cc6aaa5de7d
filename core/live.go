package core

import (
	"io"

	"github.com/mpcal-link/mpcal-link/core/internal/live"
	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// LiveConsumer is how a host tries a running provider. On all nodes at once, it sends random events that the
// contract allows, and holds those that come back against the whole contract.
// Run drives the stand-ins, Break ends a node's stream, Settle waits for the contract's Progress,
// Note writes a line in the log, and Counts says how often each event has happened.
type LiveConsumer = live.Consumer

// ErrLiveBreach matches the error of LiveConsumer.Run if the provider broke its contract.
var ErrLiveBreach = live.ErrBreach

// NewLiveConsumer makes the consumer of a provider's port. It writes each event as a line to log.
func NewLiveConsumer(provided *pluginv1.Port, nodes int, seed uint64, log io.Writer) (*LiveConsumer, error) {
	return live.NewConsumer(portOf(provided), nodes, seed, log)
}

// LiveStandIn is the module to link to that port on each node. The LiveConsumer dials its only listener.
func LiveStandIn(provided *pluginv1.Port) Module { return plug.Wrap(live.StandIn(portOf(provided))) }

func portOf(p *pluginv1.Port) plug.Port {
	return plug.Port{Name: p.Name, Contract: p.Contract, Version: int(p.Version), Files: p.Files}
}
