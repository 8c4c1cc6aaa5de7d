package gen

import (
	"fmt"

	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// goType is the type of a piece of generated code. Integers and Booleans are boxed only where they must be.
type goType string

const (
	valueType     goType = "rt.Value"
	boolType      goType = "bool"
	intType       goType = "int64"
	lazyType      goType = "rt.Lazy"
	recursionType goType = "*rt.Recursion"
)

// precedence is that of the outermost operator in a piece of code.
type precedence int

const (
	atom precedence = iota
	comparison
	conjunction
	disjunction
)

// code is a Go expression.
type code struct {
	text string
	typ  goType
	prec precedence
}

func valueCode(text string) code { return code{text: text, typ: valueType} }

// as converts c to a type, and fails at run time if it holds a value of another kind.
func (c code) as(typ goType) code {
	switch {
	case c.typ == typ:
		return c
	case c.typ != valueType:
		boxed := map[goType]string{boolType: "rt.Bool(%s)", intType: "rt.Int(%s)", lazyType: "%s.Get()", recursionType: "%s.Value()"}
		return valueCode(fmt.Sprintf(boxed[c.typ], c.text)).as(typ)
	}
	unboxed := map[goType]string{boolType: "%s.Bool()", intType: "%s.Int()", lazyType: "rt.Known(%s)"}
	return code{text: fmt.Sprintf(unboxed[typ], c.text), typ: typ}
}

// within returns the text of c as an operand that may be no looser than limit.
func (c code) within(limit precedence) string {
	if c.prec > limit {
		return "(" + c.text + ")"
	}
	return c.text
}

func not(c code) code { return code{text: "!" + c.as(boolType).within(atom), typ: boolType} }

// function holds the names in scope while one Go function is written.
type function struct {
	*generator
	instance *instance // nil outside a process
	spec     string    // the Go for the *spec
	locals   names
	bound    map[tla.Decl]code
	used     map[tla.Decl]bool
	inside   map[*tla.Def]bool // recursive functions whose own body is being written
	quoted   source.Pos
}

func (g *generator) newFunction() *function {
	return &function{generator: g, spec: "sp", locals: newNames("sp", "p", "s", "ok", "cluster", "node", "self", "here", "parts"),
		bound: map[tla.Decl]code{}, used: map[tla.Decl]bool{}, inside: map[*tla.Def]bool{}}
}

// declare gives a name a Go variable.
func (f *function) declare(name tla.Decl, wanted string, typ goType) string {
	f.bound[name] = code{text: f.locals.fresh(wanted, &f.top), typ: typ}
	delete(f.used, name)
	return f.bound[name].text
}

// refuse reports what cannot be compiled, and returns a stand-in so that other mistakes are found too.
func (f *function) refuse(pos source.Pos, format string, args ...any) code {
	f.mistakes.Add(pos, "cannot compile "+format, args...)
	return valueCode("rt.Value{}")
}

func failure(pos source.Pos, message string) string {
	return fmt.Sprintf("rt.Fail(%q)", where(pos)+": "+message)
}
