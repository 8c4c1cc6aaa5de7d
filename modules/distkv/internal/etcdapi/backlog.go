package etcdapi

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/mpcal-link/mpcal-link/core"
)

const (
	// maxAbandonedBytes is well below what the client-requests resource holds before it admits no more.
	maxAbandonedBytes = 16 << 20
	// maxHeldBackBytes bounds the requests that wait behind them.
	maxHeldBackBytes = 32 << 20
	// leastRequestBytes is what that resource counts a small request as.
	leastRequestBytes = 8 << 10
)

// A backlog counts the requests whose clients gave up. Without a majority the store holds on to all
// of them, and would in the end have no room for those that need none, such as Status.
type backlog struct {
	// awaitMajority returns once the store has reached a majority, and so is working them off.
	awaitMajority func()
	cleared       atomic.Pointer[chan struct{}] // nil while there is room
	heldBack      atomic.Int64

	mu    sync.Mutex
	bytes int
}

// awaitRoom holds back a request that needs a majority while too many others are abandoned.
func (b *backlog) awaitRoom(ctx context.Context, size int) error {
	cleared := b.cleared.Load()
	if cleared == nil {
		return nil
	}
	defer b.heldBack.Add(-int64(size))
	if b.heldBack.Add(int64(size)) > maxHeldBackBytes {
		return core.ErrBusy
	}
	select {
	case <-*cleared:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (b *backlog) abandon(size int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.bytes += max(size, leastRequestBytes); b.bytes < maxAbandonedBytes || b.cleared.Load() != nil {
		return
	}
	cleared := make(chan struct{})
	b.cleared.Store(&cleared)
	go func() {
		b.awaitMajority()
		b.mu.Lock()
		defer b.mu.Unlock()
		b.bytes = 0
		b.cleared.Store(nil)
		close(cleared)
	}()
}
