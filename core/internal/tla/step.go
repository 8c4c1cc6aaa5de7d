package tla

import "github.com/mpcal-link/mpcal-link/core/internal/source"

// Step is an action written as statements: one label of an algorithm, with all macros inlined.
//
// Body runs on a working copy of the state. Each path that reaches a Stop or the end of Body gives
// one successor, in which v' equals the working value of v for each of Vars. The statements that
// follow an If, Either or With are run by every path that leaves it, so no tail is ever copied.
type Step struct {
	source.Span
	Body []Stmt
	Vars []*Variable // all of the algorithm's variables, assigned here or not
}

// Current is a variable's working value within a Step: it sees earlier assignments.
// It is only found in the Step's own text, which includes the Lets and Operators there.
// An Apply of the Variable, as in a definition that the step uses, is the value before the step.
type Current struct {
	source.Span
	Var *Variable
}

// Stmt is one of *Assign, *If, *Either, *With, *Await, *Check, *Output, *Temporary, *Set and *Stop.
type Stmt interface {
	Pos() source.Pos
	Extent() source.Span
}

// Assign evaluates all paths and values, and then stores the values in order.
type Assign struct {
	source.Span
	Targets []Target
}

// Target is Var[i].f := Value, which means Var := [Var EXCEPT ![i].f = Value].
// Its Path may be empty, and its Old is what @ means in Value, or nil.
type Target struct {
	Var *Variable
	Update
}

// Block is one arm of an If or an Either.
type Block struct {
	Body   []Stmt
	Branch *Branch // nil for an arm that the user did not write, or that stands in a mapping macro
}

// Branch marks an arm of an if, a while or an either, so that a checker can tell if it is never taken.
// The copies of one arm, in several instances or macro calls, have equal Branch values.
type Branch struct {
	Pos       source.Pos
	Kind      string // "then", "else", "either", "loop" or "exit"
	Implicit  bool   // the missing else of an if, or the exit of a while
	Archetype string // the archetype that runs it; "" in a procedure or a plain process
	Procedure string // the procedure that holds it, or ""
}

// If runs one of its arms.
type If struct {
	source.Span
	Cond       Expr
	Then, Else Block
}

// Either forks, once for each arm.
type Either struct {
	source.Span
	Arms []Block
}

// With binds Name in Body: to Value, or, forking, to each element of Value if In.
// Without In, a Value that cannot be evaluated is an error only where Name is used.
type With struct {
	source.Span
	Name  *Bound
	In    bool
	Value Expr
	Body  []Stmt
}

// Await discards the path unless Cond holds.
type Await struct {
	source.Span
	Cond Expr
}

// Check is assert: it is a violation to reach it when Cond is false.
type Check struct {
	source.Span
	Cond    Expr
	Message string // "" for the user's own assert
}

// Output is print.
type Output struct {
	source.Span
	Value Expr
}

// Temporary declares Name for the rest of its statement list. Each path Sets it once before using it.
type Temporary struct {
	source.Span
	Name *Bound
}

// Set gives a Temporary its value: this is the yield of a mapped read.
// As in a With, a Value that cannot be evaluated is an error only where Name is used.
type Set struct {
	source.Span
	Name  *Bound
	Value Expr
}

// Stop ends the path with a successor, skipping all statements that follow.
type Stop struct {
	source.Span
}
