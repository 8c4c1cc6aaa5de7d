package resource

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

const (
	// receiveQueue bounds the bytes that wait from one peer. Beyond it the peer's connection is not read.
	receiveQueue    = 4 << 20
	messageCost     = 256
	greetingTimeout = 10 * time.Second
	acceptPause     = 100 * time.Millisecond
)

// receiver accepts the connections of all peers, and decodes their messages.
type receiver struct {
	peers    Peers
	bell     Bell
	warnings zerolog.Logger // thinned out, since a refused peer keeps trying

	mu      sync.Mutex
	room    sync.Cond
	sources []source // by node, from 0
	closed  bool
}

type source struct {
	arrived []message
	bytes   int // of those and of the ones handed over, until steps have read them
	// Only the newest connection of a peer's latest generation delivers, or an old message could follow a new one.
	generation int64
	serial     int
	conn       net.Conn
}

func newReceiver(peers Peers, bell Bell) *receiver {
	r := &receiver{peers: peers, bell: bell, sources: make([]source, len(peers.Addresses))}
	r.warnings = thinned(peers.Log)
	r.room.L = &r.mu
	return r
}

// handOver moves each peer's messages to its queue in visible.
func (r *receiver) handOver(visible []inputs[message]) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := range r.sources {
		s := &r.sources[i]
		if len(visible[i].items) == 0 {
			visible[i].items = s.arrived
		} else {
			visible[i].items = append(visible[i].items, s.arrived...)
		}
		s.arrived = nil
	}
}

// makeRoom takes the costs of what has been read off each peer's account, and clears them.
func (r *receiver) makeRoom(freed []int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := range r.sources {
		r.sources[i].bytes -= freed[i]
	}
	clear(freed)
	r.room.Broadcast()
}

// drain consumes all that has arrived, for a resource whose messages are its own. Nodes count from 0.
// A message that handle fails on came from another kind of resource, and is dropped.
func (r *receiver) drain(handle func(from int, body value.Value)) {
	queues, freed := make([]inputs[message], len(r.sources)), make([]int, len(r.sources))
	r.handOver(queues)
	for from, queue := range queues {
		for _, m := range queue.items {
			freed[from] += m.cost
			if err := value.Catch(func() { handle(from, m.body) }); err != nil {
				r.warnings.Warn().Err(err).Msgf("dropped a message of node %d, which may run another build", from+1)
			}
		}
	}
	r.makeRoom(freed)
}

func (r *receiver) serve(ctx context.Context) error {
	readers, ctx := errgroup.WithContext(ctx)
	context.AfterFunc(ctx, r.close)
	for serial := 1; ctx.Err() == nil; serial++ {
		conn, err := r.peers.Listener.Accept()
		if err != nil {
			select { // such as too many open files, which passes
			case <-ctx.Done():
			case <-time.After(acceptPause):
				r.warnings.Warn().Err(err).Msg("cannot accept a peer")
			}
			continue
		}
		readers.Go(func() error {
			defer conn.Close()
			defer context.AfterFunc(ctx, func() { conn.Close() })()
			return r.converse(conn, serial)
		})
	}
	return readers.Wait()
}

func (r *receiver) close() {
	r.peers.Listener.Close()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.closed = true
	r.room.Broadcast()
}

// converse fails only if this node must stop. A fault of the peer just ends the connection.
func (r *receiver) converse(conn net.Conn, serial int) error {
	var hello greeting
	_ = conn.SetDeadline(time.Now().Add(greetingTimeout)) // fails only when closed, as Read then does
	if err := binary.Read(conn, binary.BigEndian, &hello); err != nil {
		if isRefusal(err) {
			r.warnings.Warn().Err(err).Stringer("from", conn.RemoteAddr()).Msg("refused a connection")
		}
		return nil
	}
	_ = conn.SetDeadline(time.Time{})
	fault, err := r.admit(hello)
	if err != nil {
		return err
	}
	if fault == nil {
		fault = r.adopt(hello, conn, serial)
	}
	if fault == nil {
		fault = r.read(conn, &r.sources[hello.From-1], serial)
	}
	if fault != nil {
		r.warnings.Warn().Err(fault).Stringer("from", conn.RemoteAddr()).Msg("dropped a connection")
	}
	return nil
}

// read delivers a connection's messages. It is no error for the connection to end.
func (r *receiver) read(conn net.Conn, from *source, serial int) error {
	reader := bufio.NewReaderSize(conn, 64<<10)
	var buffer []byte
	for {
		buffer = slices.Grow(buffer[:0], lengthBytes)[:lengthBytes]
		if _, err := io.ReadFull(reader, buffer); err != nil {
			return nil
		}
		size := int(binary.BigEndian.Uint32(buffer))
		if size > maxMessage {
			return fmt.Errorf("a message of %d bytes is over the limit of %d", size, maxMessage)
		}
		buffer = slices.Grow(buffer[:0], size)[:size]
		if _, err := io.ReadFull(reader, buffer); err != nil {
			return nil
		}
		body, err := value.Decode(buffer)
		if err != nil || !r.deliver(from, serial, body, size) {
			return err
		}
	}
}

// admit returns a fault if a peer is not to be heard, and an error if this node must stop.
func (r *receiver) admit(hello greeting) (fault, err error) {
	switch {
	case hello.Protocol != linkProtocol:
		return errors.New("it does not speak this link's protocol"), nil
	case hello.Cluster != r.peers.Cluster:
		return errors.New("it belongs to another cluster"), nil
	case int(hello.To) != r.peers.Node || hello.From < 1 || int(hello.From) > len(r.sources):
		return fmt.Errorf("it is from node %d for node %d, and this is node %d of %d",
			hello.From, hello.To, r.peers.Node, len(r.sources)), nil
	}
	return r.peers.Roster.admit(hello)
}

// adopt asks about the generation again, since a later one may have been admitted meanwhile, or there may be no Roster.
func (r *receiver) adopt(hello greeting, conn net.Conn, serial int) (fault error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	from := &r.sources[hello.From-1]
	if hello.FromGeneration < from.generation {
		return errReplaced(hello.From)
	}
	if hello.FromGeneration > from.generation || serial > from.serial {
		if from.conn != nil {
			from.conn.Close()
		}
		from.generation, from.serial, from.conn = hello.FromGeneration, serial, conn
		r.room.Broadcast()
	}
	return nil
}

// deliver queues a message, unless its connection has been replaced.
func (r *receiver) deliver(from *source, serial int, body value.Value, size int) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for from.bytes > receiveQueue && !r.closed && serial == from.serial {
		r.room.Wait()
	}
	if r.closed || serial != from.serial {
		return false
	}
	r.queue(from, body, size)
	return true
}

// deliverOrDrop queues a message if there is room, and no later generation of its sender has been heard.
func (r *receiver) deliverOrDrop(hello greeting, body value.Value, size int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if from := &r.sources[hello.From-1]; from.bytes <= receiveQueue && hello.FromGeneration >= from.generation {
		from.generation = hello.FromGeneration
		r.queue(from, body, size)
	}
}

func (r *receiver) queue(from *source, body value.Value, size int) {
	m := message{body, size + messageCost}
	from.arrived, from.bytes = append(from.arrived, m), from.bytes+m.cost
	r.bell.Ring()
}
