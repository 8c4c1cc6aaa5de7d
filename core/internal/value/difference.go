package value

// The first item of a difference.
const (
	wholly = iota
	ofSequence
	ofMap
)

// Difference describes v by how it differs from the store that it is a view of, or else in full. It loads nothing.
func Difference(v Value) Value {
	if seq := v.storedSeq(); seq != nil {
		dropped, kept, tail := SeqChange(v, seq.source)
		return Tuple(Int(ofSequence), Int(int64(dropped)), Int(int64(kept)), Tuple(tail...))
	}
	if m := v.storedMap(); m != nil {
		var cleared []Value
		for r := range m.cleared.All() {
			cleared = append(cleared, Tuple(String(r.Lo), String(r.Hi)))
		}
		return Tuple(Int(ofMap), Tuple(cleared...), Value{o: m.sorted()})
	}
	return Tuple(Int(wholly), v)
}

// Patch returns the value that Difference described, given what its store held.
func Patch(stored, difference Value) Value {
	item := func(i int64) Value { return difference.At(Int(i)) }
	switch item(1).Int() {
	case ofSequence:
		return Concat(SubSeq(stored, item(2).Int()+1, Add(item(2).Int(), item(3).Int())), item(4))
	case ofMap:
		for _, r := range Items(item(2)) {
			stored = MapDeleteRange(stored, Range{r.At(Int(1)).Text(), r.At(Int(2)).Text()})
		}
		for key := range All(Domain(item(3))) {
			stored = MapPut(stored, key, item(3).At(key))
		}
		return stored
	}
	return item(2)
}

// EqualRelatives is Equal for two large values that were made from one. It costs about as much as they changed.
func EqualRelatives(a, b Value) bool {
	x, y := a.o, b.o
	if x.kind != y.kind || x.items.tree == nil || y.items.tree == nil || x.items.len() != y.items.len() {
		return Equal(a, b)
	}
	if x.domain != y.domain && (x.domain == nil || y.domain == nil || !EqualRelatives(Value{o: x.domain}, Value{o: y.domain})) {
		return false
	}
	return x.items.tree.occursAt(y.items.tree, 0)
}

// occursAt reports whether the items of r are those of other from an offset on.
func (r *rope) occursAt(other *rope, offset int) bool {
	switch {
	case r == other:
		return true
	case other.height > 0 && offset+r.size <= other.left.size:
		return r.occursAt(other.left, offset)
	case other.height > 0 && offset >= other.left.size:
		return r.occursAt(other.right, offset-other.left.size)
	case r.height > 0:
		return r.left.occursAt(other, offset) && r.right.occursAt(other, offset+r.left.size)
	}
	for i, item := range r.leaf {
		if !Equal(item, other.at(offset+i)) {
			return false
		}
	}
	return true
}
