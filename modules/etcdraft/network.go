package etcdraft

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"net"
	"sync"
	"time"

	"go.etcd.io/raft/v3/raftpb"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/encoding/protodelim"

	"github.com/mpcal-link/mpcal-link/core/handwritten"
)

const (
	maxMessage = 32 << 20 // twice the largest event
	maxQueued  = 32 << 20 // for one peer; Raft sends again what is dropped

	// A receiver answers with a byte each pulse. Without that, TCP would take minutes to notice that a partition has healed.
	pulsePeriod  = time.Second
	silenceLimit = 4 * time.Second
	redialPause  = 100 * time.Millisecond
)

var protocol = [8]byte{'e', 't', 'c', 'd', 'r', 'f', 't', 2}

// greeting opens a connection, so that a node of another cluster, or at a wrong address, is not believed.
type greeting struct {
	Protocol          [8]byte
	Cluster, From, To uint64
	FromLife, ToLife  life // as the sender's roster has them
}

// The kinds of frame. The two that are not the library's use the fields of its message.
const (
	raftFrame uint8 = iota
	rejoinFrame
	welcomeFrame
)

// header goes before each message.
type header struct {
	Kind      uint8
	Addressee uint64 // the generation that the sender took the receiver for
}

// parcel is a message that has arrived from a node in some generation.
type parcel struct {
	header
	from, generation uint64
	message          *raftpb.Message
}

// network keeps a TCP connection to each peer. It may lose messages, and never holds up their sender.
type network struct {
	node   *handwritten.Node
	self   uint64
	roster *roster
	queues map[uint64]*queue
	inbox  chan parcel

	refused sync.Once
}

type queue struct {
	filled chan struct{}
	mu     sync.Mutex
	frames bytes.Buffer
}

func (q *queue) take() []byte {
	q.mu.Lock()
	defer q.mu.Unlock()
	frames := q.frames.Bytes()
	q.frames = bytes.Buffer{}
	return frames
}

func newNetwork(node *handwritten.Node, roster *roster) *network {
	n := &network{node: node, self: uint64(node.ID()), roster: roster, queues: map[uint64]*queue{}, inbox: make(chan parcel, 64)}
	for peer := uint64(1); peer <= uint64(node.Nodes()); peer++ {
		if peer != n.self {
			n.queues[peer] = &queue{filled: make(chan struct{}, 1)}
		}
	}
	return n
}

// send encodes the message at once, since the library may reuse its entries.
func (n *network) send(head header, message *raftpb.Message) (err error) {
	q := n.queues[message.GetTo()]
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.frames.Len() < maxQueued {
		if err = binary.Write(&q.frames, binary.BigEndian, head); err == nil {
			_, err = protodelim.MarshalTo(&q.frames, message)
		}
	}
	select {
	case q.filled <- struct{}{}:
	default:
	}
	return err
}

// serve runs until ctx ends or the roster fails.
func (n *network) serve(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	for peer, q := range n.queues {
		group.Go(func() error { return n.keepDialling(ctx, peer, q) })
	}
	listener := n.node.Listener(peerListener)
	defer context.AfterFunc(ctx, func() { listener.Close() })()
	group.Go(func() error {
		for {
			conn, err := listener.Accept()
			if err == nil {
				group.Go(func() error { return n.receive(ctx, conn) })
			} else if !pause(ctx, redialPause) {
				return nil
			}
		}
	})
	return group.Wait()
}

func (n *network) keepDialling(ctx context.Context, peer uint64, q *queue) (err error) {
	hello := greeting{Protocol: protocol, Cluster: n.node.Cluster(), From: n.self, To: peer, FromLife: n.roster.own}
	for {
		if hello.ToLife, err = n.roster.life(peer); err != nil {
			return err
		}
		if conn, err := n.dial(ctx, peer); err == nil {
			transmit(ctx, conn, hello, q)
		}
		q.take() // stale by now
		if !pause(ctx, redialPause) {
			return nil
		}
	}
}

func (n *network) dial(ctx context.Context, peer uint64) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, silenceLimit)
	defer cancel()
	return n.node.Dial(ctx, n.node.Address(int(peer), peerListener))
}

// transmit writes what is queued until the connection breaks or falls silent.
func transmit(ctx context.Context, conn net.Conn, hello greeting, q *queue) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	context.AfterFunc(ctx, func() { conn.Close() })
	go func() {
		defer hangUp()
		for pulses := make([]byte, 16); conn.SetReadDeadline(time.Now().Add(silenceLimit)) == nil; {
			if _, err := conn.Read(pulses); err != nil {
				return
			}
		}
	}()
	for err := binary.Write(conn, binary.BigEndian, hello); err == nil; {
		select {
		case <-q.filled:
			_, err = conn.Write(q.take())
		case <-ctx.Done():
			return
		}
	}
}

// receive fails only if the node must stop. A connection that breaks is its sender's to mend.
func (n *network) receive(ctx context.Context, conn net.Conn) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	context.AfterFunc(ctx, func() { conn.Close() })

	var hello greeting
	reader := bufio.NewReaderSize(conn, 64<<10)
	late := time.AfterFunc(silenceLimit, hangUp)
	if err := binary.Read(reader, binary.BigEndian, &hello); !late.Stop() || err != nil {
		return nil
	}
	if hello.Protocol != protocol || hello.Cluster != n.node.Cluster() || hello.To != n.self || n.queues[hello.From] == nil {
		n.refuse(conn, "it is not a peer of this node, in this cluster and with this version of etcdraft")
		return nil
	}
	if same, err := n.roster.admit(hello); err != nil {
		return err
	} else if !same {
		n.refuse(conn, fmt.Sprintf("node %d has lost its data", hello.From))
		return nil
	}
	go func() {
		defer hangUp()
		for pause(ctx, pulsePeriod) {
			if _, err := conn.Write([]byte{0}); err != nil {
				return
			}
		}
	}()
	for {
		p := parcel{from: hello.From, generation: hello.FromLife.Generation, message: &raftpb.Message{}}
		if binary.Read(reader, binary.BigEndian, &p.header) != nil ||
			(protodelim.UnmarshalOptions{MaxSize: maxMessage}).UnmarshalFrom(reader, p.message) != nil {
			return nil
		}
		select {
		case n.inbox <- p:
		case <-ctx.Done():
			return nil
		}
	}
}

// refuse warns only once, since the other end dials again and again.
func (n *network) refuse(conn net.Conn, reason string) {
	n.refused.Do(func() { n.node.Warn(fmt.Sprintf("refused a connection from %s: %s", conn.RemoteAddr(), reason)) })
}

func pause(ctx context.Context, length time.Duration) (alive bool) {
	select {
	case <-time.After(length):
		return true
	case <-ctx.Done():
		return false
	}
}
