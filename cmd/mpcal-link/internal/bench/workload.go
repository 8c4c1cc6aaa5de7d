package bench

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"golang.org/x/sync/errgroup"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
)

// The figures of YCSB's workload A, with one field to a record.
const (
	keyCount   = 1000
	valueBytes = 100
	readShare  = 0.5
	zipfSkew   = 0.99
)

// patience is how long a request may outlast its turn before it counts as an error.
const patience = 10 * time.Second

type workload struct {
	keys []string
	// cumulative[i] is the weight of keys[:i+1]. rand.Zipf takes no skew below 1.
	cumulative []float64
}

func newWorkload() *workload {
	w := &workload{}
	total := 0.0
	for rank := 1; rank <= keyCount; rank++ {
		total += math.Pow(float64(rank), -zipfSkew)
		w.keys = append(w.keys, fmt.Sprintf("user%012d", rank))
		w.cumulative = append(w.cumulative, total)
	}
	return w
}

func (w *workload) pickKey(random *rand.Rand) string {
	i, _ := slices.BinarySearch(w.cumulative, random.Float64()*w.cumulative[keyCount-1])
	return w.keys[i]
}

func newValue(random *rand.Rand) string {
	var value [valueBytes]byte
	for i := range value {
		value[i] = byte('!' + random.Uint32N('~'-'!'+1))
	}
	return string(value[:])
}

// fill writes every key, so that every read finds one.
func (w *workload) fill(ctx context.Context, kv clientv3.KV) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	random := rand.New(rand.NewPCG(0, 0))
	var writers errgroup.Group
	writers.SetLimit(32)
	for _, key := range w.keys {
		value := newValue(random)
		writers.Go(func() error {
			_, err := kv.Put(ctx, key, value)
			return err
		})
	}
	return writers.Wait()
}

// request makes one request. A read that returns no proper value is an error, not a fast read.
func (w *workload) request(ctx context.Context, kv clientv3.KV, random *rand.Rand) error {
	key := w.pickKey(random)
	if random.Float64() >= readShare {
		_, err := kv.Put(ctx, key, newValue(random))
		return err
	}
	got, err := kv.Get(ctx, key)
	if err == nil && (len(got.Kvs) != 1 || len(got.Kvs[0].Value) != valueBytes) {
		return fmt.Errorf("a read of %s returned %v, want one value of %d bytes", key, got.Kvs, valueBytes)
	}
	return err
}

// A turn is what one system did in one round.
type turn struct {
	rate       float64         // requests a second that succeeded before the turn's end
	latencies  []time.Duration // of all that succeeded, the stragglers too
	errors     int
	firstError error
	cpu        time.Duration // of the servers; 0 if unknown
}

// drive runs a closed loop: each client sends its next request when the last one is answered.
func (w *workload) drive(ctx context.Context, s system, clients int, duration time.Duration, seed uint64) turn {
	cpuBefore, knownBefore := launch.CPUTime(s.pids)
	end := time.Now().Add(duration)
	ctx, cancel := context.WithDeadline(ctx, end.Add(patience))
	defer cancel()

	shares := make([]turn, clients)
	var running sync.WaitGroup
	for i := range shares {
		running.Go(func() {
			random := rand.New(rand.NewPCG(seed, uint64(i)))
			shares[i] = w.loop(ctx, s.kv, random, end, duration)
		})
	}
	running.Wait()

	total := merge(shares)
	if cpuAfter, known := launch.CPUTime(s.pids); known && knownBefore {
		total.cpu = cpuAfter - cpuBefore
	}
	return total
}

func (w *workload) loop(ctx context.Context, kv clientv3.KV, random *rand.Rand, end time.Time, duration time.Duration) turn {
	var t turn
	inTime := 0
	for sent := time.Now(); sent.Before(end) && ctx.Err() == nil; {
		err := w.request(ctx, kv, random)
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
	t.rate = float64(inTime) / duration.Seconds()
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
	}
	return total
}
