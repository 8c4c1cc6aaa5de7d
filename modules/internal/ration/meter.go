// Package ration shares a front end's memory among its clients.
//
// What is small needs no leave, since there are only so many connections and requests. Whatever is large takes a share
// of a pool first, and waits for one in turn. A client that neither sends the rest of its request nor reads its reply
// would keep its share for good, so while others wait, such clients are cut off.
package ration

import (
	"context"
	"net"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// FreeBytes of a request, or of a reply, need no share.
	FreeBytes = 32 << 10
	// PoolBytes is the size of each of a Meter's pools.
	PoolBytes = 64 << 20

	// patience is how long a client may take over each FreeBytes while others wait.
	patience   = 2 * time.Second
	sweepEvery = patience / 8
)

// Rooms lists the bytes that a request should be allowed to load, in successive tries, up to most.
// Few need more than the first, and many can have it at once.
func Rooms(least, most int) []int {
	rooms := slices.DeleteFunc([]int{FreeBytes, 256 << 10, 4 << 20}, func(room int) bool { return room < least })
	return append(rooms, most)
}

// A Meter holds the pools of one front end. A share of one may be held while waiting for a later one, and not the reverse.
type Meter struct {
	arriving, loaded, queued *semaphore.Weighted

	mu    sync.Mutex
	conns map[*Conn]bool
	swept time.Time
	short *Conn // the one client that has been short since then, or nil if several have
	asked bool  // whether any has
}

// NewMeter makes a meter with full pools.
func NewMeter() *Meter {
	return &Meter{conns: map[*Conn]bool{}, arriving: semaphore.NewWeighted(PoolBytes),
		loaded: semaphore.NewWeighted(PoolBytes), queued: semaphore.NewWeighted(PoolBytes)}
}

// Watch meters a connection until it is closed.
func (m *Meter) Watch(conn net.Conn) *Conn {
	c := &Conn{Conn: conn, meter: m}
	c.Open, c.closed = context.WithCancel(context.Background())
	m.mu.Lock()
	defer m.mu.Unlock()
	m.conns[c] = true
	return c
}

// Sweep cuts off the clients that have stalled, because one is short of something that they may hold.
// A client that holds up only itself is spared.
func (m *Meter) Sweep(short *Conn) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.asked && m.short != short {
		short = nil
	}
	if m.short, m.asked = short, true; time.Since(m.swept) < sweepEvery {
		return
	}
	m.swept, m.asked = time.Now(), false
	for c := range m.conns {
		if c != short && c.stalled() {
			go c.Close() // which under TLS may wait to say goodbye
		}
	}
}

// take waits until ctx ends or c is closed.
func (m *Meter) take(ctx context.Context, c *Conn, pool *semaphore.Weighted, bytes int) (Share, error) {
	share := Share{pool, int64(min(bytes, PoolBytes))}
	if pool.TryAcquire(share.bytes) {
		return share, nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		for ctx.Err() == nil {
			m.Sweep(c)
			select {
			case <-ctx.Done():
			case <-c.Open.Done():
				cancel()
			case <-time.After(sweepEvery / 2):
			}
		}
	}()
	if err := pool.Acquire(ctx, share.bytes); err != nil {
		return Share{}, err
	}
	return share, nil
}

// A Share is some bytes of a pool. The zero Share is none.
type Share struct {
	pool  *semaphore.Weighted
	bytes int64
}

// Return gives the bytes back, and leaves none.
func (s *Share) Return() {
	if held := s.Move(); held.pool != nil {
		held.pool.Release(held.bytes)
	}
}

// ReturnAfter leaves none, and gives the bytes back once done is closed.
func (s *Share) ReturnAfter(done <-chan struct{}) {
	held := s.Move()
	go func() {
		<-done
		held.Return()
	}()
}

// Move hands the bytes on, and leaves none.
func (s *Share) Move() Share {
	held := *s
	*s = Share{}
	return held
}

// Add takes in more of the same pool.
func (s *Share) Add(more Share) { *s = Share{more.pool, s.bytes + more.bytes} }
