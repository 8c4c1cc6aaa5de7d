package resource

import (
	"context"
	"encoding/binary"
	"net"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

const (
	maxMessage = 64 << 20
	// sendQueue bounds the bytes that wait for one peer. Beyond it messages are dropped, so a dead peer blocks no one.
	sendQueue   = 32 << 20
	lengthBytes = 4
)

// Peers says who is at the ends of a link.
type Peers struct {
	Cluster   uint64
	Node      int
	Addresses []string // by node, from node 1
	Listener  net.Listener
	Roster    *Roster
	Log       zerolog.Logger
}

// FIFO is a link between all nodes. Messages from one node to another keep their order, and may be lost.
// link[n] := m sends to node n, and reading link[self] takes the next message of any sender.
type FIFO struct {
	name     string
	peers    Peers
	receiver *receiver
	senders  []*sender
	in       []inputs[value.Value] // by node, from 0
	out      []outputs[byte]
	behind   []int // the nodes whose new messages wait until their old ones are read
}

// NewFIFO makes a node's end of a link, which rings bell when a message arrives. It is idle until Serve.
func NewFIFO(name string, peers Peers, bell Bell) *FIFO {
	count := len(peers.Addresses)
	f := &FIFO{name: name, peers: peers, receiver: newReceiver(peers, bell),
		in: make([]inputs[value.Value], count), out: make([]outputs[byte], count)}
	for to := 1; to <= count; to++ {
		f.senders = append(f.senders, newSender(peers, to))
	}
	return f
}

// Serve moves messages until ctx ends or the Roster fails, and then closes the listener.
func (f *FIFO) Serve(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, s := range f.senders {
		group.Go(func() error { s.run(ctx); return nil })
	}
	group.Go(func() error { return f.receiver.serve(ctx) })
	return group.Wait()
}

func (f *FIFO) Poll() { f.behind = f.receiver.handOver(f.in) }

func (f *FIFO) Read(s *machine.Step, at Index) (value.Value, bool) {
	mustBeOwn(at, f.peers.Node, f.name)
	ready := make([]int, 0, 16)
	for from := range f.in {
		if len(f.in[from].waiting()) > 0 {
			ready = append(ready, from)
		}
	}
	if len(ready) == 0 {
		return value.Value{}, false
	}
	s.Touch(f)
	return f.in[ready[s.Choose(len(ready))]].take(1)[0], true
}

func (f *FIFO) Write(s *machine.Step, at Index, message value.Value) bool {
	to := at[0].Int()
	if to < 1 || to > int64(len(f.out)) {
		value.Fail("cannot send to %s[%d]: the nodes are 1..%d", f.name, to, len(f.out))
	}
	s.Touch(f)
	out := &f.out[to-1]
	start := len(out.items)
	if start > sendQueue {
		return true
	}
	out.items = value.Encode(append(out.items, make([]byte, lengthBytes)...), message)
	size := len(out.items) - start - lengthBytes
	if size > maxMessage {
		value.Fail("cannot send a message of %d bytes: the limit is %d", size, maxMessage)
	}
	binary.BigEndian.PutUint32(out.items[start:], uint32(size))
	return true
}

func (f *FIFO) Keep() {
	for n := range f.in {
		f.in[n].keep()
		f.out[n].keep()
	}
}

func (f *FIFO) Discard() {
	for n := range f.in {
		f.in[n].discard()
		f.out[n].discard()
	}
}

func (f *FIFO) Flush() error {
	for _, n := range f.behind {
		if len(f.in[n].items) == 0 {
			f.receiver.bell.Ring()
		}
	}
	for n := range f.out {
		if out := &f.out[n]; len(out.items) > 0 {
			f.senders[n].offer(out.items)
			out.reset()
		}
	}
	return nil
}

// greeting opens a connection, so that a node of another cluster, or at a wrong address, is not believed.
type greeting struct {
	Protocol         [8]byte
	Cluster          uint64
	From, To         uint32
	FromMark, ToMark uint64 // as the sender's Roster has them
}

var fifoProtocol = [8]byte{'m', 'p', 'f', 'i', 'f', 'o', 0, 1}
