// Package trace holds the record of a running cluster against its specs and contracts.
//
// Each logged step must be a path through its label, in the spec as written and with the checker's evaluator. What it
// read from a link or a port must be what another step wrote. What a node holds after a restart must be what a commit
// left. And the events at each end of each link, over all nodes, must be a behaviour of that end's whole contract.
//
// That needs one order of all steps. It follows the clocks, except that a read always waits for its write. Any such
// order is a behaviour of the specs, so clocks that disagree cannot make a sound cluster fail.
package trace

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/record"
)

// Check reads the folder that compose --record wrote. An error says that it cannot be checked.
func Check(ctx context.Context, dir string) (*Report, error) {
	c, err := open(ctx, dir)
	if err != nil {
		return nil, err
	}
	for _, n := range c.nodes {
		next, stop := iter.Pull2(record.Read(n.dir, n.length))
		defer stop()
		n.next = next
		if err := n.advance(); err != nil {
			return nil, err
		}
	}
	misfit, err := replay(ctx, slices.Clone(c.nodes))
	if err != nil {
		return nil, err
	}
	report := c.report(misfit)
	if misfit == nil && !slices.ContainsFunc(report.Modules, func(m Module) bool { return m.Steps > 0 }) {
		return nil, fmt.Errorf("%s holds no step, so there is nothing to check", dir)
	}
	return report, nil
}

// replay returns the first entry that does not fit, or nil.
//
// A read of something that was never written shows only when all else has stopped. So after a misfit, messages
// go on being passed, unjudged, for as long as an earlier step still waits.
func replay(ctx context.Context, nodes []*node) (first *Misfit, err error) {
	for ctx.Err() == nil {
		nodes = slices.DeleteFunc(nodes, func(n *node) bool { return n.entry == nil })
		slices.SortStableFunc(nodes, func(a, b *node) int { return cmp.Compare(a.time, b.time) })
		due := slices.IndexFunc(nodes, (*node).due)
		if due < 0 || first != nil && nodes[due].time >= first.Time.UnixNano() {
			return first, nil
		}
		ready := slices.IndexFunc(nodes, (*node).receive)
		if ready < 0 {
			return nodes[due].misfit(nodes[due].unwritten()), nil
		}
		n := nodes[ready]
		if err := n.take(first == nil); err != nil && first == nil {
			first = n.misfit(err)
		}
		if err := n.advance(); err != nil {
			return nil, err
		}
	}
	return nil, ctx.Err()
}
