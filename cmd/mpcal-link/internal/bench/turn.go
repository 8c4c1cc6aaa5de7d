package bench

import (
	"cmp"
	"context"
	"math/rand/v2"
	"sync"
	"time"
)

// patience is how long a request may outlast its turn before it counts as an error.
const patience = 10 * time.Second

// A load is what the clients do in a turn.
type load struct {
	mix      mix
	clients  int
	duration time.Duration
	seed     uint64
}

// A turn is what one system did in one round.
type turn struct {
	rate       float64         // operations a second that succeeded before the turn's end
	latencies  []time.Duration // of all that succeeded, the stragglers too
	errors     int
	firstError error
	cpu        time.Duration // of the servers; 0 if unknown
	pss, rss   uint64        // of the largest node, at the end; 0 if unknown
}

// drive runs a closed loop: each client starts its next operation when the last one is answered.
func (l load) drive(ctx context.Context, d dataset) turn {
	end := time.Now().Add(l.duration)
	// Not a deadline, which gRPC would send with each request. YCSB's clients send none.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer time.AfterFunc(l.duration+patience, cancel).Stop()

	shares := make([]turn, l.clients)
	var running sync.WaitGroup
	for i := range shares {
		running.Go(func() { shares[i] = l.loop(ctx, d, rand.New(rand.NewPCG(l.seed, uint64(i))), end) })
	}
	running.Wait()
	return merge(shares)
}

func (l load) loop(ctx context.Context, d dataset, random *rand.Rand, end time.Time) turn {
	var t turn
	inTime := 0
	for sent := time.Now(); sent.Before(end) && ctx.Err() == nil; {
		err := d.operate(ctx, l.mix, random)
		answered := time.Now()
		if err != nil {
			t.errors++
			t.firstError = cmp.Or(t.firstError, err)
		} else {
			t.latencies = append(t.latencies, answered.Sub(sent))
			if answered.Before(end) {
				inTime++
			}
		}
		sent = answered
	}
	t.rate = float64(inTime) / l.duration.Seconds()
	return t
}

func merge(turns []turn) turn {
	var total turn
	for _, t := range turns {
		total.rate += t.rate
		total.latencies = append(total.latencies, t.latencies...)
		total.errors += t.errors
		total.firstError = cmp.Or(total.firstError, t.firstError)
		total.cpu += t.cpu
		total.pss, total.rss = max(total.pss, t.pss), max(total.rss, t.rss)
	}
	return total
}
