// Package bench measures a composition against a real etcd cluster.
//
// A rate on its own says more about the machine than about the system, so both clusters run
// side by side and take turns under the same client and the same sequence of requests. A slow
// minute then falls on both, and the ratio of the medians is the result.
package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
)

const (
	nodes      = 3
	maxClients = 10_000
	maxWarmUp  = time.Second
)

// Options says what to measure.
type Options struct {
	Binary      string // mpcal-link
	Composition string
	Fuse        bool
	Etcd        string // a path, or a name on PATH
	Clients     []int  // one comparison for each
	Rounds      int
	Duration    time.Duration // of one system's turn in one round
	Progress    io.Writer
}

func (o Options) validate() error {
	switch {
	case len(o.Clients) == 0 || slices.Min(o.Clients) < 1 || slices.Max(o.Clients) > maxClients:
		return fmt.Errorf("--clients takes numbers from 1 to %d, such as 1,64,256", maxClients)
	case o.Rounds < 1:
		return errors.New("--rounds must be at least 1")
	case o.Duration <= 0:
		return errors.New("--duration must be positive, such as 3s")
	}
	return nil
}

// A system is a cluster under load.
type system struct {
	name string
	kv   clientv3.KV
	pids []int
}

// Run starts both clusters in a temporary folder, measures them, and removes them.
func Run(ctx context.Context, o Options) (*Report, error) {
	if err := o.validate(); err != nil {
		return nil, err
	}
	etcdBinary, err := exec.LookPath(o.Etcd)
	if err != nil {
		return nil, fmt.Errorf("bench needs etcd to compare with: %w\n"+
			"install it (Debian and Ubuntu: apt install etcd-server; macOS: brew install etcd) or give its path with --etcd", err)
	}
	dir, err := os.MkdirTemp("", "mpcal-link-bench-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)

	name := o.Composition
	if o.Fuse {
		name += " --fuse"
	}
	fmt.Fprintf(o.Progress, "starting %s and etcd, %d nodes each, in %s\n", name, nodes, dir)
	ours, err := launch.Compose(ctx, launch.Plan{Binary: o.Binary, Composition: o.Composition, Nodes: nodes, Fuse: o.Fuse, Dir: dir})
	if err != nil {
		return nil, err
	}
	defer ours.Stop()
	if len(ours.Endpoints()) == 0 {
		return nil, fmt.Errorf("%s does not serve etcd's API, which bench drives", o.Composition)
	}
	etcd, err := launch.StartEtcd(ctx, etcdBinary, dir, nodes)
	if err != nil {
		return nil, err
	}
	defer etcd.Stop()

	ourClient, err := launch.Dial(ours.Endpoints()...)
	if err != nil {
		return nil, err
	}
	defer ourClient.Close()
	etcdClient, err := launch.Dial(etcd.Endpoints...)
	if err != nil {
		return nil, err
	}
	defer etcdClient.Close()

	return compare(ctx, o, [2]system{
		{name, ourClient, ours.PIDs()},
		{"etcd " + etcd.Version, etcdClient, etcd.PIDs()},
	})
}

// compare measures the first system against the second.
func compare(ctx context.Context, o Options, systems [2]system) (*Report, error) {
	load := newWorkload()
	for _, s := range systems {
		if err := load.fill(ctx, s.kv); err != nil {
			return nil, fmt.Errorf("cannot load %s: %w", s.name, err)
		}
	}
	report := newReport(o)
	for _, clients := range o.Clients {
		for _, s := range systems {
			load.drive(ctx, s, clients, min(o.Duration, maxWarmUp), 0)
		}
		var turns [2][]turn
		for round := 1; round <= o.Rounds; round++ {
			// Who goes first alternates too, as a turn leaves work behind for the next.
			for _, i := range [2]int{round % 2, 1 - round%2} {
				t := load.drive(ctx, systems[i], clients, o.Duration, uint64(round))
				if ctx.Err() != nil {
					return nil, ctx.Err()
				}
				turns[i] = append(turns[i], t)
				fmt.Fprintf(o.Progress, "clients %d, round %d of %d: %s %.0f ops/s\n",
					clients, round, o.Rounds, systems[i].name, t.rate)
			}
		}
		comparison, err := newComparison(clients, summarize(systems[0].name, turns[0]), summarize(systems[1].name, turns[1]))
		if err != nil {
			return nil, err
		}
		report.Comparisons = append(report.Comparisons, comparison)
	}
	return report, nil
}
