package value

import "slices"

// Tuple makes a sequence.
func Tuple(items ...Value) Value {
	ownAll(items)
	return function(nil, vec{flat: items})
}

// IsSequence reports whether v is a function on 1..n. A stored map never counts as one.
func IsSequence(v Value) bool {
	return v.o.kind == KindFunction && v.o.domain == nil && (v.o.view == nil || v.o.view.seq != nil)
}

func (v Value) sequence() vec {
	if v.o.kind != KindFunction {
		v.mismatch("a sequence")
	}
	o := v.o.listed()
	if o.domain != nil {
		v.mismatch("a sequence")
	}
	return o.items
}

// Items returns the items of a sequence. The caller must not change them.
func Items(seq Value) []Value { return seq.sequence().slice() }

// Len returns the length of a sequence, or the bytes in a string.
func Len(seq Value) int64 {
	if seq.o.kind == KindString {
		return int64(len(seq.o.text))
	}
	if stored := seq.storedSeq(); stored != nil {
		return int64(stored.len())
	}
	return int64(seq.sequence().len())
}

// Append adds an item to the end of a sequence.
func Append(seq, item Value) Value {
	if stored := seq.storedSeq(); stored != nil {
		return stored.concat(vec{flat: []Value{Own(item)}})
	}
	items := seq.sequence()
	return function(nil, items.insert(items.len(), Own(item)))
}

// Concat is a \o b, for two sequences or two strings.
func Concat(a, b Value) Value {
	if a.o.kind == KindString {
		return String(a.o.text + b.Text())
	}
	if stored := a.storedSeq(); stored != nil {
		return stored.concat(b.sequence())
	}
	switch first, second := a.sequence(), b.sequence(); {
	case second.len() == 0 && a.o.view == nil:
		return a
	case first.len() == 0 && b.o.view == nil:
		return b
	default:
		return function(nil, first.concat(second))
	}
}

// Head returns the first item of a sequence.
func Head(seq Value) Value {
	if Len(seq) == 0 {
		Fail("an empty sequence has no Head")
	}
	return Apply(seq, Int(1))
}

// Tail returns all but the first item of a sequence.
func Tail(seq Value) Value {
	if Len(seq) == 0 {
		Fail("an empty sequence has no Tail")
	}
	return SubSeq(seq, 2, Len(seq))
}

// SubSeq returns items from to to of a sequence or string, counting from 1 and including both.
func SubSeq(seq Value, from, to int64) Value {
	length := Len(seq)
	if from > to {
		from, to = 1, 0
	} else if from < 1 || to > length {
		Fail("SubSeq from %d to %d is outside a sequence of length %d", from, to, length)
	}
	if seq.o.kind == KindString {
		return String(seq.o.text[from-1 : to])
	}
	if stored := seq.storedSeq(); stored != nil {
		return stored.sub(int(from-1), int(to))
	}
	items := seq.sequence()
	if from > to {
		return EmptySeq
	}
	return function(nil, items.sub(int(from-1), int(to)))
}

// SelectSeq returns the items of a sequence that pass a test.
func SelectSeq(seq Value, keep func(Value) bool) Value {
	kept := make([]Value, 0, leafSize)
	for _, item := range Items(seq) {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	if len(kept) == 0 {
		return EmptySeq
	}
	return TupleOf(kept...)
}

// SortSeq sorts a sequence. Items that before does not tell apart keep their order.
func SortSeq(seq Value, before func(a, b Value) bool) Value {
	items := slices.Clone(Items(seq))
	slices.SortStableFunc(items, func(a, b Value) int {
		switch forwards, backwards := before(a, b), before(b, a); {
		case forwards == backwards:
			return 0
		case forwards:
			return -1
		}
		return 1
	})
	return Tuple(items...)
}
