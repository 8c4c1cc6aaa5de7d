package rtv1

import "github.com/mpcal-link/mpcal-link/core/internal/value"

// Lazy is an expression that is evaluated at most once, and only if it is used. TLA+ treats all
// arguments and LETs so; generated code does where it cannot tell that they will be used.
type Lazy struct {
	known Value
	thunk *thunk
}

type thunk struct {
	memo    Memo
	compute func() Value
}

// Known wraps a value that is already there.
func Known(v Value) Lazy { return Lazy{known: v} }

// Delay puts off an evaluation.
func Delay(compute func() Value) Lazy { return Lazy{thunk: &thunk{compute: compute}} }

// Try evaluates now, before variables change, but puts off a failure until the value is used.
func Try(compute func() Value) Lazy {
	var v Value
	if err := value.Catch(func() { v = compute() }); err != nil {
		return Delay(func() Value { panic(err) })
	}
	return Known(v)
}

// Get returns the value.
func (l Lazy) Get() Value {
	if l.thunk == nil {
		return l.known
	}
	return l.thunk.memo.Get(l.thunk.compute)
}

// Memo holds the value of a definition that has no parameters.
type Memo struct{ known Value }

// Get returns the value, and computes it the first time.
func (m *Memo) Get(compute func() Value) Value {
	if m.known.Absent() {
		m.known = compute()
	}
	return m.known
}

// Recursion is a function defined as f[x \in S] == e. It may apply itself, and S may be infinite.
type Recursion struct {
	domain Value
	result func(f *Recursion, x Value) Value
	known  Value
}

// NewRecursion makes a function whose results are computed as they are asked for.
func NewRecursion(domain Value, result func(f *Recursion, x Value) Value) *Recursion {
	return &Recursion{domain: domain, result: result, known: value.EmptySeq}
}

// At is f[x].
func (f *Recursion) At(x Value) Value {
	result, found := value.Lookup(f.known, x)
	if !found {
		if !value.In(x, f.domain) {
			value.Fail("%s is not in the domain %s", x.Brief(), f.domain.Brief())
		}
		result = f.result(f, x)
		f.known = value.MapPut(f.known, x, result)
	}
	return result
}

// Value lists the whole function.
func (f *Recursion) Value() Value { return value.Tabulate(f.domain, f.At) }
