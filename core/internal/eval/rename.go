package eval

import (
	"math/bits"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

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

// renamer finds a value's row: its hash under each symmetry. A row lasts until the next call.
type renamer struct {
	group        []value.Value
	values       *interner
	byID, byHash rowCache
	scratch      [][]uint64 // two rows for each value that is being hashed
	depth        int
}

// rowCache holds rows, each after its tag. A row replaces whichever had its place.
type rowCache struct {
	words        []uint64
	stride, mask uint64
}

func newRowCache(length, maxWords int) rowCache {
	const minRows, maxRows = 64, 1 << 17
	rows := 1 << (bits.Len(uint(min(max(maxWords/length, minRows), maxRows))) - 1)
	return rowCache{make([]uint64, rows*(length+1)), uint64(length + 1), uint64(rows - 1)}
}

func (c *rowCache) entry(tag uint64) []uint64 {
	at := (tag & c.mask) * c.stride
	return c.words[at : at+c.stride]
}

func newRenamer(group []value.Value, values *interner) *renamer {
	return &renamer{group: group, values: values, byID: newRowCache(len(group), 4<<20), byHash: newRowCache(len(group), 1<<18)}
}

func (r *renamer) ofID(id uint32) []uint64 {
	tag := uint64(id) + 1
	entry := r.byID.entry(tag)
	if entry[0] != tag {
		for i, hash := range r.of(r.values.value(id &^ irregular)) {
			entry[i+1] = hash + uint64(id/irregular)
		}
		entry[0] = tag
	}
	return entry[1:]
}

func (r *renamer) of(v value.Value) []uint64 {
	tag := value.Hash(v) | 1<<63
	entry := r.byHash.entry(tag)
	if entry[0] == tag {
		return entry[1:]
	}
	row := entry[1:]
	if v.Kind() >= value.KindSet {
		for i, sum := range r.sumOfParts(v) {
			row[i] = scramble(sum + uint64(v.Kind()))
		}
	} else {
		for i, renaming := range r.group {
			row[i] = value.Hash(renamedLeaf(v, renaming))
		}
	}
	entry[0] = tag
	return row
}

// sumOfParts adds up the hashes of a set's elements or a function's entries, since renaming changes their order.
func (r *renamer) sumOfParts(v value.Value) []uint64 {
	if r.depth == len(r.scratch) {
		r.scratch = append(r.scratch, make([]uint64, 2*len(r.group)))
	}
	sums, keys := r.scratch[r.depth][:len(r.group)], r.scratch[r.depth][len(r.group):]
	clear(r.scratch[r.depth])
	r.depth++
	var domain value.Value
	var parts []value.Value
	if v.Kind() == value.KindSet {
		parts = value.Elements(v)
	} else {
		domain, parts = value.Domain(v), value.Results(v)
	}
	for n, part := range parts {
		if !domain.Absent() {
			copy(keys, r.of(value.Nth(domain, int64(n))))
		}
		for i, hash := range r.of(part) {
			sums[i] += scramble(keys[i]*0x9e3779b97f4a7c15 + bits.RotateLeft64(hash, 17))
		}
	}
	r.depth--
	return sums
}
