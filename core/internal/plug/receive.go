package plug

import (
	"context"
	"fmt"
	"slices"

	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// Receive yields all the events that are waiting, in order and never none. The receiver owns the batch.
// The channel is never closed. While the module does not take from it, its partners' ports fill up.
func (n *Node) Receive() <-chan []Event { return n.inbox }

// read hands the host's frames to dispatch until the stream ends.
func (n *Node) read(ctx context.Context, frames chan<- *pluginv1.HostFrame) error {
	for {
		frame, err := n.host.Recv()
		if err != nil {
			return fmt.Errorf("lost the host: %w", err)
		}
		select {
		case frames <- frame:
		case <-ctx.Done():
			return nil
		}
	}
}

// backlog holds the events that the module has not taken. The partners' windows bound it.
type backlog struct {
	decoder decoder
	events  []Event
	owed    []int // by port: bytes received and not yet given back as credit
}

// dispatch acts on the host's frames and offers events to the module. It never waits for the module,
// so pings, credit and Close get through however busy that is.
func (n *Node) dispatch(ctx context.Context, frames <-chan *pluginv1.HostFrame, stop func()) error {
	held := backlog{owed: make([]int, len(n.links))}
	for {
		var inbox chan<- []Event
		if len(held.events) > 0 {
			inbox = n.inbox
		}
		select {
		case inbox <- held.events:
			held.events = nil
			n.repay(held.owed)
		case frame := <-frames:
			if err := n.hear(frame, &held); err != nil {
				return err
			}
			if frame.Stop {
				stop()
			}
		case <-ctx.Done():
			return nil
		}
	}
}

func (n *Node) hear(frame *pluginv1.HostFrame, held *backlog) error {
	if frame.Reports != nil {
		n.setReports(frame.Reports)
	}
	for _, parcel := range frame.Parcels {
		if err := n.unpack(parcel, held); err != nil {
			return err
		}
	}
	if frame.Ping {
		n.tell(&pluginv1.PluginFrame{})
	}
	return nil
}

func (n *Node) unpack(parcel *pluginv1.Parcel, held *backlog) (err error) {
	port := int(parcel.Port)
	if port >= len(n.links) {
		return fmt.Errorf("the host sent a parcel to port %d, and the module has %d", port, len(n.links))
	}
	l := n.links[port]
	switch content := parcel.Content.(type) {
	case *pluginv1.Parcel_Events:
		held.owed[port] += len(content.Events)
		held.events, err = held.decoder.decode(held.events, parcel)
	case *pluginv1.Parcel_Credit:
		n.addCredit(l, int(content.Credit))
	case *pluginv1.Parcel_Close:
		n.reopen(l, parcel.Stream)
		held.owed[port] = 0
		held.events = slices.DeleteFunc(held.events, func(e Event) bool { return e.Port == port })
		held.events = append(held.events, Event{Port: port, Stream: parcel.Stream, Name: Close})
	case *pluginv1.Parcel_ChunkRequest:
		if content.ChunkRequest.GetTaken() {
			n.taken(l, content.ChunkRequest.Blob)
		} else {
			go n.serveChunk(parcel)
		}
	case *pluginv1.Parcel_Chunk:
		n.sending.Lock()
		l.answer(content.Chunk)
		n.sending.Unlock()
	}
	return err
}

// repay gives credit in large lumps, since each one wakes the host and the partner.
func (n *Node) repay(owed []int) {
	for port, bytes := range owed {
		if bytes >= pluginv1.Window/4 {
			owed[port] = 0
			n.tell(&pluginv1.PluginFrame{Parcels: []*pluginv1.Parcel{{
				Port: uint32(port), Stream: n.Stream(port), Content: &pluginv1.Parcel_Credit{Credit: uint64(bytes)},
			}}})
		}
	}
}
