// Package limit ends a long computation at a bound on time or memory, even one that never looks up from its work.
package limit

import (
	"context"
	"fmt"
	"runtime"
	"runtime/metrics"
	"time"

	"github.com/dustin/go-humanize"
)

const (
	sampleEvery = 20 * time.Millisecond
	// grace is how long Await lets a computation notice that its context has ended.
	grace = time.Second
)

// Watch returns a context that ends, with a cause fit to print, after timeout or when the process's heap no longer
// fits in so many bytes. Zero means no bound.
func Watch(ctx context.Context, timeout time.Duration, bytes uint64) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	var expired <-chan time.Time
	if timeout > 0 {
		expired = time.After(timeout)
	}
	go func() {
		samples := time.NewTicker(sampleEvery)
		defer samples.Stop()
		for ctx.Err() == nil {
			select {
			case <-expired:
				cancel(fmt.Errorf("the time limit of %s was reached", timeout))
			case <-samples.C:
				if bytes > 0 && heapExceeds(bytes) {
					cancel(fmt.Errorf("the memory limit of %s was reached", humanize.IBytes(bytes)))
				}
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

// heapExceeds collects garbage before it says yes. With under a fifth to spare, the collector would run without pause.
func heapExceeds(bytes uint64) bool {
	if metric("/memory/classes/heap/objects:bytes") < bytes/10*9 {
		return false
	}
	runtime.GC()
	return metric("/gc/heap/live:bytes") > bytes/10*8
}

func metric(name string) uint64 {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// Await returns what compute returns. If compute goes on after ctx has ended, Await leaves it running and reports false.
func Await[T any](ctx context.Context, compute func() T) (result T, finished bool) {
	done := make(chan T, 1)
	go func() { done <- compute() }()
	select {
	case result = <-done:
		return result, true
	case <-ctx.Done():
	}
	select {
	case result = <-done:
		return result, true
	case <-time.After(grace):
		return result, false
	}
}
