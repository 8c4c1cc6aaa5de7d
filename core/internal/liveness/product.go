package liveness

import "context"

// product is the graph and the tableau run in step. Its arcs are recomputed when needed, since storing them would
// take several times the graph's memory.
type product struct {
	graph   *Graph
	tableau *tableau
	nodes   []productNode // in breadth-first order, so a lower number is no further from a start
	pages   [][]*page     // by tableau state, then by graph node
}

type productNode struct{ node, state, parent uint32 }

const (
	pageSize = 256
	none     = ^uint32(0)
	// pollEvery is how many nodes pass between looks at the context.
	pollEvery = 1 << 12
)

// page holds product numbers plus one. Most tableau states meet few graph nodes, so pages are made on demand.
type page [pageSize]uint32

type arc struct {
	to   uint32
	edge Edge
	move *move
}

// number returns the product node for a graph node and tableau state, adding it under parent if it is new.
func (p *product) number(node, state, parent uint32) uint32 {
	for int(state) >= len(p.pages) {
		p.pages = append(p.pages, make([]*page, len(p.graph.Edges)/pageSize+1))
	}
	found := p.pages[state][node/pageSize]
	if found == nil {
		found = new(page)
		p.pages[state][node/pageSize] = found
	}
	if found[node%pageSize] == 0 {
		p.nodes = append(p.nodes, productNode{node, state, parent})
		found[node%pageSize] = uint32(len(p.nodes))
	}
	return found[node%pageSize] - 1
}

// arcs fills buffer with the arcs from v that request nothing forbidden.
func (p *product) arcs(v uint32, forbidden bits, buffer []arc) []arc {
	buffer = buffer[:0]
	from := p.nodes[v]
	for _, edge := range p.graph.Edges[from.node] {
		if int(edge.To) >= len(p.graph.Edges) {
			continue
		}
		moves := p.tableau.moves(from.state, edge.Letter)
		for i := range moves {
			if m := &moves[i]; !m.requests.meets(forbidden) {
				buffer = append(buffer, arc{p.number(edge.To, m.to, v), edge, m})
			}
		}
	}
	return buffer
}

func (p *product) explore(ctx context.Context) error {
	for node := range min(p.graph.Initial, len(p.graph.Edges)) {
		p.number(uint32(node), 0, none)
	}
	var buffer []arc
	for v := 0; v < len(p.nodes); v++ {
		if v%pollEvery == 0 && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		buffer = p.arcs(uint32(v), nil, buffer)
	}
	return nil
}
