package liveness

import (
	"context"
	"slices"
)

// region is a set of product nodes, with the arcs among them that request nothing forbidden.
type region struct {
	nodes     []uint32 // in order
	forbidden bits
	granted   bits // by its arcs, once it is accepted
}

// componentSearch looks for a strongly connected region that grants all that it requests. A component that does not
// may still hold a smaller one that does, so it is searched again without the arcs that make the unmet requests.
type componentSearch struct {
	*product
	marks   []mark
	regions uint32
	pending []region
	best    *region // the accepted component nearest to a start
	entry   uint32  // its lowest node
	// accepted, if not nil, is told of every accepted component, and then best stays nil.
	accepted func(nodes []uint32)

	buffer           []arc
	requests, grants bits
}

// mark is what the search knows of a node. The two parts are together so that they cost one cache miss.
type mark struct {
	region uint32
	order  uint32 // when Tarjan's walk reached the node; zero if it has not
}

func (p *product) acceptedComponent(ctx context.Context, each func(nodes []uint32)) (*region, error) {
	s := componentSearch{
		product: p, marks: make([]mark, len(p.nodes)), regions: 1, accepted: each,
		entry: none, requests: newBits(p.tableau.size), grants: newBits(p.tableau.size),
	}
	all := region{nodes: make([]uint32, 0, len(p.nodes)), forbidden: p.tableau.forbidden}
	passing := p.tableau.passingStates()
	for v, node := range p.nodes {
		if !passing[node.state] {
			all.nodes, s.marks[v].region = append(all.nodes, uint32(v)), s.regions
		}
	}
	if len(all.nodes) > 0 {
		s.pending = []region{all}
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
		targets, opened uint32 // how many of its targets are on their stack, and its own place on the other
	}
	var (
		frames          []frame
		targets, opened []uint32
		clock           uint32
	)
	inside := s.marks[r.nodes[0]].region
	visit := func(v uint32) {
		clock++
		s.marks[v].order = clock
		f := frame{node: v, low: clock, opened: uint32(len(opened))}
		s.buffer = s.arcs(v, r.forbidden, s.buffer)
		for _, a := range s.buffer {
			switch m := s.marks[a.to]; {
			case m.region != inside:
			case m.order == 0:
				targets, f.targets = append(targets, a.to), f.targets+1
			default:
				f.low = min(f.low, m.order)
			}
		}
		frames, opened = append(frames, f), append(opened, v)
	}
	for _, v := range r.nodes {
		s.marks[v].order = 0
	}
	for _, root := range r.nodes {
		if s.marks[root].order == 0 {
			visit(root)
		}
		for len(frames) > 0 {
			if clock%pollEvery == 0 && ctx.Err() != nil {
				return context.Cause(ctx)
			}
			top := &frames[len(frames)-1]
			if top.targets > 0 {
				w := targets[len(targets)-1]
				targets, top.targets = targets[:len(targets)-1], top.targets-1
				// A target that has been reached since is a descendant, whose low has already come up.
				if s.marks[w].order == 0 {
					visit(w)
				}
				continue
			}
			frames = frames[:len(frames)-1]
			if top.low == s.marks[top.node].order {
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
	slices.Sort(nodes) // so that the passes over them go through memory in order
	s.regions++
	for _, v := range nodes {
		s.marks[v].region = s.regions
	}
	entry := nodes[0]
	if entry >= s.entry {
		return
	}
	clear(s.requests)
	clear(s.grants)
	cyclic := false
	for _, v := range nodes {
		s.buffer = s.arcs(v, forbidden, s.buffer)
		for _, a := range s.buffer {
			if s.marks[a.to].region == s.regions {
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
	case unmet.empty() && s.accepted != nil:
		s.accepted(nodes)
	case unmet.empty():
		s.best, s.entry = &region{slices.Clone(nodes), forbidden, slices.Clone(s.grants)}, entry
	default:
		s.pending = append(s.pending, region{nodes: slices.Clone(nodes), forbidden: forbidden.union(unmet)})
	}
}
