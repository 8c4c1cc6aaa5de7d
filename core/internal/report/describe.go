package report

import (
	"fmt"

	"github.com/mpcal-link/mpcal-link/core/internal/search"
)

// partialDeadlock is the property of a deadlock that leaves some processes running.
const partialDeadlock = "partial deadlock"

// Describe puts a search's result in words.
func (r *Result) Describe(model search.Model, found search.Result) {
	r.Verdict, r.Property = found.Verdict, found.Property
	r.Distinct, r.Generated, r.Depth = found.Distinct, found.Generated, found.Depth
	r.Queued, r.Runs = found.Queued, found.Runs
	for _, warning := range found.Warnings {
		r.Warnings = append(r.Warnings, At(warning.Pos, warning.Message))
	}
	r.SetTrace(model, found.Finding)

	var problem string
	switch found.Verdict {
	case search.OK:
		return
	case search.Incomplete:
		r.Remark = found.Message
		return
	case search.Error, search.Assertion:
		r.Problems = []Note{At(found.Pos, found.Message)}
		return
	case search.Deadlock:
		problem = "deadlock: no step can be taken from the last state"
		if n := len(r.Trace); n > 0 && r.Trace[n-1].Variables["pc"] != "" {
			problem += ", where pc = " + r.Trace[n-1].Variables["pc"]
		}
	case search.Assumption:
		problem = "this assumption is false"
		if found.Afterwards {
			problem = "postcondition " + found.Property + " is false"
		} else if found.Unwitnessed {
			problem = found.Property + " should be possible, but is never true"
		} else if found.Property != "" {
			problem = "assumption " + found.Property + " is false"
		}
	case search.Invariant:
		problem = "invariant " + found.Property + " is violated"
	case search.ActionProperty:
		problem = "the last step violates " + found.Property
	case search.Liveness:
		problem = "temporal property " + found.Property + " is violated"
	}
	if found.Message != "" {
		problem += "; " + found.Message
	}
	r.Problems = []Note{At(found.Pos, problem)}
}

// SetStuck names the processes that never step again, each with the label at which it waits. It comes after Describe.
func (r *Result) SetStuck(labels []search.Label) {
	format := "partial deadlock: %s is stuck for good at label %s in the last state, while others run on"
	if r.Verdict == search.Deadlock {
		r.Property = partialDeadlock
	} else {
		format = "%s never leaves label %s after the last state, unless the model goes beyond its constraints"
	}
	r.Problems = nil
	for _, label := range labels {
		r.Stuck = append(r.Stuck, Step{label.Process, label.Name, Place(label.Pos)})
		r.Problems = append(r.Problems, At(label.Pos, fmt.Sprintf(format, label.Process, label.Name)))
	}
}
