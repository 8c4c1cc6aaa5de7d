package eval

import (
	"fmt"
	"math"

	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// The operators of terms are the built-in ones and these.
const (
	opConst     tla.Builtin = -1 - iota // value
	opFail                              // an error, whose text is value, if it is ever evaluated
	opLocal                             // the bound name in slot
	opDeferred                          // the same, but its evaluation may have failed
	opVar                               // the variable numbered slot
	opNext                              // its next value, or within a step its working value
	opUnset                             // that variable has no next value yet
	opShaped                            // that variable is split by the set value, and in the shape of the layout
	opLet                               // empties the cells in slots, then is args[0]; slot is its mark
	opCell                              // args[0], evaluated once and kept in slot
	opShift                             // args[1], which is args[0] primed
	opForall                            // binds pattern to each element of args[0] in args[1], as do the next five
	opExists                            //
	opChoose                            //
	opFilter                            //
	opImage                             //
	opFunction                          //
	opBeta                              // the opFunction args[0] applied to args[1], without building it
	opRecord                            // shape
	opRecordSet                         // shape
	opExcept                            // args[0] with each of the opUpdates that follow
	opUpdate                            // keys, then the new value, in which slot holds @
	opCall                              // function applied to args; slot is 1 for a call from within function
	opNative                            // native applied to args
	opStep                              // runs args[0] on the variables in slots
	opBlock                             // statements in order
	opAssign                            // applies the opUpdate args[0] to the variable numbered slot
	opBind                              // sets the opDeferred slot to args[0]
	opMark                              // notes that branch was taken
	opCheck                             // assert
	opStop                              // ends a step's path
)

// traits say what a term or any part of it does.
type traits uint16

const (
	readsState traits = 1 << iota
	readsWork         // reads a step's working copy
	readsNext
	assigns  // may give a primed variable its value
	temporal // is a formula about behaviours
	standsIn // has a variable that stands in for one of an instantiated module
	slow     // has a constant part that takes too long to evaluate just in case
	huge     // may be a set that cannot be listed
	sieved   // is built from a filter on such a set, so that only its term can answer membership
	impure   // prints, draws or uses a register

	varies = readsState | readsWork | readsNext | temporal
)

// closed is Term.free or Term.pending when there is nothing to report.
const closed = math.MaxInt

// Term is an expression with its definitions expanded. Terms share their parts and do not change once built.
type Term struct {
	op   tla.Builtin
	args []*Term
	pos  source.Pos

	value    value.Value
	slot     int
	slots    []int
	pattern  *pattern
	shape    *value.Shape
	function *function
	native   func(...value.Value) value.Value
	branch   *tla.Branch
	idle     *Term // for an opUpdate, a condition under which it would change nothing

	traits traits
	cost   int // a guess at the work of one evaluation
	// Each construct that binds names takes the next mark, so outer ones have lower marks. free is the lowest mark
	// among the names that the term uses and does not bind, which is enough to tell when there are none.
	free    int
	pending int // likewise, among the recursive definitions that it calls while they are being expanded

	call     *Call                   // the definition that it is the body of
	shared   bool                    // it has a name, so its value is worth remembering
	origin   *Term                   // the term that it is a renamed copy of, or itself
	instance func(value.Value) *Term // a quantifier's or a function's body for one element
	unfolded *Term                   // for a constant, the [S -> T] that it was folded from
	unrolled []*Term
	split    []Alternative
}

// Call is one use of a definition.
type Call struct {
	Def   *tla.Def
	Args  []value.Value // nil unless all are constants
	pos   source.Pos
	inner *Call // set if the body is just another call
}

func (c *Call) innermost() *Call {
	for c != nil && c.inner != nil {
		c = c.inner
	}
	return c
}

// pattern is a bound name's slot, or a tuple of patterns.
type pattern struct {
	slot  int
	parts []*pattern
}

// Pos returns where the term was written.
func (t *Term) Pos() source.Pos { return t.pos }

// Origin returns a term that is the same for every use of one definition with the same constant arguments.
func (t *Term) Origin() *Term { return t.origin }

// Level says how much of a behaviour the term depends on.
func (t *Term) Level() tla.Level {
	switch {
	case t.has(temporal):
		return tla.TemporalLevel
	case t.has(readsNext | readsWork):
		return tla.ActionLevel
	case t.has(readsState):
		return tla.StateLevel
	}
	return tla.ConstantLevel
}

func (t *Term) has(any traits) bool { return t.traits&any != 0 }

func (t *Term) constant() bool { return t.free == closed && !t.has(varies) }

// inner looks through a cell, which only saves work.
func (t *Term) inner() *Term {
	for t.op == opCell {
		t = t.args[0]
	}
	return t
}

// path returns the variable at the root of x[a][b], and the keys. root is nil for any other term.
func (t *Term) path() (root *Term, keys []*Term) {
	switch t.op {
	case opVar, opNext:
		return t, nil
	case tla.Index:
		if root, keys = t.args[0].path(); root != nil {
			return root, append(keys, t.args[1])
		}
	}
	return nil, nil
}

// trivial reports whether evaluating t again is as cheap as keeping its value.
func (t *Term) trivial() bool {
	switch t.op {
	case opConst, opFail, opLocal, opDeferred, opVar, opNext, opCell:
		return true
	case tla.Index:
		root, _ := t.path()
		return root != nil && t.args[0].trivial() && (t.args[1].op == opConst || t.args[1].op == opLocal)
	}
	return false
}

// mayFail is false only of terms that always have a value.
func (t *Term) mayFail() bool { return t.op != opConst && t.op != opLocal && t.op != opVar }

// node starts a term, with what it inherits from its parts.
func (p *Program) node(op tla.Builtin, pos source.Pos, args ...*Term) *Term {
	p.terms++
	t := &Term{op: op, args: args, pos: pos, free: closed, pending: closed, cost: 1}
	t.origin = t
	for _, arg := range args {
		t.traits |= arg.traits
		t.cost += arg.cost
		t.free, t.pending = min(t.free, arg.free), min(t.pending, arg.pending)
	}
	for i, arg := range args {
		// What does not depend on the names around it need not be evaluated again for each of their values.
		if t.free != closed && arg.free == closed && arg.Level() == tla.StateLevel && arg.cost >= worthKeeping && !arg.has(huge) {
			hoisted := *arg
			hoisted.shared, args[i] = true, &hoisted
		}
	}
	switch op {
	case tla.Seq, tla.PowerSet, tla.FunctionSet:
		t.traits |= huge
	case opFilter:
		if t.traits &^= huge | sieved; args[0].has(huge) {
			t.traits |= huge | sieved
		}
	case tla.Cup, tla.Cap, tla.SetMinus, tla.Product, tla.Union, tla.SetOf, tla.IfThenElse,
		opRecordSet, opImage, opCell, opLet:
	case tla.In, tla.NotIn, tla.SubsetEq, opBeta:
		t.traits &^= huge | sieved | slow
	default:
		t.traits &^= huge | sieved
	}
	switch op {
	case tla.Print, tla.PrintT, tla.TLCGet, tla.TLCSet, tla.JavaTime, tla.RandomElement:
		t.traits |= impure
	case opForall, opExists, opChoose, opFilter, opImage, opFunction, opCall, tla.SelectSeq, tla.SortSeq:
		t.cost *= 8
	case tla.In, tla.NotIn, tla.SubsetEq, tla.Cup, tla.Cap, tla.SetMinus, tla.Union, opRecord, opExcept, opNative:
		t.cost += 8
	}
	t.cost = min(t.cost, 1<<20)
	return t
}

// binding says that t binds the names with this mark.
func (t *Term) binding(mark int) *Term {
	if t.free >= mark {
		t.free = closed
	}
	return t
}

func (p *Program) newMark() int { p.marks++; return p.marks }

func (p *Program) newSlot() int { p.locals++; return p.locals - 1 }

// maxListable is the size above which a constant set counts as huge.
const maxListable = 1 << 12

func (p *Program) literal(pos source.Pos, v value.Value) *Term {
	t := p.node(opConst, pos)
	t.value = v
	if v.Kind() == value.KindSet && value.SizeBound(v) > maxListable {
		t.traits = huge
	}
	return t
}

func (p *Program) failure(pos source.Pos, format string, args ...any) *Term {
	t := p.node(opFail, pos)
	t.value = value.String(fmt.Sprintf(format, args...))
	return t
}

func (p *Program) local(op tla.Builtin, pos source.Pos, mark int) *Term {
	t := p.node(op, pos)
	t.slot, t.free = p.newSlot(), mark
	return t
}

func (p *Program) variable(op tla.Builtin, pos source.Pos, number int, traits traits) *Term {
	t := p.node(op, pos)
	t.slot, t.traits = number, traits
	return t
}

// build makes a term, and folds it if it is constant.
func (p *Program) build(op tla.Builtin, pos source.Pos, args ...*Term) *Term {
	return p.fold(p.node(op, pos, args...))
}

// foldingFuel bounds the elements visited to fold one term, which may stand where it is never evaluated.
const foldingFuel = 1 << 16

func (p *Program) fold(t *Term) *Term {
	if p.options.Plain || !t.constant() || t.has(slow) {
		return t
	}
	v, exhausted := p.folder.tryConstant(t)
	if exhausted {
		t.traits |= slow
	}
	if v.Absent() {
		return t
	}
	folded := p.literal(t.pos, v)
	if t.op == tla.FunctionSet {
		folded.unfolded = t
	}
	return folded
}

// truth returns the value of a term that has been folded to a Boolean.
func (t *Term) truth() (truth, known bool) {
	return t.value == value.True, t.op == opConst && t.value.Kind() == value.KindBool
}
