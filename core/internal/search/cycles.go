package search

import (
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/liveness"
)

// numberWinners stores the numbers of a chunk's new states, for edges to refer to.
func (b *breadthFirst) numberWinners(c *chunk) {
	number := c.firstWinner
	for _, next := range c.candidates {
		if !next.repeat {
			*b.seen.number(next.fingerprint) = number
			number++
		}
	}
}

// addEdges adds a batch's states to the graph, now that all their successors have numbers.
func (b *breadthFirst) addEdges(batch []*chunk) *Finding {
	b.graph.Edges = append(b.graph.Edges, make([][]liveness.Edge, int(b.expanded)-len(b.graph.Edges))...)
	_, found := b.inParallel(len(batch), func(_, i int) *Finding {
		c := batch[i]
		steps, edges := c.steps, make([]liveness.Edge, len(c.steps))
		for n, degree := range c.degrees {
			from := c.first + uint32(n)
			for j, step := range steps[:degree] {
				edges[j] = liveness.Edge{To: from, Letter: step.letter}
				if step.to != 0 {
					edges[j].To = *b.seen.number(step.to)
				}
			}
			b.graph.Edges[from], edges, steps = edges[:degree], edges[degree:], steps[degree:]
		}
		return nil
	})
	return found
}

func (b *breadthFirst) checkLiveness() *Finding {
	b.update(func(f *Figures) { f.InLiveness = true })
	defer b.update(func(f *Figures) { f.InLiveness = false })
	b.graph.Letters = b.alphabet.letters
	faults := b.temporal.faults
	lassos := make([]*liveness.Lasso, len(faults))
	first, found := b.inParallel(len(faults), func(_, i int) (found *Finding) {
		lassos[i], found = b.findFault(&b.graph, faults[i])
		return found
	})
	if found != nil && found.Verdict == Incomplete && b.next.states == 0 {
		found.Message += " while liveness was being checked; all else holds of every state"
	}
	if found == nil || found.Verdict != Liveness {
		return found
	}
	nodes, loop := withoutStuttering(lassos[first])
	path := make([]fingerprint, len(nodes))
	for i, node := range nodes {
		var err error
		if path[i], _, err = b.trail.entry(node); err != nil {
			return found.withoutTrace(err)
		}
	}
	return b.withLasso(found, path, loop)
}

func (r *run) findFault(graph *liveness.Graph, f fault) (*liveness.Lasso, *Finding) {
	lasso, err := graph.Find(r.ctx, f.Case)
	switch {
	case err != nil:
		return nil, cutShort(err)
	case lasso == nil:
		return nil, nil
	}
	return lasso, &Finding{Verdict: Liveness, Property: f.property.Name, Pos: f.property.Pos}
}

// withoutStuttering lists a lasso's nodes, of which nodes[loop] follows the last. No TLA+ formula can tell the result
// from the lasso itself.
func withoutStuttering(lasso *liveness.Lasso) (nodes []uint32, loop int) {
	nodes = []uint32{lasso.Start}
	follow := func(edges []liveness.Edge) {
		for _, edge := range edges {
			if edge.To != nodes[len(nodes)-1] {
				nodes = append(nodes, edge.To)
			}
		}
	}
	follow(lasso.Prefix)
	loop = len(nodes) - 1
	follow(lasso.Loop)
	if loop == len(nodes)-1 {
		return nodes, loop
	}
	nodes = nodes[:len(nodes)-1]
	// The prefix may already have gone part of the way round.
	for loop > 0 && nodes[loop-1] == nodes[len(nodes)-1] {
		nodes, loop = nodes[:len(nodes)-1], loop-1
	}
	return nodes, loop
}

// withLasso gives a finding the trace through path and back to path[loop].
func (r *run) withLasso(found *Finding, path []fingerprint, loop int) *Finding {
	steps := path
	if loop < len(path)-1 {
		steps = append(slices.Clone(path), path[loop])
	}
	moves, err := r.retrace(steps)
	if err != nil {
		return found.withoutTrace(err)
	}
	found.Trace, found.Loop, found.LoopAction = moves[:len(path)], loop, moves[len(moves)-1].Action
	return found
}
