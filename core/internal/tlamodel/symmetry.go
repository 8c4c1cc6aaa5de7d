package tlamodel

import (
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// maxSymmetries bounds the group, since each of its members is tried on each state.
const maxSymmetries = 1 << 16

// symmetries returns the group that the configuration's SYMMETRY generates, without the identity.
func (b *builder) symmetries() (group []value.Value) {
	name := b.cfg.Symmetry
	if name == nil {
		return nil
	}
	t := b.term(*name, tla.ConstantLevel, "a symmetry set")
	if t == nil {
		return nil
	}
	set, err := b.program.Value(t)
	if err == nil {
		err = value.Catch(func() { group = generated(value.Elements(set)) })
	}
	if err != nil {
		b.report(name.Pos, err)
	}
	return group
}

func generated(generators []value.Value) []value.Value {
	moved := value.EmptySet
	for _, g := range generators {
		if !permutesModelValues(g) {
			value.Fail("a symmetry set must hold permutations of model values, but it holds %s", g.Brief())
		}
		moved = value.Union(moved, value.Domain(g))
	}
	identity := value.Tabulate(moved, func(x value.Value) value.Value { return x })
	group, known := []value.Value{identity}, map[string]bool{identity.String(): true}
	var needed []value.Value
	for _, g := range generators {
		if g = value.Merge(g, identity); known[g.String()] {
			continue
		}
		needed = append(needed, g)
		for i := 0; i < len(group); i++ {
			for _, step := range needed {
				product := value.Tabulate(moved, func(x value.Value) value.Value { return value.Apply(step, value.Apply(group[i], x)) })
				if text := product.String(); !known[text] {
					group, known[text] = append(group, product), true
				}
			}
			if len(group) > maxSymmetries {
				value.Fail("the symmetry set generates more than %d permutations", maxSymmetries)
			}
		}
	}
	return group[1:]
}

func permutesModelValues(f value.Value) bool {
	if f.Kind() != value.KindFunction {
		return false
	}
	results := append([]value.Value(nil), value.Results(f)...)
	for _, x := range results {
		if x.Kind() != value.KindModel {
			return false
		}
	}
	return value.Equal(value.SetOf(results...), value.Domain(f))
}
