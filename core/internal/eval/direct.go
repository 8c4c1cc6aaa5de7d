package eval

import (
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Direct evaluates one expression at a time, on values that the caller holds. It interns and remembers
// nothing, so a step costs the same however large the state is. It is for one goroutine.
type Direct struct {
	code    *Code
	machine *Machine
	ids     []uint32
	cells   map[tla.Decl]*Cell
	known   map[evaluation]*evaluator
}

// Cell is what a bound name or a parameter stands for, where an expression uses it without binding it.
type Cell struct {
	Value value.Value
	Err   error // why Value is absent, which matters only if it is used
}

type purpose int

const (
	forValue purpose = iota
	forInitial
	forNext
)

type evaluation struct {
	expr    tla.Expr
	purpose purpose
}

type evaluator struct {
	term   *Term
	value  valueFn
	action actionFn
	slots  []int
	cells  []*Cell
}

// NewDirect returns an evaluator for a spec with these variables and constants.
func NewDirect(variables []*tla.Variable, overrides map[Overridden]Override) *Direct {
	p := NewProgram(Options{Variables: variables, Overrides: overrides, Plain: true})
	d := &Direct{code: p.NewCode(p.NewLayout(nil, nil, nil)), cells: map[tla.Decl]*Cell{}, known: map[evaluation]*evaluator{}}
	for i := range variables {
		d.ids = append(d.ids, uint32(i))
	}
	d.machine = d.code.NewMachine()
	d.SetState(slices.Repeat([]value.Value{value.Model("unset")}, len(variables)))
	return d
}

// SetState gives each variable its value, until the next call.
func (d *Direct) SetState(state []value.Value) {
	d.code.values.table.Store(&internTable{values: state})
	d.machine.loaded = false
}

// Cell returns the one cell of a *tla.Bound or *tla.Param.
func (d *Direct) Cell(name tla.Decl) *Cell {
	if d.cells[name] == nil {
		d.cells[name] = &Cell{}
	}
	return d.cells[name]
}

// Value evaluates e, which is compiled the first time that it is seen.
func (d *Direct) Value(e tla.Expr) (v value.Value, err error) {
	defer Recover(&err)
	ready, m := d.prepare(evaluation{e, forValue}), d.machine
	if failure := m.catch(func() { v = ready.value(m) }); failure.cause != nil {
		return v, m.explain(ready.term, failure, func(c *compiler) { c.value(ready.term)(m) })
	}
	return v, nil
}

// Initial returns the states that satisfy an initial predicate.
func (d *Direct) Initial(e tla.Expr) ([][]value.Value, error) {
	return d.states(evaluation{e, forInitial})
}

// Next returns the states that an action can lead to.
func (d *Direct) Next(e tla.Expr) ([][]value.Value, error) { return d.states(evaluation{e, forNext}) }

func (d *Direct) states(e evaluation) (states [][]value.Value, err error) {
	defer Recover(&err)
	ready, m := d.prepare(e), d.machine
	collect := func() bool {
		var state []value.Value
		for _, root := range d.code.layout.roots {
			state = append(state, m.readBound(m.next[root.variable], root))
		}
		states = append(states, state)
		return false
	}
	m.resume, m.initial = collect, e.purpose == forInitial
	if failure := m.catch(func() { ready.action(m) }); failure.cause != nil {
		m.resume = collect
		return nil, m.explain(ready.term, failure, func(c *compiler) { c.action(ready.term, resume, false)(m) })
	}
	return states, nil
}

func (d *Direct) prepare(e evaluation) *evaluator {
	ready, m := d.known[e], d.machine
	if ready == nil {
		ready = d.compile(e)
		d.known[e] = ready
		m.grow()
	}
	m.load(d.ids, nil)
	for i, cell := range ready.cells {
		if m.locals[ready.slots[i]] = cell.Value; cell.Value.Absent() && cell.Err != nil {
			m.faults[ready.slots[i]] = fault{cause: &value.Error{Message: cell.Err.Error()}}
		}
	}
	return ready
}

func (d *Direct) compile(e evaluation) *evaluator {
	p, ready, s := d.code.program, &evaluator{}, &scope{}
	mark := p.newMark()
	// Names that the expression binds itself get a cell too, which their binding hides.
	tla.Walk(e.expr, func(n tla.Node) bool {
		switch name := tla.NameOf(n); name.(type) {
		case *tla.Bound, *tla.Param:
			if cell := d.Cell(name); !slices.Contains(ready.cells, cell) {
				local := p.local(opDeferred, n.Pos(), mark)
				ready.slots, ready.cells = append(ready.slots, local.slot), append(ready.cells, cell)
				s = s.with(name, &meaning{term: local})
			}
		}
		return true
	})
	ready.term = p.expand(e.expr, s, mode{primed: e.purpose == forInitial})
	if e.purpose == forValue {
		ready.value = d.code.compiler.value(ready.term)
	} else {
		ready.action = d.code.compiler.action(ready.term, resume, false)
	}
	return ready
}
