package driver

import (
	"context"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
)

// sharedBarrier stands between a spec and its provider of TotalOrder, so that a backup can have a barrier too.
// The contract allows one at a time. So a backup joins the spec's next one, or sends its own and hides the answer.
// Meanwhile it holds back the spec's, which is safe: a later barrier covers all that an earlier one would.
type sharedBarrier struct {
	resource.Link
	port    int
	stream  uint64
	resumed bool
	cursor  int64 // the last index that the provider has handed over

	pending      bool    // the provider has a barrier
	served, next parties // whom that one is for, and who waits to send one
	reached      bool    // since the last ask
	target       int64   // the cursor then
}

type parties struct{ spec, backup bool }

// ask wants a barrier that begins after now.
func (b *sharedBarrier) ask() { b.next.backup, b.served.backup, b.reached = true, false, false }

func (b *sharedBarrier) begin() { b.pending, b.served, b.next = true, b.next, parties{} }

// Send takes the spec's events.
func (b *sharedBarrier) Send(ctx context.Context, events []plug.Event) error {
	return b.Link.Send(ctx, slices.DeleteFunc(events, b.holds))
}

func (b *sharedBarrier) holds(event plug.Event) bool {
	switch {
	case event.Stream != b.stream:
	case event.Name == "Resume":
		b.resumed, b.cursor = true, event.Args[0].Int
	case event.Name == "Barrier" && !b.served.spec && !b.next.spec: // a second one is for the monitor to see
		if b.next.spec = true; b.pending {
			return true
		}
		b.begin()
	}
	return false
}

// hides notes an event that has arrived, and reports whether the spec must not see it.
func (b *sharedBarrier) hides(event plug.Event) (hidden bool) {
	if event.Port != b.port {
		return false
	}
	switch event.Name {
	case plug.Close:
		b.stream, b.resumed, b.next = event.Stream, false, parties{backup: b.next.backup || b.served.backup}
		b.pending, b.served = false, parties{}
	case "Accept", "Restore":
		b.cursor = event.Args[0].Int
	case "Reached":
		if b.served.backup {
			b.reached, b.target = true, b.cursor
		}
		hidden, b.pending, b.served = !b.served.spec, false, parties{}
	}
	return hidden
}

// flush sends a barrier if anyone waits to. It follows the port's own Flush, which counts on the room that it saw.
func (b *sharedBarrier) flush(ctx context.Context) error {
	if b.next == (parties{}) || b.pending || !b.resumed || b.Full(b.port) {
		return nil
	}
	b.begin()
	return b.Link.Send(ctx, []plug.Event{{Port: b.port, Stream: b.stream, Name: "Barrier"}})
}
