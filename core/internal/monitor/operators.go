package monitor

import (
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

var namedSets = map[tla.Builtin]value.Value{
	tla.Booleans: value.Booleans, tla.Strings: value.Strings, tla.Nat: value.Nat, tla.Integers: value.Integers,
}

func (c *compiler) builtin(op tla.Builtin, args []tla.Expr, in *scope) *term {
	arg := func(i int) *term { return c.term(args[i], in) }
	if set, named := namedSets[op]; named {
		return constant(set)
	}
	switch op {
	case tla.And, tla.Or:
		return c.junction(op == tla.And, len(args), arg)
	case tla.Implies:
		return c.choose(arg(0), c.later(args[1], in), just(constant(value.True)))
	case tla.IfThenElse:
		return c.choose(arg(0), c.later(args[1], in), c.later(args[2], in))
	case tla.Tuple:
		return function(value.Interval(1, int64(len(args))), func(i value.Value) *term { return arg(int(i.Int()) - 1) })
	case tla.SetOf:
		items := make([]*term, len(args))
		for i := range items {
			items[i] = arg(i)
		}
		values := c.list(items)
		return c.strict(func(f *frame) value.Value { return value.SetOf(values(f)...) }, built(items...), items...)
	case tla.Index:
		return c.index(arg(0), arg(1))
	case tla.In:
		return c.member(arg(0), arg(1))
	case tla.NotIn:
		return c.operator(tla.Not, c.member(arg(0), arg(1)))
	}
	if unary[op] != nil {
		return c.operator(op, arg(0))
	}
	if binary[op] != nil {
		return c.operator(op, arg(0), arg(1))
	}
	return c.unsupported(op.String())
}

var unary = map[tla.Builtin]func(value.Value) value.Value{
	tla.Not:         func(a value.Value) value.Value { return value.Bool(!a.Bool()) },
	tla.Neg:         func(a value.Value) value.Value { return value.Int(value.Sub(0, a.Int())) },
	tla.Len:         func(a value.Value) value.Value { return value.Int(value.Len(a)) },
	tla.Cardinality: func(a value.Value) value.Value { return value.Int(value.Cardinality(a)) },
	tla.Domain:      value.Domain,
	tla.Head:        value.Head,
	tla.Tail:        value.Tail,
}

var binary = map[tla.Builtin]func(a, b value.Value) value.Value{
	tla.Eq:        func(a, b value.Value) value.Value { return value.Bool(value.Eq(a, b)) },
	tla.NotEq:     func(a, b value.Value) value.Value { return value.Bool(!value.Eq(a, b)) },
	tla.Equiv:     func(a, b value.Value) value.Value { return value.Bool(a.Bool() == b.Bool()) },
	tla.In:        func(a, b value.Value) value.Value { return value.Bool(value.In(a, b)) },
	tla.SubsetEq:  func(a, b value.Value) value.Value { return value.Bool(value.SubsetEq(a, b)) },
	tla.Less:      func(a, b value.Value) value.Value { return value.Bool(a.Int() < b.Int()) },
	tla.LessEq:    func(a, b value.Value) value.Value { return value.Bool(a.Int() <= b.Int()) },
	tla.Greater:   func(a, b value.Value) value.Value { return value.Bool(a.Int() > b.Int()) },
	tla.GreaterEq: func(a, b value.Value) value.Value { return value.Bool(a.Int() >= b.Int()) },
	tla.Range:     func(a, b value.Value) value.Value { return value.Interval(a.Int(), b.Int()) },
	tla.Add:       arithmetic(value.Add),
	tla.Sub:       arithmetic(value.Sub),
	tla.Mul:       arithmetic(value.Mul),
	tla.Div:       arithmetic(value.Div),
	tla.Mod:       arithmetic(value.Mod),
	tla.Pow:       arithmetic(value.Pow),
	tla.Index:     value.Apply,
	tla.Cup:       value.Union,
	tla.Cap:       value.Intersect,
	tla.SetMinus:  value.Minus,
	tla.Append:    value.Append,
	tla.Concat:    value.Concat,
}

func arithmetic(op func(a, b int64) int64) func(a, b value.Value) value.Value {
	return func(a, b value.Value) value.Value { return value.Int(op(a.Int(), b.Int())) }
}

// operator applies one of unary or binary.
func (c *compiler) operator(op tla.Builtin, args ...*term) *term {
	if op == tla.Domain && args[0].parts != nil {
		return constant(args[0].domain)
	}
	a := c.code(args[0])
	if apply := unary[op]; apply != nil {
		return c.strict(func(f *frame) value.Value { return apply(a(f)) }, growthOf(op, args), args...)
	}
	b, apply := c.code(args[1]), binary[op]
	t := c.strict(func(f *frame) value.Value { return apply(a(f), b(f)) }, growthOf(op, args), args...)
	if op == tla.Range && t.constant.Absent() && t.failure == nil {
		return &term{bounds: args, growth: growing, unusable: `a range that is not constant may be of any size, so it may only follow \in`}
	}
	return t
}

func growthOf(op tla.Builtin, args []*term) growth {
	switch op {
	case tla.Domain, tla.Head, tla.Tail, tla.Index, tla.SetMinus:
		return args[0].size()
	case tla.Cap:
		return min(args[0].size(), args[1].size())
	case tla.Cup:
		// A constant's elements can be added only once.
		if !args[0].constant.Absent() || !args[1].constant.Absent() {
			return max(args[0].size(), args[1].size())
		}
		return built(args...)
	case tla.Append, tla.Concat:
		return built(args...)
	}
	return fresh // a number or a Boolean
}

func (c *compiler) member(x, set *term) *term {
	if set.bounds == nil {
		return c.operator(tla.In, x, set)
	}
	element, low, high := c.code(x), c.code(set.bounds[0]), c.code(set.bounds[1])
	return &term{run: func(f *frame) value.Value {
		n, from, to := element(f).Int(), low(f).Int(), high(f).Int()
		return value.Bool(from <= n && n <= to)
	}}
}

// same tests a key against one of a domain.
func (c *compiler) same(key *term, at value.Value) *term {
	run := c.code(key)
	return c.strict(func(f *frame) value.Value { return value.Bool(value.Equal(run(f), at)) }, fresh, key)
}

func (c *compiler) index(f, key *term) *term {
	if f.parts == nil {
		return c.operator(tla.Index, f, key)
	}
	missing := "the key"
	if !key.constant.Absent() {
		missing = key.constant.Brief()
	}
	found := c.failing("%s is not in the domain %s", missing, f.domain.Brief())
	for i, at := range value.Elements(f.domain) {
		found = c.choose(c.same(key, at), just(f.parts[i]), just(found))
	}
	return found
}
