package eval

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Machine runs code for one goroutine. It can run what its Code had compiled when it was made.
type Machine struct {
	Level   int      // of the current state, for TLCGet
	Figures *Figures // nil until the search has ended

	code  *Code
	width int

	ids       []uint32 // the current state, then the next one if it is given
	loaded    bool     // ids holds a state
	base      int      // where variables are read: 0, or width under a prime
	epoch     uint64   // changes with the state at base
	nextEpoch uint64
	assembled []assembled // by part

	next     []binding // by variable
	patches  []patch
	given    bool      // next is just the second half of ids
	initial  bool      // next is an initial state
	saved    []binding // what steps and ENABLEDs have set aside
	stepBase int       // where the innermost step's are, or -1 if it had none
	framed   []int     // variables that UNCHANGED has assigned
	resume   func() bool
	label    uint32
	taken    []*reach // the branches on the current path
	out      []uint32

	locals  []value.Value
	stack   []value.Value
	depth   int
	results map[*function]*results
	faults  map[int]fault // why a deferred slot is absent
	fuel    int64
	folding bool

	log          []observation
	noted        []uint64 // by observation, the clock when it was last logged
	clock, since uint64
	recordings   int
	recalls      []recall
	asked        []observation
	stored       []uint64

	effects  uint64 // counts what makes a result unfit to remember
	polls    uint64 // counts those among them that read the world outside the state
	draws    uint64
	settling int // how many constant definitions are being evaluated for good

	keyer   keyer
	members []members // by type test
	moves   []foundMoves

	trace   []*Term // kept only by traced code
	tracing bool

	_ [128]byte // as in extended
}

// NewMachine returns a machine for all that has been compiled so far.
func (c *Code) NewMachine() *Machine {
	width := c.layout.width
	m := &Machine{
		code: c, width: width, ids: extended([]uint32{}, 2*width), assembled: make([]assembled, c.layout.parts),
		noted: make([]uint64, 8*width), stored: make([]uint64, 8*width),
		results: map[*function]*results{}, faults: map[int]fault{}, moves: make([]foundMoves, len(c.moves)),
		members: make([]members, c.typeTests),
		epoch:   1, nextEpoch: 2, clock: 2, fuel: math.MaxInt64,
	}
	m.grow()
	return m
}

// extended leaves room after the items, so that they share no cache line with those of the next machine.
func extended[T any](items []T, n int) []T {
	if n <= cap(items) {
		return items[:n]
	}
	const room = 32
	return append(slices.Grow(items, n-len(items)+room), make([]T, n-len(items))...)
}

func (m *Machine) grow() {
	m.locals = extended(m.locals, m.code.program.locals)
	m.next = extended(m.next, len(m.code.program.names))
	m.recalls = extended(m.recalls, len(m.code.memos))
}

// restart forgets an evaluation, which may have been cut short.
func (m *Machine) restart() {
	m.clock++
	m.since, m.recordings, m.draws, m.settling = m.clock, 0, 0, 0
	m.log, m.stack, m.trace, m.taken, m.out = m.log[:0], m.stack[:0], m.trace[:0], m.taken[:0], m.out[:0]
	m.patches, m.saved, m.framed = m.patches[:0], m.saved[:0], m.framed[:0]
	clear(m.next)
	if m.given {
		for v := range m.code.layout.roots {
			m.next[v].state = given
		}
	}
}

// outOfFuel and notConstant are the panics that abandon the folding of a term.
type (
	outOfFuel   struct{}
	notConstant struct{}
)

func (m *Machine) spend(fuel int64) {
	if m.fuel -= fuel; m.fuel < 0 {
		panic(outOfFuel{})
	}
}

// tryConstant evaluates a constant term, and returns an absent value if that fails, has effects or takes long.
func (m *Machine) tryConstant(t *Term) (v value.Value, exhausted bool) {
	m.grow()
	m.restart()
	m.fuel, m.folding = foldingFuel, true
	defer func() {
		m.fuel, m.folding = math.MaxInt64, false
		switch cause := recover().(type) {
		case nil, notConstant, *value.Error, *assertion:
		case outOfFuel:
			exhausted = true
		default:
			panic(cause)
		}
	}()
	return m.code.compiler.bare(t)(m), false
}

// assertion is the panic of an assertion that fails.
type assertion struct{ message string }

// AssertionError is an assertion that failed.
type AssertionError source.Error

func (e *AssertionError) Error() string { return (*source.Error)(e).Error() }

// fault is an evaluation that failed, with where it was if it was traced.
type fault struct {
	cause any // a *value.Error or an *assertion
	trace []*Term
}

func (m *Machine) faultOf(cause any) fault {
	switch cause.(type) {
	case *value.Error, *assertion:
		return fault{cause, slices.Clone(m.trace)}
	}
	panic(cause)
}

// deferring evaluates f for a slot. If that fails it returns an absent value, and raise fails in its place.
func (m *Machine) deferring(f valueFn, slot int) (v value.Value) {
	stack, trace, since, recordings, settling := len(m.stack), len(m.trace), m.since, m.recordings, m.settling
	defer func() {
		if v.Absent() {
			m.faults[slot] = m.faultOf(recover())
			m.stack, m.trace, m.since, m.recordings, m.settling = m.stack[:stack], m.trace[:trace], since, recordings, settling
		}
	}()
	return f(m)
}

func (m *Machine) raise(slot int) {
	f, found := m.faults[slot]
	if !found {
		value.Fail("this read has no value: its mapping macro did not yield")
	}
	m.trace = append(m.trace[:0], f.trace...)
	panic(f.cause)
}

// catch runs f from a fresh start.
func (m *Machine) catch(f func()) (failure fault) {
	defer func() {
		if cause := recover(); cause != nil {
			failure = m.faultOf(cause)
		}
	}()
	m.restart()
	f()
	return fault{}
}

// attempt compiles and runs something about t.
func (m *Machine) attempt(t *Term, run func(*compiler)) error {
	if failure := m.catch(func() { run(m.code.compiler) }); failure.cause != nil {
		return m.explain(t, failure, run)
	}
	return nil
}

// explain finds where an evaluation of t failed, by running it again with a compiler that traces.
func (m *Machine) explain(t *Term, failure fault, rerun func(*compiler)) error {
	m.tracing = true
	if traced := m.catch(func() { rerun(m.code.newCompiler(true)) }); traced.cause != nil {
		failure = traced
	}
	m.tracing = false
	pos := t.pos
	for _, inner := range failure.trace {
		if inner.pos.Line > 0 {
			pos = inner.pos
		}
	}
	if failed, ok := failure.cause.(*assertion); ok {
		return &AssertionError{Pos: pos, Message: strings.TrimSuffix("assertion failed: "+failed.message, ": ")}
	}
	return source.Errorf(pos, "%v%s", failure.cause, callStack(failure.trace))
}

// callStack lists the definitions that a trace is inside, the innermost first.
func callStack(trace []*Term) string {
	const ends = 5
	var lines []string
	for _, t := range trace {
		for call := t.call; call != nil; call = call.inner {
			if !call.Def.Lambda && !call.Def.Substitute {
				lines = append(lines, fmt.Sprintf("\n    in %s, used at %s", call.Def, call.pos))
			}
		}
	}
	slices.Reverse(lines)
	if hidden := len(lines) - 2*ends; hidden > 1 {
		lines = slices.Replace(lines, ends, ends+hidden, fmt.Sprintf("\n    in %d more", hidden))
	}
	return strings.Join(lines, "")
}
