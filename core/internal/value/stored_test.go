package value

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
)

type sliceSource struct {
	items []Value
	reads int
}

func (s *sliceSource) At(i int) Value {
	s.reads++
	return Own(s.items[i])
}

type mapSource struct {
	pairs map[string]Value
	reads int
}

func (s *mapSource) Get(key string) (Value, bool) {
	s.reads++
	v, found := s.pairs[key]
	return v, found
}

func (s *mapSource) Scan(r Range, _ bool, yield func(string, Value) bool) {
	for _, key := range slices.Sorted(maps.Keys(s.pairs)) {
		if r.Contains(key) {
			if s.reads++; !yield(key, s.pairs[key]) {
				return
			}
		}
	}
}

func randomKey(r *rand.Rand) (key string) {
	for range r.IntN(4) {
		key += pick(r, "\x00", "a", "b", "c", "\xff")
	}
	return key
}

func randomRange(r *rand.Rand) Range {
	lo := randomKey(r)
	return Range{lo, pick(r, lo+"\x00", lo+"\x00", lo+"b", lo+"b", randomKey(r))}
}

func TestRangesAreTheUnionOfWhatWasAdded(t *testing.T) {
	seeded(t, 50, func(t *testing.T, r *rand.Rand) {
		var union Ranges
		var added []Range
		for range 40 {
			added = append(added, randomRange(r))
			union = union.With(added[len(added)-1])
			listed := slices.Collect(union.All())
			for i, part := range listed {
				if part.Empty() || i > 0 && listed[i-1].Hi >= part.Lo {
					t.Fatalf("the union of %q lists as %q", added, listed)
				}
			}
			for range 20 {
				key := randomKey(r)
				has := func(part Range) bool { return part.Contains(key) }
				if want := slices.ContainsFunc(added, has); union.Contains(key) != want || slices.ContainsFunc(listed, has) != want {
					t.Fatalf("the union of %q is %q, which is wrong about %q", added, listed, key)
				}
			}
		}
	})
}

func TestMapsMatchGoMapsWhetherStoredOrNot(t *testing.T) {
	seeded(t, 40, func(t *testing.T, r *rand.Rand) {
		source := &mapSource{pairs: map[string]Value{}}
		for i := range int64(60) {
			source.pairs[randomKey(r)] = Int(-i)
		}
		want, both := maps.Clone(source.pairs), []Value{StoredMap(source), Own(StoredMap(source))}
		rarity := pick(r, 4, 2*maxLatest) // of deletes, which sort the latest puts
		for step := range int64(100) {
			key, span, limit, deleting := randomKey(r), randomRange(r), r.Int64N(4), r.IntN(rarity) == 0
			if deleting {
				maps.DeleteFunc(want, func(key string, _ Value) bool { return span.Contains(key) })
			} else {
				want[key] = Int(step)
			}
			probe, window := randomKey(r), pick(r, Range{}, randomRange(r))
			var pairs []Value
			(&mapSource{pairs: want}).Scan(window, true, func(key string, v Value) bool {
				pairs = append(pairs, Tuple(String(key), v))
				return true
			})
			count := int64(len(pairs))
			if limit > 0 {
				pairs = pairs[:min(limit, count)]
			}
			for i, m := range both {
				if both[i] = MapPut(m, String(key), Int(step)); deleting {
					both[i] = MapDeleteRange(m, span)
				}
				found, _ := Lookup(both[i], String(probe))
				if got := MapRange(both[i], window, limit); found != want[probe] || !Equal(got, Tuple(pairs...)) || MapCount(both[i], window) != count {
					t.Fatalf("step %d: %s is wrong about %q or %q; want %v", step, both[i], probe, window, want)
				}
			}
		}
		for _, m := range both {
			changed := maps.Clone(source.pairs)
			cleared, puts := MapChange(m, source)
			maps.DeleteFunc(changed, func(key string, _ Value) bool { return cleared.Contains(key) })
			if maps.Insert(changed, puts); !maps.Equal(changed, want) {
				t.Errorf("its change gives %v, want %v", changed, want)
			}
		}
	})
}

func TestAStoredSequenceMatchesASlice(t *testing.T) {
	seeded(t, 40, func(t *testing.T, r *rand.Rand) {
		source := &sliceSource{items: numbers(0, r.IntN(100))}
		seq, want := StoredSeq(source, len(source.items)), slices.Clone(source.items)
		for step := range 30 {
			switch more, cut := numbers(step*100, r.IntN(40)), max(0, len(want)-r.IntN(40)); r.IntN(20) {
			case 0:
				seq, want = SubSeq(seq, int64(cut+1), Len(seq)), want[cut:]
			case 5, 6, 7:
				seq, want = SubSeq(seq, int64(cut/8+1), int64(cut)), want[cut/8:cut]
			case 1, 2, 3, 4:
				seq, want = Append(seq, True), append(want, True)
			default:
				seq, want = Concat(SubSeq(seq, 1, int64(cut)), Tuple(more...)), append(want[:cut], more...)
			}
			dropped, kept, tail := SeqChange(seq, source)
			if !slices.Equal(Items(seq), want) || !slices.Equal(slices.Concat(source.items[dropped:][:kept], tail), want) {
				t.Fatalf("step %d: %s drops %d, keeps %d and adds %v, want %v", step, seq, dropped, kept, tail, want)
			}
		}
	})
}

func TestViewsReadOnlyWhatIsAskedFor(t *testing.T) {
	entries := &sliceSource{items: numbers(1, 1000)}
	log := Append(Concat(SubSeq(StoredSeq(entries, 1000), 1, 990), Tuple(True)), False)
	got := Tuple(Int(Len(log)), log.At(Int(5)), SubSeq(log, 990, 992), Bool(Eq(log, EmptySeq)), Bool(In(Int(7), Domain(log))))
	if want := "<<992, 5, <<990, TRUE, FALSE>>, FALSE, TRUE>>"; got.String() != want || entries.reads != 2 {
		t.Errorf("got %s in %d reads, want %s in 2", got, entries.reads, want)
	}

	pairs := &mapSource{pairs: map[string]Value{"a": True, "b": True, "c": True, "d": True, "e": True}}
	m := Merge(Single(String("f"), False), MapDeleteRange(StoredMap(pairs), Range{"d", "e"}))
	m = Except(m, String("a"), Int(1))
	got = Tuple(m.At(String("a")), MapRange(m, Range{Lo: "b"}, 1), Bool(InDomain(String("d"), m)))
	if want := `<<1, <<<<"b", TRUE>>>>, FALSE>>`; got.String() != want || pairs.reads != 2 {
		t.Errorf("got %s in %d reads, want %s in 2", got, pairs.reads, want)
	}
}

func TestWhatHoldsAViewOutlastsItsStore(t *testing.T) {
	source := &sliceSource{items: numbers(1, 1)}
	view, one := StoredSeq(source, 1), Tuple(True)
	holders := []Value{Own(view), Tuple(view), SetOf(view), NewShape("a").Record(view), Append(one, view), Single(view, view),
		Except(one, Int(1), view), MapPut(one, view, view), Tabulate(Booleans, func(Value) Value { return view })}
	before := Tuple(holders...).String()
	source.items[0] = Int(2)
	if after := Tuple(holders...).String(); after != before {
		t.Errorf("%s became %s", before, after)
	}
}
