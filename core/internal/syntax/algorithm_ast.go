package syntax

import "github.com/mpcal-link/mpcal-link/core/internal/source"

// Algorithm is an MPCal or PlusCal program.
type Algorithm struct {
	source.Span
	Name       Ident
	MPCal      bool
	Fair       bool    // --fair algorithm
	Options    []Ident // the words of the PlusCal options comment
	Globals    []Variable
	Defines    []Unit
	Macros     []*Body
	Procedures []*Body
	Archetypes []*Body
	Mappings   []*Mapping
	Processes  []*Process
	Main       *Body // in place of processes
	Broken     bool  // it has a syntax error

	// Comment holds the algorithm, unless that is outside the module. Generated and Translation are the PlusCal and
	// the TLA+ that were generated from it, with their markers, or zero. One with no end marker is just its first line.
	Comment, Generated, Translation source.Span
	// FairTranslation says that the TLA+ has a fairness condition.
	FairTranslation bool
}

// Variable declares a variable, or binds a name in a with. Init may be nil.
type Variable struct {
	Ident
	Init Expr
	In   bool
}

// Parameter is a parameter of a macro, a procedure or an archetype.
type Parameter struct {
	Variable
	Ref   bool
	Holes int
}

// Body is a macro, a procedure, an archetype or the code of a process.
type Body struct {
	source.Span
	Name   Ident
	Params []Parameter
	Locals []Variable
	Stmts  []*Stmt
	Plain  bool // a PlusCal procedure, which sees the globals
}

// Mapping is a mapping macro.
type Mapping struct {
	source.Span
	Name        Ident
	Read, Write []*Stmt
}

// Process is a plain process, or an instance if it names an Archetype.
type Process struct {
	Body
	ID           Expr
	Set          bool
	Fair, Strong bool
	Archetype    Ident
	Args         []Argument
	Clauses      []Clause
}

// Argument is an expression, or `ref Name` with holes if Value is nil.
type Argument struct {
	source.Span
	Value Expr
	Name  Ident
	Holes int
}

// Clause is `mapping Name via Macro`, or `mapping @Position via Macro` if it has no name.
type Clause struct {
	source.Span
	Target          Ident
	Position, Holes int
	Macro           Ident
}

// StmtKind says which statement a Stmt is.
type StmtKind int

// The statements, with the fields that each uses.
const (
	Skip   StmtKind = iota
	Assign          // Targets
	If              // Value and two Blocks
	While           // Value and one Block
	Either          // Blocks
	With            // Bindings and one Block
	Await           // Value
	Assert          // Value
	Print           // Value
	Yield           // Value
	Goto            // Name
	Return
	Call      // Name and Args
	MacroCall // Name and Args
)

// Stmt is a statement. Its span leaves out its label.
type Stmt struct {
	source.Span
	Kind     StmtKind
	Label    *Label
	Value    Expr
	Targets  []Target
	Blocks   [][]*Stmt
	Bindings []Variable
	Name     Ident
	Args     []Argument
}

// Label is L:, L:+ or L:-.
type Label struct {
	Ident
	Plus, Minus bool
}

// Target is Name[i].f := Value.
type Target struct {
	Name Ident
	Update
}
