package monitor

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// slack is for the runtime's own use. It is less than one word for each event of a stream.
const slack, streamLength = 128 << 10, 30_000

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the first leaves pools half emptied
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// wantNothingKept feeds a monitor, and expects the heap to be no larger afterwards.
func wantNothingKept(t *testing.T, m *Monitor, feed func()) {
	t.Helper()
	before := liveHeap()
	feed()
	if grown := liveHeap() - before; grown > slack {
		t.Errorf("the live heap grew by %d bytes", grown)
	}
	runtime.KeepAlive(m)
}

func TestLongStreamTakesNoMemory(t *testing.T) {
	m := totalOrder(t)
	wantNothingKept(t, m, func() {
		must(t, m.Check(false, event("Resume", integer(0))))
		for i := int64(1); i < streamLength; i += 2 {
			must(t, m.Check(false, event("Propose", opaque(100))))
			must(t, m.Check(false, event("Barrier")))
			must(t, m.Check(true, event("Accept", integer(i), opaque(100))))
			must(t, m.Check(true, event("Reached")))
			must(t, m.Check(false, event("Checkpoint", integer(i), blob)))
			must(t, m.Check(true, event("Restore", integer(i+1), blob)))
		}
	})
}

func TestLargeParcelIsNotKept(t *testing.T) {
	m := totalOrder(t)
	wantNothingKept(t, m, func() {
		must(t, m.Check(false, event("Resume", integer(0))))
		must(t, m.Check(true, event("Accept", integer(1), opaque(8<<20))))
	})
}

// Values share structure, so a cell that is small could still hold on to all that it was made from.
func TestStoredValuesDoNotAccumulate(t *testing.T) {
	m, err := New(sample(t, `LocalInit == [last |-> 0, older |-> 0, set |-> {1, 2}, seen |-> [k \in Nodes |-> 0]]
LocalAllows(s, e) == e.i \notin s.set \/ e.i < 3
LocalNext(s, e) == IF e.event = "Ask" THEN s ELSE
    [last |-> <<e.i, e.v>>, older |-> s.last, set |-> (s.set \ {e.i}) \cup {0}, seen |-> [s.seen EXCEPT ![1 + (e.i % 3)] = e.v]]
`), nodes)
	must(t, err)
	wantNothingKept(t, m, func() {
		for i := range int64(streamLength) {
			// No two events have the same string, or a record with the same fields.
			text := value.String(fmt.Sprint("field", i))
			v := value.Function(value.SetOf(text), []value.Value{value.SetOf(value.Int(i))})
			must(t, m.Check(true, event("Tell", integer(i), encoded(value.Encode(nil, v)))))
		}
	})
}
