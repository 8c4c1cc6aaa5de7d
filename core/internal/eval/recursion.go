package eval

import (
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// function is a definition that is called rather than inlined, as a recursive one must be.
//
// Every bound name has one slot in a Machine, and a call saves and restores those of the callee. So a nested
// definition sees the names around it with no frames or links. Arguments are evaluated before the call, but
// one that fails is an error only where it is used.
type function struct {
	def       *tla.Def
	callee    *meaning
	mode      mode
	operators []*meaning // the arguments that are operators, for which it is specialised
	mark      int
	lo, hi    int      // its slots, with those of its parameters first
	pattern   *pattern // for f[x \in S], what the last parameter is unpacked into
	body      *Term    // nil while it is being expanded
	stateful  bool     // some argument mentions a variable
}

// define finds or expands the function for a definition.
func (p *Program) define(callee *meaning, def *tla.Def, args []*meaning, m mode) *function {
	var operators []*meaning
	for i, param := range def.Params {
		if param.Arity > 0 {
			operators = append(operators, args[i])
		}
	}
	for _, f := range append(slices.Clone(p.active), callee.functions[m]) {
		if f != nil && f.callee == callee && f.mode == m && slices.Equal(f.operators, operators) {
			return f
		}
	}
	f := &function{def: def, callee: callee, mode: m, operators: operators, mark: p.newMark(), lo: p.locals}
	params := slices.Clone(args)
	for i, param := range def.Params {
		if param.Arity == 0 {
			params[i] = &meaning{term: p.local(opDeferred, param.Pos(), f.mark), parameter: f}
		}
	}
	s, body := callee.enter(def, params), def.Body
	if binder, ok := body.(*tla.Binder); ok && def.Function {
		p.newSlot()
		f.pattern, s = p.bindAll(binder.Bindings, s, opLocal, f.mark)
		body = binder.Body
	}
	p.active = append(p.active, f)
	f.body = p.expand(body, s, m)
	f.hi, p.active = p.locals, p.active[:len(p.active)-1]
	if pending := f.body.pending; len(operators) == 0 && (pending >= f.mark || p.lasting(callee, pending)) {
		if callee.functions == nil {
			callee.functions = map[mode]*function{}
		}
		callee.functions[m] = f
	}
	return f
}

func (p *Program) callByValue(callee *meaning, def *tla.Def, args []*meaning, at site, more ...*Term) *Term {
	f := p.define(callee, def, args, at.mode)
	var values []*Term
	for i, param := range def.Params {
		if param.Arity == 0 {
			arg := p.force(args[i], at)
			values, f.stateful = append(values, arg), f.stateful || arg.has(varies)
		}
	}
	t := p.node(opCall, at.pos, append(values, more...)...)
	t.function = f
	if f.body == nil {
		t.free, t.pending, t.slot = min(t.free, f.mark), min(t.pending, f.mark), 1
		return t
	}
	t.traits |= f.body.traits &^ (slow | huge | sieved)
	t.cost += 64
	if f.body.free < f.mark {
		t.free = min(t.free, f.body.free)
	}
	if f.body.pending < f.mark {
		t.pending = min(t.pending, f.body.pending)
	}
	return p.fold(t)
}

// recursiveFunction expands f[x \in S] == e to [x \in S |-> F(x)], so that applying f calls F and S may be infinite.
func (p *Program) recursiveFunction(callee *meaning, def *tla.Def, args []*meaning, at site) *Term {
	domain := p.domain(def.Body.(*tla.Binder), callee.enter(def, args), at.mode)
	return p.loop(opFunction, def.Pos(), domain, func(mark int) (*pattern, *Term) {
		x := p.local(opLocal, at.pos, mark)
		return &pattern{slot: x.slot}, p.callByValue(callee, def, args, at, x)
	})
}

// primedParameter is x' for a parameter passed by value, which has a meaning only if no argument mentions a variable.
func (p *Program) primedParameter(param *meaning, at site) *Term {
	t := p.node(opNative, at.pos, param.term)
	t.native = func(args ...value.Value) value.Value {
		if f := param.parameter; f.stateful {
			value.Fail("priming a parameter of the recursive operator %s is not supported when an argument mentions a variable", f.def)
		}
		return args[0]
	}
	return t
}

// maxDepth turns a recursion without end into an error, long before Go's stack is used up.
const maxDepth = 20000

// pushArguments evaluates a call's arguments onto the stack, and returns where they start.
func (m *Machine) pushArguments(f *function, args []valueFn) int {
	base := len(m.stack)
	for i, arg := range args {
		v := m.deferring(arg, f.lo+i)
		m.stack = append(m.stack, v)
	}
	return base
}

// enter saves the callee's slots in place of the arguments at base, and gives it those.
func (m *Machine) enter(f *function, base int) {
	m.spend(1)
	if m.depth >= maxDepth {
		value.Fail("the recursion of %s is more than %d calls deep", f.def, maxDepth)
	}
	m.depth++
	count := len(m.stack) - base
	for i := range count {
		m.stack[base+i], m.locals[f.lo+i] = m.locals[f.lo+i], m.stack[base+i]
	}
	m.stack = append(m.stack, m.locals[f.lo+count:f.hi]...)
}

func (m *Machine) leave(f *function, base int) {
	copy(m.locals[f.lo:f.hi], m.stack[base:])
	m.stack = m.stack[:base]
	m.depth--
}

func (c *compiler) call(t *Term) valueFn {
	f, args := t.function, c.values(t.args)
	body := c.functions[f]
	if body == nil {
		body = new(valueFn)
		c.functions[f] = body
		*body = c.value(f.body)
	}
	if f.pattern != nil {
		return tabulated(f, args, body, t.slot == 0)
	}
	return func(m *Machine) value.Value {
		base := m.pushArguments(f, args)
		m.enter(f, base)
		defer m.leave(f, base)
		return (*body)(m)
	}
}

// results holds what a recursive function has returned during one outermost application,
// since a definition in the style of a recurrence would otherwise take exponential time.
type results struct {
	calls int
	known map[uint64][2]value.Value
}

func tabulated(f *function, args []valueFn, body *valueFn, outermost bool) valueFn {
	const untabulated = 16
	last := len(args) - 1
	return func(m *Machine) value.Value {
		base := m.pushArguments(f, args)
		x := m.stack[base+last]
		m.enter(f, base)
		defer m.leave(f, base)
		f.pattern.bind(m, x)
		if outermost || last > 0 {
			outer := m.results[f]
			m.results[f] = &results{}
			defer func() { m.results[f] = outer }()
		}
		table := m.results[f]
		if table.calls++; table.calls <= untabulated {
			return (*body)(m)
		}
		hash, effects := value.Hash(x), m.effects
		if entry, found := table.known[hash]; found && value.Equal(entry[0], x) {
			return entry[1]
		}
		result := (*body)(m)
		if table.known == nil {
			table.known = map[uint64][2]value.Value{}
		}
		if effects == m.effects {
			table.known[hash] = [2]value.Value{x, result}
		}
		return result
	}
}

// callAction runs a recursive action. What follows the call sees the caller's names again.
func (c *compiler) callAction(t *Term, then actionFn) actionFn {
	f, args := t.function, c.values(t.args)
	body := c.actions[f]
	if body == nil {
		body = new(actionFn)
		c.actions[f] = body
		*body = c.action(f.body, resume, false)
	}
	return func(m *Machine) bool {
		base := m.pushArguments(f, args)
		m.enter(f, base)
		defer m.leave(f, base)
		swap := func() {
			for i := range f.hi - f.lo {
				m.stack[base+i], m.locals[f.lo+i] = m.locals[f.lo+i], m.stack[base+i]
			}
		}
		return m.runThen(*body, func() bool {
			swap()
			defer swap()
			return then(m)
		})
	}
}
