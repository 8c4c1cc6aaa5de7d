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

type runner struct {
	Options
	report *Report
}

// Run starts, measures and removes the clusters of each experiment. The options must be valid.
// With an error, the report holds what was finished before it.
func Run(ctx context.Context, o Options) (*Report, error) {
	r := runner{o, &Report{Cores: runtime.NumCPU(), Rounds: o.Rounds, RoundSeconds: o.Duration.Seconds()}}
	for _, e := range o.Experiments {
		for _, nodes := range e.Nodes {
			if err := r.compare(ctx, e, e.Workloads, nodes); err != nil {
				return r.report, err
			}
		}
	}
	return r.report, nil
}
