package liveness

import "slices"

// lasso returns a shortest path to an accepted component, and a short cycle in it that grants all that it requests.
func (p *product) lasso(r *region) *Lasso {
	inside := newBits(len(p.nodes))
	for _, v := range r.nodes {
		inside.add(int(v))
	}
	entry := r.nodes[0]
	found := &Lasso{}
	found.Start, found.Prefix = p.pathFromStart(entry)

	// Granting only what the cycle itself requests can stay local, but each detour may request more. So both are tried.
	found.Loop = p.cycle(inside, r.forbidden, entry, p.tableau.constant)
	if thorough := p.cycle(inside, r.forbidden, entry, r.granted); len(thorough) < len(found.Loop) {
		found.Loop = thorough
	}
	return found
}

// cycle goes from entry to the nearest arc that grants something wanted or requested, until all is granted, and back.
func (p *product) cycle(inside, forbidden bits, entry uint32, wanted bits) (edges []Edge) {
	unmet, granted := slices.Clone(wanted), newBits(p.tableau.size)
	for at := entry; len(edges) == 0 || at != entry || !unmet.empty(); {
		goal := func(a arc) bool { return a.move.grants.meets(unmet) }
		if unmet.empty() {
			goal = func(a arc) bool { return a.to == entry }
		}
		for _, a := range p.pathWithin(inside, forbidden, at, goal) {
			edges, at = append(edges, a.edge), a.to
			unmet.addAll(a.move.requests)
			granted.addAll(a.move.grants)
		}
		unmet.removeAll(granted)
	}
	return edges
}

func (p *product) pathFromStart(v uint32) (start uint32, path []Edge) {
	for ; p.nodes[v].parent != none; v = p.nodes[v].parent {
		arcs := p.arcs(p.nodes[v].parent, nil, nil)
		path = append(path, arcs[slices.IndexFunc(arcs, func(a arc) bool { return a.to == v })].edge)
	}
	slices.Reverse(path)
	return p.nodes[v].node, path
}

// pathWithin returns a shortest path inside a component that ends with a goal arc. The component has one.
func (p *product) pathWithin(inside, forbidden bits, from uint32, goal func(arc) bool) []arc {
	type visit struct {
		arc    arc
		parent int
	}
	visits := []visit{{arc: arc{to: from}}}
	seen := newBits(len(p.nodes))
	seen.add(int(from))
	var buffer []arc
	for i := 0; ; i++ {
		buffer = p.arcs(visits[i].arc.to, forbidden, buffer)
		for _, a := range buffer {
			switch {
			case !inside.has(int(a.to)):
			case goal(a):
				path := []arc{a}
				for ; i > 0; i = visits[i].parent {
					path = append(path, visits[i].arc)
				}
				slices.Reverse(path)
				return path
			case !seen.has(int(a.to)):
				seen.add(int(a.to))
				visits = append(visits, visit{a, i})
			}
		}
	}
}
