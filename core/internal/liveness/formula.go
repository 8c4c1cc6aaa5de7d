// Package liveness finds an infinite path of a graph that satisfies a temporal formula.
//
// Each edge carries a letter: the atoms that are true of that step and of the state that it leaves. The formula is
// split into cases. In each, the conjuncts of the form "if p infinitely often, then q infinitely often" (which covers
// weak and strong fairness) are tested directly on strongly connected components, so a hundred fairness conditions
// cost little more than one. Only what remains goes through a tableau, built lazily for the letters that occur.
package liveness

import (
	"cmp"
	"fmt"
	"slices"
)

type operator uint8

const (
	opAtom operator = iota
	opNotAtom
	opAnd
	opOr
	opUntil   // args[1] holds some time, and args[0] until then
	opRelease // args[1] holds up to and including a time when args[0] does, or for ever
)

// Formula is in negation normal form. Equal formulas of one Logic are the same pointer.
type Formula struct {
	op      operator
	atom    int
	args    []*Formula
	id      int
	plain   bool // no temporal operator: one letter decides it
	lasting bool // no finite prefix affects it
	negated *Formula
}

// Logic builds formulas. The zero value is ready, and is for one goroutine.
type Logic struct{ made map[string]*Formula }

func (l *Logic) intern(op operator, atom int, args ...*Formula) *Formula {
	key := fmt.Append(nil, op, atom)
	for _, arg := range args {
		key = fmt.Append(key, " ", arg.id)
	}
	if f, ok := l.made[string(key)]; ok {
		return f
	}
	f := &Formula{op: op, atom: atom, args: args, id: len(l.made)}
	switch op {
	case opAtom, opNotAtom:
		f.plain = true
	case opAnd, opOr:
		f.plain = !slices.ContainsFunc(args, func(a *Formula) bool { return !a.plain })
		f.lasting = !slices.ContainsFunc(args, func(a *Formula) bool { return !a.lasting })
	default:
		f.lasting = f.infinitelyOften() != nil || f.inTheEnd() != nil
	}
	if l.made == nil {
		l.made = map[string]*Formula{}
	}
	l.made[string(key)] = f
	return f
}

// Atom is true of the letters that have bit n.
func (l *Logic) Atom(n int) *Formula { return l.intern(opAtom, n) }

// And is a conjunction, and TRUE with no arguments.
func (l *Logic) And(fs ...*Formula) *Formula { return l.junction(opAnd, opOr, fs) }

// Or is a disjunction, and FALSE with no arguments.
func (l *Logic) Or(fs ...*Formula) *Formula { return l.junction(opOr, opAnd, fs) }

func (l *Logic) junction(op, dual operator, fs []*Formula) *Formula {
	var args []*Formula
	for _, f := range fs {
		switch {
		case f.op == op:
			args = append(args, f.args...)
		case f.isEmpty(dual):
			return f
		default:
			args = append(args, f)
		}
	}
	slices.SortFunc(args, func(a, b *Formula) int { return cmp.Compare(a.id, b.id) })
	if args = slices.Compact(args); len(args) == 1 {
		return args[0]
	}
	return l.intern(op, 0, args...)
}

// Until says that g holds some time, and f until then.
func (l *Logic) Until(f, g *Formula) *Formula {
	if f.isEmpty(opAnd) {
		return l.Eventually(g)
	}
	return l.intern(opUntil, 0, f, g)
}

// Always is []f.
func (l *Logic) Always(f *Formula) *Formula { return l.Not(l.Eventually(l.Not(f))) }

// Eventually is <>f. It lifts out of f what it can, since a fairness condition at the top needs no tableau.
func (l *Logic) Eventually(f *Formula) *Formula {
	switch {
	case f.lasting || f.eventually() != nil:
		return f
	case f.op == opOr && !f.plain:
		return l.Or(apply(l.Eventually, f.args)...)
	case f.op == opAnd:
		var lasting, others []*Formula
		for _, arg := range f.args {
			if arg.lasting {
				lasting = append(lasting, arg)
			} else {
				others = append(others, arg)
			}
		}
		if len(lasting) > 0 {
			return l.And(append(lasting, l.Eventually(l.And(others...)))...)
		}
	}
	return l.intern(opUntil, 0, l.And(), f)
}

// Not negates f.
func (l *Logic) Not(f *Formula) *Formula {
	if f.negated == nil {
		switch args := apply(l.Not, f.args); f.op {
		case opAtom:
			f.negated = l.intern(opNotAtom, f.atom)
		case opNotAtom:
			f.negated = l.Atom(f.atom)
		case opAnd:
			f.negated = l.Or(args...)
		case opOr:
			f.negated = l.And(args...)
		case opUntil:
			f.negated = l.intern(opRelease, 0, args...)
		case opRelease:
			f.negated = l.intern(opUntil, 0, args...)
		}
	}
	return f.negated
}

func apply(change func(*Formula) *Formula, fs []*Formula) []*Formula {
	changed := make([]*Formula, len(fs))
	for i, f := range fs {
		changed[i] = change(f)
	}
	return changed
}

// Plain reports whether f has no temporal operator.
func (f *Formula) Plain() bool { return f.plain }

// Holds evaluates a plain formula.
func (f *Formula) Holds(letter Letter) bool {
	switch f.op {
	case opAtom, opNotAtom:
		return letter.has(f.atom) == (f.op == opAtom)
	default:
		decisive := f.op == opOr
		for _, arg := range f.args {
			if arg.Holds(letter) == decisive {
				return decisive
			}
		}
		return !decisive
	}
}

func (f *Formula) isEmpty(op operator) bool { return f.op == op && len(f.args) == 0 }

// eventually returns the p of <>p, or nil if f has another form. The next three do the same for []p, []<>p and <>[]p.
func (f *Formula) eventually() *Formula {
	if f != nil && f.op == opUntil && f.args[0].isEmpty(opAnd) {
		return f.args[1]
	}
	return nil
}

func (f *Formula) always() *Formula {
	if f != nil && f.op == opRelease && f.args[0].isEmpty(opOr) {
		return f.args[1]
	}
	return nil
}

func (f *Formula) infinitelyOften() *Formula { return f.always().eventually() }

func (f *Formula) inTheEnd() *Formula { return f.eventually().always() }
