package flow

import (
	"maps"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/resolve"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/syntax"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// body is the code of one process, procedure copy or mapping block, while it is built.
type body struct {
	*builder
	*unit
	locals map[string]func(source.Span) tla.Expr
	labels map[string]*Step

	hasSelf      bool
	selfName     string // another name for self
	seesGlobals  bool
	firstGlobals bool // it sees only the globals that have been declared in it

	archetype string
	procedure *Procedure
	unused    bool
	mapping   *Mapping
	writing   bool // it is the mapping's write block
}

func (c *body) bind(name string, meaning func(source.Span) tla.Expr) {
	if c.locals == nil {
		c.locals = map[string]func(source.Span) tla.Expr{}
	}
	c.locals[name] = meaning
}

func (c *body) declare(v *Var) {
	c.bind(v.Source, func(span source.Span) tla.Expr { return &tla.Current{Span: span, Var: v.Decl} })
}

func (c *body) declareRef(ref *Ref, holes int) {
	c.bind(ref.Name, func(span source.Span) tla.Expr { return &refName{span, ref, holes} })
}

// refName is a ref parameter's name, until its indices have been counted.
type refName struct {
	source.Span
	ref   *Ref
	holes int // as the code at hand declares it
}

// withName is a name bound by a with, in a list from the innermost out.
type withName struct {
	bound *tla.Bound
	frame *frame
	outer *withName
}

// env is what names mean at one statement. A macro's argument means what it did at the call,
// so that no name bound in the macro can capture it.
type env struct {
	*body
	frame *frame
	withs *withName
	// uses holds the places in macros where the argument being resolved is used.
	uses []*resolve.Scope
}

func (e *env) resolve(x syntax.Expr) tla.Expr { return e.Within(e).Expr(x) }

func nameOf(id syntax.Ident) syntax.Expr {
	return &syntax.Name{Span: id.Span, Parts: []syntax.Part{{Ident: id}}}
}

// Lookup implements resolve.Env.
func (e *env) Lookup(name syntax.Ident, at *resolve.Scope) tla.Expr {
	defined := e.Scope.Lookup(name.Name)
	for f := e.frame; ; f = f.caller {
		for w := e.withs; w != nil; w = w.outer {
			if w.frame == f && w.bound.Name == name.Name {
				return tla.Call(name.Span, w.bound)
			}
		}
		if f == nil {
			break
		}
		if arg := f.argument(name.Name); arg != nil {
			if !e.grow(1) {
				return &tla.Bool{Span: name.Span}
			}
			return (&env{e.body, f.caller, e.withs, append(slices.Clip(e.uses), at)}).resolve(arg)
		}
		if e.algorithm.MPCal && defined != nil {
			return nil
		}
	}
	if meaning := e.own(name); meaning != nil {
		return meaning
	}
	if v, ok := defined.(*tla.Variable); ok && (v == e.program.PC || v == e.program.Stack) {
		return &tla.Current{Span: name.Span, Var: v}
	}
	if defined != nil && (e.algorithm.MPCal || e.globals[name.Name] == nil) {
		return nil
	}
	return e.distant(name)
}

// own looks among the names that the body itself declares.
func (c *body) own(name syntax.Ident) tla.Expr {
	switch meaning := c.locals[name.Name]; {
	case meaning != nil:
		return meaning(name.Span)
	case c.hasSelf && (name.Name == "self" || name.Name == c.selfName):
		return tla.Call(name.Span, c.program.Self)
	case name.Name == "$variable" && c.mapping != nil:
		return &tla.Current{Span: name.Span, Var: c.mapping.Variable}
	case name.Name == "$value" && c.writing:
		return tla.Call(name.Span, c.mapping.Value)
	}
	return nil
}

// distant looks among the globals, the other plain variables, and last the names that would capture an argument.
func (e *env) distant(name syntax.Ident) tla.Expr {
	global, shared := e.globals[name.Name], e.shared[name.Name]
	switch {
	case name.Name == "$variable":
		e.Errorf(name.Start, "$variable has a meaning only in a mapping macro")
	case name.Name == "$value":
		e.Errorf(name.Start, "$value has a meaning only in the write block of a mapping macro")
	case e.firstGlobals && global != nil:
		e.Errorf(name.Start, "%s has no value yet: an initialiser can use only the variables before it", name.Name)
	case e.seesGlobals && global != nil:
		return &tla.Current{Span: name.Span, Var: global.Decl}
	case e.seesGlobals && !e.firstGlobals && len(shared) == 1:
		return &tla.Current{Span: name.Span, Var: shared[0].Decl}
	case e.seesGlobals && len(shared) > 1:
		e.Errorf(name.Start, "%s is ambiguous: it is declared on lines %d and %d", name.Name,
			shared[0].Decl.Start.Line, shared[1].Decl.Start.Line)
	case global != nil && e.library == nil:
		e.Errorf(name.Start, "the global %s cannot be seen from here: pass it as an argument", name.Name)
	default:
		return e.captured(name)
	}
	return &tla.Bool{Span: name.Span}
}

// captured gives an otherwise undefined name in a macro's argument the meaning that it has where the
// argument is used. PlusCal substitutes text, and some algorithms rely on that.
func (e *env) captured(name syntax.Ident) tla.Expr {
	if e.algorithm.MPCal && name.Name != "@" {
		return nil
	}
	for _, use := range slices.Backward(e.uses) {
		if d := use.Local(name.Name); d != nil && tla.Arity(d) == 0 {
			return tla.Call(name.Span, d)
		}
	}
	for w := e.withs; w != nil; w = w.outer {
		if w.bound.Name == name.Name {
			return tla.Call(name.Span, w.bound)
		}
	}
	return nil
}

// Names implements resolve.Env.
func (e *env) Names() []string {
	all := slices.Collect(maps.Keys(e.locals))
	if e.seesGlobals {
		all = slices.AppendSeq(all, maps.Keys(e.globals))
	}
	for w := e.withs; w != nil; w = w.outer {
		all = append(all, w.bound.Name)
	}
	return all
}

// initialiser resolves an initial value, to which no mapping applies.
func (e *env) initialiser(x syntax.Expr) tla.Expr {
	return (&tla.Rewriter{Replace: func(x tla.Expr) tla.Expr {
		if name, ok := x.(*refName); ok {
			return &tla.Current{Span: name.Span, Var: name.ref.Var.Decl}
		}
		return nil
	}}).Expr(e.resolve(x))
}
