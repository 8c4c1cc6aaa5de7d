package bench

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
)

// exchanges is how many times, in one round, each node adds an element and waits for the others'.
const exchanges = 100

// A Convergence sets the time of an exchange beside that of one synced write and one round trip.
type Convergence struct {
	Name        string    `json:"name"`
	Nodes       int       `json:"nodes"`
	Exchange    float64   `json:"exchange_ms"` // the median of ByRound
	ByRound     []float64 `json:"exchange_ms_by_round"`
	SyncedWrite float64   `json:"synced_write_ms"`
	RoundTrip   float64   `json:"round_trip_ms"`
	Ratio       float64   `json:"ratio"` // Exchange over the sum of the other two
}

func (r *runner) converge(ctx context.Context, e Experiment, nodes int) error {
	s, err := composed(r.Binary, e.Composition, e.Fuse).start(ctx, nodes)
	if err != nil {
		return err
	}
	defer s.stop()
	if len(s.redis) == 0 {
		return fmt.Errorf("%s does not serve Redis's protocol; the workload %s is for crdt+sets", s.name, setsWorkload)
	}
	var clients []*redis.Client
	for _, address := range s.redis {
		client := launch.DialRedis(address, 1)
		defer client.Close()
		clients = append(clients, client)
	}
	// This also waits until the nodes have found each other.
	if err := exchange(ctx, clients, "warm-up", 1); err != nil {
		return fmt.Errorf("%s cannot run the workload %s, which is for crdt+sets: %w", s.name, setsWorkload, err)
	}

	c := Convergence{Name: s.name, Nodes: nodes}
	var writes, trips []float64
	for round := 1; round <= r.Rounds; round++ {
		write, trip, err := timeBaseline(ctx, s, clients[0])
		if err != nil {
			return err
		}
		took, err := medianTime(func(n int) error { return exchange(ctx, clients, "round"+strconv.Itoa(round), n) })
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		c.ByRound, writes, trips = append(c.ByRound, took), append(writes, write), append(trips, trip)
		fmt.Fprintf(r.Progress, "%s, %d nodes, round %d of %d: %s %.2f ms\n", setsWorkload, nodes, round, r.Rounds, s.name, took)
	}
	c.Exchange, c.SyncedWrite, c.RoundTrip = median(c.ByRound), median(writes), median(trips)
	c.Ratio = ratio(c.Exchange, c.SyncedWrite+c.RoundTrip)
	r.report.Convergences = append(r.report.Convergences, c)
	return nil
}

// exchange has each node add its nth element to the set, and returns once all see them all.
func exchange(ctx context.Context, clients []*redis.Client, set string, n int) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var adds errgroup.Group
	for i, client := range clients {
		adds.Go(func() error { return client.SAdd(ctx, set, fmt.Sprintf("%d/%d", n, i)).Err() })
	}
	if err := adds.Wait(); err != nil {
		return err
	}
	// No command waits for a change. Polling one node at a time leaves the processors to the nodes.
	want := int64(n * len(clients))
	for _, client := range clients {
		for seen := int64(0); seen != want; {
			var err error
			if seen, err = client.SCard(ctx, set).Result(); err != nil {
				return fmt.Errorf("the node at %s did not come to hold %d elements: %w", client.Options().Addr, want, err)
			}
		}
	}
	return nil
}

// timeBaseline times a synced append beside the system's data, and a PING to one of its nodes.
func timeBaseline(ctx context.Context, s *system, client *redis.Client) (write, trip float64, err error) {
	file, err := os.CreateTemp(s.dir, "baseline")
	if err != nil {
		return 0, 0, err
	}
	defer file.Close()
	thaw := launch.Freeze(s.pids())
	write, err = medianTime(func(int) error {
		if _, err := file.Write(make([]byte, valueBytes)); err != nil {
			return err
		}
		return file.Sync()
	})
	if thaw(); err != nil {
		return 0, 0, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	trip, err = medianTime(func(int) error { return client.Ping(ctx).Err() })
	return write, trip, err
}

// medianTime calls do with each number from 1 to exchanges, and returns milliseconds.
func medianTime(do func(n int) error) (float64, error) {
	var times []float64
	for n := 1; n <= exchanges; n++ {
		start := time.Now()
		if err := do(n); err != nil {
			return 0, err
		}
		times = append(times, millis(time.Since(start)))
	}
	return median(times), nil
}
