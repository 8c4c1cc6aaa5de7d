package resource

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/internal/wait"
)

const blobRetry = 200 * time.Millisecond

// Shelf is a plug.Shelf.
type Shelf interface {
	CreateBlob(write func(io.Writer) error) (plug.Blob, error)
	Obtain(ctx context.Context, blob plug.Blob) error
	Open(blob plug.Blob) (io.ReadCloser, error)
	Room(bytes int64) error
	Prune(keep []plug.Blob) error
	Awaited() []plug.Blob
}

// Blobs does in the background what a module's resources need done with blobs, so that no step waits for
// a large one. It also removes those that no resource wants.
type Blobs struct {
	shelf    Shelf
	bell     Bell
	warnings zerolog.Logger
	wants    []func() []plug.Blob
	untidy   bool
	creating bool // a blob whose name is not yet known may be on the shelf

	jobs     []*job
	failures int // in a row
	running  sync.WaitGroup
	// run does work in the background, and then calls end with its outcome.
	run func(ctx context.Context, work func(context.Context) error, end func(error))
}

type job struct {
	doing  string
	cancel context.CancelFunc
	ended  atomic.Bool
	err    error
	then   func(error)
}

// NewBlobs makes the one that all of a module's resources share.
func NewBlobs(shelf Shelf, bell Bell, log zerolog.Logger) *Blobs {
	b := &Blobs{shelf: shelf, bell: bell, warnings: thinned(log), untidy: true}
	b.run = b.runInGoroutine
	return b
}

func (b *Blobs) runInGoroutine(ctx context.Context, work func(context.Context) error, end func(error)) {
	b.running.Go(func() {
		err := work(ctx)
		if err != nil {
			wait.For(ctx, blobRetry)
		}
		end(err)
	})
}

// start runs work, and a later Poll calls then with its outcome. That of a failure comes after a pause.
func (b *Blobs) start(doing string, work func(context.Context) error, then func(error)) *job {
	ctx, cancel := context.WithCancel(context.Background())
	j := &job{doing: doing, cancel: cancel, then: then}
	b.jobs = append(b.jobs, j)
	b.run(ctx, work, func(err error) {
		if err != nil {
			j.err = cmp.Or(ctx.Err(), err)
		}
		j.ended.Store(true)
		b.bell.Ring()
	})
	return j
}

func (b *Blobs) finish(j *job) {
	// A blob is often replaced just as it is asked for.
	const usual = 5
	if j.cancel(); j.err == nil {
		b.failures = 0
	} else if b.failures++; b.failures > usual && !errors.Is(j.err, context.Canceled) {
		b.warnings.Warn().Err(j.err).Msg("cannot yet " + j.doing)
	}
	j.then(j.err)
	b.untidy = true
}

// Poll shows the resources what has been done. All earlier steps must be synced and flushed.
func (b *Blobs) Poll() {
	var ended []*job
	b.jobs = slices.DeleteFunc(b.jobs, func(j *job) bool {
		if !j.ended.Load() {
			return false
		}
		ended = append(ended, j)
		return true
	})
	for _, j := range ended {
		b.finish(j)
	}
	if !b.untidy || b.creating {
		return
	}
	var wanted []plug.Blob
	for _, want := range b.wants {
		wanted = append(wanted, want()...)
	}
	if err := b.shelf.Prune(wanted); err != nil {
		b.warnings.Warn().Err(err).Msg("cannot remove an old blob")
	}
	b.untidy = false
}

// dropped notes that a resource wants less than it did.
func (b *Blobs) dropped() {
	b.untidy = true
	b.bell.Ring()
}

// Close ends the work. It comes before the store's.
func (b *Blobs) Close() {
	for _, j := range b.jobs {
		j.cancel()
	}
	b.running.Wait()
}
