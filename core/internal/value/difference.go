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
		return Tuple(Int(ofMap), Tuple(cleared...), Value{o: m.puts})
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
