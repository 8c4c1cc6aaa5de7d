package eval

import (
	"sync/atomic"

	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

type (
	valueFn func(*Machine) value.Value
	testFn  func(*Machine) bool
)

// compiler turns terms into closures.
type compiler struct {
	code   *Code
	traced bool // keep Machine.trace, and remember nothing

	valueFns  map[*Term]valueFn
	testFns   map[*Term]testFn
	functions map[*function]*valueFn
	actions   map[*function]*actionFn
	settled   map[*Term]*atomic.Pointer[value.Value]

	stop   actionFn           // the end of the step being compiled
	labels func(*Call) uint32 // numbers the calls that name a successor; nil outside Code.Action
}

func (c *Code) newCompiler(traced bool) *compiler {
	return &compiler{
		code: c, traced: traced, valueFns: map[*Term]valueFn{}, testFns: map[*Term]testFn{},
		functions: map[*function]*valueFn{}, actions: map[*function]*actionFn{},
		settled: map[*Term]*atomic.Pointer[value.Value]{},
	}
}

// kept reports whether t's values are kept from one evaluation to the next.
func (c *compiler) kept(t *Term) bool {
	if c.traced || c.code.program.options.Plain || t.free != closed || t.op == opConst || t.op == opFail {
		return false
	}
	if _, quick := c.slotType(t); quick {
		return false
	}
	return t.constant() || t.shared && t.cost >= worthKeeping && !t.has(readsWork)
}

func (c *compiler) value(t *Term) valueFn {
	if f := c.valueFns[t]; f != nil {
		return f
	}
	f := c.bare(t)
	switch {
	case c.traced:
		f = traced(t, f)
	case !c.kept(t):
	case t.constant():
		f = c.once(t, f)
	default:
		f = remembered(c.code.memoOf(t), t.has(readsNext), f)
	}
	c.valueFns[t] = f
	return f
}

func traced[T any](t *Term, f func(*Machine) T) func(*Machine) T {
	return func(m *Machine) T {
		m.trace = append(m.trace, t)
		result := f(m)
		m.trace = m.trace[:len(m.trace)-1]
		return result
	}
}

// once keeps a constant that was not folded. A definition keeps even a random or printed value, as in TLC.
func (c *compiler) once(t *Term, f valueFn) valueFn {
	if c.settled[t.origin] == nil {
		c.settled[t.origin] = new(atomic.Pointer[value.Value])
	}
	known := c.settled[t.origin]
	definition := t.call != nil && len(t.call.Def.Params) == 0 && !t.call.Def.Nested
	return func(m *Machine) value.Value {
		if v := known.Load(); v != nil {
			return *v
		}
		effects, polls, draws := m.effects, m.polls, m.draws
		if definition {
			m.settling, m.draws = m.settling+1, uint64(t.pos.Line)<<32
			defer func() { m.settling, m.draws = m.settling-1, draws }()
		}
		v := f(m)
		if m.effects == effects || definition && m.polls == polls {
			known.Store(&v)
		}
		return v
	}
}

func (c *compiler) values(terms []*Term) []valueFn {
	fns := make([]valueFn, len(terms))
	for i, t := range terms {
		fns[i] = c.value(t)
	}
	return fns
}

func evaluateAll(m *Machine, fns []valueFn) []value.Value {
	values := make([]value.Value, len(fns))
	for i, f := range fns {
		values[i] = f(m)
	}
	return values
}

var arithmetic = map[tla.Builtin]func(a, b int64) int64{
	tla.Add: value.Add, tla.Sub: value.Sub, tla.Mul: value.Mul, tla.Div: value.Div, tla.Mod: value.Mod, tla.Pow: value.Pow,
}

var unary = map[tla.Builtin]func(value.Value) value.Value{
	tla.PowerSet: value.Powerset, tla.Seq: value.SeqSet, tla.Head: value.Head, tla.Tail: value.Tail,
	tla.Neg:          func(v value.Value) value.Value { return value.Int(value.Sub(0, v.Int())) },
	tla.Len:          func(v value.Value) value.Value { return value.Int(value.Len(v)) },
	tla.Cardinality:  func(v value.Value) value.Value { return value.Int(value.Cardinality(v)) },
	tla.IsFiniteSet:  func(v value.Value) value.Value { return value.Bool(value.IsFinite(v)) },
	tla.ToString:     func(v value.Value) value.Value { return value.String(value.Printed(v)) },
	tla.Permutations: value.Permutations,
}

var binary = map[tla.Builtin]func(a, b value.Value) value.Value{
	tla.Cup: value.Union, tla.Cap: value.Intersect, tla.SetMinus: value.Minus, tla.FunctionSet: value.FunctionSet,
	tla.Concat: value.Concat, tla.Append: value.Append, tla.MapsTo: value.Single, tla.Merge: value.Merge,
	tla.Range: func(lo, hi value.Value) value.Value { return value.Interval(lo.Int(), hi.Int()) },
}

var variadic = map[tla.Builtin]func(...value.Value) value.Value{
	tla.SetOf: value.SetOf, tla.Tuple: value.Tuple, tla.Product: value.Product,
	tla.SubSeq: func(args ...value.Value) value.Value { return value.SubSeq(args[0], args[1].Int(), args[2].Int()) },
}

// bare compiles a term's own operator, with nothing kept or traced around it.
func (c *compiler) bare(t *Term) valueFn {
	if op := arithmetic[t.op]; op != nil {
		a, b := c.value(t.args[0]), c.value(t.args[1])
		return func(m *Machine) value.Value { return value.Int(op(a(m).Int(), b(m).Int())) }
	}
	if op := unary[t.op]; op != nil {
		a := c.value(t.args[0])
		return func(m *Machine) value.Value { return op(a(m)) }
	}
	if (t.op == tla.Cap || t.op == tla.SetMinus) && t.args[1].has(sieved) {
		return c.sift(t.args[0], t.args[1], t.op == tla.Cap)
	}
	if t.op == tla.Cap && t.args[0].has(sieved) {
		return c.sift(t.args[1], t.args[0], true)
	}
	if op := binary[t.op]; op != nil {
		a, b := c.value(t.args[0]), c.value(t.args[1])
		return func(m *Machine) value.Value { return op(a(m), b(m)) }
	}
	if op := variadic[t.op]; op != nil {
		args := c.values(t.args)
		return func(m *Machine) value.Value { return op(evaluateAll(m, args)...) }
	}
	if test := c.logic(t); test != nil {
		return func(m *Machine) value.Value { return value.Bool(test(m)) }
	}
	switch t.op {
	case opConst:
		v := t.value
		return func(*Machine) value.Value { return v }
	case opFail:
		return failing(t.value.Text())
	case opLocal, opDeferred, opCell, opLet, opShift:
		return c.name(t)
	case opVar, opNext, tla.Index:
		return c.access(t)
	case tla.Domain:
		return c.domain(t)
	case tla.IfThenElse:
		condition, then, otherwise := c.test(t.args[0]), c.value(t.args[1]), c.value(t.args[2])
		return func(m *Machine) value.Value {
			if condition(m) {
				return then(m)
			}
			return otherwise(m)
		}
	case opChoose, opFilter, opImage, opFunction, opBeta, tla.Union, tla.SelectSeq, tla.SortSeq:
		return c.comprehension(t)
	case opRecord:
		return c.onStack(t.args, t.shape.Record)
	case opRecordSet:
		return c.onStack(t.args, t.shape.Set)
	case opNative:
		return c.onStack(t.args, t.native)
	case opExcept:
		base, updates := c.value(t.args[0]), c.updates(t.args[1:])
		return func(m *Machine) value.Value {
			f := base(m)
			for _, u := range updates {
				f = u.apply(m, f, 0)
			}
			return f
		}
	case opCall:
		return c.call(t)
	}
	return c.tlcOperator(t)
}

func failing(message string) valueFn {
	return func(*Machine) value.Value { panic(&value.Error{Message: message}) }
}

// onStack compiles an operator that does not keep its arguments.
func (c *compiler) onStack(terms []*Term, op func(...value.Value) value.Value) valueFn {
	args := c.values(terms)
	return func(m *Machine) value.Value {
		base := m.push(args)
		result := op(m.stack[base:]...)
		m.stack = m.stack[:base]
		return result
	}
}

// push evaluates onto the stack, and returns where the values start.
func (m *Machine) push(fns []valueFn) int {
	base := len(m.stack)
	for _, f := range fns {
		v := f(m)
		m.stack = append(m.stack, v)
	}
	return base
}

func (c *compiler) updates(terms []*Term) []*update {
	updates := make([]*update, len(terms))
	for i, t := range terms {
		updates[i] = &update{keys: c.values(t.keys()), old: t.slot, value: c.value(t.args[len(t.args)-1])}
		if t.idle != nil {
			updates[i].idle = c.test(t.idle)
		}
	}
	return updates
}
