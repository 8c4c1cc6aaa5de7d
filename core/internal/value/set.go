package value

import (
	"iter"
	"slices"
)

// SetOf makes a set. It sorts items in place.
func SetOf(items ...Value) Value {
	ownAll(items)
	slices.SortFunc(items, Compare)
	return SortedSet(slices.CompactFunc(items, Equal))
}

// SortedSet makes a set from items that are distinct and in Compare order.
func SortedSet(items []Value) Value { return setFrom(vec{flat: items}) }

func setFrom(items vec) Value { return Value{o: &object{kind: KindSet, items: items}} }

// lazy returns a set's description, or nil if it is listed.
func (v Value) lazy() *lazySet {
	if v.o.kind != KindSet {
		v.mismatch("a set")
	}
	if v.o.view == nil {
		return nil
	}
	return v.o.view.set
}

func (v Value) elements() vec {
	if lazy := v.lazy(); lazy != nil {
		return lazy.expand().items
	}
	return v.o.items
}

// Elements returns the elements of a finite set in order. The caller must not change them.
func Elements(set Value) []Value { return set.elements().slice() }

// All yields the elements of a finite set in order, without listing an interval or copying a large set first.
func All(set Value) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if lo, hi, ok := Bounds(set); ok {
			for n := lo; n <= hi && yield(Int(n)) && n != hi; {
				n++
			}
			return
		}
		elements := set.elements()
		for i := range elements.len() {
			if !yield(elements.at(i)) {
				return
			}
		}
	}
}

// Nth returns the element of a finite set that has i elements before it.
func Nth(set Value, i int64) Value {
	if lo, _, ok := Bounds(set); ok {
		return Int(lo + i)
	}
	return set.elements().at(int(i))
}

// In is x \in set.
func In(x, set Value) bool {
	if lazy := set.lazy(); lazy != nil {
		return lazy.contains(x)
	}
	_, found := set.o.items.search(x)
	return found
}

// TupleIn is In(Tuple(items...), set). It does not keep items, and seldom builds the tuple.
func TupleIn(items []Value, set Value) bool {
	if set.lazy() != nil {
		return In(Tuple(slices.Clone(items)...), set)
	}
	for lo, hi := 0, set.o.items.len(); lo < hi; {
		mid := int(uint(lo+hi) >> 1)
		x := set.o.items.at(mid)
		var order int
		if x.o.kind == KindFunction && x.o.domain == nil && x.o.view == nil {
			if order = x.o.items.len() - len(items); order == 0 {
				order = compareItems(x.o.items.slice(), items)
			}
		} else {
			order = Compare(x, Tuple(slices.Clone(items)...))
		}
		switch {
		case order == 0:
			return true
		case order < 0:
			lo = mid + 1
		default:
			hi = mid
		}
	}
	return false
}

// Cardinality returns the size of a finite set.
func Cardinality(set Value) int64 {
	if lazy := set.lazy(); lazy != nil {
		return lazy.count()
	}
	return int64(set.o.items.len())
}

// IsFinite is IsFiniteSet(set).
func IsFinite(set Value) bool {
	lazy := set.lazy()
	return lazy == nil || lazy.finite()
}

// SubsetEq is a \subseteq b.
func SubsetEq(a, b Value) bool {
	b.lazy()
	if a == b {
		return true
	}
	for x := range All(a) {
		if !In(x, b) {
			return false
		}
	}
	return true
}

// Union is a \cup b.
func Union(a, b Value) Value {
	if !cheap(a) || !cheap(b) {
		return describe(&lazySet{form: union, parts: []Value{a, b}})
	}
	return listedUnion(a, b)
}

func listedUnion(a, b Value) Value {
	xs, ys := a.elements(), b.elements()
	if xs.len() < ys.len() {
		a, xs, ys = b, ys, xs
	}
	if ys.len() > 1 && ys.len()*leafSize > xs.len() {
		return SortedSet(mergeSorted(xs.slice(), ys.slice()))
	}
	before := xs.len()
	for _, y := range ys.slice() {
		if i, found := xs.search(y); !found {
			xs = xs.insert(i, y)
		}
	}
	if xs.len() == before {
		return a
	}
	return setFrom(xs)
}

func mergeSorted(xs, ys []Value) []Value {
	merged := make([]Value, 0, len(xs)+len(ys))
	for len(xs) > 0 && len(ys) > 0 {
		switch order := Compare(xs[0], ys[0]); {
		case order < 0:
			merged, xs = append(merged, xs[0]), xs[1:]
		case order > 0:
			merged, ys = append(merged, ys[0]), ys[1:]
		default:
			ys = ys[1:]
		}
	}
	return append(append(merged, xs...), ys...)
}

// Intersect is a \cap b.
func Intersect(a, b Value) Value {
	if cheap(b) && (!cheap(a) || Cardinality(b) < Cardinality(a)) || IsFinite(b) && !IsFinite(a) {
		a, b = b, a
	}
	if !cheap(a) {
		return describe(&lazySet{form: intersection, parts: []Value{a, b}})
	}
	return Filter(a, func(x Value) bool { return In(x, b) })
}

// Minus is a \ b.
func Minus(a, b Value) Value {
	if few := cheap(b); !cheap(a) {
		return describe(&lazySet{form: difference, parts: []Value{a, b}})
	} else if !few || Cardinality(b)*leafSize > Cardinality(a) {
		return Filter(a, func(x Value) bool { return !In(x, b) })
	}
	xs := a.elements()
	for y := range All(b) {
		if i, found := xs.search(y); found {
			xs = xs.cut(i, i+1)
		}
	}
	return setFrom(xs)
}

// BigUnion is UNION sets.
func BigUnion(sets Value) Value { return UnionOf(Elements(sets)) }

// UnionOf is the union of several sets, which unlike the elements of a set need no comparing.
func UnionOf(sets []Value) Value {
	all := EmptySet
	for _, set := range sets {
		all = Union(all, set)
	}
	return all
}

// Filter is {x \in set : keep(x)} for a finite set. It does not hold on to keep.
func Filter(set Value, keep func(Value) bool) Value {
	kept := make([]Value, 0, maxInline)
	for x := range All(set) {
		if keep(x) {
			kept = append(kept, x)
		}
	}
	if len(kept) == 0 {
		return EmptySet
	}
	return filled(KindSet, nil, kept)
}
