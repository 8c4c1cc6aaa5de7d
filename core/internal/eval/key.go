package eval

import (
	"math/bits"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Key is how states are identified under a view and a group of symmetries.
//
// Under each symmetry a state has a hash: the sum of the hashes of its renamed slots, each times a weight for the slot
// that it moves to. Symmetric states have the same hashes in another order, so the key is a sum over them. Because
// a hash is a sum, a successor's follow from its parent's and the few slots that differ, and no state is ever renamed.
type Key struct {
	slots     []int
	functions []*Function

	group   []value.Value // functions on model values, the identity first; nil without symmetry
	weights [][]uint64    // by slot and then by symmetry; nil for a slot outside the view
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
	if len(group) == 0 {
		return k
	}
	k.group, k.weights = append([]value.Value{value.EmptySeq}, group...), make([][]uint64, c.layout.width)
	for _, slot := range k.slots {
		k.weights[slot] = make([]uint64, len(k.group))
	}
	for _, root := range c.layout.roots {
		for symmetry := 0; k.weights[root.lo] != nil && symmetry < len(k.group); symmetry++ {
			k.weigh(symmetry, root, root)
		}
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
		k.slots = append(k.slots, c.layout.slotsOf(t.slot)...)
	default:
		k.functions = append(k.functions, c.Function(c.program.keep(t, nil, mode{})))
	}
}

func weight(place int) uint64 { return scramble(uint64(place)+1) | 1 }

func (k *Key) weigh(symmetry int, from, to *part) {
	k.weights[from.lo][symmetry] = weight(to.lo)
	for _, child := range from.parts {
		k.weigh(symmetry, child, to.child(renamed(child.path[len(child.path)-1], k.group[symmetry])))
	}
}

// keyer is a machine's working memory for keys.
type keyer struct {
	words []uint32

	parent  []uint32 // the state whose successors were last asked for
	base    []uint32 // the state that terms and sums are for
	terms   [][]uint64
	sums    []uint64
	hashes  []uint64
	renamer *renamer
}

// Key returns what identifies s. It lasts until the next call.
func (m *Machine) Key(k *Key, s []uint32) ([]uint32, error) {
	w := &m.keyer
	w.words = w.words[:0]
	if k.group != nil {
		return m.symmetricKey(k, s)
	}
	for _, slot := range k.slots {
		w.words = append(w.words, s[slot])
	}
	for _, f := range k.functions {
		v, err := m.Value(f, s, nil)
		if err != nil {
			return nil, err
		}
		w.add(value.Hash(v))
	}
	return w.words, nil
}

func (w *keyer) add(hash uint64) { w.words = append(w.words, uint32(hash), uint32(hash>>32)) }

func (m *Machine) symmetricKey(k *Key, s []uint32) ([]uint32, error) {
	w := &m.keyer
	if w.renamer == nil {
		w.start(k, m.code.values, s)
	}
	if len(w.parent) > 0 {
		w.rebase(k, w.parent)
		w.parent = w.parent[:0]
	}
	hashes, base := w.hashes, w.base[:len(s)]
	copy(hashes, w.sums)
	for slot, id := range s {
		if id != base[slot] && k.weights[slot] != nil {
			row, weights, old := w.renamer.ofID(id)[:len(hashes)], k.weights[slot][:len(hashes)], w.terms[slot][:len(hashes)]
			for i := range hashes {
				hashes[i] += row[i]*weights[i] - old[i]
			}
		}
	}
	for number, f := range k.functions {
		v, err := m.Value(f, s, nil)
		if err != nil {
			return nil, err
		}
		factor := weight(len(s) + number)
		for i, hash := range w.renamer.of(v) {
			hashes[i] += hash * factor
		}
	}
	// The least hash makes up for the low bits that the sum loses when a state is its own image many times.
	sum, least := uint64(0), hashes[0]
	for _, hash := range hashes {
		hi, lo := bits.Mul64(hash, hash^0x9e3779b97f4a7c15)
		sum, least = sum+(hi^lo), min(least, hash)
	}
	w.add(sum)
	w.add(least)
	return w.words, nil
}

func (w *keyer) start(k *Key, values *interner, s []uint32) {
	w.renamer, w.sums, w.hashes = newRenamer(k.group, values), make([]uint64, len(k.group)), make([]uint64, len(k.group))
	w.base, w.terms = slices.Repeat([]uint32{noID}, len(s)), make([][]uint64, len(s))
	for _, slot := range k.slots {
		w.terms[slot] = make([]uint64, len(k.group))
	}
	w.rebase(k, s)
}

func (w *keyer) rebase(k *Key, s []uint32) {
	sums, base := w.sums, w.base[:len(s)]
	for slot, id := range s {
		if id != base[slot] && k.weights[slot] != nil {
			base[slot] = id
			row, weights, terms := w.renamer.ofID(id)[:len(sums)], k.weights[slot][:len(sums)], w.terms[slot][:len(sums)]
			for i := range sums {
				term := row[i] * weights[i]
				sums[i], terms[i] = sums[i]+term-terms[i], term
			}
		}
	}
}
