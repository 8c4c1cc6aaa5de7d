// Package world is where the runtime meets the simulator, neither of which may import the other.
// It holds all that a simulated module has in place of an operating system.
package world

import (
	"math/rand/v2"
	"time"

	"github.com/mpcal-link/mpcal-link/internal/ledger"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// Module is implemented by the server that core.Embed returns. Value is the runtime's own type of a TLA+ value.
type Module[Value any] interface {
	// Simulate begins a life. It fails for a module that needs more than a Host has.
	Simulate(*pluginv1.Start, Host) (Process[Value], error)
	Decode(encoded []byte) (Value, error)
}

// Process is one life of a module. It starts no goroutine, reads no clock, and does nothing between calls.
type Process[Value any] interface {
	// Hear takes a frame from the relay.
	Hear(*pluginv1.HostFrame) error
	// Receive takes a message that a node of some generation has sent on a link.
	Receive(link string, from int, generation int64, message []byte) error
	// Learn tells a perfect failure detector of deaths.
	Learn(detector string, news ledger.Tally) error
	// Call hands over a client's request, as a front end does.
	Call(request Value) (reply <-chan Value)
	// Turn takes a turn of the driver, if anything would have woken that. It returns when
	// to call it again if nothing else happens first, or the zero time for never.
	Turn(now time.Time) (again time.Time, err error)
}

// Host is what one life of a module can do to the world.
type Host interface {
	Disk
	Random() *rand.Rand
	// Tell gives a frame to the relay.
	Tell(*pluginv1.PluginFrame)
	// Send takes over a message for the same module on a node.
	Send(link string, to int, message []byte)
	// Later does a job of the background, no sooner than after a pause.
	Later(pause time.Duration, job func())
	// Period returns that of the timer which stands in for a hand-written resource, or 0 if none does.
	Period(resource string) time.Duration
}

// Disk is a module's folder. Whatever it is told to keep is durable when the call returns.
type Disk interface {
	// Journal returns the store's journal, and what that holds.
	Journal() (File, []byte)

	// Table returns what stands in for Badger. It is sorted by key, and is replaced, never changed.
	Table() []Pair
	KeepTable([]Pair)

	// Tally returns a perfect failure detector's ledger, or nil.
	Tally(detector string) ledger.Tally
	KeepTally(detector string, tally ledger.Tally)

	Blob(name string) (contents []byte, found bool)
	KeepBlob(name string, contents []byte)
	// FetchBlob keeps a blob, if a module on this node has it, or this module on a node that can be reached.
	FetchBlob(name string) bool
	PruneBlobs(keep []string)
}

// File may lose any part of what was written since the last Sync.
type File interface {
	WriteAt(data []byte, offset int64) (int, error)
	Sync() error
	Truncate(size int64) error
	Close() error
}

// Pair is a row of a table.
type Pair struct {
	Key   string
	Value []byte
}
