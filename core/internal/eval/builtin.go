package eval

import (
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

var namedSets = map[tla.Builtin]value.Value{
	tla.Booleans: value.Booleans, tla.Strings: value.Strings, tla.Nat: value.Nat, tla.Integers: value.Integers,
}

// builtin expands an application of a built-in operator.
func (p *Program) builtin(op tla.Builtin, args []*meaning, at site) *Term {
	arg := func(i int) func() *Term { return func() *Term { return p.force(args[i], at) } }
	switch op {
	case tla.Booleans, tla.Strings, tla.Nat, tla.Integers:
		return p.literal(at.pos, namedSets[op])
	case tla.And, tla.Or:
		return p.junction(op, at.pos, len(args), func(i int) *Term { return p.force(args[i], at) })
	case tla.IfThenElse:
		return p.choice(at.pos, arg(0)(), arg(1), arg(2))
	case tla.Index:
		return p.index(at.pos, arg(0)(), arg(1)())
	case tla.Domain:
		f := arg(0)()
		if f.inner().op == opFunction {
			return f.inner().args[0]
		}
		return p.build(op, at.pos, f)
	case tla.Eq, tla.In, tla.SubsetEq:
		return p.relation(op, at.pos, arg(0)(), arg(1)())
	case tla.SelectSeq, tla.SortSeq:
		return p.withOperator(op, arg(0)(), args[1], at)
	case tla.TLCGet:
		key := arg(0)()
		if key.value == levelKey && p.levelUse.Line == 0 {
			p.levelUse = at.pos
		}
		return p.node(op, at.pos, key)
	case tla.TLCEval:
		return arg(0)()
	case tla.Prime, tla.Unchanged, tla.BoxAction, tla.AngleAction, tla.Enabled, tla.WeakFair, tla.StrongFair:
		return p.actionOperator(op, args, at)
	case tla.Always, tla.Eventually, tla.LeadsTo, tla.WhilePlus:
		t := p.node(op, at.pos, p.forceAll(args, at)...)
		t.traits |= temporal
		return t
	case tla.Compose:
		t := p.failure(at.pos, `action composition (\cdot) is not supported`)
		t.traits |= readsNext
		return t
	case tla.Real, tla.RealDiv, tla.Infinity:
		return p.failure(at.pos, "real numbers cannot be evaluated")
	}
	return p.build(op, at.pos, p.forceAll(args, at)...)
}

// junction is a conjunction or disjunction. It expands no operand after a constant that decides it.
func (p *Program) junction(op tla.Builtin, pos source.Pos, n int, operand func(int) *Term) *Term {
	var args []*Term
	for i := range n {
		arg := operand(i)
		truth, known := arg.truth()
		if known = known && !p.options.Plain; known && truth == (op == tla.And) {
			continue
		}
		if args = append(args, arg); known {
			break
		}
	}
	switch len(args) {
	case 0:
		return p.literal(pos, value.Bool(op == tla.And))
	case 1:
		return args[0]
	}
	return p.build(op, pos, args...)
}

// Junction makes the conjunction or the disjunction of terms.
func (p *Program) Junction(op tla.Builtin, pos source.Pos, terms ...*Term) *Term {
	return p.junction(op, pos, len(terms), func(i int) *Term { return terms[i] })
}

func (p *Program) relation(op tla.Builtin, pos source.Pos, left, right *Term) *Term {
	if left.op != opNext || left.has(readsWork) {
		return p.build(op, pos, left, right)
	}
	if op == tla.Eq {
		right = p.piecewise(left.slot, right)
	}
	t := p.node(op, pos, left, right)
	t.traits |= assigns
	return t
}

// index is f[key]. Like TLC, it evaluates a function's body only at the key.
func (p *Program) index(pos source.Pos, f, key *Term) *Term {
	made := f.inner()
	if i := key.value; made.op == tla.Tuple && key.op == opConst && i.Kind() == value.KindInt && !p.options.Plain &&
		1 <= i.Int() && i.Int() <= int64(len(made.args)) && !slices.ContainsFunc(made.args, (*Term).mayFail) {
		return made.args[i.Int()-1]
	}
	if made.op == opLet && made.args[0].inner().op == opFunction {
		return p.within(made, p.index(pos, made.args[0], key))
	}
	if made.op != opFunction || made.constant() && made.has(slow) && !made.args[0].has(huge) {
		return p.build(tla.Index, pos, f, key)
	}
	t := p.node(opBeta, pos, made, key)
	t.cost = made.args[1].cost + key.cost + 8
	return p.fold(t)
}

// withOperator expands SelectSeq or SortSeq, whose second argument is an operator.
func (p *Program) withOperator(op tla.Builtin, seq *Term, operator *meaning, at site) *Term {
	return p.loop(op, at.pos, seq, func(mark int) (*pattern, *Term) {
		var params pattern
		var args []*meaning
		for len(args) == 0 || op == tla.SortSeq && len(args) == 1 {
			x := p.local(opLocal, at.pos, mark)
			params.parts, args = append(params.parts, &pattern{slot: x.slot}), append(args, &meaning{term: x})
		}
		return &params, p.apply(operator, args, at)
	})
}

// actionOperator expands the operators that speak of the next state.
func (p *Program) actionOperator(op tla.Builtin, args []*meaning, at site) *Term {
	if at.mode.primed {
		t := p.failure(at.pos, "%s cannot be evaluated under a prime, or in an initial predicate", op)
		t.traits, t.cost = t.traits|readsNext, worthKeeping
		if op == tla.WeakFair || op == tla.StrongFair {
			t = p.node(op, at.pos, t, t) // ExpandInitial's caller skips it
			t.traits |= temporal
		}
		return t
	}
	var t *Term
	switch op {
	case tla.Prime:
		return p.prime(args[0], at)
	case tla.Unchanged:
		return p.unchanged(args[0], at)
	case tla.Enabled:
		return p.enabled(p.force(args[0], underEnabled(at)), at.pos)
	case tla.BoxAction, tla.AngleAction:
		t = p.node(op, at.pos, p.force(args[0], at), p.unchanged(args[1], at))
		t.traits |= readsNext
	default:
		taken := p.actionOperator(tla.AngleAction, args, at)
		t = p.node(op, at.pos, p.enabled(p.actionOperator(tla.AngleAction, args, underEnabled(at)), at.pos), taken)
		t.traits |= temporal
	}
	return t
}

func underEnabled(at site) site {
	at.mode.enabled++
	at.mode.instance = 0
	if at.scope.def != nil {
		at.mode.instance = at.scope.def.Instance
	}
	return at
}

func (p *Program) enabled(action *Term, pos source.Pos) *Term {
	if action.has(readsWork) {
		return p.failure(pos, "ENABLED cannot use a variable that the step has already assigned")
	}
	if action.op == tla.AngleAction {
		// A variable that the action leaves free can always be given a new value.
		var changes []*Term
		for _, number := range action.args[1].framed() {
			changes = append(changes, p.variable(opUnset, pos, number, readsNext))
		}
		changes = append(changes, p.node(tla.Not, pos, action.args[1]))
		action = p.node(tla.And, pos, action.args[0], p.node(tla.Or, pos, changes...))
	}
	t := p.node(tla.Enabled, pos, action)
	t.traits, t.cost, t.shared = t.traits&^(readsNext|assigns)|readsState, t.cost+worthKeeping, true
	return t
}

// framed lists the variables that an expanded UNCHANGED names.
func (t *Term) framed() (variables []int) {
	switch {
	case t.op == tla.Unchanged:
		return t.slots
	case t.op == tla.Eq && t.args[0].op == opNext:
		return []int{t.args[0].slot}
	case t.op == tla.And:
		for _, arg := range t.args {
			variables = append(variables, arg.framed()...)
		}
	}
	return variables
}

func (p *Program) prime(e *meaning, at site) *Term {
	primed := at
	primed.mode.primed = true
	after := p.force(e, primed)
	if after.cost < worthKeeping {
		return after
	}
	return p.shift(p.force(e, at), after)
}

// shift lets a primed expression share what is remembered of the unprimed one, when the next state is given.
func (p *Program) shift(before, after *Term) *Term {
	if after.cost < worthKeeping || after.has(standsIn|readsWork) || !after.has(readsNext) ||
		before.free != closed || before.Level() != tla.StateLevel {
		return after
	}
	return p.node(opShift, after.pos, p.keep(before, nil, mode{}), after)
}

func (p *Program) unchanged(e *meaning, at site) *Term {
	primed := at
	primed.mode.primed = true
	frame := p.node(tla.Unchanged, at.pos)
	frame.traits = readsState | readsNext | assigns
	var others []*Term
	var pair func(before, after *Term)
	pair = func(before, after *Term) {
		switch b, a := before.inner(), after.inner(); {
		case b.op == opVar && a.op == opNext && b.slot == a.slot:
			frame.slots = append(frame.slots, b.slot)
		case b.op == tla.Tuple && a.op == tla.Tuple:
			for i := range b.args {
				pair(b.args[i], a.args[i])
			}
		default:
			others = append(others, p.relation(tla.Eq, at.pos, p.shift(before, after), before))
		}
	}
	pair(p.force(e, at), p.force(e, primed))
	frame.cost += len(frame.slots)
	return p.Junction(tla.And, at.pos, append([]*Term{frame}, others...)...)
}
