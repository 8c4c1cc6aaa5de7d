package plug

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// link is the sending half of a port. Node.sending guards all but its atomic fields and turn.
type link struct {
	first   uint64
	stream  atomic.Uint64
	full    atomic.Bool
	credit  int                // bytes left in the window; the last parcel may overdraw it
	waiting []*pluginv1.Parcel // the rest of a batch that filled the window
	room    chan struct{}      // closed when the link stops being full

	turn    chan struct{} // held by the one reader of a blob that awaits a chunk
	chunkID uint64
	chunk   chan *pluginv1.Chunk // where that chunk goes
	awaited []Blob               // named on this stream, and not yet taken by the partner
}

func newLink(stream uint64) *link {
	l := &link{first: stream, credit: pluginv1.Window, turn: make(chan struct{}, 1)}
	l.stream.Store(stream)
	return l
}

// FirstStream returns the stream number that a port started with. Later ones come in Close events.
func (n *Node) FirstStream(port int) uint64 { return n.links[port].first }

// Stream returns the newest stream number of a port. It rises before the module has seen the Close,
// so a module that sent with it could open one stream twice.
func (n *Node) Stream(port int) uint64 { return n.links[port].stream.Load() }

// Full reports whether Send would wait on a port. It costs one atomic load.
func (n *Node) Full(port int) bool { return n.links[port].full.Load() }

// Drained yields after a port has stopped being Full.
func (n *Node) Drained() <-chan struct{} { return n.drained }

// Send passes events to their ports' partners, in order, and keeps no reference to them.
// Those of a closed stream are dropped. It waits while one of their ports is Full, and then takes them all.
//
// A module must go on receiving while it waits, or two partners could wait for each other.
// So one that runs in a single goroutine sends only to ports that are not Full, and selects on Drained.
func (n *Node) Send(ctx context.Context, events []Event) error {
	parcels, err := n.pack(events)
	if err != nil {
		return err
	}
	n.noteAwaited(events)
	for {
		room := n.offer(parcels)
		if room == nil {
			return nil
		}
		select {
		case <-room:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// pack encodes each run of events on one port and stream as a parcel, or several if it is large.
func (n *Node) pack(events []Event) ([]*pluginv1.Parcel, error) {
	var parcels []*pluginv1.Parcel
	for len(events) > 0 {
		first, count, total := events[0], 0, 0
		if first.Port < 0 || first.Port >= len(n.links) || first.Stream == 0 || first.Stream > n.Stream(first.Port) {
			return nil, fmt.Errorf("cannot send %s: port %d has no stream %d", first.Name, first.Port, first.Stream)
		}
		for ; count < len(events) && total < pluginv1.MaxBatch; count++ {
			event := &events[count]
			if event.Port != first.Port || event.Stream != first.Stream {
				break
			}
			size, payload := fieldSize(event.encodedSize()), event.payload()
			if event.Name == Close {
				return nil, fmt.Errorf("cannot send %s: only the host does", Close)
			}
			if payload > pluginv1.MaxEvent || size > pluginv1.MaxEvent+pluginv1.MaxBatch {
				return nil, fmt.Errorf("cannot send %s: it holds %d bytes, and the limit is %d", event.Name, payload, pluginv1.MaxEvent)
			}
			total += size
		}
		encoded := encodeEvents(make([]byte, 0, total), events[:count])
		parcels = append(parcels, &pluginv1.Parcel{
			Port: uint32(first.Port), Stream: first.Stream, Content: &pluginv1.Parcel_Events{Events: encoded},
		})
		events = events[count:]
	}
	return parcels, nil
}

// offer takes all the parcels and returns nil, or takes none and returns what to wait for.
func (n *Node) offer(parcels []*pluginv1.Parcel) <-chan struct{} {
	n.sending.Lock()
	defer n.sending.Unlock()
	for _, parcel := range parcels {
		if l := n.links[parcel.Port]; l.full.Load() && parcel.Stream == l.stream.Load() {
			return l.room
		}
	}
	for _, parcel := range parcels {
		if l := n.links[parcel.Port]; parcel.Stream == l.stream.Load() {
			l.waiting = append(l.waiting, parcel)
		}
	}
	n.flush()
	return nil
}

// flush writes what the windows allow, and notes which links are full. It needs n.sending.
func (n *Node) flush() {
	var parcels []*pluginv1.Parcel
	size := 0
	for _, l := range n.links {
		for len(l.waiting) > 0 && l.credit > 0 {
			parcel := l.waiting[0]
			l.waiting[0], l.waiting = nil, l.waiting[1:]
			l.credit -= len(parcel.GetEvents())
			parcels, size = append(parcels, parcel), size+len(parcel.GetEvents())+pluginv1.ParcelOverhead
			if size >= pluginv1.MaxBatch {
				n.write(&pluginv1.PluginFrame{Parcels: parcels})
				parcels, size = nil, 0
			}
		}
		n.setFull(l, l.credit <= 0)
	}
	if len(parcels) > 0 {
		n.write(&pluginv1.PluginFrame{Parcels: parcels})
	}
}

func (n *Node) setFull(l *link, full bool) {
	if l.full.Swap(full) == full {
		return
	}
	if full {
		l.room = make(chan struct{})
		return
	}
	close(l.room)
	select {
	case n.drained <- struct{}{}:
	default:
	}
}

func (n *Node) addCredit(l *link, bytes int) {
	n.sending.Lock()
	defer n.sending.Unlock()
	l.credit += bytes
	n.flush()
}

// reopen forgets what was meant for a partner that died.
func (n *Node) reopen(l *link, stream uint64) {
	n.sending.Lock()
	defer n.sending.Unlock()
	l.stream.Store(stream)
	l.credit, l.waiting, l.awaited = pluginv1.Window, nil, nil
	l.answer(&pluginv1.Chunk{Id: l.chunkID, Error: "its owner died"})
	n.setFull(l, false)
}
