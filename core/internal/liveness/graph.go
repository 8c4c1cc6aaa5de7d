package liveness

import "context"

// Letter is the set of atoms that are true of a step.
type Letter []byte

// NewLetter returns an empty letter with room for so many atoms.
func NewLetter(atoms int) Letter { return make(Letter, (atoms+7)/8) }

// Set makes an atom true.
func (l Letter) Set(atom int) { l[atom/8] |= 1 << (atom % 8) }

func (l Letter) has(atom int) bool { return l[atom/8]>>(atom%8)&1 != 0 }

// Edge is a step to a node. Letter indexes Graph.Letters.
type Edge struct{ To, Letter uint32 }

// Graph is the part of a model explored so far. Edges to nodes past the end of Edges are ignored.
type Graph struct {
	Initial int      // paths start at the first so many nodes
	Edges   [][]Edge // by node; stuttering must be among them to be considered
	Letters []Letter
}

// Lasso is an infinite path: from Start along Prefix, then round Loop for ever.
type Lasso struct {
	Start        uint32
	Prefix, Loop []Edge
}

// Find returns a path that satisfies c, or nil if there is none. Its only error is the cause of ctx's end.
func (g *Graph) Find(ctx context.Context, c Case) (*Lasso, error) {
	p := &product{graph: g, tableau: newTableau(c, g.Letters)}
	if err := p.explore(ctx); err != nil {
		return nil, err
	}
	found, err := p.acceptedComponent(ctx, nil)
	if found == nil {
		return nil, err
	}
	return p.lasso(found), nil
}
