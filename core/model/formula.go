package model

import (
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/search"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
)

// Formula is true or false of a behaviour: an endless run of states, in which any state may also repeat.
// The zero value is no formula.
type Formula[S any] struct {
	kind   formulaKind
	pos    source.Pos
	holds  func(S) bool // of a statePredicate
	action Action[S]    // of an actionEnabled
	op     search.Op    // of a compound
	args   []Formula[S]
}

type formulaKind int

const (
	statePredicate formulaKind = iota
	actionEnabled
	atRest // no action can change the state
	compound
)

func predicate[S any](pos source.Pos, holds func(S) bool) Formula[S] {
	return Formula[S]{kind: statePredicate, pos: pos, holds: holds}
}

func combine[S any](op search.Op, args ...Formula[S]) Formula[S] {
	return Formula[S]{kind: compound, op: op, args: slices.Clone(args)}
}

// Holds says that p is true of the first state.
func Holds[S any](p func(S) bool) Formula[S] { return predicate(caller(), p) }

// Enabled says that a can be taken from the first state.
func Enabled[S any](a Action[S]) Formula[S] { return Formula[S]{kind: actionEnabled, action: a} }

// Not says that f is false.
func Not[S any](f Formula[S]) Formula[S] { return combine(search.OpNot, f) }

// And says that all are true.
func And[S any](fs ...Formula[S]) Formula[S] { return combine(search.OpAnd, fs...) }

// Or says that at least one is true.
func Or[S any](fs ...Formula[S]) Formula[S] { return combine(search.OpOr, fs...) }

// Always is []f: f is true from every state on.
func Always[S any](f Formula[S]) Formula[S] { return combine(search.OpAlways, f) }

// Eventually is <>f: f is true now or later.
func Eventually[S any](f Formula[S]) Formula[S] { return combine(search.OpEventually, f) }

// InfinitelyOften is []<>f: f is true again and again.
func InfinitelyOften[S any](f Formula[S]) Formula[S] { return Always(Eventually(f)) }

// StaysAs is <>[]f: in the end f is true for good.
func StaysAs[S any](f Formula[S]) Formula[S] { return Eventually(Always(f)) }

// LeadsTo is p ~> q: whenever p is true, q is true then or later.
func LeadsTo[S any](p, q Formula[S]) Formula[S] { return Always(Or(Not(p), Eventually(q))) }

// Until says that q is true now or later, and p at every state before that.
func Until[S any](p, q Formula[S]) Formula[S] { return combine(search.OpUntil, p, q) }

func (f Formula[S]) is(op search.Op) bool { return f.kind == compound && f.op == op }

// temporal reports whether f speaks of more than the first state.
func (f Formula[S]) temporal() bool {
	return f.is(search.OpAlways) || f.is(search.OpEventually) || f.is(search.OpUntil) || slices.ContainsFunc(f.args, Formula[S].temporal)
}
