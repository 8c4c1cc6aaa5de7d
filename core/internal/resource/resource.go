// Package resource implements the stock resources. Each does only what its macro in the stock
// package allows.
//
// A resource has two faces. Steps read and write it, with effects that wait for the step's end.
// The driver moves input in with Poll before a run of steps, and output out with Flush after the
// run's durable writes are synced. Both happen on the machine's goroutine.
package resource

import (
	"time"

	"github.com/rs/zerolog"

	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Index holds the indices of an access. Those that the parameter does not have are absent.
type Index [2]value.Value

// Resource is what a ref parameter is bound to. A result of false blocks the step.
type Resource interface {
	Read(s *machine.Step, at Index) (value.Value, bool)
	Write(s *machine.Step, at Index, v value.Value) bool
}

// Device is a resource that exchanges data with the world.
type Device interface {
	Resource
	// Poll shows the steps what has arrived.
	Poll()
	// Flush lets the outputs of finished steps leave. It does not wait for anyone.
	// If it held back input or output that another run could take, it rings the bell.
	Flush() error
}

// Bell wakes the driver. Rings that come before it wakes count as one.
type Bell chan struct{}

// NewBell makes a silent bell.
func NewBell() Bell { return make(Bell, 1) }

// Ring never blocks.
func (b Bell) Ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}

// mustBeOwn refuses an access to another node's part of a global.
func mustBeOwn(at Index, node int, name string) {
	if !at[0].Absent() && at[0] != value.Int(int64(node)) {
		value.Fail("node %d cannot reach %s[%s], which is on another node", node, name, at[0].Brief())
	}
}

// readOnly is the Write of a resource that a spec that was vetted never writes.
type readOnly struct{}

func (readOnly) Write(*machine.Step, Index, value.Value) bool {
	value.Fail("this resource cannot be written")
	return false
}

// thinned is for warnings whose cause keeps coming back.
func thinned(log zerolog.Logger) zerolog.Logger {
	return log.Sample(&zerolog.BurstSampler{Burst: 3, Period: 10 * time.Second})
}
