package check

import (
	"context"
	"errors"
	"fmt"

	"github.com/mpcal-link/mpcal-link/core/internal/limit"
	"github.com/mpcal-link/mpcal-link/core/internal/report"
	"github.com/mpcal-link/mpcal-link/core/internal/search"
	"github.com/mpcal-link/mpcal-link/core/internal/tlamodel"
)

// Beyond these Graphviz takes minutes, and nobody can read the picture.
const (
	mostStatesDrawn = 500
	mostStepsDrawn  = 5000
)

// graph comes before the search, so that a large model is refused at once. It is nil unless it is asked for, and
// also if it meets an error or a limit, which the search is left to report.
func (c *checker) graph(ctx context.Context, j job) (*report.Graph, error) {
	if !c.Dot {
		return nil, nil
	}
	type charted struct {
		graph *report.Graph
		err   error
	}
	// A model of its own keeps the search's output, coverage and warnings as they would be without it.
	spec := *j.spec
	spec.Warnings = nil
	made, _ := limit.Await(ctx, func() charted {
		model, err := tlamodel.New(&spec, j.Config, tlamodel.Options{Derived: j.Derived, PartialDeadlock: j.partialDeadlock})
		if err != nil {
			return charted{err: err}
		}
		graph, err := search.Chart(ctx, model, mostStatesDrawn, mostStepsDrawn)
		if err != nil {
			return charted{err: err}
		}
		return charted{graph: report.NewGraph(model, graph)}
	})
	if errors.Is(made.err, search.ErrTooLarge) {
		return nil, fmt.Errorf("--dot draws at most %d states and %d steps, and this model has more; "+
			"make it smaller with --const or a CONSTRAINT, or use --html to see a counterexample alone", mostStatesDrawn, mostStepsDrawn)
	}
	return made.graph, nil
}
