// Package machine runs the processes of a compiled spec, one atomic step at a time.
//
// It does no I/O and reads no clock. A driver gives resources their input, calls Run with the time,
// syncs what was stored and only then lets outputs leave. So the same code can run under a simulator.
package machine

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// maxSteps ends a run that has more to do, so that its outputs leave and new input is seen.
const maxSteps = 2048

// Code is the step at one label.
type Code struct {
	Label, Pos string
	Run        func(*Step) Label
}

// Local is a variable of a process, by its name in the spec's state.
type Local struct {
	Name  string
	Value *value.Value
}

// Process is one process of an instance.
type Process struct {
	Instance string
	Self     value.Value
	Code     []Code
	Locals   []Local

	Index int // among its machine's
	At    Label
	stack *Frame
}

// Watcher is told of a machine's steps.
type Watcher interface {
	// Attempting begins each try at a label, which may come to nothing.
	Attempting()
	// Taking ends one that got through. Its effects can be read, and are not yet kept.
	Taking(s *Step, p *Process, next Label)
}

// Machine is the processes of one module on one node.
type Machine struct {
	processes []*Process
	step      Step
	print     func(value.Value)
	watcher   Watcher
}

// New makes a machine whose choices follow from seed, and that hands print what its spec prints.
func New(seed uint64, print func(value.Value)) *Machine {
	return &Machine{step: Step{random: rand.New(rand.NewPCG(seed, 0))}, print: print}
}

// Add starts a process at its first label.
func (m *Machine) Add(p Process) {
	p.Index = len(m.processes)
	m.processes = append(m.processes, &p)
}

// Processes returns all that were added.
func (m *Machine) Processes() []*Process { return m.processes }

// Watch has w told of the steps from now on.
func (m *Machine) Watch(w Watcher) { m.watcher = w }

// Inspect lets look read variables and resources between steps. Whatever it does is discarded.
func (m *Machine) Inspect(look func(*Step)) error {
	defer func() { m.step.discard(); m.step.trail = m.step.trail[:0] }()
	return value.Catch(func() { look(&m.step) })
}

// Run takes steps until all processes are blocked, or it has taken many. It returns when to call it
// again if no input comes first: now if it has more to do, and the zero time for never.
//
// Waiting input is handled before any timer is seen to expire, so that a node that was held up
// does not blame its peers.
func (m *Machine) Run(now time.Time) (again time.Time, err error) {
	s := &m.step
	s.now = now
	blocked, err := m.runUntilBlocked()
	s.horizon = now
	if err == nil && blocked && !s.deadline.IsZero() && !s.deadline.After(now) {
		blocked, err = m.runUntilBlocked()
	}
	if !blocked {
		return now, err
	}
	return s.deadline, err
}

func (m *Machine) runUntilBlocked() (blocked bool, err error) {
	var current *Process
	err = value.Catch(func() {
		for steps := 0; steps < maxSteps && !blocked; steps++ {
			m.step.deadline, blocked = time.Time{}, true
			// Any process may be next after any step, or one that is enabled only now and then could starve.
			first := m.step.random.IntN(max(len(m.processes), 1))
			for i := 0; i < len(m.processes) && blocked; i++ {
				current = m.processes[(first+i)%len(m.processes)]
				blocked = current.At < 0 || !m.attempt(current)
			}
		}
	})
	if err != nil {
		code := current.Code[current.At]
		return false, fmt.Errorf("%s: in step %s of %s(%s): %w", code.Pos, code.Label, current.Instance, current.Self, err)
	}
	return blocked, nil
}

// attempt takes one step of p, if any path through its label is open.
func (m *Machine) attempt(p *Process) bool {
	s := &m.step
	s.trail = s.trail[:0]
	for {
		s.stack = p.stack
		if m.watcher != nil {
			m.watcher.Attempting()
		}
		next := p.Code[p.At].Run(s)
		if next == Stuck {
			value.Fail("the procedure ended without a return")
		}
		if next != Blocked && (s.changed() || next != p.At || s.stack != p.stack) {
			for _, v := range s.printed {
				m.print(v)
			}
			if m.watcher != nil {
				m.watcher.Taking(s, p, next)
			}
			s.keep()
			p.At, p.stack = next, s.stack
			return true
		}
		s.discard()
		if !s.nextPath() {
			return false
		}
	}
}
