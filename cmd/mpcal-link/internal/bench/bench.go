// Package bench measures a composition against a peer: a real etcd or Redis, or another composition.
//
// A rate on its own says more about the machine than about the system, so both clusters take
// turns under the same client and the same sequence of requests, each frozen while the other
// works. A slow minute then falls on both, and the ratio of the medians is the result.
package bench

import (
	"context"
	"errors"
	"io"
	"runtime"
	"runtime/debug"
	"slices"
	"time"
)

// Options says what to measure.
type Options struct {
	Binary      string // mpcal-link
	Experiments []Experiment
	Rounds      int
	Duration    time.Duration // of one system's turn in one round
	Progress    io.Writer
}

// Validate finds bad options and missing peers, before anything is started.
func (o Options) Validate() error {
	switch {
	case o.Rounds < 1:
		return errors.New("--rounds must be at least 1")
	case o.Duration <= 0:
		return errors.New("--duration must be positive, such as 2s")
	}
	for _, e := range o.Experiments {
		if err := e.validate(); err != nil {
			return err
		}
	}
	return nil
}

const clientGCPercent = 800

type runner struct {
	Options
	report *Report
}

// Run starts, measures and removes the clusters of each experiment. The options must be valid.
// With an error, the report holds what was finished before it.
func Run(ctx context.Context, o Options) (*Report, error) {
	// The clients share the cores with the servers, so what they spend hides the difference between those.
	defer debug.SetGCPercent(debug.SetGCPercent(clientGCPercent))
	r := runner{o, &Report{Cores: runtime.NumCPU(), Rounds: o.Rounds, RoundSeconds: o.Duration.Seconds()}}
	for _, e := range o.Experiments {
		for _, nodes := range e.Nodes {
			if err := r.run(ctx, e, nodes); err != nil {
				return r.report, err
			}
		}
	}
	return r.report, nil
}

func (r *runner) run(ctx context.Context, e Experiment, nodes int) error {
	if slices.Contains(e.Workloads, setsWorkload) {
		return r.converge(ctx, e, nodes)
	}
	ycsb := slices.DeleteFunc(slices.Clone(e.Workloads), func(w string) bool { return w == failoverWorkload })
	if len(ycsb) > 0 {
		if err := r.compare(ctx, e, ycsb, nodes); err != nil {
			return err
		}
	}
	if slices.Contains(e.Workloads, failoverWorkload) {
		for _, clients := range e.Clients {
			if err := r.failover(ctx, e, nodes, clients); err != nil {
				return err
			}
		}
	}
	return nil
}
