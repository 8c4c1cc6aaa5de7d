package resource

import (
	"context"
	"encoding/binary"
	"io"
	"iter"
	"net"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"github.com/mpcal-link/mpcal-link/internal/wait"
)

const (
	dialTimeout  = time.Second
	redialPause  = 50 * time.Millisecond
	writeTimeout = 10 * time.Second
)

// backlog holds the frames that wait for one node.
type backlog struct {
	bell   Bell
	mu     sync.Mutex
	frames []byte
}

// offer queues a copy of whole frames, or drops them if the queue is full.
func (b *backlog) offer(frames []byte) {
	b.mu.Lock()
	if len(b.frames) < sendQueue {
		b.frames = append(b.frames, frames...)
	}
	b.mu.Unlock()
	b.bell.Ring()
}

// batches yields all that waits, each time that some does, until ctx ends.
func (b *backlog) batches(ctx context.Context) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for {
			select {
			case <-ctx.Done():
				return
			case <-b.bell:
			}
			b.mu.Lock()
			frames := b.frames
			b.frames = nil
			b.mu.Unlock()
			if len(frames) > 0 && !yield(frames) {
				return
			}
		}
	}
}

// sender carries messages to one node. What may have reached a broken connection is never sent
// again, so there are no duplicates.
type sender struct {
	backlog
	peers    Peers
	to       int
	conn     net.Conn
	warnings zerolog.Logger
}

func newSender(peers Peers, to int) *sender {
	return &sender{backlog: backlog{bell: NewBell()}, peers: peers, to: to, warnings: thinned(peers.Log)}
}

func (s *sender) run(ctx context.Context) {
	for messages := range s.batches(ctx) {
		if done := s.write(messages) || s.dial(ctx) && s.write(messages); !done {
			wait.For(ctx, redialPause)
		}
	}
}

// write reports whether any of messages was handed to a connection.
func (s *sender) write(messages []byte) bool {
	if s.conn == nil {
		return false
	}
	_ = s.conn.SetWriteDeadline(time.Now().Add(writeTimeout)) // fails only when closed, as Write then does
	written, err := s.conn.Write(messages)
	if err != nil {
		s.conn.Close()
		s.conn = nil
	}
	return written > 0
}

func (s *sender) dial(ctx context.Context) bool {
	dialling, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	conn, err := s.peers.Dial(dialling, s.peers.Addresses[s.to-1])
	if err != nil {
		if isRefusal(err) {
			s.warnings.Warn().Err(err).Msgf("cannot connect to node %d", s.to)
		}
		return false
	}
	// The peer sends nothing, so this read ends when it dies, and no message is wasted on finding that out.
	go func() {
		defer context.AfterFunc(ctx, func() { conn.Close() })()
		_, _ = io.Copy(io.Discard, conn)
		conn.Close()
	}()
	if err := binary.Write(conn, binary.BigEndian, s.peers.greet(s.to)); err != nil {
		conn.Close()
		return false
	}
	s.conn = conn
	return true
}
