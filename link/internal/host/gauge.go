package host

import (
	"sync"

	"github.com/mpcal-link/mpcal-link/core"
)

// gauge is a link's monitor, which may be read while the relay uses it.
type gauge struct {
	mu      sync.Mutex
	monitor *core.Monitor
	bytes   uint64
}

func (g *gauge) Check(byProvider bool, events []byte) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.bytes += uint64(len(events))
	return g.monitor.Check(byProvider, events)
}

func (g *gauge) Reset() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.monitor.Reset()
}

func (g *gauge) traffic() (events map[string]uint64, bytes uint64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.monitor.Counts(), g.bytes
}

func (g *gauge) cursor() (int64, bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.monitor.Cursor()
}

// applied is the cursor of the link that is nearest to the clients, of those that have one, or nil.
func (n *node) applied() (index *int64) {
	last := -1
	for i, link := range n.Plan.Links {
		if cursor, ok := n.gauges[i].cursor(); ok && link.Consumer.Module > last {
			index, last = &cursor, link.Consumer.Module
		}
	}
	return index
}
