package liveness

import "context"

// Reaching says, for each node, whether it leads to the loop of some path that satisfies one of the cases.
func (g *Graph) Reaching(ctx context.Context, cases []Case) ([]bool, error) {
	reaches := make([]bool, len(g.Edges))
	var found []uint32
	add := func(node uint32) {
		if !reaches[node] {
			reaches[node], found = true, append(found, node)
		}
	}
	for _, c := range cases {
		p := &product{graph: g, tableau: newTableau(c, g.Letters)}
		if err := p.explore(ctx); err != nil {
			return nil, err
		}
		_, err := p.acceptedComponent(ctx, func(nodes []uint32) {
			for _, v := range nodes {
				add(p.nodes[v].node)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	sources := make([][]uint32, len(g.Edges))
	for from, edges := range g.Edges {
		for _, edge := range edges {
			if !reaches[from] && int(edge.To) < len(sources) {
				sources[edge.To] = append(sources[edge.To], uint32(from))
			}
		}
	}
	for i := 0; i < len(found); i++ {
		for _, from := range sources[found[i]] {
			add(from)
		}
	}
	return reaches, nil
}
