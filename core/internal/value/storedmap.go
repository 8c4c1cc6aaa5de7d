package value

import "iter"

// MapSource is a stored function on strings.
type MapSource interface {
	Get(key string) (Value, bool)
	// Scan yields the keys in r in order, and their results if asked, until yield returns false.
	Scan(r Range, withResults bool, yield func(key string, result Value) bool)
}

// storedMap is source without the cleared ranges, and then with puts.
type storedMap struct {
	source  MapSource
	cleared Ranges
	puts    *object
}

// StoredMap returns a view of source.
func StoredMap(source MapSource) Value { return (&storedMap{source: source, puts: EmptySeq.o}).value() }

// OwnMap returns a function on strings in a form that depends on no store but source.
func OwnMap(m Value, source MapSource) Value {
	if stored := m.storedMap(); stored != nil && stored.source == source {
		return m
	}
	listed := m.function()
	listed.span(Range{}) // refuses keys that are not strings
	return (&storedMap{source, Ranges{}.With(Range{}), listed}).value()
}

// MapChange says how to turn source into m: delete the cleared ranges, and then store puts.
func MapChange(m Value, source MapSource) (cleared Ranges, puts iter.Seq2[string, Value]) {
	stored := OwnMap(m, source).storedMap()
	return stored.cleared, MapAll(Value{o: stored.puts})
}

func (v Value) storedMap() *storedMap {
	if v.o.view == nil {
		return nil
	}
	return v.o.view.m
}

func (s *storedMap) value() Value { return Value{o: &object{kind: KindFunction, view: &view{m: s}}} }

func (s *storedMap) lookup(key Value) (Value, bool) {
	if i, found := s.puts.index(key); found {
		return s.puts.items.at(i), true
	}
	if key.o.kind != KindString || s.cleared.Contains(key.o.text) {
		return Value{}, false
	}
	return s.source.Get(key.o.text)
}

func (s *storedMap) put(key, result Value) Value {
	return (&storedMap{s.source, s.cleared, s.puts.put(key, result).o}).value()
}

func (s *storedMap) deleteRange(r Range) Value {
	return (&storedMap{s.source, s.cleared.With(r), MapDeleteRange(Value{o: s.puts}, r).o}).value()
}

func (s *storedMap) scan(r Range, withResults bool, yield func(string, Value) bool) {
	if r.Empty() {
		return
	}
	if r.Single() {
		if result, found := s.lookup(String(r.Lo)); found {
			yield(r.Lo, result)
		}
		return
	}
	next, end := s.puts.span(r)
	going := true
	nextKey := func() string { return s.puts.key(next).o.text }
	yieldPut := func() {
		going = yield(nextKey(), s.puts.items.at(next))
		next++
	}
	s.source.Scan(r, withResults, func(key string, result Value) bool {
		for going && next < end && nextKey() < key {
			yieldPut()
		}
		if replaced := next < end && nextKey() == key; going && !replaced && !s.cleared.Contains(key) {
			going = yield(key, result)
		}
		return going
	})
	for going && next < end {
		yieldPut()
	}
}

func (s *storedMap) load() *object {
	var keys, results []Value
	s.scan(Range{}, true, func(key string, result Value) bool {
		keys, results = append(keys, String(key)), append(results, result)
		return true
	})
	return Function(SortedSet(keys), results).o
}
