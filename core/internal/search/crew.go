package search

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// helper is the goroutine of a worker other than the first.
type helper struct {
	work chan func(worker int)
	done chan struct{}
}

// startHelpers comes before inParallel.
func (r *run) startHelpers() (stop func()) {
	for worker := 1; worker < r.options.Workers; worker++ {
		h := helper{make(chan func(int), 1), make(chan struct{}, 1)}
		r.helpers = append(r.helpers, h)
		go func() {
			defer close(h.done)
			for work := receiveSoon(h.work); work != nil; work = receiveSoon(h.work) {
				work(worker)
				h.done <- struct{}{}
			}
		}()
	}
	return func() {
		for _, h := range r.helpers {
			close(h.work)
		}
	}
}

// wakeful is how long a worker polls before it sleeps. It covers most gaps between phases.
const wakeful = time.Millisecond

// receiveSoon polls first, because waking an idle core can take as long as a short phase does.
func receiveSoon[T any](c <-chan T) T {
	for began := time.Now(); len(c) == 0 && time.Since(began) < wakeful; runtime.Gosched() {
		for i := 0; i < 4096 && len(c) == 0; i++ { // yielding takes a lock that all cores share
		}
	}
	return <-c
}

// inParallel does jobs 0 to n-1, and returns the lowest that found something, or n. Jobs start in order, and none
// starts after a finding, so the outcome is that of doing them one by one.
func (r *run) inParallel(n int, job func(worker, i int) *Finding) (int, *Finding) {
	var (
		next    atomic.Int64
		mu      sync.Mutex
		first   = n
		finding *Finding
	)
	work := func(worker int) {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			var found *Finding
			if err := guard(func() { found = job(worker, i) }); err != nil {
				found = failed(err)
			}
			if found != nil {
				next.Store(int64(n))
				mu.Lock()
				if i < first {
					first, finding = i, found
				}
				mu.Unlock()
			}
		}
	}
	helpers := r.helpers[:min(max(n-1, 0), len(r.helpers))]
	for _, h := range helpers {
		h.work <- work
	}
	work(0)
	for _, h := range helpers {
		select {
		case <-h.work: // it has not woken yet, and nothing is left for it
		default:
			receiveSoon(h.done)
		}
	}
	return first, finding
}
