package liveness

import "context"

// Reaching says, for each node, whether it leads to the loop of some path that satisfies one of the cases.
func (g *Graph) Reaching(ctx context.Context, cases []Case) ([]bool, error) {
	reaches := make([]bool, len(g.Edges))
	for _, c := range cases {
		p := &product{graph: g, tableau: newTableau(c, g.Letters)}
		if err := p.explore(ctx); err != nil {
			return nil, err
		}
		_, err := p.acceptedComponent(ctx, func(nodes []uint32) {
			for _, v := range nodes {
				reaches[p.nodes[v].node] = true
			}
		})
		if err != nil {
			return nil, err
		}
	}
	g.MarkAncestors(reaches)
	return reaches, nil
}

// MarkAncestors marks each node that leads to a marked one.
func (g *Graph) MarkAncestors(marked []bool) {
	var found []uint32
	sources := make([][]uint32, len(g.Edges))
	for from, edges := range g.Edges {
		if marked[from] {
			found = append(found, uint32(from))
			continue
		}
		for _, edge := range edges {
			if int(edge.To) < len(sources) {
				sources[edge.To] = append(sources[edge.To], uint32(from))
			}
		}
	}
	for i := 0; i < len(found); i++ {
		for _, from := range sources[found[i]] {
			if !marked[from] {
				marked[from], found = true, append(found, from)
			}
		}
	}
}
