// Package tla is TLA+ after name resolution: what the checker evaluates and the compiler translates.
//
// A name is a pointer to its declaration, so nothing here is looked up by string. INSTANCE is gone:
// each instance has its own copies of the definitions, with its substitutions made and its parameters
// placed before theirs. Every Bound and Param is declared at exactly one place in the tree.
package tla

import "github.com/mpcal-link/mpcal-link/core/internal/source"

// Expr is one of *Bool, *Int, *String, *Apply, *Operator, *Binder, *Record, *Except, *Case and *Let,
// or, in what comes from an algorithm, *Step and *Current.
type Expr interface {
	Pos() source.Pos
	Extent() source.Span
}

// Bool is TRUE or FALSE.
type Bool struct {
	source.Span
	Value bool
}

// Int is a natural number as written; -1 is Neg applied to 1.
type Int struct {
	source.Span
	Value int64
}

// String is a string literal with its escapes decoded.
type String struct {
	source.Span
	Value string
}

// Apply is a name with its arguments, if any. All syntax that binds no name is an Apply of a Builtin.
type Apply struct {
	source.Span
	Op   Decl
	Args []Expr
}

// Operator is an operator passed as an argument. For LAMBDA, Op is a *Def with Lambda set,
// which is declared here and may use the names bound around it.
type Operator struct {
	source.Span
	Op Decl
}

// BinderKind says which construct a Binder is.
type BinderKind int

// The constructs that bind names.
const (
	Forall         BinderKind = iota // \A x \in S : Body
	Exists                           // \E x \in S : Body
	Choose                           // CHOOSE x \in S : Body, with one binding
	Filter                           // {x \in S : Body}, with one binding
	Image                            // {Body : x \in S}
	Function                         // [x \in S |-> Body]; with several bindings its domain is their product
	TemporalForall                   // \AA x : Body
	TemporalExists                   // \EE x : Body
)

// Binder is an expression that binds names in its Body. No Set sees the names of its own Binder.
type Binder struct {
	source.Span
	Kind     BinderKind
	Bindings []Binding
	Body     Expr
}

// Binding is `x \in Set`, or `<<x, y>> \in Set` if Tuple. `x, y \in S` is two bindings.
type Binding struct {
	Names []*Bound
	Tuple bool
	Set   Expr // nil if unbounded
}

// Record is [a |-> x, b |-> y], or [a : S, b : T] if Set. Fields are distinct and in source order.
type Record struct {
	source.Span
	Set    bool
	Fields []Field
}

// Field is one entry of a Record.
type Field struct {
	Name  string
	Value Expr
}

// Except is [Base EXCEPT ![i].f = e, ...]. Each update applies to the result of the one before.
type Except struct {
	source.Span
	Base    Expr
	Updates []Update
}

// Update is one clause of an Except. In Path, .f is the string "f" and [a, b] is the tuple <<a, b>>.
type Update struct {
	Path  []Expr
	Old   *Bound // what @ means in Value; nil if Value has no @
	Value Expr
}

// Case is CASE p -> a [] q -> b [] OTHER -> c.
type Case struct {
	source.Span
	Arms  []Arm
	Other Expr // or nil
}

// Arm is one guarded value of a Case.
type Arm struct {
	Guard, Value Expr
}

// Let declares definitions, which may use the names bound around it.
type Let struct {
	source.Span
	Defs []*Def
	Body Expr
}

// Call applies op to args at span.
func Call(span source.Span, op Decl, args ...Expr) *Apply {
	return &Apply{Span: span, Op: op, Args: args}
}
