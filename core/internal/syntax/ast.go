// Package syntax parses TLA+ modules and the MPCal or PlusCal algorithm in their comments.
//
// The parser is recursive descent and never backtracks, so its time is linear. After a mistake it skips to
// the next definition or statement, so one run reports several. Proofs are read only to find their end.
// Names mean nothing yet: a module's tree is resolved once for each instance of it.
package syntax

import (
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// Ident is a name or an operator symbol. Synonyms have one spelling here.
type Ident struct {
	source.Span
	Name string
}

// Expr is a node below, or a *tla.Bool, *tla.Int or *tla.String.
type Expr interface {
	Pos() source.Pos
	Extent() source.Span
}

// Name is a use of a name or an operator symbol. I(x)!Op(y) has two parts.
type Name struct {
	source.Span
	Parts []Part
}

// Part is one name in a Name, with its arguments.
type Part struct {
	Ident
	Args []Expr
}

// Bare returns e's name if e is a name with no arguments and no !.
func Bare(e Expr) (Ident, bool) {
	if n, ok := e.(*Name); ok && len(n.Parts) == 1 && len(n.Parts[0].Args) == 0 {
		return n.Parts[0].Ident, true
	}
	return Ident{}, false
}

// Form is syntax with a fixed meaning that binds no name, such as a tuple or an IF.
type Form struct {
	source.Span
	Op   tla.Builtin
	Args []Expr
}

// Paren is an expression in parentheses, or after the label in `Label:: e`.
type Paren struct {
	source.Span
	Label string
	Inner Expr
}

// Binder is a quantifier, a CHOOSE, a set comprehension or a function.
type Binder struct {
	source.Span
	Kind     tla.BinderKind
	Bindings []Binding
	Body     Expr
}

// Binding is `x \in Set`, or `<<x, y>> \in Set` if Tuple. Set may be nil.
type Binding struct {
	Names []Ident
	Tuple bool
	Set   Expr
}

// Record is a record, or a set of records.
type Record struct {
	source.Span
	Set    bool
	Names  []Ident
	Values []Expr
}

// Except is [Base EXCEPT ...].
type Except struct {
	source.Span
	Base    Expr
	Updates []Update
}

// Update is one clause of an Except.
type Update struct {
	Path  []Expr
	Value Expr
}

// Case is a CASE. Other may be nil.
type Case struct {
	source.Span
	Guards, Values []Expr
	Other          Expr
}

// Let is LET Units IN Body.
type Let struct {
	source.Span
	Units []Unit
	Body  Expr
}

// Lambda is LAMBDA Params : Body.
type Lambda struct {
	source.Span
	Params []Param
	Body   Expr
}

// Bad stands for an expression whose mistake has been reported.
type Bad struct {
	source.Span
}

// Module is one module of a file.
type Module struct {
	source.Span
	Name    Ident
	Extends []Ident
	Units   []Unit // with the Algorithm, if any, where its translation belongs
	Broken  bool   // a mistake may have hidden some of its names
}

// Unit is a *Declaration, *Definition, *Instance, *Claim, *Module or *Algorithm.
type Unit interface {
	Pos() source.Pos
}

// Param is a declared name. It is an operator if Arity > 0.
type Param struct {
	Ident
	Arity int
}

// Declaration lists names after CONSTANT, VARIABLE or RECURSIVE, which is its Keyword.
type Declaration struct {
	source.Span
	Keyword string
	Names   []Param
}

// Definition defines an operator, or a function whose Body is a Binder.
type Definition struct {
	source.Span
	Name            Ident
	Params          []Param
	Body            Expr
	Local, Function bool
}

// Instance is INSTANCE Module WITH ..., under a Name or not.
type Instance struct {
	source.Span
	Name   Ident
	Params []Param
	Module Ident
	With   []Substitution
	Local  bool
}

// Substitution is Name <- Value.
type Substitution struct {
	Name  Ident
	Value Expr
}

// Claim is an assumption, or a theorem or an axiom, which TLC does not evaluate. Body is nil for ASSUME ... PROVE.
type Claim struct {
	source.Span
	Name               Ident
	Body               Expr
	Assumption, Proved bool
}

// Declared returns the names that u itself spells out as new.
func Declared(u Unit) (names []string) {
	switch u := u.(type) {
	case *Declaration:
		for _, name := range u.Names {
			names = append(names, name.Name)
		}
	case *Definition:
		return []string{u.Name.Name}
	case *Instance:
		return []string{u.Name.Name}
	case *Claim:
		return []string{u.Name.Name}
	}
	return names
}
