package search

import (
	"runtime/debug"
	"runtime/metrics"
)

// leastGarbage is too little to be worth a collection.
const leastGarbage = 24 << 20

// collector collects garbage sooner than Go would. Go lets a heap double, to spread the cost of marking it, but
// most of a large search's heap is tables without pointers, which cost nothing to mark.
type collector struct {
	live, allowance uint64 // as of the latest collection
}

// collectIfDue is for when the workers are idle.
func (c *collector) collectIfDue() {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	metrics.Read(samples)
	held, live, withPointers := samples[0].Value.Uint64(), samples[1].Value.Uint64(), samples[2].Value.Uint64()
	if live != c.live {
		c.live, c.allowance = live, max(leastGarbage, 2*withPointers)
	}
	if held > c.live+c.allowance {
		debug.FreeOSMemory() // tables only grow, so no later one fits in the space of those outgrown
	}
}
