package ration

import (
	"context"
	"net"
	"slices"
	"sync"
	"time"
)

// arrivalBytes is the share of a large request while it arrives, when its size is not yet known.
const arrivalBytes = 2 << 20

// A Conn is a client's connection. Its server says when it is waiting for the client, and the Conn sees how much moves.
type Conn struct {
	net.Conn
	// Open ends when the connection is closed.
	Open   context.Context
	closed context.CancelFunc
	meter  *Meter

	mu        sync.Mutex
	receiving bool
	arrived   int           // bytes, since Receiving
	arrival   Share         // once they are more than FreeBytes
	heldBack  bool          // Read is waiting for that share
	waited    time.Duration // and took so long
	sending   int           // replies
	moved     int           // bytes, since progress
	progress  time.Time
}

// Close ends every wait for a share.
func (c *Conn) Close() error {
	c.closed()
	c.meter.mu.Lock()
	delete(c.meter.conns, c)
	c.meter.mu.Unlock()
	return c.Conn.Close()
}

// Load takes room for the store to load a reply in.
func (c *Conn) Load(ctx context.Context, bytes int) (Share, error) {
	if bytes <= FreeBytes {
		return Share{}, nil
	}
	return c.meter.take(ctx, c, c.meter.loaded, bytes)
}

// Queue takes room for replies that wait behind others.
func (c *Conn) Queue(bytes int) (Share, error) { return c.meter.take(c.Open, c, c.meter.queued, bytes) }

// Receiving says that a request has begun to arrive, unless that is known. Received must follow.
func (c *Conn) Receiving() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.beginWait()
	c.receiving = true
}

// Received hands over the request's share, and says how long the client was kept waiting for it.
func (c *Conn) Received() (Share, time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	waited := c.waited
	c.receiving, c.arrived, c.waited, c.progress = false, 0, 0, time.Now()
	return c.arrival.Move(), waited
}

// Sending says that a reply is ready for the client to take. Sent must follow.
func (c *Conn) Sending() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.beginWait()
	c.sending++
}

// Sent says that a reply has left.
func (c *Conn) Sent() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sending, c.progress = c.sending-1, time.Now()
}

func (c *Conn) awaited() bool { return c.receiving || c.sending > 0 }

func (c *Conn) beginWait() {
	if !c.awaited() {
		c.moved, c.progress = 0, time.Now()
	}
}

func (c *Conn) stalled() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.awaited() && !c.heldBack && time.Since(c.progress) > patience
}

func (c *Conn) count(bytes int) {
	if c.moved += bytes; c.moved >= FreeBytes {
		c.moved, c.progress = 0, time.Now()
	}
}

// Read first waits for a share, if the request that is arriving has become large.
func (c *Conn) Read(into []byte) (int, error) {
	c.mu.Lock()
	if c.arrived > FreeBytes && c.arrival.pool == nil {
		c.heldBack = true
		c.mu.Unlock()
		start := time.Now()
		share, err := c.meter.take(c.Open, c, c.meter.arriving, arrivalBytes)
		if err != nil {
			return 0, net.ErrClosed
		}
		c.mu.Lock()
		if c.heldBack, c.progress = false, time.Now(); c.receiving {
			c.arrival, c.waited = share.Move(), time.Since(start)
		}
		share.Return()
	}
	c.mu.Unlock()
	n, err := c.Conn.Read(into)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.count(n); c.receiving {
		c.arrived += n
	}
	return n, err
}

// Write goes piece by piece, so that a client that takes a large reply is seen to.
func (c *Conn) Write(bytes []byte) (written int, err error) {
	for piece := range slices.Chunk(bytes, 2*FreeBytes) {
		n, err := c.Conn.Write(piece)
		if written += n; err != nil {
			return written, err
		}
		c.mu.Lock()
		c.count(n)
		c.mu.Unlock()
	}
	return written, nil
}
