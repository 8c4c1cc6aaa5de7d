package value

import (
	"math"
	"slices"
	"sync/atomic"
)

const (
	// maxListed bounds a set that is listed from its description, so that a slip is an error and not a crash.
	maxListed = 1 << 24
	// maxCheap is the size up to which a described set is listed just to simplify a union or difference.
	maxCheap = 1 << 10
)

type setForm uint8

const (
	interval     setForm = iota // lo..hi
	naturals                    // Nat
	integers                    // Int
	allStrings                  // STRING
	powerset                    // SUBSET parts[0]
	sequences                   // Seq(parts[0])
	functions                   // [parts[0] -> parts[1]]
	choice                      // functions on domain whose i-th result is in parts[i]: products and record sets
	union                       // parts[0] \cup parts[1]
	intersection                // parts[0] \cap parts[1], with the finite one first
	difference                  // parts[0] \ parts[1]
	filtered                    // {x \in parts[0] : keep(x)}
)

// lazySet is a set given by a description. It answers membership without being listed, so it may be huge or infinite.
type lazySet struct {
	form     setForm
	lo, hi   int64
	parts    []Value
	domain   *object
	keep     func(Value) bool
	expanded atomic.Pointer[object]
}

// The infinite sets that have names.
var (
	Nat      = describe(&lazySet{form: naturals})
	Integers = describe(&lazySet{form: integers})
	Strings  = describe(&lazySet{form: allStrings})
)

func describe(set *lazySet) Value {
	for _, part := range set.parts {
		part.lazy()
	}
	return Value{o: &object{kind: KindSet, view: &view{set: set}}}
}

// Interval is lo..hi.
func Interval(lo, hi int64) Value {
	if lo > hi {
		return EmptySet
	}
	if lo == 1 && hi <= int64(len(fromOne)) {
		return fromOne[hi-1]
	}
	return newInterval(lo, hi)
}

// fromOne holds the domains of short sequences, which inner loops ask for.
var fromOne = func() (intervals [64]Value) {
	for i := range intervals {
		intervals[i] = newInterval(1, int64(i+1))
	}
	return intervals
}()

func newInterval(lo, hi int64) Value {
	all := viewed[lazySet](KindSet)
	all.contents.lo, all.contents.hi, all.view.set = lo, hi, &all.contents
	return Value{o: &all.object}
}

// Bounds returns the ends of a set that Interval made.
func Bounds(set Value) (lo, hi int64, ok bool) {
	if lazy := set.lazy(); lazy != nil && lazy.form == interval {
		return lazy.lo, lazy.hi, true
	}
	return 0, 0, false
}

// Powerset is SUBSET set.
func Powerset(set Value) Value { return describe(&lazySet{form: powerset, parts: []Value{set}}) }

// SeqSet is Seq(set).
func SeqSet(set Value) Value {
	if isEmpty(set) {
		return SetOf(EmptySeq)
	}
	return describe(&lazySet{form: sequences, parts: []Value{set}})
}

// FunctionSet is [from -> to].
func FunctionSet(from, to Value) Value {
	return describe(&lazySet{form: functions, parts: []Value{from, to}})
}

// Product is sets[0] \X sets[1] \X ...
func Product(sets ...Value) Value { return choices(nil, sets) }

func choices(domain *object, sets []Value) Value {
	if slices.ContainsFunc(sets, isEmpty) {
		return EmptySet
	}
	return describe(&lazySet{form: choice, domain: domain, parts: sets})
}

// Where is {x \in set : keep(x)} for a set too big to list. It holds on to keep, which must stay pure.
func Where(set Value, keep func(Value) bool) Value {
	return describe(&lazySet{form: filtered, parts: []Value{set}, keep: keep})
}

// isEmpty is true only of a set that is plainly empty.
func isEmpty(set Value) bool { return set.lazy() == nil && set.o.items.len() == 0 }

// cheap reports whether listing a set is sure to cost little.
func cheap(set Value) bool { return set.lazy() == nil || sizeBound(set) <= maxCheap }

// sizeBound is no less than the size of a set, nor than the work of listing it.
func sizeBound(set Value) float64 {
	s := set.lazy()
	if s == nil {
		return float64(set.o.items.len())
	}
	switch s.form {
	case interval:
		return float64(s.hi) - float64(s.lo) + 1
	case powerset:
		return math.Exp2(sizeBound(s.parts[0]))
	case functions:
		return math.Pow(sizeBound(s.parts[1]), sizeBound(s.parts[0]))
	case choice:
		size := 1.0
		for _, part := range s.parts {
			size *= sizeBound(part)
		}
		return size
	case union:
		return sizeBound(s.parts[0]) + sizeBound(s.parts[1])
	case intersection, difference, filtered:
		return sizeBound(s.parts[0])
	}
	return math.Inf(1)
}

func (s *lazySet) value() Value { return Value{o: &object{kind: KindSet, view: &view{set: s}}} }

func (s *lazySet) finite() bool {
	switch s.form {
	case naturals, integers, allStrings, sequences:
		return false
	case functions:
		if isEmpty(s.parts[0]) || isEmpty(s.parts[1]) {
			return true
		}
	case intersection, difference, filtered:
		// An infinite set less a finite one is infinite. Nothing else is known, and a guess could be a false pass.
		if !IsFinite(s.parts[0]) && (s.form != difference || !IsFinite(s.parts[1])) {
			Fail("cannot tell whether %s is finite", s.value().Brief())
		}
		return IsFinite(s.parts[0])
	}
	return !slices.ContainsFunc(s.parts, func(part Value) bool { return !IsFinite(part) })
}

func (s *lazySet) count() int64 {
	switch s.form {
	case interval:
		return Add(Sub(s.hi, s.lo), 1)
	case powerset:
		return Pow(2, Cardinality(s.parts[0]))
	case choice:
		size := int64(1)
		for _, part := range s.parts {
			size = Mul(size, Cardinality(part))
		}
		return size
	}
	return int64(s.expand().items.len())
}

func (s *lazySet) contains(x Value) bool {
	kind := x.o.kind
	switch s.form {
	case interval:
		return kind == KindInt && s.lo <= x.n && x.n <= s.hi
	case naturals:
		return kind == KindInt && x.n >= 0
	case integers:
		return kind == KindInt
	case allStrings:
		return kind == KindString
	case powerset:
		return kind == KindSet && SubsetEq(x, s.parts[0])
	case sequences:
		return IsSequence(x) && allIn(Results(x), s.parts[0])
	case functions:
		return kind == KindFunction && Equal(Domain(x), s.parts[0]) && allIn(Results(x), s.parts[1])
	case choice:
		return kind == KindFunction && s.offers(x.o.listed())
	case union:
		return In(x, s.parts[0]) || In(x, s.parts[1])
	case intersection:
		return In(x, s.parts[0]) && In(x, s.parts[1])
	case difference:
		return In(x, s.parts[0]) && !In(x, s.parts[1])
	}
	return In(x, s.parts[0]) && s.keep(x)
}

func (s *lazySet) offers(f *object) bool {
	if f.items.len() != len(s.parts) || (f.domain == nil) != (s.domain == nil) {
		return false
	}
	if f.domain != s.domain && !Equal(Value{o: f.domain}, Value{o: s.domain}) {
		return false
	}
	for i, result := range f.items.slice() {
		if !In(result, s.parts[i]) {
			return false
		}
	}
	return true
}

func allIn(items []Value, set Value) bool {
	for _, item := range items {
		if !In(item, set) {
			return false
		}
	}
	return true
}
