package bench

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
)

// memory is a store that counts its requests.
type memory struct {
	mu         sync.Mutex
	values     map[string]string
	gets, puts int
}

func (m *memory) get(_ context.Context, key string) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.gets++
	return []byte(m.values[key]), nil
}

func (m *memory) put(_ context.Context, key, value string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.puts++
	m.values[key] = value
	return nil
}

func (*memory) Close() error { return nil }

func filled(t *testing.T) (*memory, dataset) {
	m := &memory{values: map[string]string{}}
	d, err := fill(t.Context(), m)
	if err != nil || len(m.values) != keyCount {
		t.Fatalf("%d keys were written: %v", len(m.values), err)
	}
	m.puts = 0
	return m, d
}

func TestWorkloadsMixRequestsAsYCSBDoes(t *testing.T) {
	const operations = 20_000
	for workload, want := range map[string][3]float64{
		"A": {0.5, 0.5, 0}, "B": {0.95, 0.05, 0}, "C": {1, 0, 0}, "D": {0.95, 0.05, 0.05}, "F": {1, 0.5, 0},
	} {
		m, d := filled(t)
		random := rand.New(rand.NewPCG(1, 1))
		for range operations {
			if err := d.operate(t.Context(), mixes[workload], random); err != nil {
				t.Fatalf("%s: %v", workload, err)
			}
		}
		for i, count := range [3]int{m.gets, m.puts, len(m.values) - keyCount} {
			if got := float64(count) / operations; math.Abs(got-want[i]) > 0.1*want[i] {
				t.Errorf("%s makes %.3f %s an operation, want %.2f", workload, got, []string{"reads", "writes", "keys"}[i], want[i])
			}
		}
	}
}

func TestKeysAreZipfian(t *testing.T) {
	const draws = 200_000
	keys, random := newKeyspace(), rand.New(rand.NewPCG(1, 1))
	var oldest, newest [keyCount + 1]float64
	for range draws {
		oldest[1+keys.popular(random)]++
		newest[keyCount-keys.latest(random)]++
	}
	// The sum of 1/rank^0.99 over 1,000 ranks is 7.729.
	for rank, want := range map[int]float64{1: 0.1294, 2: 0.0651, 10: 0.0132} {
		for _, count := range []float64{oldest[rank], newest[rank]} {
			if got := count / draws; math.Abs(got/want-1) > 0.05 {
				t.Errorf("the key of rank %d has the share %.4f, want %.4f", rank, got, want)
			}
		}
	}
}

func TestLatestStopsAtARecordThatMayBeMissing(t *testing.T) {
	keys, random := newKeyspace(), rand.New(rand.NewPCG(1, 1))
	wantNewest := func(want int) {
		t.Helper()
		newest := 0
		for range 500 {
			newest = max(newest, keys.latest(random))
		}
		if newest != want {
			t.Errorf("the newest record drawn is %d, want %d", newest, want)
		}
	}
	first, second := keys.reserve(), keys.reserve()
	keys.settle(second, true)
	keys.settle(first, false)
	wantNewest(keyCount - 1)
	keys.settle(keys.reserve(), true)
	wantNewest(second)
}

func TestAnEmptyReadIsAnError(t *testing.T) {
	m, d := filled(t)
	clear(m.values)
	if err := d.operate(t.Context(), mixes["C"], rand.New(rand.NewPCG(1, 1))); err == nil {
		t.Error("a read that found nothing succeeded")
	}
}

func TestNoRatioWithoutAnswers(t *testing.T) {
	var c Comparison
	err := c.conclude(summarize("first", []turn{{rate: 1}}), summarize("second", []turn{{errors: 1, firstError: errors.New("no leader")}}))
	if err == nil || !strings.Contains(err.Error(), "second answered nothing in most rounds: no leader") {
		t.Errorf("got %v, want an error that names the system and the cause", err)
	}
}
