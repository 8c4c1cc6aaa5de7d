package search

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
)

// Script is a behaviour as text, which outlives the ids of the run that found it.
type Script struct {
	States []map[string]string // each variable's printed value
	Loop   int                 // the index of the state that follows the last, or -1
}

// Replay makes every check of the model along a script. It returns how many of the script's states the model can
// follow. A model may have gained variables since the script was written; one that cannot even begin it is an Error,
// because a pass would then say nothing.
func Replay(ctx context.Context, model Model, script Script, options Options) (result Result, followed int) {
	m := &scripted{Model: model, script: script, plan: *model.Plan()}
	m.plan.Width++
	m.plan.Keyed = false
	// These speak of all the behaviours, and a script leaves out all but one.
	m.plan.Postconditions, m.plan.Witnesses, m.plan.Calm = nil, nil, 0
	m.plan.Constraints = append([]Pred{onScript}, m.plan.Constraints...)
	options.Workers, options.Simulation = 1, nil
	result = Run(ctx, m, options)
	for i, move := range result.Trace {
		result.Trace[i].State = move.State[1:]
	}
	result.Warnings = nil
	m.mu.Lock()
	defer m.mu.Unlock()
	if result.Verdict == OK && m.followed == 0 {
		result.Verdict, result.Message = Error, "the counterexample does not start in an initial state of this model"
		if m.missing != "" {
			result.Message = fmt.Sprintf("the counterexample has a variable %s, and this model does not", m.missing)
		}
	}
	return result, m.followed
}

// scripted is a model whose states begin with their place in a script, under a constraint that they have one.
type scripted struct {
	Model
	script Script
	plan   Plan

	mu       sync.Mutex
	followed int
	missing  string
}

const (
	onScript  Pred = -1
	offScript      = ^uint32(0)
)

func (m *scripted) Plan() *Plan { return &m.plan }

func (m *scripted) NewWorker() Worker { return &scriptedWorker{Worker: m.Model.NewWorker(), model: m} }

// place returns at if s is that state of the script, or else offScript.
func (m *scripted) place(s State, at int) uint32 {
	if at == len(m.script.States) {
		at = m.script.Loop
	}
	if at < 0 || at > len(m.script.States) {
		return offScript
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	values := map[string]string{}
	for _, variable := range m.Show(s) {
		values[variable.Name] = variable.Text
	}
	wanted, same := m.script.States[at], true
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		value, ok := values[name]
		if !ok {
			m.missing = name
		}
		same = same && ok && value == wanted[name]
	}
	if !same {
		return offScript
	}
	m.followed = max(m.followed, at+1)
	return uint32(at)
}

type scriptedWorker struct {
	Worker
	model *scripted
	inner Successors
}

func (w *scriptedWorker) SetLevel(level int) { w.Worker.(Observer).SetLevel(level) }

func (w *scriptedWorker) SetFigures(f Figures) { w.Worker.(Observer).SetFigures(f) }

func (w *scriptedWorker) Init(yield func(State) bool) error {
	return w.Worker.Init(func(s State) bool {
		place := w.model.place(s, 0)
		return place == offScript || yield(append([]uint32{place}, s...))
	})
}

// Next keeps the steps that leave the script, so that deadlock and fairness mean what they do in the model.
func (w *scriptedWorker) Next(s State, out *Successors) error {
	w.inner.Reset()
	if err := w.Worker.Next(s[1:], &w.inner); err != nil {
		return err
	}
	for i := range w.inner.Len() {
		action, t := w.inner.At(i)
		if placed := out.Add(action, s); !slices.Equal(s[1:], t) {
			placed[0] = w.model.place(t, int(s[0])+1)
			copy(placed[1:], t)
		}
	}
	return nil
}

func (w *scriptedWorker) Holds(p Pred, s State) (bool, error) {
	switch {
	case s == nil:
		return w.Worker.Holds(p, nil)
	case p == onScript:
		return s[0] != offScript, nil
	}
	return w.Worker.Holds(p, s[1:])
}

func (w *scriptedWorker) HoldsOn(p Pred, s, t State) (bool, error) {
	return w.Worker.HoldsOn(p, s[1:], t[1:])
}
