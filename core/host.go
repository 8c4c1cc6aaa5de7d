package core

import (
	"fmt"
	"io"

	"github.com/mpcal-link/mpcal-link/core/internal/contract"
	"github.com/mpcal-link/mpcal-link/core/internal/monitor"
	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// Monitor is how a host watches one link for breaches of its contract. It is for one goroutine at a time.
type Monitor struct{ inner *monitor.Monitor }

// NewMonitor makes the monitor of the contract that a port requires, in a cluster of so many nodes.
// It fails if the contract does not load, or if its Local cannot be run in bounded memory.
func NewMonitor(required *pluginv1.Port, nodes int) (*Monitor, error) {
	c, err := contract.FromFiles(required.Contract, required.Files)
	if err != nil {
		return nil, err
	}
	if c.Version != int(required.Version) {
		return nil, fmt.Errorf("the port claims version %d of %s, whose text is version %d", required.Version, c.Name, c.Version)
	}
	inner, err := monitor.New(c, nodes)
	if err != nil {
		return nil, err
	}
	return &Monitor{inner}, nil
}

// Check takes the encoded pluginv1.Events that one end sends next, and describes the first breach among them.
func (m *Monitor) Check(byProvider bool, events []byte) error {
	return m.inner.Check(byProvider, events)
}

// Reset begins a new stream, as after Close.
func (m *Monitor) Reset() { m.inner.Reset() }

// Counts returns how many of each event, by name, the monitor has been shown.
func (m *Monitor) Counts() map[string]uint64 { return m.inner.Counts() }

// Cursor returns how far the stream has got, if the contract's Local keeps that in an integer field named cursor.
func (m *Monitor) Cursor() (index int64, ok bool) { return m.inner.Cursor() }

// Embed is Serve for a host that runs the module in its own process. The server's Run may be called once.
// It takes over the descriptors in Start and the frames that it receives, and writes the module's log to log.
// It is a pluginv1.BackupServer too.
func Embed(module Module, log io.Writer) pluginv1.ModuleServer {
	return plug.Embed(plug.Unwrap(module), log)
}
