package bench

import (
	"context"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
)

func TestKeysAreZipfian(t *testing.T) {
	const draws = 200_000
	w, random := newWorkload(), rand.New(rand.NewPCG(1, 1))
	counts := map[string]float64{}
	for range draws {
		counts[w.pickKey(random)]++
	}
	if len(counts) != keyCount {
		t.Errorf("%d keys were drawn, want %d", len(counts), keyCount)
	}
	// The sum of 1/rank^0.99 over 1,000 ranks is 7.729.
	for rank, want := range map[int]float64{1: 0.1294, 2: 0.0651, 10: 0.0132} {
		if got := counts[w.keys[rank-1]] / draws; math.Abs(got/want-1) > 0.05 {
			t.Errorf("the key of rank %d has the share %.4f, want %.4f", rank, got, want)
		}
	}
}

func TestReport(t *testing.T) {
	var latencies []time.Duration
	for ms := 1000; ms > 0; ms-- {
		latencies = append(latencies, time.Duration(ms)*time.Millisecond)
	}
	ours := summarize("raft+kv", []turn{
		{rate: 900, latencies: latencies[:400], cpu: 50 * time.Millisecond},
		{rate: 100, latencies: latencies[400:900], cpu: 50 * time.Millisecond},
		{rate: 600, latencies: latencies[900:], cpu: 20 * time.Millisecond},
	})
	peer := summarize("etcd", []turn{
		{rate: 300, latencies: latencies[999:]},
		{rate: 500, errors: 2, firstError: errors.New("no leader")},
	})
	comparison, err := newComparison(64, ours, peer)
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	report := Report{Cores: 2, Rounds: 3, RoundSeconds: 1.5, Comparisons: []Comparison{comparison}}
	if err := report.WriteText(&text); err != nil {
		t.Fatal(err)
	}
	const want = `3 nodes, half linearizable reads and half writes, 1000 keys (zipfian), 100-byte values
rounds: 3 of 1.5 s each; cores: 2

  clients   system  ops/s  slowest  fastest  p50 ms  p99 ms  p99.9 ms  CPU µs/op  errors
       64  raft+kv    600      100      900   500.0   990.0     999.0        120       0
       64     etcd    400      300      500     1.0     1.0       1.0          -       2

clients 64: raft+kv serves 1.50 times the rate of etcd
  first error of etcd: no leader
`
	if text.String() != want {
		t.Errorf("got\n%s\nwant\n%s", &text, want)
	}
}

// forgetful acknowledges writes and finds nothing.
type forgetful struct{ clientv3.KV }

func (forgetful) Put(context.Context, string, string, ...clientv3.OpOption) (*clientv3.PutResponse, error) {
	return &clientv3.PutResponse{}, nil
}

func (forgetful) Get(context.Context, string, ...clientv3.OpOption) (*clientv3.GetResponse, error) {
	return &clientv3.GetResponse{}, nil
}

func TestHalfAreReadsAndEmptyReadsAreErrors(t *testing.T) {
	const requests = 10_000
	w, random := newWorkload(), rand.New(rand.NewPCG(1, 1))
	failed := 0
	for range requests {
		if w.request(t.Context(), forgetful{}, random) != nil {
			failed++
		}
	}
	if failed < 4800 || failed > 5200 {
		t.Errorf("%d of %d requests failed, want about half", failed, requests)
	}
}

func TestNoRatioWithoutAnswers(t *testing.T) {
	options := Options{Clients: []int{1}, Rounds: 1, Duration: time.Nanosecond, Progress: io.Discard}
	_, err := compare(t.Context(), options, [2]system{{name: "first", kv: forgetful{}}, {name: "second", kv: forgetful{}}})
	if err == nil || !strings.Contains(err.Error(), "first answered nothing") {
		t.Errorf("got %v, want an error that names the system", err)
	}
}
