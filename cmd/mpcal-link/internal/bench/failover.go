package bench

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
	"github.com/mpcal-link/mpcal-link/internal/wait"
)

const (
	// giveUp is how long a client waits. etcd leaves a request to a dead leader unanswered for 7 s.
	giveUp = 500 * time.Millisecond
	// timelineSteps is how many rates a timeline has for each third of the run.
	timelineSteps = 20
)

func (r *runner) failover(ctx context.Context, e Experiment, nodes, clients int) error {
	var timelines [2]Timeline
	for i, c := range e.contenders(r.Binary) {
		var err error
		if timelines[i], err = r.timeline(ctx, c, nodes, clients); err != nil {
			return err
		}
	}
	r.report.Failovers = append(r.report.Failovers, Failover{nodes, clients, timelines[0], timelines[1]})
	return nil
}

func (r *runner) timeline(ctx context.Context, c contender, nodes, clients int) (Timeline, error) {
	s, err := c.start(ctx, nodes)
	if err != nil {
		return Timeline{}, err
	}
	defer s.stop()
	fmt.Fprintf(r.Progress, "%s, %d nodes: %s\n", failoverWorkload, nodes, s.name)
	data, err := s.load(ctx, false, clients)
	if err != nil {
		return Timeline{}, err
	}
	defer data.store.Close()
	load{mixes["A"], clients, min(r.Duration, maxWarmUp), 0}.drive(ctx, data)
	// compose would start the dead again.
	defer launch.Freeze(s.overseers)()

	length, start := 2*r.Duration, time.Now()
	finish := persist(ctx, data, clients, start)
	deaths, err := s.killTwo(ctx, start, length)
	end := time.Since(start)
	answers, failures := finish()
	if err != nil {
		return Timeline{}, err
	}
	t := newTimeline(answers, deaths, end, max(length/timelineSteps, time.Millisecond))
	t.Name, t.Errors = s.name, failures
	return t, nil
}

// persist runs workload A until finish, which returns when each operation succeeded and how many failed.
func persist(ctx context.Context, data dataset, clients int, start time.Time) (finish func() (answers []time.Duration, failures int)) {
	ctx, cancel := context.WithCancel(ctx)
	var (
		running  sync.WaitGroup
		mu       sync.Mutex
		answers  []time.Duration
		failures int
	)
	for i := range clients {
		running.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(i)))
			for ctx.Err() == nil {
				limited, release := context.WithTimeout(ctx, giveUp)
				err := data.operate(limited, mixes["A"], random)
				release()
				mu.Lock()
				if err == nil {
					answers = append(answers, time.Since(start))
				} else if ctx.Err() == nil {
					failures++
				}
				mu.Unlock()
			}
		})
	}
	return func() ([]time.Duration, int) {
		cancel()
		running.Wait()
		return answers, failures
	}
}

// killTwo kills the leader and then a follower, with a phase of the given length before, between and after.
func (s *system) killTwo(ctx context.Context, start time.Time, length time.Duration) ([]death, error) {
	client, err := launch.Dial(s.etcd...)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	living, nodes := slices.Clone(s.etcd), slices.Clone(s.nodes)
	var deaths []death
	for _, role := range []string{"leader", "follower"} {
		if !wait.For(ctx, length) {
			return nil, ctx.Err()
		}
		victim, err := findLeader(ctx, client, living)
		if err != nil {
			return nil, fmt.Errorf("cannot kill a %s of %s: %w", role, s.name, err)
		}
		if role == "follower" {
			victim = (victim + 1) % len(living)
		}
		deaths = append(deaths, death{role, time.Since(start)})
		for _, pid := range nodes[victim] {
			if process, err := os.FindProcess(pid); err == nil {
				_ = process.Kill() // a plugin may have gone with its host
			}
		}
		living, nodes = slices.Delete(living, victim, victim+1), slices.Delete(nodes, victim, victim+1)
	}
	wait.For(ctx, length)
	return deaths, ctx.Err()
}

// findLeader waits until one of the endpoints takes itself for the leader.
func findLeader(ctx context.Context, client *clientv3.Client, endpoints []string) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		for i, endpoint := range endpoints {
			if status, err := client.Status(ctx, endpoint); err == nil && status.Leader == status.Header.MemberId {
				return i, nil
			}
		}
		if !wait.For(ctx, pollInterval) {
			return 0, fmt.Errorf("no node has become the leader in %v", patience)
		}
	}
}
