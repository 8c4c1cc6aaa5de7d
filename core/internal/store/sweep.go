package store

import (
	"context"
	"sync"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// sweepKeys are deleted at a time, so that a checkpoint never waits long for its turn.
const sweepKeys = 2048

// litter is the keys prefix+k with k in span, which no part will read or write again.
type litter struct {
	prefix string
	span   value.Range
}

// sweeper deletes litter in the background. It keeps no record: what is litter follows from each part's place.
type sweeper struct {
	mu      sync.Mutex
	waiting []litter
	added   chan struct{}
}

func (s *sweeper) add(more ...litter) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting = append(s.waiting, more...)
	signal(s.added)
}

func (s *sweeper) take() (all []litter) {
	s.mu.Lock()
	defer s.mu.Unlock()
	all, s.waiting = s.waiting, nil
	return all
}

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (d *database) sweep(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-d.sweeper.added:
		}
		d.removeWaiting(ctx)
	}
}

func (d *database) removeWaiting(ctx context.Context) {
	for _, l := range d.sweeper.take() {
		if err := d.remove(ctx, l); err != nil && ctx.Err() == nil {
			d.log.log.Warn().Err(err).Msg("cannot free the space of old data until the next start")
		}
	}
}

func (d *database) remove(ctx context.Context, l litter) error {
	for ctx.Err() == nil {
		var doomed batch
		err := d.scanStored(l.prefix, l.span, false, func(k string, _ []byte) bool {
			doomed.delete(l.prefix + k)
			l.span.Lo = k
			return len(doomed) < sweepKeys
		})
		if err != nil || len(doomed) == 0 {
			return err
		}
		if err := d.table.write(doomed); err != nil {
			return err
		}
	}
	return nil
}
