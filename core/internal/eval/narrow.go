package eval

import (
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// This file holds rewritings that make an action read fewer slots, so that what is remembered of it serves more states.

// withArg returns a copy of t with one operand replaced by a term that does no more.
func (t *Term) withArg(i int, arg *Term) *Term {
	copied := *t
	copied.args, copied.origin, copied.split, copied.shared = slices.Clone(t.args), &copied, nil, false
	copied.args[i] = arg
	return &copied
}

// arms splits an action at an either that its step comes to early. It returns nil if there is none.
func (p *Program) arms(t *Term) (arms []*Term) {
	switch {
	case t.op == tla.Or && t.args[0].op == opBlock:
		return t.args
	case t.op == tla.IfThenElse && t.args[1].op == opBlock && !t.args[0].has(impure):
		never := p.node(opBlock, t.pos, p.literal(t.pos, value.False))
		for _, arm := range p.arms(t.args[1]) {
			arms = append(arms, t.withArg(1, arm).withArg(2, never))
		}
		if arms != nil {
			arms = append(arms, t.withArg(1, never))
		}
	case t.op == opBlock || t.op == opStep || t.has(assigns) && (t.op == tla.And || t.op == opLet || t.op == opCell):
		repeated := 0 // the cost of what each arm would run again
		for i, arg := range t.args {
			for _, arm := range p.arms(arg) {
				arms = append(arms, t.withArg(i, arm))
			}
			if repeated += arg.cost; arms != nil || arg.has(impure) || repeated > t.cost/4 {
				break
			}
		}
	}
	return arms
}

// piecewise rewrites the right side of x' = [k \in S |-> IF c THEN x[k] ELSE e] as an EXCEPT that touches x[k] only
// where c is false.
func (p *Program) piecewise(variable int, rhs *Term) *Term {
	const room = 16
	f := rhs.inner()
	if f.op != opFunction || f.instance == nil || f.has(impure) || !f.args[1].mayCopy(variable) || p.options.Plain {
		return rhs
	}
	results := p.unroll(f, room)
	if results == nil {
		return rhs
	}
	args := []*Term{p.variable(opVar, f.pos, variable, readsState)}
	for i, key := range value.Elements(f.args[0].value) {
		update := p.replacement(p.literal(f.pos, key), results[i])
		update.idle = p.copies(results[i], variable, key)
		args = append(args, update)
	}
	shaped := p.variable(opShaped, f.pos, variable, readsState)
	shaped.value = f.args[0].value
	return p.node(tla.IfThenElse, f.pos, shaped, p.node(opExcept, f.pos, args...), rhs)
}

// mayCopy reports whether t, or one arm of it, is an element of a variable.
func (t *Term) mayCopy(variable int) bool {
	if t.op == tla.IfThenElse {
		return t.args[1].mayCopy(variable) || t.args[2].mayCopy(variable)
	}
	return t.op == tla.Index && t.args[0].op == opVar && t.args[0].slot == variable
}

// copies returns the condition under which t comes to that variable's element at key.
func (p *Program) copies(t *Term, variable int, key value.Value) *Term {
	if t.op == tla.IfThenElse {
		return p.node(t.op, t.pos, t.args[0], p.copies(t.args[1], variable, key), p.copies(t.args[2], variable, key))
	}
	return p.literal(t.pos, value.Bool(t.mayCopy(variable) && t.args[1].op == opConst && value.Equal(t.args[1].value, key)))
}

// untouched compiles a test that reads no value, and that holds only if after, which is primed, equals before because
// the action has left it alone. It returns nil if the terms are not of that form.
func (c *compiler) untouched(after, before *Term) testFn {
	if after = after.inner(); after.op == opShift {
		after = after.args[1].inner()
	}
	before = before.inner()
	if after.op == tla.Tuple && before.op == tla.Tuple && len(after.args) == len(before.args) {
		tests := make([]testFn, len(after.args))
		for i := range tests {
			if tests[i] = c.untouched(after.args[i], before.args[i]); tests[i] == nil {
				return nil
			}
		}
		return junction(tests, false)
	}
	p := c.fixedPart(after, opNext)
	if p == nil || p != c.fixedPart(before, opVar) {
		return nil
	}
	root := c.root(p.variable)
	return func(m *Machine) bool {
		b := m.next[p.variable]
		return b.state == patched && m.patchIn(b, p.lo, p.hi) == nil && (p == root || m.regular(root))
	}
}

// fixedPart returns the part that t selects by constant keys from an opVar or an opNext, or nil.
func (c *compiler) fixedPart(t *Term, op tla.Builtin) *part {
	root, keys := t.path()
	if root == nil || root.op != op {
		return nil
	}
	p := c.root(root.slot)
	for _, key := range keys {
		if key.op != opConst {
			return nil
		}
		if p = p.child(key.value); p == nil {
			return nil
		}
	}
	return p
}
