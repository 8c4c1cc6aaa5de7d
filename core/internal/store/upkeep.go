package store

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/dgraph-io/badger/v4"
)

const (
	restPeriod    = time.Second
	garbagePeriod = 5 * time.Minute
)

// upkeep looks after Badger in the background. It frees the space of large values that were
// overwritten, which Badger does only when asked. And it rests the compactors while they have no
// work, since they look for some 40 times a second, which is most of an idle cluster's CPU time.
type upkeep struct {
	badger  *badger.DB
	written chan struct{}
	stop    func()

	mu     sync.Mutex
	resume func() // nil unless Badger rests, when it can be read but not written
}

func startUpkeep(db *badger.DB) *upkeep {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	u := &upkeep{badger: db, written: make(chan struct{}, 1)}
	u.stop = func() {
		cancel()
		running.Wait()
		u.wake()
	}
	running.Go(func() { u.run(ctx) })
	return u
}

func (u *upkeep) write(change func() error) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.wake()
	select {
	case u.written <- struct{}{}:
	default:
	}
	return change()
}

func (u *upkeep) wake() {
	if u.resume != nil {
		u.resume()
		u.resume = nil
	}
}

func (u *upkeep) run(ctx context.Context) {
	var quiet <-chan time.Time
	for sweep := time.After(garbagePeriod); ; {
		select {
		case <-ctx.Done():
			return
		case <-u.written:
			quiet = time.After(restPeriod)
		case <-quiet:
			if !u.rest() {
				quiet = time.After(restPeriod)
			}
		case <-sweep:
			// Only this goroutine starts a rest, so Badger stays awake without the lock.
			_ = u.write(func() error { return nil })
			for ctx.Err() == nil && u.badger.RunValueLogGC(0.5) == nil {
			}
			sweep = time.After(garbagePeriod)
		}
	}
}

func (u *upkeep) rest() bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	overfull := func(l badger.LevelInfo) bool { return l.Adjusted >= 1 || l.Level == 0 && l.Score >= 1 }
	if len(u.written) > 0 || slices.ContainsFunc(u.badger.Levels(), overfull) {
		return false
	}
	// Preparing a bulk load is Badger's one public way to halt its compactors, until Cancel. It then
	// finds the last write in the memtable, and refuses the load without changing anything.
	load := u.badger.NewStreamWriter()
	_ = load.PrepareIncremental()
	u.resume = load.Cancel
	return true
}
