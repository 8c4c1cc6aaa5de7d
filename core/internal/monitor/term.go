package monitor

import (
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// frame is what code reads: the state's cells, and the event's arguments.
type frame struct{ cells, args []value.Value }

type code func(*frame) value.Value

// growth bounds the size of a term's value. No cell is given a growing one, so none is ever larger
// than what one event and the contract's constants can make.
type growth int

const (
	fresh   growth = iota // its size does not depend on the state
	kept                  // no larger than a cell, but for the contract's constants
	growing               // anything else
)

// maxElements bounds a constant that is stored, or looped over.
const maxElements = 1024

// term is a compiled expression, with what is known of it before any event.
type term struct {
	run    code // nil for a function with parts, and for what is unusable
	growth growth

	constant value.Value   // its value, if known
	failure  *source.Error // why it never has one
	domain   value.Value   // for a function whose domain is known,
	parts    []*term       // and its results in that order
	bounds   []*term       // of a range, which is only ever tested
	cell     int           // of a leaf of the state
	unusable string        // why it cannot be made into a value
}

func constant(v value.Value) *term {
	t := &term{run: func(*frame) value.Value { return v }, constant: v}
	if !small(v) {
		t.growth = growing // such as Nat, from which one could remove elements for ever
	}
	return t
}

func small(v value.Value) bool {
	var inner []value.Value
	switch v.Kind() {
	case value.KindSet:
		if value.Catch(func() {
			if value.IsFinite(v) && value.Cardinality(v) <= maxElements {
				inner = append([]value.Value{}, value.Elements(v)...)
			}
		}) != nil || inner == nil {
			return false
		}
	case value.KindFunction:
		inner = value.Results(v)
	}
	return len(inner) <= maxElements && !slices.ContainsFunc(inner, func(item value.Value) bool { return !small(item) })
}

// function is [key \in domain |-> result(key)].
func function(domain value.Value, result func(key value.Value) *term) *term {
	t := &term{domain: domain}
	var known []value.Value
	for key := range value.All(domain) {
		part := result(key)
		if t.parts = append(t.parts, part); !part.constant.Absent() {
			known = append(known, part.constant)
		}
	}
	if len(known) == len(t.parts) {
		return constant(value.Function(domain, known))
	}
	return t
}

// spread returns t with parts, or nil unless it is a function whose domain is known and not empty.
func spread(t *term) *term {
	if t.parts != nil {
		return t
	}
	f := t.constant
	if f.Absent() || f.Kind() != value.KindFunction || len(value.Results(f)) == 0 || len(value.Results(f)) > maxElements {
		return nil
	}
	whole := &term{domain: value.Domain(f)}
	for _, result := range value.Results(f) {
		whole.parts = append(whole.parts, constant(result))
	}
	return whole
}

// each replaces the parts of a function.
func (t *term) each(change func(key value.Value, part *term) *term) *term {
	i := -1
	return function(t.domain, func(key value.Value) *term {
		i++
		return change(key, t.parts[i])
	})
}

// part returns a function's result at a key, or nil.
func (t *term) part(key value.Value) *term {
	if i := slices.IndexFunc(value.Elements(t.domain), func(k value.Value) bool { return value.Equal(k, key) }); i >= 0 {
		return t.parts[i]
	}
	return nil
}

// size is the growth of t as one value.
func (t *term) size() growth {
	if t.parts != nil {
		return built(t.parts...)
	}
	return t.growth
}

// built is the growth of a value that holds all of items.
func built(items ...*term) growth {
	if slices.ContainsFunc(items, func(item *term) bool { return item.size() != fresh }) {
		return growing
	}
	return fresh
}

// code makes t into one value.
func (c *compiler) code(t *term) code {
	if t.unusable != "" {
		c.refuse("%s", t.unusable)
	}
	if t.parts == nil {
		return t.run
	}
	results := c.list(t.parts)
	return func(f *frame) value.Value { return value.Function(t.domain, results(f)) }
}

func (c *compiler) list(items []*term) func(*frame) []value.Value {
	codes := make([]code, len(items))
	for i, item := range items {
		codes[i] = c.code(item)
	}
	return func(f *frame) []value.Value {
		values := make([]value.Value, len(codes))
		for i, run := range codes {
			values[i] = run(f)
		}
		return values
	}
}

// failing is a term with no value. That is no mistake until it is needed.
func (c *compiler) failing(format string, args ...any) *term {
	failure := source.Errorf(c.pos, format, args...)
	return &term{failure: failure, run: func(*frame) value.Value { panic(&value.Error{Message: failure.Message}) }}
}

// strict is a term that needs all its operands. It is folded if they are known.
func (c *compiler) strict(run code, size growth, operands ...*term) *term {
	known := true
	for _, operand := range operands {
		if operand.failure != nil {
			return operand
		}
		known = known && !operand.constant.Absent()
	}
	if !known {
		return &term{run: run, growth: size}
	}
	var v value.Value
	if err := value.Catch(func() { v = run(nil) }); err != nil {
		return c.failing("%v", err)
	}
	return constant(v)
}

// choose is IF. It compiles no branch that a known test rules out, and keeps a domain that both share.
func (c *compiler) choose(test *term, then, otherwise func() *term) *term {
	switch {
	case test.failure != nil:
		return test
	case test.constant == value.True:
		return then()
	case test.constant == value.False:
		return otherwise()
	}
	return c.merge(c.code(test), then(), otherwise())
}

func (c *compiler) merge(test code, a, b *term) *term {
	c.spend()
	left, right := spread(a), spread(b)
	switch {
	case a == b:
		return a
	case left != nil && b.failure != nil:
		return left.each(func(_ value.Value, part *term) *term { return c.merge(test, part, b) })
	case right != nil && a.failure != nil:
		return right.each(func(_ value.Value, part *term) *term { return c.merge(test, a, part) })
	case left != nil && right != nil && value.Equal(left.domain, right.domain):
		return left.each(func(key value.Value, part *term) *term { return c.merge(test, part, right.part(key)) })
	}
	then, otherwise := c.code(a), c.code(b)
	return &term{growth: max(a.size(), b.size()), run: func(f *frame) value.Value {
		if test(f).Bool() {
			return then(f)
		}
		return otherwise(f)
	}}
}
