package value

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// seeded runs a property once for each seed, which a failure names.
func seeded(t *testing.T, seeds int, property func(*testing.T, *rand.Rand)) {
	for seed := range seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { property(t, rand.New(rand.NewPCG(uint64(seed), 0))) })
	}
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

// plain is a value with just one representation, which shares no code with Value.
type plain struct {
	kind    Kind
	n       int64
	text    string
	keys    []plain // a set's elements or a function's domain, in order
	results []plain
}

func plainInt(n int64) plain { return plain{kind: KindInt, n: n} }

func comparePlain(a, b plain) int {
	return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.n, b.n), strings.Compare(a.text, b.text),
		cmp.Compare(len(a.keys), len(b.keys)),
		slices.CompareFunc(a.keys, b.keys, comparePlain), slices.CompareFunc(a.results, b.results, comparePlain))
}

// randomPlain draws from few values, so that equal ones are common.
func randomPlain(r *rand.Rand, depth int) plain {
	kinds := 4
	if depth > 0 {
		kinds = 9
	}
	switch r.IntN(kinds) {
	case 0:
		return plain{kind: KindModel, text: pick(r, "a", "b")}
	case 1:
		return plain{kind: KindBool, n: r.Int64N(2)}
	case 2:
		return plainInt(pick[int64](r, 0, 1, 2, 3, -1, 64, -65, math.MaxInt64, math.MinInt64))
	case 3:
		return plain{kind: KindString, text: pick(r, "", "a", "b", "ab", "\x00\xff", strings.Repeat("long", 40))}
	case 4, 5:
		return plain{kind: KindSet, keys: randomKeys(r, depth-1)}
	}
	f := plain{kind: KindFunction, keys: randomKeys(r, depth-1)}
	for range f.keys {
		f.results = append(f.results, randomPlain(r, depth-1-len(f.keys)/4))
	}
	return f
}

func randomKeys(r *rand.Rand, depth int) (keys []plain) {
	style, first := r.IntN(3), pick[int64](r, 1, 1, 0)
	for i := range pick[int64](r, 0, 1, 1, 2, 2, 3, 3, 3*leafSize) {
		switch style {
		case 0:
			keys = append(keys, plainInt(first+i))
		case 1:
			keys = append(keys, plain{kind: KindString, text: fmt.Sprint("f", first+i)})
		default:
			keys = append(keys, randomPlain(r, depth-int(i/3)))
		}
	}
	slices.SortFunc(keys, comparePlain)
	return slices.CompactFunc(keys, func(a, b plain) bool { return comparePlain(a, b) == 0 })
}

func (p plain) isInterval() bool {
	n := len(p.keys)
	return n > 0 && p.keys[0].kind == KindInt && p.keys[n-1].kind == KindInt && p.keys[n-1].n-p.keys[0].n == int64(n-1)
}

// build makes the value in one of the ways that a spec could.
func (p plain) build(r *rand.Rand) Value {
	switch p.kind {
	case KindModel:
		return Model(p.text)
	case KindBool:
		return Bool(p.n == 1)
	case KindInt:
		return Int(p.n)
	case KindString:
		return pick(r, Name, String)(p.text)
	case KindSet:
		return p.buildSet(r)
	}
	return p.buildFunction(r)
}

func buildAll(r *rand.Rand, all []plain) (values []Value) {
	for _, p := range all {
		values = append(values, p.build(r))
	}
	return values
}

func (p plain) buildSet(r *rand.Rand) Value {
	items := buildAll(r, p.keys)
	r.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	switch way := r.IntN(5); {
	case way == 0 && p.isInterval():
		return Interval(p.keys[0].n, p.keys[len(p.keys)-1].n)
	case way == 1:
		set := EmptySet
		for _, item := range items {
			set = Union(SetOf(item), set)
		}
		return set
	case way == 2:
		return Minus(SetOf(append(items, String("extra"))...), SetOf(String("extra")))
	case way == 3:
		return Where(SetOf(items...), func(Value) bool { return true })
	}
	return SetOf(append(items, buildAll(r, p.keys[:len(items)/2])...)...)
}

func (p plain) buildFunction(r *rand.Rand) Value {
	keys, results := buildAll(r, p.keys), buildAll(r, p.results)
	sequence := len(keys) == 0 || p.isInterval() && p.keys[0].n == 1
	var fields []string
	for _, key := range p.keys {
		if key.kind == KindString {
			fields = append(fields, key.text)
		}
	}
	switch way, cut := r.IntN(5), r.IntN(len(keys)+1); {
	case way == 0 && sequence:
		return Concat(Tuple(results[:cut]...), Tuple(results[cut:]...))
	case way == 1 && sequence:
		return Concat(StoredSeq(&sliceSource{items: results}, cut), Tuple(results[cut:]...))
	case way == 0 && len(fields) == len(keys):
		slices.Reverse(fields)
		slices.Reverse(results)
		return NewShape(fields...).Record(results...)
	case way == 1 && len(fields) == len(keys):
		source := &mapSource{pairs: map[string]Value{}}
		for i, field := range fields {
			source.pairs[field] = results[i]
		}
		return StoredMap(source)
	case way <= 3:
		f := EmptySeq
		for _, i := range r.Perm(len(keys)) {
			if one := Single(keys[i], results[i]); way == 2 {
				f = Merge(one, f)
			} else {
				f = Merge(f, one)
			}
		}
		return f
	}
	return Function(p.buildSet(r), results)
}
