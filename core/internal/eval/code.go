package eval

import (
	"slices"
	"sync/atomic"

	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Code is a program's closures for one layout, and what all the machines that run them share.
// One goroutine compiles everything, and then any number run machines.
type Code struct {
	program  *Program
	layout   *Layout
	values   *interner
	compiler *compiler
	quiet    bool // has no effects

	memos                  map[*Term]*memo
	memoBytes              atomic.Int64
	memoBudget, smallTable int64

	labels   []*Label
	branches map[tla.Branch]*reach
}

// NewCode starts code for a layout, which is nil if nothing that it runs mentions a variable.
func (p *Program) NewCode(layout *Layout) *Code {
	if layout == nil {
		layout = &Layout{}
	}
	c := &Code{
		program: p, layout: layout, values: newInterner(), memos: map[*Term]*memo{},
		memoBudget: memoBudget, smallTable: smallTable, branches: map[tla.Branch]*reach{},
	}
	if p.options.CacheBytes > 0 {
		c.memoBudget, c.smallTable = p.options.CacheBytes, 0
	}
	c.compiler = c.newCompiler(false)
	return c
}

func (c *Code) memoOf(t *Term) *memo {
	if c.memos[t.origin] == nil {
		c.memos[t.origin] = &memo{number: len(c.memos)}
	}
	return c.memos[t.origin]
}

// ownMemo returns a memo for a whole action or predicate, or nil in a plain program.
func (c *Code) ownMemo() *memo {
	if c.program.options.Plain {
		return nil
	}
	key := &Term{}
	key.origin = key
	return c.memoOf(key)
}

// Decode returns the value of each variable in a state.
func (c *Code) Decode(state []uint32) []value.Value {
	values := make([]value.Value, len(c.layout.roots))
	for i, root := range c.layout.roots {
		values[i] = c.values.decode(root, state)
	}
	return values
}

// reach says whether some successor came through a label or a branch.
type reach struct{ atomic.Bool }

func (r *reach) note() {
	if !r.Load() {
		r.Store(true)
	}
}

func (c *Code) reachOf(b tla.Branch) *reach {
	if c.branches[b] == nil {
		c.branches[b] = &reach{}
	}
	return c.branches[b]
}

// Reached reports whether some successor came through a branch.
func (c *Code) Reached(b tla.Branch) bool { return c.branches[b] != nil && c.branches[b].Load() }

// Label names successors. They carry its index in Code.Labels.
type Label struct {
	Alternative Alternative
	Call        *Call // the definition to name them by, or nil
	reach       reach
}

// Labels lists those of all the actions compiled so far.
func (c *Code) Labels() []*Label { return c.labels }

// Reached reports whether some successor has had this label.
func (l *Label) Reached() bool { return l.reach.Load() }

func (l *Label) name() string {
	if l.Call == nil {
		return "the action"
	}
	return "the action " + l.Call.Def.Name
}

// Action is a compiled part of the next-state relation.
type Action struct {
	// If the action begins with pc[self] = "L", the slot of that and the id of "L".
	guardSlot int
	guardID   uint32

	memo  *memo
	term  *Term
	label uint32
	run   actionFn
}

// Action compiles an alternative of the next-state relation. It returns nil for one that is plainly FALSE.
func (c *Code) Action(alternative Alternative) *Action {
	c.compiler.labels = func(call *Call) uint32 {
		if last := len(c.labels) - 1; last >= 0 && c.labels[last].Call == call && c.labels[last].Alternative == alternative {
			return uint32(last)
		}
		c.labels = append(c.labels, &Label{Alternative: alternative, Call: call})
		return uint32(len(c.labels) - 1)
	}
	a := &Action{guardSlot: -1, memo: c.ownMemo(), term: alternative.Term, label: c.compiler.labels(alternative.Call)}
	a.run = c.compiler.action(a.term, successor, true)
	c.compiler.labels = nil
	if a.term.op == opConst && a.term.value == value.False {
		return nil
	}
	if a.memo != nil {
		c.findGuard(a)
	}
	return a
}

func (c *Code) findGuard(a *Action) {
	first := a.term
	for first.op == tla.And || first.op == opLet {
		first = first.args[0]
	}
	if first.op != tla.Eq || first.args[1].op != opConst || first.args[1].value.Kind() != value.KindString {
		return
	}
	root, keys := first.args[0].path()
	if root == nil || root.op != opVar || c.program.names[root.slot] != "pc" {
		return
	}
	p := c.layout.roots[root.slot]
	for _, key := range keys {
		if key.op != opConst || p.child(key.value) == nil {
			return
		}
		p = p.child(key.value)
	}
	if p.parts == nil {
		a.guardSlot, a.guardID = p.lo, c.values.id(first.args[1].value)
	}
}

// successor ends an action. It appends a label, a count of words, and those words: slots and their new ids.
func successor(m *Machine) bool {
	start := len(m.out)
	m.out = append(m.out, m.label, 0)
	m.emit()
	m.out[start+1] = uint32(len(m.out) - start - 2)
	m.code.labels[m.label].reach.note()
	for _, branch := range m.taken {
		branch.note()
	}
	return false
}

// Sink receives successors. Add returns a copy of s, which is then changed into the successor.
type Sink interface {
	Add(label uint32, s []uint32) []uint32
}

// Next gives out the successors of s under each action in turn.
func (m *Machine) Next(actions []*Action, s []uint32, out Sink) error {
	if m.keyer.renamer != nil {
		m.keyer.parent = append(m.keyer.parent[:0], s...)
	}
	for _, a := range actions {
		if a.guardSlot >= 0 && s[a.guardSlot] != a.guardID && s[a.guardSlot] < irregular {
			continue
		}
		words, recall := m.consult(a.memo, s)
		if words == nil {
			if err := m.generate(a, s, recall); err != nil {
				return err
			}
			words = m.out
		}
		for words = words[1 : 1+words[0]]; len(words) > 0; words = words[2+words[1]:] {
			t := out.Add(words[0], s)
			for changes := words[2 : 2+words[1]]; len(changes) > 1; changes = changes[2:] {
				t[changes[0]] = changes[1]
			}
		}
	}
	return nil
}

// consult looks up the result of a whole action or predicate. If there is none, it says whether to store it.
func (m *Machine) consult(mo *memo, ids []uint32) (result []uint32, store bool) {
	if mo == nil || !m.recalls[mo.number].awake() {
		return nil, false
	}
	if result = mo.table.Load().find(ids); result != nil {
		m.recalls[mo.number].hit()
		return result, false
	}
	m.recalls[mo.number].miss()
	return nil, true
}

// generate leaves in m.out a count of words, and then an action's successors.
func (m *Machine) generate(a *Action, s []uint32, store bool) error {
	m.load(s, nil)
	run := func(action actionFn) {
		m.label, m.out = a.label, append(m.out, 0)
		action(m)
		m.out[0] = uint32(len(m.out) - 1)
	}
	failure := m.catch(func() {
		if !store {
			run(a.run)
			return
		}
		recording := m.record()
		if run(a.run); m.finish(recording) {
			m.store(a.memo, recording.start, m.out, value.Value{})
		}
	})
	if failure.cause != nil {
		t := *a.term
		t.call = m.code.labels[a.label].Call
		return m.explain(&t, failure, func(c *compiler) { run(c.action(&t, successor, false)) })
	}
	return nil
}

// Predicate is a compiled formula about a state or a step.
type Predicate struct {
	memo *memo
	term *Term
	test testFn
}

// Predicate compiles a term of constant, state or action level.
func (c *Code) Predicate(t *Term) *Predicate {
	const room = 64
	t = c.program.conjuncts(t, room)
	if t.shared {
		bare := *t
		bare.shared, t = false, &bare
	}
	return &Predicate{memo: c.ownMemo(), term: t, test: c.compiler.test(t)}
}

// Holds evaluates a predicate in the state s, or on the step from s to t. Those that it does not need may be nil.
func (m *Machine) Holds(p *Predicate, s, t []uint32) (holds bool, err error) {
	ids := s
	if t != nil {
		m.load(s, t)
		ids = m.ids
	}
	result, store := m.consult(p.memo, ids)
	if result != nil {
		return result[0] == storedTrue, nil
	}
	if t == nil {
		m.load(s, nil)
	}
	failure := m.catch(func() {
		if !store {
			holds = p.test(m)
			return
		}
		recording := m.record()
		if holds = p.test(m); m.finish(recording) {
			m.storeValue(p.memo, recording.start, value.Bool(holds))
		}
	})
	if failure.cause != nil {
		return false, m.explain(p.term, failure, func(c *compiler) { c.test(p.term)(m) })
	}
	return holds, nil
}

// Function is a compiled expression about a state.
type Function struct {
	term  *Term
	value valueFn
}

// Function compiles a term of constant or state level.
func (c *Code) Function(t *Term) *Function { return &Function{t, c.compiler.value(t)} }

// Value evaluates a function in the state s.
func (m *Machine) Value(f *Function, s []uint32) (v value.Value, err error) {
	m.load(s, nil)
	if failure := m.catch(func() { v = hashed(f.value(m)) }); failure.cause != nil {
		return v, m.explain(f.term, failure, func(c *compiler) { hashed(c.value(f.term)(m)) })
	}
	return v, nil
}

// hashed fails unless v can be listed.
func hashed(v value.Value) value.Value {
	value.Hash(v)
	return v
}

// Initial is a compiled initial predicate.
type Initial struct {
	code *Code
	term *Term
	run  actionFn
}

// Initial compiles the conjunction of terms that Program.ExpandInitial made.
func (c *Code) Initial(pos source.Pos, conjuncts []*Term) *Initial {
	t := c.program.Junction(tla.And, pos, conjuncts...)
	return &Initial{c, t, c.compiler.action(t, resume, false)}
}

// States yields each initial state, until yield returns false.
func (in *Initial) States(yield func([]uint32) bool) error {
	m := in.code.NewMachine()
	m.initial = true
	state := make([]uint32, m.width)
	m.resume = func() bool {
		m.out = m.out[:0]
		m.emit()
		for change := range slices.Chunk(m.out, 2) {
			state[change[0]] = change[1]
		}
		return !m.tracing && !yield(state)
	}
	each := m.resume
	if failure := m.catch(func() { in.run(m) }); failure.cause != nil {
		m.resume = each
		return m.explain(in.term, failure, func(c *compiler) { c.action(in.term, resume, false)(m) })
	}
	return nil
}

// Sample returns the variables' values in the first initial state, or nil if it cannot be had. It has no effects.
func (p *Program) Sample(conjuncts []*Term) (sample []value.Value) {
	c := p.NewCode(p.NewLayout(nil, nil, nil))
	c.quiet = true
	// An error is reported when the search meets it, which is after the assumptions are checked.
	_ = c.Initial(source.Pos{}, conjuncts).States(func(state []uint32) bool {
		sample = c.Decode(state)
		return false
	})
	return sample
}
