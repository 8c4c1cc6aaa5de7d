package core

import "github.com/mpcal-link/mpcal-link/core/internal/value"

// Value is an immutable TLA+ value, as a module's hand-written Go exchanges them with its spec.
// Asking a Value for what it does not hold, such as the Int of a string, is a bug and panics.
type Value value.Value

func (v Value) inner() value.Value { return value.Value(v) }

// Int makes an integer.
func Int(n int64) Value { return Value(value.Int(n)) }

// Bool makes a Boolean.
func Bool(b bool) Value { return Value(value.Bool(b)) }

// String makes a string, which may hold any bytes.
func String(text string) Value { return Value(value.String(text)) }

// Tuple makes a tuple, which is also a sequence.
func Tuple(items ...Value) Value {
	return Value(value.Tuple(unwrap(make([]value.Value, 0, len(items)), items)...))
}

func unwrap(inner []value.Value, items []Value) []value.Value {
	for _, item := range items {
		inner = append(inner, item.inner())
	}
	return inner
}

// Shape is the field names of a kind of record. Make each once, as a package variable.
type Shape struct{ inner *value.Shape }

// NewShape makes the shape with these fields.
func NewShape(fields ...string) Shape { return Shape{value.NewShape(fields...)} }

// Record makes a record from one value per field, in the order given to NewShape.
func (s Shape) Record(values ...Value) Value {
	var small [16]value.Value
	return Value(s.inner.Record(unwrap(small[:0], values)...))
}

// Int returns the number in an integer.
func (v Value) Int() int64 { return v.inner().Int() }

// Bool returns the truth of a Boolean.
func (v Value) Bool() bool { return v.inner().Bool() }

// Text returns the bytes of a string.
func (v Value) Text() string { return v.inner().Text() }

// Field returns a field of a record.
func (v Value) Field(name string) Value { return Value(value.Field(v.inner(), name)) }

// Len returns the length of a sequence.
func (v Value) Len() int { return int(value.Len(v.inner())) }

// At returns the item of a sequence that has i items before it: At(0) is the spec's v[1].
func (v Value) At(i int) Value { return Value(value.Apply(v.inner(), value.Int(int64(i+1)))) }

// Size returns the bytes that v takes in an event, a message or a store.
func (v Value) Size() int { return value.Size(v.inner()) }

// String writes v as TLA+.
func (v Value) String() string { return v.inner().String() }
