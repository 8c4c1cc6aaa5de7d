package liveness

import (
	"context"
	"slices"
)

// region is a set of product nodes, with the arcs among them that request nothing forbidden.
type region struct {
	nodes     []uint32
	forbidden bits
	granted   bits // by its arcs, once it is accepted
}

// componentSearch looks for a strongly connected region that grants all that it requests. A component that does not
// may still hold a smaller one that does, so it is searched again without the arcs that make the unmet requests.
type componentSearch struct {
	*product
	regionOf []uint32
	regions  uint32
	order    []uint32 // when Tarjan's walk reached each node; zero if it has not
	pending  []region
	best     *region // the accepted component nearest to a start
	entry    uint32  // its lowest node

	buffer           []arc
	requests, grants bits
}

func (p *product) acceptedComponent(ctx context.Context) (*region, error) {
	all := region{nodes: make([]uint32, len(p.nodes)), forbidden: p.tableau.forbidden}
	for v := range all.nodes {
		all.nodes[v] = uint32(v)
	}
	s := componentSearch{
		product: p, regionOf: make([]uint32, len(p.nodes)), order: make([]uint32, len(p.nodes)),
		pending: []region{all}, entry: none, requests: newBits(p.tableau.size), grants: newBits(p.tableau.size),
	}
	for len(s.pending) > 0 {
		next := s.pending[len(s.pending)-1]
		s.pending = s.pending[:len(s.pending)-1]
		if err := s.split(ctx, next); err != nil {
			return nil, err
		}
	}
	return s.best, nil
}

// split is Tarjan's algorithm with explicit stacks. A finished component moves to a region of its own, so a visited
// node that is still in this region is on the stack.
func (s *componentSearch) split(ctx context.Context, r region) error {
	type frame struct {
		node, low       uint32
		targets, opened int // the heights of the two stacks when the node was reached
	}
	var (
		frames          []frame
		targets, opened []uint32
		clock           uint32
	)
	inside := s.regionOf[r.nodes[0]]
	visit := func(v uint32) {
		clock++
		s.order[v] = clock
		frames = append(frames, frame{v, clock, len(targets), len(opened)})
		opened = append(opened, v)
		s.buffer = s.arcs(v, r.forbidden, s.buffer)
		for _, a := range s.buffer {
			if a.to != v {
				targets = append(targets, a.to)
			}
		}
	}
	for _, v := range r.nodes {
		s.order[v] = 0
	}
	for _, root := range r.nodes {
		if s.order[root] == 0 {
			visit(root)
		}
		for len(frames) > 0 {
			if clock%pollEvery == 0 && ctx.Err() != nil {
				return context.Cause(ctx)
			}
			top := &frames[len(frames)-1]
			if len(targets) > top.targets {
				w := targets[len(targets)-1]
				targets = targets[:len(targets)-1]
				switch {
				case s.regionOf[w] != inside:
				case s.order[w] == 0:
					visit(w)
				default:
					top.low = min(top.low, s.order[w])
				}
				continue
			}
			frames = frames[:len(frames)-1]
			if top.low == s.order[top.node] {
				s.judge(opened[top.opened:], r.forbidden)
				opened = opened[:top.opened]
			} else {
				parent := &frames[len(frames)-1]
				parent.low = min(parent.low, top.low)
			}
		}
	}
	return nil
}

// judge accepts a component, rejects it, or queues it for another look.
func (s *componentSearch) judge(nodes []uint32, forbidden bits) {
	s.regions++
	for _, v := range nodes {
		s.regionOf[v] = s.regions
	}
	entry := slices.Min(nodes)
	if entry >= s.entry {
		return
	}
	clear(s.requests)
	clear(s.grants)
	cyclic := false
	for _, v := range nodes {
		s.buffer = s.arcs(v, forbidden, s.buffer)
		for _, a := range s.buffer {
			if s.regionOf[a.to] == s.regions {
				cyclic = true
				s.requests.addAll(a.move.requests)
				s.grants.addAll(a.move.grants)
			}
		}
	}
	unmet := s.requests
	unmet.removeAll(s.grants)
	switch {
	case !cyclic || unmet.meets(s.tableau.constant):
	case unmet.empty():
		s.best, s.entry = &region{slices.Clone(nodes), forbidden, slices.Clone(s.grants)}, entry
	default:
		s.pending = append(s.pending, region{nodes: slices.Clone(nodes), forbidden: forbidden.union(unmet)})
	}
}
