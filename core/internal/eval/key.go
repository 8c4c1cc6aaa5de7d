package eval

import (
	"math/bits"

	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Key is how states are identified under a view and a group of symmetries.
//
// A key is a list of 64-bit hashes, one for each slot or expression in the view: the least such list under any
// symmetry. The hash of a renamed value is found without building that value, so symmetry interns nothing.
type Key struct {
	slots      []int
	functions  []*Function
	symmetries []symmetry // the identity first
}

type symmetry struct {
	renaming value.Value // a function on model values
	source   []int       // by slot, where its value comes from
}

// Key compiles a view, or the whole state if view is nil. group holds functions on model values, without the identity.
func (c *Code) Key(view *Term, group []value.Value) *Key {
	k := &Key{}
	if view != nil {
		c.addToKey(k, view)
	} else {
		for slot := range c.layout.width {
			k.slots = append(k.slots, slot)
		}
	}
	for _, renaming := range append([]value.Value{value.EmptySeq}, group...) {
		s := symmetry{renaming, make([]int, c.layout.width)}
		for _, root := range c.layout.roots {
			s.move(root, root)
		}
		k.symmetries = append(k.symmetries, s)
	}
	return k
}

func (c *Code) addToKey(k *Key, t *Term) {
	switch t.op {
	case tla.Tuple, opRecord:
		for _, arg := range t.args {
			c.addToKey(k, arg)
		}
	case opVar:
		for root, slot := c.layout.roots[t.slot], 0; slot < root.hi-root.lo; slot++ {
			k.slots = append(k.slots, root.lo+slot)
		}
	default:
		k.functions = append(k.functions, c.Function(c.program.keep(t, nil, mode{})))
	}
}

func (s symmetry) move(from, to *part) {
	s.source[to.lo] = from.lo
	for _, child := range from.parts {
		s.move(child, to.child(renamed(child.path[len(child.path)-1], s.renaming)))
	}
}

func renamed(v, renaming value.Value) value.Value {
	return value.Rewrite(v, func(leaf value.Value) value.Value { return renamedLeaf(leaf, renaming) })
}

func renamedLeaf(leaf, renaming value.Value) value.Value {
	if leaf.Kind() == value.KindModel {
		if other, found := value.Lookup(renaming, leaf); found {
			return other
		}
	}
	return leaf
}

func symmetric(v value.Value, group []value.Value) bool {
	for _, renaming := range group {
		if !value.Equal(v, renamed(v, renaming)) {
			return false
		}
	}
	return true
}

func scramble(h uint64) uint64 {
	h = (h ^ h>>30) * 0xbf58476d1ce4e5b9
	h = (h ^ h>>27) * 0x94d049bb133111eb
	return h ^ h>>31
}

// renamedHash adds up the hashes of a value's parts, since renaming changes their order.
func renamedHash(v, renaming value.Value) uint64 {
	sum := uint64(v.Kind())
	switch {
	case v.Kind() == value.KindSet:
		for _, x := range value.Elements(v) {
			sum += scramble(renamedHash(x, renaming))
		}
	case v.Kind() != value.KindFunction:
		return value.Hash(renamedLeaf(v, renaming))
	case value.IsSequence(v):
		for i, x := range value.Items(v) {
			sum += entryHash(value.Hash(value.Int(int64(i+1))), renamedHash(x, renaming))
		}
	default:
		keys := value.Elements(value.Domain(v))
		for i, x := range value.Results(v) {
			sum += entryHash(renamedHash(keys[i], renaming), renamedHash(x, renaming))
		}
	}
	return scramble(sum)
}

func entryHash(key, result uint64) uint64 {
	return scramble(scramble(key) + bits.RotateLeft64(result, 17))
}

// keyer is a machine's working memory for keys.
type keyer struct {
	hashes []knownHash // a cache, indexed by a hash of what is asked
	values []value.Value
	best   []uint64
	words  []uint32
}

type knownHash struct{ asked, hash uint64 }

const knownHashBits = 17

// component returns the i-th hash of the key of s under one symmetry.
func (m *Machine) component(k *Key, number, i int, s []uint32) uint64 {
	symmetry := &k.symmetries[number]
	if i >= len(k.slots) {
		if len(k.symmetries) == 1 {
			return value.Hash(m.keyer.values[i-len(k.slots)])
		}
		return renamedHash(m.keyer.values[i-len(k.slots)], symmetry.renaming)
	}
	id := s[symmetry.source[k.slots[i]]]
	if len(k.symmetries) == 1 {
		return uint64(id)
	}
	asked := uint64(number+1)<<32 | uint64(id)
	known := &m.keyer.hashes[asked*0x9e3779b97f4a7c15>>(64-knownHashBits)]
	if known.asked != asked {
		*known = knownHash{asked, renamedHash(m.code.values.value(id&^irregular), symmetry.renaming) + uint64(id/irregular)}
	}
	return known.hash
}

// Key returns what identifies s. It lasts until the next call.
func (m *Machine) Key(k *Key, s []uint32) ([]uint32, error) {
	w := &m.keyer
	if w.best == nil {
		w.best, w.values = make([]uint64, len(k.slots)+len(k.functions)), make([]value.Value, len(k.functions))
		w.hashes = make([]knownHash, min(len(k.symmetries)-1, 1)<<knownHashBits)
	}
	for i, f := range k.functions {
		var err error
		if w.values[i], err = m.Value(f, s); err != nil {
			return nil, err
		}
	}
	for number := range k.symmetries {
		less := number == 0
		for i, least := range w.best {
			hash := m.component(k, number, i, s)
			if less = less || hash < least; less {
				w.best[i] = hash
			} else if hash > least {
				break
			}
		}
	}
	w.words = w.words[:0]
	for _, hash := range w.best {
		w.words = append(w.words, uint32(hash), uint32(hash>>32))
	}
	return w.words, nil
}
