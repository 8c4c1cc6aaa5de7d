package bench

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"golang.org/x/sync/errgroup"
)

// A mix is one of YCSB's core workloads: a share of reads, and what the other operations are.
type mix struct {
	reads float64
	pick  func(*keyspace, *rand.Rand) int
	other func(d dataset, ctx context.Context, random *rand.Rand) error
}

var mixes = map[string]mix{
	"A": {0.5, (*keyspace).popular, dataset.update},
	"B": {0.95, (*keyspace).popular, dataset.update},
	"C": {1, (*keyspace).popular, nil},
	"D": {0.95, (*keyspace).latest, dataset.insert},
	"F": {0.5, (*keyspace).popular, dataset.readThenWrite},
}

// A dataset is the records in one store.
type dataset struct {
	store store
	keys  *keyspace
}

// fill writes every record, so that every read finds one.
func fill(ctx context.Context, s store) (dataset, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	random := rand.New(rand.NewPCG(0, 0))
	var writers errgroup.Group
	writers.SetLimit(32)
	for record := range keyCount {
		value := newValue(random)
		writers.Go(func() error { return s.put(ctx, keyName(record), value) })
	}
	return dataset{s, newKeyspace()}, writers.Wait()
}

func (d dataset) operate(ctx context.Context, m mix, random *rand.Rand) error {
	if random.Float64() < m.reads {
		return d.read(ctx, keyName(m.pick(d.keys, random)))
	}
	return m.other(d, ctx, random)
}

// read takes a missing or wrong value for an error, not for a fast read.
func (d dataset) read(ctx context.Context, key string) error {
	value, err := d.store.get(ctx, key)
	if err == nil && len(value) != valueBytes {
		return fmt.Errorf("a read of %s returned %d bytes, want %d", key, len(value), valueBytes)
	}
	return err
}

func (d dataset) update(ctx context.Context, random *rand.Rand) error {
	return d.store.put(ctx, keyName(d.keys.popular(random)), newValue(random))
}

func (d dataset) insert(ctx context.Context, random *rand.Rand) error {
	record := d.keys.reserve()
	err := d.store.put(ctx, keyName(record), newValue(random))
	d.keys.settle(record, err == nil)
	return err
}

// readThenWrite is two requests and one operation, as in YCSB.
func (d dataset) readThenWrite(ctx context.Context, random *rand.Rand) error {
	key := keyName(d.keys.popular(random))
	if err := d.read(ctx, key); err != nil {
		return err
	}
	return d.store.put(ctx, key, newValue(random))
}
