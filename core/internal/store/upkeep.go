package store

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dgraph-io/badger/v4"
)

const (
	restPeriod    = time.Second
	garbagePeriod = 2 * time.Second
	releasePeriod = 20 * time.Millisecond
	releaseBytes  = 8 << 20
	// A lookup touches a page in each of a few tables, and the kernel may map half a MiB around each.
	lookupBytes = 2 << 20
)

// upkeep looks after Badger in the background. It frees the space of large values that were
// overwritten, which Badger does only when asked. And it rests the compactors while they have no
// work, since they look for some 40 times a second, which is most of an idle cluster's CPU time.
type upkeep struct {
	badger  *badger.DB
	written chan struct{}
	used    chan struct{}
	stop    func()

	grip       grip
	writing    atomic.Bool
	unreleased atomic.Int64 // bytes

	mu     sync.Mutex
	resume func() // nil unless Badger rests, when it can be read but not written
}

func startUpkeep(db *badger.DB, sweep func(context.Context)) *upkeep {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	u := &upkeep{badger: db, grip: grip{badger: db}, written: make(chan struct{}, 1), used: make(chan struct{}, 1)}
	u.stop = func() {
		cancel()
		running.Wait()
		u.wake()
	}
	for _, job := range []func(context.Context){u.run, u.release, sweep} {
		running.Go(func() { job(ctx) })
	}
	return u
}

func (u *upkeep) write(change func() error) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.wake()
	signal(u.written)
	u.grip.take()
	defer u.grip.letGo()
	u.writing.Store(true)
	defer u.writing.Store(false)
	u.touched()
	return change()
}

func (u *upkeep) wake() {
	if u.resume != nil {
		u.resume()
		u.resume = nil
	}
}

// touched notes that a write or a compaction may have brought more of Badger's files into memory.
func (u *upkeep) touched() { signal(u.used) }

// read notes the same of a reader, which can be much faster, and so does the releasing itself.
func (u *upkeep) read(bytes int64) {
	if u.unreleased.Add(bytes) > releaseBytes {
		u.unreleased.Store(0)
		releaseMapped(&u.grip)
	}
}

func (u *upkeep) release(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-u.used:
			// Until the next look at the compactors, which touches again if they are still at work.
			for until := time.Now().Add(restPeriod); ctx.Err() == nil && time.Now().Before(until); time.Sleep(releasePeriod) {
				if u.writing.Load() { // which keeps that look waiting
					until = time.Now().Add(restPeriod)
				}
				releaseMapped(&u.grip)
			}
		}
	}
}

func (u *upkeep) run(ctx context.Context) {
	var quiet <-chan time.Time
	var collected time.Time
	for {
		var settled bool
		select {
		case <-ctx.Done():
			return
		case <-u.written:
		case <-quiet:
			settled = true
		}
		// Only this goroutine starts a rest, so Badger stays awake meanwhile.
		if settled || time.Since(collected) > garbagePeriod {
			u.collect(ctx)
			collected = time.Now()
		}
		u.touched()
		if !settled || !u.rest() {
			quiet = time.After(restPeriod)
		}
	}
}

func (u *upkeep) collect(ctx context.Context) {
	for ctx.Err() == nil && CheckRoom(u.badger.Opts().Dir, 0) == nil && u.collectOne() {
		u.touched()
	}
}

// collectOne frees one file of large values, if any is worth it. It keeps writes out, since Badger 4.9.6
// reads its memtable's newest version without the writer's knowing, which is a data race.
func (u *upkeep) collectOne() bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.badger.RunValueLogGC(0.5) == nil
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
