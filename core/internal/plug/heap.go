package plug

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// By default Go lets a heap double between collections. That is too often for a small one, and too
// much for a large one, which here is mostly buffers that cost nothing to mark.
const (
	leastHeadroom = 20 << 20
	leastPercent  = 30
	mostPercent   = 400
)

// paceCollector sets the garbage that the process may hold, unless the user has.
var paceCollector = sync.OnceFunc(func() {
	if os.Getenv("GOGC") == "" {
		adjustHeadroom(struct{}{})
	}
})

// adjustHeadroom runs again after the next collection.
func adjustHeadroom(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(min(max(100*leastHeadroom/(live[0].Value.Uint64()+1), leastPercent), mostPercent)))
	runtime.AddCleanup(new([64]byte), adjustHeadroom, struct{}{})
}
