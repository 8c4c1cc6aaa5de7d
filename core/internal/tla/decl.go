package tla

import "github.com/mpcal-link/mpcal-link/core/internal/source"

// Decl is what a name means: a *Constant, *Variable, *Def, *Param, *Bound or Builtin.
// All are comparable, so they serve as map keys.
type Decl interface {
	String() string // the name
	decl()
}

// Constant is declared by CONSTANT and given its value by a configuration.
type Constant struct {
	source.Span
	Name, Module string
	Arity        int
	// Implicit marks defaultInitValue: a model value of that name unless the configuration says otherwise.
	Implicit bool
}

// Variable is a part of the state.
type Variable struct {
	source.Span
	Name, Module string
}

// Def is a definition, at the top of a module, in a LET, or as a LAMBDA.
type Def struct {
	source.Span
	// Name and Module are as written: every instance's copy of a definition has the same pair.
	// An infix, prefix or postfix operator goes by its ASCII symbol, such as `++` or `\oplus`.
	Name, Module string
	Params       []*Param // those of enclosing instances come first
	Body         Expr
	Nested       bool // declared by a Let or an Operator, so that Body may use the names bound around it
	Lambda       bool
	Recursive    bool // declared RECURSIVE, or a Function that uses its own name
	Function     bool // written f[x \in S] == e; Body is then a Binder of kind Function
	// Instance is the same for all the definitions that one INSTANCE made. It is 0 outside any.
	Instance int
	// Substitute marks what an instance's variable stands for, when that is not simply a variable.
	Substitute bool

	level levelSummary
}

// Param is a parameter of a definition. It is an operator if Arity > 0.
type Param struct {
	source.Span
	Name  string
	Arity int
}

// Bound is a name bound to a value: by a Binder, an Update (@), or a With or Temporary statement.
type Bound struct {
	source.Span
	Name string
}

func (c *Constant) String() string { return c.Name }
func (v *Variable) String() string { return v.Name }
func (d *Def) String() string      { return d.Name }
func (p *Param) String() string    { return p.Name }
func (b *Bound) String() string    { return b.Name }

func (*Constant) decl() {}
func (*Variable) decl() {}
func (*Def) decl()      {}
func (*Param) decl()    {}
func (*Bound) decl()    {}
func (Builtin) decl()   {}

// Arity returns how many arguments d takes, or Variadic.
func Arity(d Decl) int {
	switch d := d.(type) {
	case *Constant:
		return d.Arity
	case *Def:
		return len(d.Params)
	case *Param:
		return d.Arity
	case Builtin:
		return builtins[d].arity
	}
	return 0
}

// Assumption is an ASSUME.
type Assumption struct {
	source.Span
	Name string // or ""
	Body Expr
}
