package value

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
)

func numbers(from, count int) []Value {
	items := make([]Value, count)
	for i := range items {
		items[i] = Int(int64(from + i))
	}
	return items
}

func TestVecMatchesSlicesAndOldVersionsLast(t *testing.T) {
	type version struct {
		got  vec
		want []Value
	}
	seeded(t, 20, func(t *testing.T, r *rand.Rand) {
		start := numbers(0, pick(r, 0, leafSize, 2000))
		versions := []version{{vec{flat: start}, slices.Clone(start)}}
		for step := range 400 {
			old, other := versions[max(0, len(versions)-1-r.IntN(3))], pick(r, versions...)
			x, lo := Int(int64(-step)), r.IntN(len(old.want)+1)
			hi := lo + r.IntN(len(old.want)-lo+1)
			next := version{old.got.insert(lo, x), slices.Insert(slices.Clone(old.want), lo, x)}
			switch op := r.IntN(10); {
			case op == 0:
				next = version{old.got.sub(lo, hi), old.want[lo:hi]}
			case op == 1:
				next = version{old.got.cut(lo, hi), slices.Concat(old.want[:lo], old.want[hi:])}
			case op <= 4 && len(old.want) < 3000:
				next = version{old.got.concat(other.got), slices.Concat(old.want, other.want)}
			case op == 5 && lo < hi:
				next = version{old.got.set(lo, x), slices.Replace(slices.Clone(old.want), lo, lo+1, x)}
			}
			versions = append(versions, next)
		}
		for i, v := range versions {
			if n := len(v.want); !slices.Equal(v.got.slice(), v.want) || v.got.len() != n || n > 0 && v.got.at(n/3) != v.want[n/3] {
				t.Fatalf("version %d is %v, want %v", i, v.got.slice(), v.want)
			}
			if tree := v.got.tree; tree != nil && (tree.size <= leafSize || tree.height > 2*bits.Len(uint(tree.size))) {
				t.Fatalf("version %d is a tree of %d items and height %d", i, tree.size, tree.height)
			}
		}
	})
}

func TestAnUpdateCopiesLittleOfALargeValue(t *testing.T) {
	const size, updates, limit = 200_000, 2000, 16 << 10
	var keys []Value
	for i := range size {
		keys = append(keys, String(fmt.Sprintf("%07d", i)))
	}
	seq, set, table := Tuple(numbers(0, size)...), SortedSet(numbers(0, size)), Function(SortedSet(keys), numbers(0, size))
	for name, c := range map[string]struct {
		v      Value
		update func(v Value, i int64) Value
	}{
		"queue":  {seq, func(v Value, i int64) Value { return Append(Tail(v), Int(i)) }},
		"except": {seq, func(v Value, i int64) Value { return Except(v, Int(i*97+1), True) }},
		"union":  {set, func(v Value, i int64) Value { return Union(v, SetOf(Int(-i))) }},
		"minus":  {set, func(v Value, i int64) Value { return Minus(v, SetOf(Int(i*97))) }},
		"choose": {set, func(v Value, _ int64) Value {
			for least := range All(v) {
				return Minus(v, SetOf(least))
			}
			return v
		}},
		"merge": {table, func(v Value, i int64) Value { return Merge(Single(String(fmt.Sprint(i)), True), v) }},
		"delete": {table, func(v Value, i int64) Value {
			return MapDeleteRange(v, Range{keys[i*97].Text(), keys[i*97+9].Text()})
		}},
		"stored delete": {StoredMap(&mapSource{}), func(v Value, i int64) Value {
			return MapDeleteRange(v, Range{keys[i*97].Text(), keys[i*97+9].Text()})
		}},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		for i := range int64(updates) {
			c.v = c.update(c.v, i)
		}
		runtime.ReadMemStats(&after)
		if each := (after.TotalAlloc - before.TotalAlloc) / updates; each > limit {
			t.Errorf("%s allocates %d bytes an update", name, each)
		}
	}
}
