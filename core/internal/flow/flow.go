// Package flow turns an MPCal or PlusCal algorithm into steps, one for each label.
//
// The checker's lowering and the Go generator both start from here, so they cannot disagree on what a
// step is. Macros are expanded, loops are an If and a Goto, and no statement is copied: what follows an
// If, Either or With is run by each path that leaves it. Mapping macros are not inlined, since the
// generator puts a resource where the checker puts the macro.
//
// A step's statements are tla.Assign, If, Either, With, Await, Check and Output, and this package's Read,
// Write, Goto, Call and Return. The last three end the path, and every path ends in one of them.
// In expressions a variable is a tla.Current. A process's own variable means that process's value,
// with no [self] after it.
package flow

import (
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// Program is one algorithm.
type Program struct {
	source.Span
	Name, Module string
	MPCal        bool
	Self         *tla.Bound // self, in every process, procedure and mapping macro
	Globals      []*Var
	Procedures   []*Procedure  // plain procedures, then each copy as first called
	Processes    []*Process    // plain processes, then instances
	PC           *tla.Variable // nil in PlusCal if each process only ever repeats one step
	Stack        *tla.Variable // nil if there are no Procedures
	ProcSet      *tla.Def      // nil if Uniprocess, or if there is no process
	Default      *tla.Constant // defaultInitValue
	// Uniprocess is a PlusCal algorithm with a body in place of processes. Its one Process has no ID.
	Uniprocess bool
	// Endless is a PlusCal algorithm in which some process plainly never ends, so that it has no Termination.
	Endless bool
	Options Options
}

// Options are the settings of a PlusCal options comment that outlast flow.
type Options struct {
	FairNext       bool // weak fairness of Next as a whole
	NoDoneDisjunct bool // Next has no Terminating step
}

// Var is a variable of the algorithm.
type Var struct {
	Decl   *tla.Variable // its Name is the one that properties see
	Source string        // the name as written
	Init   tla.Expr      // never nil; may use Self and, as tla.Current, earlier variables
	In     bool          // Init is a set to choose from
	// Indexed says that the state holds a function from process ids to this variable's values.
	Indexed bool
	// Argument says that it holds an instance's argument that was not written with ref.
	Argument bool
}

// Fairness is what a process or a label is promised.
type Fairness int

// The kinds of fairness.
const (
	Unfair Fairness = iota
	Weak
	Strong
)

// Process is a plain process or an instance of an archetype.
type Process struct {
	source.Span
	Name, Source string // as properties see it, and as written
	Archetype    string // "" for a plain process
	ID           tla.Expr
	Set          bool // ID is a set of ids
	Fairness     Fairness
	Vars         []*Var       // locals, then arguments
	InitOrder    []*Var       // the same, in an order in which their initialisers can run
	Refs         []*Ref       // the archetype's ref parameters, in order
	Steps        []*Step      // it starts at the first
	Procedures   []*Procedure // all that it can reach
}

// Ref is a ref parameter of an instance or of a procedure copy.
type Ref struct {
	source.Span
	Name string
	Target
}

// Target is what a ref parameter stands for. A procedure's Ref has the same Target, by ==,
// as the caller's Ref that was passed to it. If a variable was passed, it has that Var and no Mapping.
type Target struct {
	Var     *Var     // a global, the instance's private copy of an expression, or a caller's variable
	Mapping *Mapping // or nil
	Holes   int      // as declared by the parameter that first received Var
	Repeat  int      // how many of the instance's earlier arguments name the same global
}

// Mapping is a mapping macro. Its blocks hold Yield, and no Read, Write, Goto, Call or Return.
type Mapping struct {
	source.Span
	Name, Module string
	Variable     *tla.Variable // stands for $variable
	Value        *tla.Bound    // stands for $value
	Read, Write  []tla.Stmt
}

// Procedure is a plain procedure, or one copy of a procedure with ref parameters.
type Procedure struct {
	source.Span
	Name, Source   string
	Params, Locals []*Var // Params holds the value parameters only
	Refs           []*Ref
	Steps          []*Step
}

// Step is the code from one label to the next.
type Step struct {
	source.Span
	Label, Source string // as pc holds it, and as written
	Plus, Minus   bool   // written L:+ or L:-
	Body          []tla.Stmt
}

// Done and Error are the steps at which a process stays for good. They have no Body.
var (
	Done  = &Step{Label: "Done", Source: "Done"}
	Error = &Step{Label: "Error", Source: "Error"}
)

// Read performs an access to a mapped parameter, and binds Result for the rest of its statement list.
type Read struct {
	source.Span
	Ref    *Ref
	Index  []tla.Expr // one for each of Ref.Holes
	Result *tla.Bound
}

// Access is an expression that reads a ref parameter where it stands, with no macro. Either the parameter
// is unmapped, and so may be read under a quantifier or an IF, or this is in the index of a Read.
type Access struct {
	source.Span
	Ref   *Ref
	Index []tla.Expr // one for each of Ref.Holes
}

// Write assigns to a ref parameter, mapped or not.
type Write struct {
	source.Span
	Ref *Ref
	// Index has one entry for each of Ref.Holes. It has more only where a procedure declares
	// more holes than the unmapped parameter or the variable that it was passed.
	Index []tla.Expr
	Value tla.Expr
}

// Yield gives the result of a mapping macro's read, or stores to $variable in its write.
type Yield struct {
	source.Span
	Value tla.Expr
}

// Goto ends the step.
type Goto struct {
	source.Span
	To *Step
}

// Call ends the step by entering a procedure.
type Call struct {
	source.Span
	Procedure *Procedure
	Args      []tla.Expr // one for each of Procedure.Params
	Resume    *Step      // nil for a tail call
}

// Return ends the step by leaving the procedure.
type Return struct {
	source.Span
}
