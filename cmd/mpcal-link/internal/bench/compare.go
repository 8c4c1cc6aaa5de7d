package bench

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"time"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
	"github.com/mpcal-link/mpcal-link/internal/wait"
)

const (
	maxWarmUp    = 400 * time.Millisecond
	pollInterval = 50 * time.Millisecond
)

// A side is a loaded system that is frozen except during its turns.
type side struct {
	*system
	data dataset
	thaw func()
}

func prepare(ctx context.Context, c contender, e Experiment, nodes int) (*side, error) {
	s, err := c.start(ctx, nodes)
	if err != nil {
		return nil, err
	}
	data, err := s.load(ctx, e.Against == Redis, slices.Max(e.Clients))
	if err != nil {
		s.stop()
		return nil, err
	}
	return &side{s, data, launch.Freeze(s.pids())}, nil
}

func (s *side) close() {
	s.thaw()
	s.data.store.Close()
	s.stop()
}

func (s *side) takeTurn(ctx context.Context, l load) (turn, error) {
	pids := s.pids()
	s.thaw()
	defer func() { s.thaw = launch.Freeze(pids) }()

	if err := s.awaitWrite(ctx); err != nil {
		return turn{}, fmt.Errorf("%s takes no write after its pause: %w", s.name, err)
	}
	warmUp := l
	warmUp.duration, warmUp.seed = min(l.duration, maxWarmUp), 0
	warmUp.drive(ctx, s.data)

	before, _ := launch.CPUTime(pids)
	t := l.drive(ctx, s.data)
	if after, known := launch.CPUTime(pids); known {
		t.cpu = after - before
	} else if runtime.GOOS == "linux" {
		// Its successor would be neither counted nor frozen.
		return t, fmt.Errorf("a process of %s ended during the benchmark", s.name)
	}
	for _, node := range s.nodes {
		pss, rss, _ := launch.Memory(node)
		t.pss, t.rss = max(t.pss, pss), max(t.rss, rss)
	}
	return t, ctx.Err()
}

// awaitWrite keeps the election that a thaw may cause out of the turn.
func (s *side) awaitWrite(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	random := rand.New(rand.NewPCG(0, 0))
	for {
		attempt, release := context.WithTimeout(ctx, patience/5)
		err := s.data.update(attempt, random)
		if release(); err == nil || !wait.For(ctx, pollInterval) {
			return err
		}
	}
}

// compare runs YCSB's workloads, at each number of clients, on one pair of clusters.
func (r *runner) compare(ctx context.Context, e Experiment, workloads []string, nodes int) error {
	var sides [2]*side
	for i, c := range e.contenders(r.Binary) {
		s, err := prepare(ctx, c, e, nodes)
		if err != nil {
			return err
		}
		defer s.close()
		sides[i] = s
	}
	for _, workload := range workloads {
		for _, clients := range e.Clients {
			c := Comparison{Workload: workload, Nodes: nodes, Clients: clients}
			if err := r.alternate(ctx, &c, sides); err != nil {
				return err
			}
			r.report.Comparisons = append(r.report.Comparisons, c)
		}
	}
	return nil
}

func (r *runner) alternate(ctx context.Context, c *Comparison, sides [2]*side) error {
	var turns [2][]turn
	for round := 1; round <= r.Rounds; round++ {
		// Who goes first alternates too, so that a drift in the machine's speed favours neither.
		for _, i := range [2]int{round % 2, 1 - round%2} {
			t, err := sides[i].takeTurn(ctx, load{mixes[c.Workload], c.Clients, r.Duration, uint64(round)})
			if err != nil {
				return err
			}
			turns[i] = append(turns[i], t)
		}
		fmt.Fprintf(r.Progress, "%s, round %d of %d: %s %.0f ops/s, %s %.0f\n", c.label(), round, r.Rounds,
			sides[0].name, turns[0][round-1].rate, sides[1].name, turns[1][round-1].rate)
	}
	return c.conclude(summarize(sides[0].name, turns[0]), summarize(sides[1].name, turns[1]))
}
