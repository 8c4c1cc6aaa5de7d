package search

import (
	"context"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/liveness"
)

// processAtoms say of a state that a process can step, and that it can step or has finished.
type processAtoms struct{ enabled, free *liveness.Formula }

// watch has the graph's letters record what partialDeadlock needs.
func (t *temporal) watch(processes []Process) {
	if len(processes) == 0 {
		return
	}
	t.cutAtom, t.atoms = t.atoms, t.atoms+1
	for _, p := range processes {
		enabled := t.atom(&t.states, p.Enabled, nil)
		atoms := processAtoms{enabled, enabled}
		if p.Done != 0 {
			atoms.free = t.logic.Or(enabled, t.atom(&t.states, p.Done, nil))
		}
		t.processes = append(t.processes, atoms)
	}
}

// partialDeadlock looks in the whole graph for a process that is stuck for good while another can step.
// One that only the steps beyond the constraints could free leaves the question open.
func (b *breadthFirst) partialDeadlock() *Finding {
	if len(b.plan.Processes) == 0 {
		return nil
	}
	logic := &b.temporal.logic
	open, err := b.firstStuck(logic.Or())
	if err == nil && open.processes == nil {
		return nil
	}
	certain := open
	if err == nil && slices.ContainsFunc(b.checkers, func(c *checker) bool { return c.cut }) {
		certain, err = b.firstStuck(logic.Atom(b.temporal.cutAtom))
	}
	switch {
	case err != nil:
		return cutShort(err)
	case certain.processes != nil:
		return b.withStuck(&Finding{Verdict: Deadlock}, certain)
	}
	return b.withStuck(&Finding{Verdict: Incomplete, Message: "a constraint hides whether there is a partial deadlock"}, open)
}

// stuckAt is a state, and the processes that never step again from it.
type stuckAt struct {
	node      int
	processes []int
}

// firstStuck finds the earliest state in which some process can step, and from which another reaches neither a state
// in which it is free nor one that satisfies excuse. States are numbered breadth-first, so no trace is shorter.
func (b *breadthFirst) firstStuck(excuse *liveness.Formula) (first stuckAt, _ error) {
	logic := &b.temporal.logic
	anyEnabled := logic.Or()
	for _, p := range b.temporal.processes {
		anyEnabled = logic.Or(anyEnabled, p.enabled)
	}
	running := b.statesWhere(anyEnabled)
	first.node = len(running) - 1
	for i, p := range b.temporal.processes {
		if b.ctx.Err() != nil {
			return first, context.Cause(b.ctx)
		}
		hopeful := b.statesWhere(logic.Or(p.free, excuse))
		b.graph.MarkAncestors(hopeful)
		for node := 0; node <= first.node; node++ {
			if running[node] && !hopeful[node] {
				if node < first.node {
					first = stuckAt{node: node}
				}
				first.processes = append(first.processes, i)
			}
		}
	}
	return first, nil
}

// statesWhere evaluates a formula of state atoms, which every edge from a state has alike.
func (b *breadthFirst) statesWhere(f *liveness.Formula) []bool {
	holds := make([]bool, len(b.graph.Edges))
	for node, edges := range b.graph.Edges {
		holds[node] = f.Holds(b.graph.Letters[edges[0].Letter])
	}
	return holds
}

func (b *breadthFirst) withStuck(found *Finding, at stuckAt) *Finding {
	if found = b.withPath(found, uint32(at.node)); found.Trace != nil {
		found.Stuck = at.processes
	}
	return found
}
