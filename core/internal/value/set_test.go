package value

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// Every finite set in these tests lies inside the universe, which is too large to be cheap.
const universe = 2 * maxCheap

type members [universe]bool

func randomSet(r *rand.Rand, depth int) (set Value, has members) {
	if depth == 0 {
		lo, count := r.Int64N(60), pick[int64](r, 0, 1, 5, 100, maxCheap+100)
		if r.IntN(2) == 0 {
			for n := range count {
				has[lo+n] = true
			}
			return Interval(lo, lo+count-1), has
		}
		var items []Value
		for range count {
			n := r.Int64N(lo + count)
			items, has[n] = append(items, Int(n)), true
		}
		return SetOf(items...), has
	}
	a, inA := randomSet(r, r.IntN(depth))
	b, inB := randomSet(r, depth-1)
	op := r.IntN(4)
	for n := range has {
		has[n] = []bool{inA[n] || inB[n], inA[n] && inB[n], inA[n] && !inB[n], inB[n]}[op]
	}
	if op == 3 {
		return Intersect(Nat, b), has
	}
	return []func(a, b Value) Value{Union, Intersect, Minus}[op](a, b), has
}

func TestSetAlgebraMatchesArrays(t *testing.T) {
	seeded(t, 150, func(t *testing.T, r *rand.Rand) {
		set, has := randomSet(r, 3)
		other, otherHas := randomSet(r, 1)
		var want []Value
		subset := true
		for n, in := range has {
			if In(Int(int64(n)), set) != in {
				t.Fatalf("%d in %s is not %t", n, set.Brief(), in)
			}
			if in {
				want, subset = append(want, Int(int64(n))), subset && otherHas[n]
			}
		}
		if !slices.Equal(Elements(set), want) || !slices.Equal(slices.Collect(All(set)), want) || Cardinality(set) != int64(len(want)) {
			t.Fatalf("%s does not list as %v", set.Brief(), want)
		}
		if last := len(want) - 1; last >= 0 && Nth(set, int64(last)) != want[last] {
			t.Errorf("the last of %s is not %s", set.Brief(), want[last])
		}
		if SubsetEq(set, other) != subset {
			t.Errorf(`%s \subseteq %s is not %t`, set.Brief(), other.Brief(), subset)
		}
	})
}

func TestDescribedSetsListWhatTheyContainInOrder(t *testing.T) {
	three, letters := Interval(1, 3), SetOf(String("a"), String("b"))
	cases := []struct {
		set  Value
		size int
	}{
		{Powerset(three), 8}, {Powerset(Powerset(Booleans)), 16}, {Powerset(EmptySet), 1},
		{FunctionSet(three, letters), 8}, {FunctionSet(letters, three), 9},
		{FunctionSet(EmptySet, three), 1}, {FunctionSet(three, EmptySet), 0},
		{Product(three, letters), 6}, {Product(letters, letters, letters), 8}, {Product(three, EmptySet), 0},
		{NewShape("b", "a").Set(Booleans, three), 6}, {NewShape("a", "b").Set(three, Interval(2, 3)), 6},
		{SeqSet(EmptySet), 1}, {BigUnion(Powerset(three)), 3},
	}
	var candidates []Value
	for _, c := range cases {
		candidates = append(candidates, Elements(c.set)...)
	}
	for _, c := range cases {
		listed := Elements(c.set)
		if len(listed) != c.size || Cardinality(c.set) != int64(c.size) || !slices.Equal(Elements(SetOf(slices.Clone(listed)...)), listed) {
			t.Errorf("%s lists as %v, want %d distinct elements in order", c.set, listed, c.size)
		}
		for _, x := range candidates {
			if want := slices.ContainsFunc(listed, func(y Value) bool { return Equal(x, y) }); In(x, c.set) != want {
				t.Errorf("%s in %s is not %t", x, c.set, want)
			}
		}
	}
}

func TestTupleInAgreesWithIn(t *testing.T) {
	seeded(t, 20, func(t *testing.T, r *rand.Rand) {
		var pool []Value
		for range 60 {
			pool = append(pool, randomPlain(r, 2).build(r), Tuple(randomPlain(r, 0).build(r), randomPlain(r, 1).build(r)))
		}
		listed := SetOf(slices.Clone(pool[:60])...)
		for _, set := range []Value{listed, Where(listed, func(Value) bool { return true })} {
			for _, x := range pool {
				if IsSequence(x) && TupleIn(Items(x), set) != In(x, set) {
					t.Fatalf("it is wrong about %s", x)
				}
			}
		}
	})
}

func TestInfiniteSetsAnswerMembership(t *testing.T) {
	for _, c := range []struct{ set, in, out Value }{
		{Nat, Int(0), Int(-1)},
		{Integers, Int(-1), True},
		{Strings, String(""), Model("a")},
		{Minus(Nat, Interval(0, 0)), Int(1), Int(0)},
		{Union(Nat, Booleans), True, Int(-1)},
		{SeqSet(Nat), Tuple(Int(1)), Single(Int(0), Int(1))},
		{Powerset(Nat), Interval(0, 9), Interval(-1, 9)},
		{FunctionSet(Interval(1, 1), Nat), Tuple(Int(5)), Tuple(Int(5), Int(5))},
	} {
		if !In(c.in, c.set) || In(c.out, c.set) || IsFinite(c.set) {
			t.Errorf("%s should be infinite, and hold %s but not %s", c.set, c.in, c.out)
		}
	}
}
