package value

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// Eq is TLA+'s =. Unlike Equal, it refuses two values of different kinds, which is nearly always a
// mistake in the spec. A model value may be compared with anything.
func Eq(a, b Value) bool {
	if a.o == b.o {
		return a.n == b.n
	}
	if a.o.kind != b.o.kind && a.o.kind != KindModel && b.o.kind != KindModel {
		Fail("cannot compare %s with %s", a.Brief(), b.Brief())
	}
	return Equal(a, b)
}

// Equal reports whether a and b are the same value.
func Equal(a, b Value) bool {
	x, y := a.o, b.o
	switch {
	case x == y:
		return a.n == b.n
	case x.kind != y.kind:
		return false
	case x.kind < KindSet:
		return x.text == y.text
	case x.view != nil || y.view != nil:
		return equalViews(a, b)
	case x.items.len() != y.items.len():
		return false
	}
	if hx, hy := x.hash.Load(), y.hash.Load(); hx != hy && hx != 0 && hy != 0 {
		return false
	}
	if x.domain != y.domain && (x.domain == nil || y.domain == nil || !Equal(Value{o: x.domain}, Value{o: y.domain})) {
		return false
	}
	return slices.EqualFunc(x.items.slice(), y.items.slice(), Equal)
}

// equalViews lists the two sides only when their sizes do not settle the matter.
func equalViews(a, b Value) bool {
	if a.o.kind == KindSet && IsFinite(a) != IsFinite(b) {
		return false
	}
	if IsSequence(a) && IsSequence(b) && Len(a) != Len(b) {
		return false
	}
	return Equal(Value{o: a.o.listed()}, Value{o: b.o.listed()})
}

// Compare is the one total order, which sets are kept in and CHOOSE follows. Strings go by their
// bytes. Sets and functions go by size first, as in TLC, then by domain, then by contents.
func Compare(a, b Value) int {
	x, y := a.o, b.o
	switch {
	case x == y:
		return cmp.Compare(a.n, b.n)
	case x.kind != y.kind:
		return cmp.Compare(x.kind, y.kind)
	case x.kind < KindSet:
		return strings.Compare(x.text, y.text)
	}
	if x.view != nil || y.view != nil {
		x, y = x.listed(), y.listed()
	}
	if order := cmp.Compare(x.items.len(), y.items.len()); order != 0 {
		return order
	}
	if x.domain != y.domain {
		for i := range x.items.len() {
			if order := Compare(x.key(i), y.key(i)); order != 0 {
				return order
			}
		}
	}
	return compareItems(x.items.slice(), y.items.slice())
}

// compareItems orders two lists of one length.
func compareItems(xs, ys []Value) int {
	for i, x := range xs {
		if x != ys[i] {
			if order := Compare(x, ys[i]); order != 0 {
				return order
			}
		}
	}
	return 0
}

// Hash returns a hash that is the same in every run.
func Hash(v Value) uint64 {
	o := v.o
	if o == intTag || o == boolTag {
		return mix(uint64(o.kind), uint64(v.n))
	}
	if known := o.hash.Load(); known != 0 {
		return known
	}
	hash := uint64(o.kind)
	if o.kind < KindSet {
		hash = mix(hash, xxhash.Sum64String(o.text))
	} else {
		listed := o.listed()
		hash = mix(hash, uint64(listed.items.len()))
		if listed.domain != nil {
			hash = mix(hash, Hash(Value{o: listed.domain}))
		}
		for _, item := range listed.items.slice() {
			hash = mix(hash, Hash(item))
		}
	}
	o.hash.Store(hash)
	return hash
}

func mix(hash, word uint64) uint64 {
	hi, lo := bits.Mul64(hash^0x9e3779b97f4a7c15, word^0xd6e8feb86659fd93)
	return hi ^ lo
}
