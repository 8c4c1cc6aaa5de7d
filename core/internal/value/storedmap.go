package value

import "iter"

// MapSource is a stored function on strings.
type MapSource interface {
	Get(key string) (Value, bool)
	// Scan yields the keys in r in order, and their results if asked, until yield returns false.
	Scan(r Range, withResults bool, yield func(key string, result Value) bool)
}

// storedMap is source without the cleared ranges, and then with puts and the latest puts.
type storedMap struct {
	source  MapSource
	cleared Ranges
	puts    *object
	latest  latestPut
}

// latestPut begins a list of up to maxLatest. A step that puts and looks up a batch of keys need never sort them.
type latestPut struct {
	key, result Value
	count       int // 0 for an empty list
	earlier     *latestPut
}

const maxLatest = 48

// oldestFirst yields the list until yield returns false.
func (l *latestPut) oldestFirst(yield func(key, result Value) bool) bool {
	return l.count == 0 || l.earlier.oldestFirst(yield) && yield(l.key, l.result)
}

// sorted returns all the puts as one function.
func (s *storedMap) sorted() *object {
	puts := s.puts
	s.latest.oldestFirst(func(key, result Value) bool {
		puts = puts.put(key, result).o
		return true
	})
	return puts
}

// StoredMap returns a view of source.
func StoredMap(source MapSource) Value { return storedMap{source: source, puts: EmptySeq.o}.value() }

// OwnMap returns a function on strings in a form that depends on no store but source.
func OwnMap(m Value, source MapSource) Value {
	if stored := m.storedMap(); stored != nil && stored.source == source {
		return m
	}
	listed := m.function()
	listed.span(Range{}) // refuses keys that are not strings
	return storedMap{source: source, cleared: Ranges{}.With(Range{}), puts: listed}.value()
}

// MapChange says how to turn source into m: delete the cleared ranges, and then store puts in turn.
func MapChange(m Value, source MapSource) (cleared Ranges, puts iter.Seq2[string, Value]) {
	stored := OwnMap(m, source).storedMap()
	return stored.cleared, func(yield func(string, Value) bool) {
		for key, result := range MapAll(Value{o: stored.puts}) {
			if !yield(key, result) {
				return
			}
		}
		stored.latest.oldestFirst(func(key, result Value) bool { return yield(key.o.text, result) })
	}
}

func (v Value) storedMap() *storedMap {
	if v.o.view == nil {
		return nil
	}
	return v.o.view.m
}

func (s storedMap) value() Value {
	all := viewed[storedMap](KindFunction)
	all.contents, all.view.m = s, &all.contents
	return Value{o: &all.object}
}

func (s *storedMap) lookup(key Value) (Value, bool) {
	if key.o.kind != KindString {
		return Value{}, false
	}
	return s.get(key.o.text)
}

func (s *storedMap) get(key string) (Value, bool) {
	for l := &s.latest; l.count > 0; l = l.earlier {
		if l.key.o.text == key {
			return l.result, true
		}
	}
	if s.puts.items.len() > 0 {
		if i, found := s.puts.index(String(key)); found {
			return s.puts.items.at(i), true
		}
	}
	if s.cleared.Contains(key) {
		return Value{}, false
	}
	return s.source.Get(key)
}

func (s *storedMap) put(key, result Value) Value {
	if s.latest.count == maxLatest {
		s = &storedMap{source: s.source, cleared: s.cleared, puts: s.sorted()}
	}
	return storedMap{s.source, s.cleared, s.puts, latestPut{key, result, s.latest.count + 1, &s.latest}}.value()
}

func (s *storedMap) deleteRange(r Range) Value {
	return storedMap{source: s.source, cleared: s.cleared.With(r), puts: MapDeleteRange(Value{o: s.sorted()}, r).o}.value()
}

func (s *storedMap) scan(r Range, withResults bool, yield func(string, Value) bool) {
	if r.Empty() {
		return
	}
	if r.Single() {
		if result, found := s.get(r.Lo); found {
			yield(r.Lo, result)
		}
		return
	}
	puts := s.sorted()
	next, end := puts.span(r)
	going := true
	nextKey := func() string { return puts.key(next).o.text }
	yieldPut := func() {
		going = yield(nextKey(), puts.items.at(next))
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

// IsViewOfMap reports whether v is a view of source.
func IsViewOfMap(v Value, source MapSource) bool {
	stored := v.storedMap()
	return stored != nil && stored.source == source
}
