package rtv1

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Fail ends the module, because an expression has no value.
func Fail(message string) Value {
	panic(&value.Error{Message: message})
}

// Forall is \A x \in set : holds(x).
func Forall(set Value, holds func(Value) bool) bool {
	return !Exists(set, func(x Value) bool { return !holds(x) })
}

// Exists is \E x \in set : holds(x).
func Exists(set Value, holds func(Value) bool) bool {
	_, found := first(set, holds)
	return found
}

// Choose is CHOOSE x \in set : holds(x).
func Choose(set Value, holds func(Value) bool) Value {
	x, found := first(set, holds)
	if !found {
		value.Fail("CHOOSE finds nothing in %s", set.Brief())
	}
	return x
}

func first(set Value, holds func(Value) bool) (Value, bool) {
	for x := range value.All(set) {
		if holds(x) {
			return x, true
		}
	}
	return Value{}, false
}

// Filter is {x \in set : keep(x)} for a set that is listed at once.
func Filter(set Value, keep func(Value) bool) Value { return value.Filter(set, keep) }

// Where is {x \in set : keep(x)} for a set that may be infinite.
func Where(set Value, keep func(Value) bool) Value { return value.Where(set, keep) }

// Image is {result(x) : x \in set}.
func Image(set Value, result func(Value) Value) Value {
	var results []Value
	for x := range value.All(set) {
		results = append(results, result(x))
	}
	return value.SetOf(results...)
}

// OneOf is x \in {a, b}.
func OneOf(x Value, items ...Value) bool {
	return slices.ContainsFunc(items, func(item Value) bool { return value.Equal(x, item) })
}

// Parts returns the items of a tuple that <<a, b>> \in S binds.
func Parts(tuple Value, count int) []Value {
	items := value.Items(tuple)
	if len(items) != count {
		value.Fail("expected a tuple of %d items, found %s", count, tuple.Brief())
	}
	return items
}

// Store is [f EXCEPT ![path[0]][path[1]] = result].
func Store(f, result Value, path ...Value) Value {
	return value.Update(f, path, func(Value) Value { return result })
}

// Update is [f EXCEPT ![path[0]][path[1]] = change(@)].
func Update(f Value, change func(Value) Value, path ...Value) Value {
	return value.Update(f, path, change)
}

// Permutations is that of the module TLC.
func Permutations(set Value) Value { return value.Permutations(set) }

// ToString is that of the module TLC.
func ToString(v Value) Value { return value.String(value.Printed(v)) }

// Print is that of the module TLC. Unlike the print statement, it also prints on a path that blocks.
func Print(out, result Value) Value {
	fmt.Fprintln(os.Stderr, value.Printed(out))
	return result
}

// BytesLess is that of the module Bytes.
func BytesLess(a, b Value) Value { return Bool(a.Text() < b.Text()) }

func between(lo, hi Value) value.Range { return value.Range{Lo: lo.Text(), Hi: hi.Text()} }

// MapDelete is that of the module OrderedMap.
func MapDelete(m, key Value) Value { return value.MapDelete(m, key.Text()) }

// MapDeleteRange is that of the module OrderedMap.
func MapDeleteRange(m, lo, hi Value) Value { return value.MapDeleteRange(m, between(lo, hi)) }

// MapRange is that of the module OrderedMap.
func MapRange(m, lo, hi, limit Value) Value { return value.MapRange(m, between(lo, hi), limit.Int()) }

// MapLoad is that of the module OrderedMap.
func MapLoad(m, lo, hi, limit, field, overhead, room Value) Value {
	return value.MapLoad(m, between(lo, hi), limit.Int(), field, overhead.Int(), room.Int())
}

// MapCount is that of the module OrderedMap.
func MapCount(m, lo, hi Value) Value { return Int(value.MapCount(m, between(lo, hi))) }

// AnyOf picks an initial value for a variable declared with \in.
func AnyOf(set Value) Value {
	count := value.Cardinality(set)
	if count == 0 {
		value.Fail("a variable has no initial value to choose from")
	}
	return value.Nth(set, rand.Int64N(count))
}
