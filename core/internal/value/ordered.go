package value

import "iter"

// span returns where the keys in r start and end in a listed function on strings.
func (o *object) span(r Range) (lo, hi int) {
	n := o.items.len()
	if n == 0 || r.Empty() {
		return 0, 0
	}
	if o.key(0).Kind() != KindString || o.key(n-1).Kind() != KindString {
		Value{o: o}.mismatch("a map with strings as keys")
	}
	lo, _ = o.domain.items.search(String(r.Lo))
	if r.Hi != "" {
		n, _ = o.domain.items.search(String(r.Hi))
	}
	return lo, n
}

// MapPut is (key :> result) @@ m.
func MapPut(m, key, result Value) Value {
	if stored := m.storedMap(); stored != nil && key.Kind() == KindString {
		return stored.put(key, Own(result))
	}
	return m.function().put(Own(key), Own(result))
}

// MapDelete returns m without key.
func MapDelete(m Value, key string) Value { return MapDeleteRange(m, Range{key, key + "\x00"}) }

// MapDeleteRange returns m without the keys in r.
func MapDeleteRange(m Value, r Range) Value {
	if stored := m.storedMap(); stored != nil {
		return stored.deleteRange(r)
	}
	o := m.function()
	lo, hi := o.span(r)
	if lo == hi {
		return m
	}
	return function(domainOf(setFrom(o.domain.items.cut(lo, hi)).o), o.items.cut(lo, hi))
}

// MapRange returns the pairs <<key, m[key]>> with key in r, in order, and at most limit of them if that is positive.
func MapRange(m Value, r Range, limit int64) Value {
	var pairs []Value
	scan(m, r, true, func(key string, result Value) bool {
		pairs = append(pairs, TupleOf(String(key), result))
		return int64(len(pairs)) != limit
	})
	return Tuple(pairs...)
}

var loadShape = NewShape("pairs", "left")

// MapLoad is that of the module OrderedMap. It stops reading as soon as the room is used up.
func MapLoad(m Value, r Range, limit int64, field Value, overhead, room int64) Value {
	var pairs []Value
	scan(m, r, true, func(key string, result Value) bool {
		if room < 0 {
			return false
		}
		room -= int64(len(key)) + Len(Apply(result, field)) + overhead
		pairs = append(pairs, TupleOf(String(key), result))
		return room >= 0 && int64(len(pairs)) != limit
	})
	if room < 0 {
		return loadShape.Record(EmptySeq, Int(-1))
	}
	return loadShape.Record(Tuple(pairs...), Int(room))
}

// MapAll yields the keys of m in order with their results, without loading a stored map.
func MapAll(m Value) iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) { scan(m, Range{}, true, yield) }
}

// MapCount returns the number of keys of m in r.
func MapCount(m Value, r Range) int64 {
	if m.storedMap() == nil {
		lo, hi := m.function().span(r)
		return int64(hi - lo)
	}
	count := int64(0)
	scan(m, r, false, func(string, Value) bool { count++; return true })
	return count
}

func scan(m Value, r Range, withResults bool, yield func(key string, result Value) bool) {
	if stored := m.storedMap(); stored != nil {
		stored.scan(r, withResults, yield)
		return
	}
	o := m.function()
	for i, end := o.span(r); i < end && yield(o.key(i).o.text, o.items.at(i)); {
		i++
	}
}
