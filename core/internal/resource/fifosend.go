package resource

import (
	"context"
	"encoding/binary"
	"io"
	"net"
	"sync"
	"time"
)

const (
	dialTimeout  = time.Second
	redialPause  = 50 * time.Millisecond
	writeTimeout = 10 * time.Second
)

// sender carries messages to one node. What may have reached a broken connection is never sent
// again, so there are no duplicates.
type sender struct {
	peers Peers
	to    int
	bell  Bell
	conn  net.Conn

	mu    sync.Mutex
	queue []byte
}

func newSender(peers Peers, to int) *sender {
	return &sender{peers: peers, to: to, bell: NewBell()}
}

// offer queues a copy of whole messages, or drops them if the queue is full.
func (s *sender) offer(messages []byte) {
	s.mu.Lock()
	if len(s.queue) < sendQueue {
		s.queue = append(s.queue, messages...)
	}
	s.mu.Unlock()
	s.bell.Ring()
}

func (s *sender) run(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.bell:
		}
		s.mu.Lock()
		messages := s.queue
		s.queue = nil
		s.mu.Unlock()
		if done := len(messages) == 0 || s.write(messages) || s.dial(ctx) && s.write(messages); !done {
			select {
			case <-ctx.Done():
			case <-time.After(redialPause):
			}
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
	dialer := net.Dialer{Timeout: dialTimeout, Control: limitUnacknowledged}
	conn, err := dialer.DialContext(ctx, "tcp", s.peers.Addresses[s.to-1])
	if err != nil {
		return false
	}
	// The peer sends nothing, so this read ends when it dies, and no message is wasted on finding that out.
	go func() {
		defer context.AfterFunc(ctx, func() { conn.Close() })()
		_, _ = io.Copy(io.Discard, conn)
		conn.Close()
	}()
	from, roster := s.peers.Node, s.peers.Roster
	hello := greeting{fifoProtocol, s.peers.Cluster, uint32(from), uint32(s.to), roster.mark(from), roster.mark(s.to)}
	if err := binary.Write(conn, binary.BigEndian, hello); err != nil {
		conn.Close()
		return false
	}
	s.conn = conn
	return true
}
