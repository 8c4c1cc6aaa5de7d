package rtv1

import "github.com/mpcal-link/mpcal-link/core/internal/value"

// Value is a TLA+ value.
type Value = value.Value

// The values that need no construction.
var (
	EmptySet = value.EmptySet
	EmptySeq = value.EmptySeq
	Booleans = value.Booleans
	Nat      = value.Nat
	Integers = value.Integers
	Strings  = value.Strings
)

// Int makes an integer.
func Int(n int64) Value { return value.Int(n) }

// Bool makes a Boolean.
func Bool(b bool) Value { return value.Bool(b) }

// Name makes a string literal.
func Name(text string) Value { return value.Name(text) }

// Model makes a model value.
func Model(name string) Value { return value.Model(name) }

// NewShape makes the shape of a record.
func NewShape(fields ...string) *value.Shape { return value.NewShape(fields...) }

// Eq is a = b.
func Eq(a, b Value) bool { return value.Eq(a, b) }

// Add is a + b.
func Add(a, b int64) int64 { return value.Add(a, b) }

// Sub is a - b.
func Sub(a, b int64) int64 { return value.Sub(a, b) }

// Mul is a * b.
func Mul(a, b int64) int64 { return value.Mul(a, b) }

// Div is a \div b.
func Div(a, b int64) int64 { return value.Div(a, b) }

// Mod is a % b.
func Mod(a, b int64) int64 { return value.Mod(a, b) }

// Pow is a ^ b.
func Pow(a, b int64) int64 { return value.Pow(a, b) }

// Interval is lo..hi.
func Interval(lo, hi int64) Value { return value.Interval(lo, hi) }

// SetOf is {a, b}.
func SetOf(items ...Value) Value { return value.SetOf(items...) }

// In is x \in set.
func In(x, set Value) bool { return value.In(x, set) }

// SubsetEq is a \subseteq b.
func SubsetEq(a, b Value) bool { return value.SubsetEq(a, b) }

// Union is a \cup b.
func Union(a, b Value) Value { return value.Union(a, b) }

// Intersect is a \cap b.
func Intersect(a, b Value) Value { return value.Intersect(a, b) }

// Minus is a \ b.
func Minus(a, b Value) Value { return value.Minus(a, b) }

// BigUnion is UNION sets.
func BigUnion(sets Value) Value { return value.BigUnion(sets) }

// Powerset is SUBSET set.
func Powerset(set Value) Value { return value.Powerset(set) }

// Product is a \X b.
func Product(sets ...Value) Value { return value.Product(sets...) }

// FunctionSet is [from -> to].
func FunctionSet(from, to Value) Value { return value.FunctionSet(from, to) }

// SeqSet is Seq(set).
func SeqSet(set Value) Value { return value.SeqSet(set) }

// Cardinality is the size of a set.
func Cardinality(set Value) int64 { return value.Cardinality(set) }

// IsFinite is IsFiniteSet(set).
func IsFinite(set Value) bool { return value.IsFinite(set) }

// Tabulate is [x \in domain |-> result(x)].
func Tabulate(domain Value, result func(Value) Value) Value { return value.Tabulate(domain, result) }

// Domain is DOMAIN f.
func Domain(f Value) Value { return value.Domain(f) }

// InDomain is key \in DOMAIN f.
func InDomain(key, f Value) bool { return value.InDomain(key, f) }

// Single is key :> result.
func Single(key, result Value) Value { return value.Single(key, result) }

// Merge is f @@ g.
func Merge(f, g Value) Value { return value.Merge(f, g) }

// Tuple is <<a, b>>.
func Tuple(items ...Value) Value { return value.TupleOf(items...) }

// Len is the length of a sequence or string.
func Len(seq Value) int64 { return value.Len(seq) }

// Append adds an item to a sequence.
func Append(seq, item Value) Value { return value.Append(seq, item) }

// Concat is a \o b.
func Concat(a, b Value) Value { return value.Concat(a, b) }

// Head is the first item.
func Head(seq Value) Value { return value.Head(seq) }

// Tail is all items but the first.
func Tail(seq Value) Value { return value.Tail(seq) }

// SubSeq is a part of a sequence or string.
func SubSeq(seq Value, from, to int64) Value { return value.SubSeq(seq, from, to) }

// SelectSeq is the items that pass a test.
func SelectSeq(seq Value, keep func(Value) bool) Value { return value.SelectSeq(seq, keep) }

// SortSeq is the items in order.
func SortSeq(seq Value, before func(a, b Value) bool) Value { return value.SortSeq(seq, before) }

// MapPut is that of the module OrderedMap.
func MapPut(m, key, result Value) Value { return value.MapPut(m, key, result) }
