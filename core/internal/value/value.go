// Package value holds the values of TLA+. The checker and the runtime share it, so equality, order
// and CHOOSE answer alike in a model and in production.
//
// Values are immutable and safe to share between goroutines. They obey one law, whatever their
// representation: Equal(a, b), Compare(a, b) == 0 and equal encodings all mean the same, and imply
// Hash(a) == Hash(b). So a record is a function, a function on 1..n is a sequence, and 1..2 is {1, 2}.
//
// An operator applied outside its domain panics with an *Error, which whoever runs a step recovers
// and gives a position. A function that is handed a slice keeps it.
package value

import (
	"fmt"
	"sync/atomic"
)

// Kind is the sort of a value. Kinds are listed in the order in which Compare ranks them.
type Kind uint8

// The kinds. Records, tuples and sequences are functions.
const (
	KindModel Kind = iota
	KindBool
	KindInt
	KindString
	KindSet
	KindFunction
)

func (k Kind) String() string {
	return [...]string{"a model value", "a Boolean", "an integer", "a string", "a set", "a function"}[k]
}

// Value is a TLA+ value. The zero Value is absent: no operator accepts it.
// Go's == on two Values is a quick sufficient test of equality, not a necessary one.
type Value struct {
	n int64
	o *object
}

type object struct {
	kind   Kind
	hash   atomic.Uint64 // 0 until computed
	items  vec           // a set's elements in order, or a function's results in the order of its domain
	domain *object       // a function's domain, nil for a sequence
	text   string        // a string, a model value's name, or a record shape's encoding
	view   *view         // set when the contents are not in items
}

// view stands for contents that are described or stored, rather than listed. One field is set.
type view struct {
	set *lazySet
	seq *storedSeq
	m   *storedMap
}

var (
	intTag  = &object{kind: KindInt}
	boolTag = &object{kind: KindBool}
)

// Values that need no construction.
var (
	True     = Value{1, boolTag}
	False    = Value{0, boolTag}
	EmptySet = Value{o: &object{kind: KindSet}}
	EmptySeq = Value{o: &object{kind: KindFunction}}
	Booleans = SortedSet([]Value{False, True})
)

// Error says why an operator has no value.
type Error struct{ Message string }

func (e *Error) Error() string { return e.Message }

// Fail panics with an *Error.
func Fail(format string, args ...any) {
	panic(&Error{fmt.Sprintf(format, args...)})
}

// Catch runs f, and returns the *Error that it panics with, if any.
func Catch(f func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			failure, ok := cause.(*Error)
			if !ok {
				panic(cause)
			}
			err = failure
		}
	}()
	f()
	return nil
}

func (v Value) mismatch(want string) {
	Fail("expected %s, found %s", want, v.Brief())
}

// Int makes an integer.
func Int(n int64) Value { return Value{n, intTag} }

// Bool makes a Boolean.
func Bool(b bool) Value {
	if b {
		return Value{1, boolTag}
	}
	return Value{0, boolTag}
}

// String makes a string, which may hold any bytes. Use Name for a literal.
func String(text string) Value { return Value{o: &object{kind: KindString, text: text}} }

// Absent reports whether v is the zero Value.
func (v Value) Absent() bool { return v.o == nil }

// Kind returns the sort of v.
func (v Value) Kind() Kind { return v.o.kind }

// Int returns the number in an integer.
func (v Value) Int() int64 {
	if v.o != intTag {
		v.mismatch("an integer")
	}
	return v.n
}

// Bool returns the truth of a Boolean.
func (v Value) Bool() bool {
	if v.o != boolTag {
		v.mismatch("a Boolean")
	}
	return v.n != 0
}

// Text returns the bytes of a string.
func (v Value) Text() string {
	if v.o.kind != KindString {
		v.mismatch("a string")
	}
	return v.o.text
}

// ModelName returns the name of a model value.
func (v Value) ModelName() string {
	if v.o.kind != KindModel {
		v.mismatch("a model value")
	}
	return v.o.text
}

// listed returns a set or function with its contents in items.
func (o *object) listed() *object {
	switch {
	case o.view == nil:
		return o
	case o.view.set != nil:
		return o.view.set.expand()
	case o.view.seq != nil:
		return o.view.seq.load()
	}
	return o.view.m.load()
}
