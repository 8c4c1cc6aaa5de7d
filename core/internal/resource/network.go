package resource

import (
	"context"
	"encoding/binary"
	"net"

	"github.com/rs/zerolog"

	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

const (
	// sendQueue bounds the bytes that wait for one peer. Beyond it messages are dropped, so a dead peer blocks no one.
	sendQueue   = 32 << 20
	lengthBytes = 4
)

// Peers says who is at the ends of a link.
type Peers struct {
	Cluster    uint64
	Node       int
	Generation int64    // of this node
	Addresses  []string // by node, from node 1
	Listener   net.Listener
	Dial       func(ctx context.Context, address string) (net.Conn, error)
	Roster     *Roster
	Log        zerolog.Logger
}

// carrier moves a link's messages to the receivers of other nodes.
type carrier interface {
	// offer queues a copy of whole frames for a node, counted from 0, or drops them.
	offer(to int, frames []byte)
	// Serve moves messages until ctx ends or the Roster fails, and then closes the listener.
	Serve(ctx context.Context) error
}

// Network is a link between all nodes that may lose messages, and so never blocks a send.
// link[n] := m sends to node n, and reading link[self] takes the next message of any sender.
type Network struct {
	Inbox
	carrier
	receiver *receiver
	limit    int // on the bytes of a message
	out      []outputs[byte]
	freed    []int // by node: what the messages that were read since the last flush had cost
}

// NewFIFO makes a node's end of a link that keeps each sender's order, and rings bell when a message arrives.
// It is idle until Serve.
func NewFIFO(name string, peers Peers, bell Bell) *Network {
	m := newMesh(peers, bell)
	return newNetwork(name, m, m.receiver, maxMessage)
}

func newNetwork(name string, c carrier, r *receiver, limit int) *Network {
	count := len(r.peers.Addresses)
	return &Network{Inbox: newInbox(name, r.peers.Node, count), carrier: c, receiver: r, limit: limit,
		out: make([]outputs[byte], count), freed: make([]int, count)}
}

func (n *Network) Poll() { n.receiver.handOver(n.queues) }

func (n *Network) Read(s *machine.Step, at Index) (value.Value, bool) { return n.read(s, at, n) }

func (n *Network) Write(s *machine.Step, at Index, message value.Value) bool {
	out := &n.out[n.destination(at)]
	s.Touch(n)
	if start := len(out.items); start <= sendQueue {
		out.items = appendFrame(out.items, message)
		mustFit(len(out.items)-start-lengthBytes, n.limit)
	}
	return true
}

func mustFit(size, limit int) {
	if size > limit {
		value.Fail("cannot send a message of %d bytes: the limit is %d", size, limit)
	}
}

// appendFrame adds a value's length and its encoding.
func appendFrame(frames []byte, v value.Value) []byte {
	start := len(frames)
	frames = value.Encode(append(frames, make([]byte, lengthBytes)...), v)
	binary.BigEndian.PutUint32(frames[start:], uint32(len(frames)-start-lengthBytes))
	return frames
}

// cutFrame splits off the first of some whole frames, without its length.
func cutFrame(frames []byte) (first, rest []byte) {
	end := lengthBytes + int(binary.BigEndian.Uint32(frames))
	return frames[lengthBytes:end], frames[end:]
}

func (n *Network) Keep() {
	for i := range n.queues {
		queue := &n.queues[i]
		for _, m := range queue.items[:queue.taken] {
			n.freed[i] += m.cost
		}
		queue.keep()
		n.out[i].keep()
	}
}

func (n *Network) Discard() {
	for i := range n.queues {
		n.queues[i].discard()
		n.out[i].discard()
	}
}

func (n *Network) Flush() error {
	n.receiver.makeRoom(n.freed)
	for to := range n.out {
		if out := &n.out[to]; len(out.items) > 0 {
			n.offer(to, out.items)
			out.reset()
		}
	}
	return nil
}
