package monitor

import (
	"fmt"

	"github.com/mpcal-link/mpcal-link/core/internal/eval"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// maxTerms bounds the code for one event, in which definitions are inlined and loops unrolled.
const maxTerms = 100_000

// compiler refuses by panicking with a *source.Error.
type compiler struct {
	constants map[tla.Decl]value.Value
	event     string     // that is being compiled, or ""
	pos       source.Pos // of the expression that is
	spent     int
}

func (c *compiler) refuse(format string, args ...any) {
	what := "this Local"
	if c.event != "" {
		what = c.event
	}
	panic(source.Errorf(c.pos, "cannot monitor %s: %s", what, fmt.Sprintf(format, args...)))
}

func (c *compiler) unsupported(what string) *term {
	c.refuse("%s is supported in a Local only within a definition that has no parameters", what)
	return nil
}

func (c *compiler) spend() {
	if c.spent++; c.spent > maxTerms {
		c.refuse("it has over %d operations once its loops and definitions are written out", maxTerms)
	}
}

// scope says what the names around an expression stand for: a term, or an argument that is compiled where it is used.
type scope struct {
	outer *scope
	name  tla.Decl
	term  *term

	argument tla.Expr
	caller   *scope
}

func (s *scope) bind(name tla.Decl, t *term) *scope { return &scope{outer: s, name: name, term: t} }

func (s *scope) call(def *tla.Def, args []tla.Expr) *scope {
	inner := s
	for i, param := range def.Params {
		inner = &scope{outer: inner, name: param, argument: args[i], caller: s}
	}
	return inner
}

func (c *compiler) term(e tla.Expr, in *scope) *term {
	defer func(outer source.Pos) { c.pos = outer }(c.pos)
	c.pos = e.Pos()
	c.spend()
	switch e := e.(type) {
	case *tla.Bool:
		return constant(value.Bool(e.Value))
	case *tla.Int:
		return constant(value.Int(e.Value))
	case *tla.String:
		return constant(value.Name(e.Value))
	case *tla.Apply:
		return c.apply(e, in)
	case *tla.Let:
		return c.term(e.Body, in)
	case *tla.Case:
		return c.arms(e.Arms, e.Other, in)
	case *tla.Binder:
		return c.binder(e, e.Bindings, in)
	case *tla.Except:
		t := c.term(e.Base, in)
		for _, u := range e.Updates {
			t = c.except(t, u, u.Path, in)
		}
		return t
	case *tla.Record:
		if e.Set {
			return c.unsupported("a set of records")
		}
		fields := map[string]*term{}
		for _, field := range e.Fields {
			fields[field.Name] = c.term(field.Value, in)
		}
		return record(fields)
	}
	return c.unsupported("an operator as an argument")
}

func (c *compiler) later(e tla.Expr, in *scope) func() *term {
	return func() *term { return c.term(e, in) }
}

func (c *compiler) apply(e *tla.Apply, in *scope) *term {
	switch op := e.Op.(type) {
	case tla.Builtin:
		return c.builtin(op, e.Args, in)
	case *tla.Def:
		switch {
		case len(op.Params) == 0 && !op.Nested:
			return c.closed(op)
		case op.Recursive:
			return c.unsupported("recursion")
		}
		return c.term(op.Body, in.call(op, e.Args))
	case *tla.Constant:
		if v, known := c.constants[op]; known {
			return constant(v)
		}
		c.refuse("the constant %s has a value only in a model; a running link knows only Nodes", op)
	case *tla.Variable:
		c.refuse("it reads the variable %s, which one node cannot see", op)
	}
	for in.name != e.Op {
		in = in.outer
	}
	if in.term != nil {
		return in.term
	}
	return c.term(in.argument, in.caller)
}

// closed evaluates a definition that takes nothing, so all of TLA+ may be used in one.
func (c *compiler) closed(def *tla.Def) *term {
	v, err := eval.Constant(def.Body, c.constants)
	if err != nil {
		c.refuse("%s must be a constant, and use no CONSTANT but Nodes: %v", def, err)
	}
	return constant(v)
}

func (c *compiler) arms(arms []tla.Arm, other tla.Expr, in *scope) *term {
	switch {
	case len(arms) > 0:
		return c.choose(c.term(arms[0].Guard, in), c.later(arms[0].Value, in), func() *term { return c.arms(arms[1:], other, in) })
	case other != nil:
		return c.term(other, in)
	}
	return c.failing("no arm of the CASE applies")
}

// except applies the rest of an update's path to a part of its base.
func (c *compiler) except(old *term, u tla.Update, path []tla.Expr, in *scope) *term {
	if len(path) == 0 {
		return c.term(u.Value, in.bind(u.Old, old))
	}
	key, whole := c.term(path[0], in), spread(old)
	switch {
	case old.failure != nil:
		return old
	case whole == nil:
		c.refuse("EXCEPT needs a record or function whose domain is fixed, as by LocalInit")
	}
	return whole.each(func(at value.Value, part *term) *term {
		return c.choose(c.same(key, at), func() *term { return c.except(part, u, path[1:], in) }, just(part))
	})
}

func just(t *term) func() *term { return func() *term { return t } }

// binder unrolls a loop over constant sets.
func (c *compiler) binder(e *tla.Binder, bindings []tla.Binding, in *scope) *term {
	if len(bindings) == 0 {
		return c.term(e.Body, in)
	}
	first := bindings[0]
	if first.Tuple || first.Set == nil || e.Kind == tla.Function && len(bindings) > 1 {
		return c.unsupported("this form of binding")
	}
	set := c.term(first.Set, in)
	if set.constant.Absent() || set.constant.Kind() != value.KindSet || set.growth == growing {
		c.refuse("a loop must be over a constant set of at most %d elements", maxElements)
	}
	body := func(x value.Value) *term { return c.binder(e, bindings[1:], in.bind(first.Names[0], constant(x))) }
	elements := value.Elements(set.constant)
	switch e.Kind {
	case tla.Function:
		return function(set.constant, body)
	case tla.Forall, tla.Exists:
		return c.junction(e.Kind == tla.Forall, len(elements), func(i int) *term { return body(elements[i]) })
	case tla.Filter:
		kept := constant(value.EmptySet)
		for _, x := range elements {
			one := c.choose(body(x), just(constant(value.SetOf(x))), just(constant(value.EmptySet)))
			kept = c.operator(tla.Cup, kept, one)
		}
		return kept
	}
	return c.unsupported("CHOOSE or {... : x \\in S}")
}

// junction is a conjunction if all is set, and otherwise a disjunction.
func (c *compiler) junction(all bool, count int, operand func(int) *term) *term {
	var from func(i int) *term
	from = func(i int) *term {
		if i == count {
			return constant(value.Bool(all))
		}
		rest, decided := func() *term { return from(i + 1) }, just(constant(value.Bool(!all)))
		if all {
			return c.choose(operand(i), rest, decided)
		}
		return c.choose(operand(i), decided, rest)
	}
	return from(0)
}
