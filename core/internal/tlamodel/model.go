// Package tlamodel makes a model for the search out of a specification and its configuration.
//
// It reads a configuration as TLC does. A SPECIFICATION is taken apart into an initial predicate, a next-state
// action and fairness. A PROPERTY is taken apart the same way, so that its safety parts are checked during the
// search and get shortest counterexamples. Whatever cannot be checked is an error, never left out.
package tlamodel

import (
	"errors"
	"io"

	"github.com/mpcal-link/mpcal-link/core/internal/config"
	"github.com/mpcal-link/mpcal-link/core/internal/eval"
	"github.com/mpcal-link/mpcal-link/core/internal/load"
	"github.com/mpcal-link/mpcal-link/core/internal/search"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Options say how a model is evaluated.
type Options struct {
	Print io.Writer // for the spec's Print, PrintT and print; nil discards
	// Plain and CacheBytes are those of eval.Options.
	Plain      bool
	CacheBytes int64
	// PartialDeadlock has the search look for processes that are stuck for good.
	PartialDeadlock bool
	Derived
}

// Derived is what a model that the tool writes can ask for, and a configuration cannot.
type Derived struct {
	Parts map[string]*config.Config // the constants of each of the spec's parts, which its own configuration may override
	// ByClause names properties of the form P => Q /\ R whose violation is blamed on Q or on R.
	ByClause []string
	Calm     string   // names the plan's Calm, or is empty
	Sought   []string // state predicates that a search looks out for
	Settled  string   // names a state predicate without which no process steps, or is empty
}

// Model is a specification with values for its constants, and what to check of it. It is a search.Model.
type Model struct {
	spec       *load.Spec
	program    *eval.Program
	plan       search.Plan
	code       *eval.Code
	initial    *eval.Initial // nil if the configuration names no behaviour
	actions    []*eval.Action
	predicates []*eval.Predicate // by search.Pred, less one
	key        *eval.Key
	alias      *eval.Function
	processes  []process // those of the plan
	workers    []*worker
}

// New builds a model. Mistakes in the configuration, and what cannot be checked, come back as source.Errors.
// What is only doubtful is added to spec.Warnings.
func New(spec *load.Spec, cfg *config.Config, options Options) (m *Model, err error) {
	b := &builder{Model: &Model{spec: spec}, cfg: cfg, derived: options.Derived, partialDeadlock: options.PartialDeadlock, numbers: map[*eval.Term]search.Pred{}}
	overrides := b.overrides()
	if err := b.errors.Err(); err != nil {
		return nil, err
	}
	defer eval.Recover(&err)
	b.program = eval.NewProgram(eval.Options{
		Variables: spec.Variables, Overrides: overrides,
		Print: options.Print, Plain: options.Plain, CacheBytes: options.CacheBytes,
	})
	b.build()
	if err := b.errors.Err(); err != nil {
		return nil, err
	}
	return b.Model, nil
}

// Plan says what to check.
func (m *Model) Plan() *search.Plan { return &m.plan }

// NewWorker returns an evaluator for one goroutine.
func (m *Model) NewWorker() search.Worker {
	w := &worker{m, m.code.NewMachine()}
	m.workers = append(m.workers, w)
	return w
}

// Evaluate returns the value of e in the state s, or on the step from s to t. No worker may be running.
func (m *Model) Evaluate(e tla.Expr, s, t search.State) (_ value.Value, err error) {
	defer eval.Recover(&err)
	function := m.code.Function(m.program.Expand(e))
	return m.code.NewMachine().Value(function, s, t)
}

// valuesWorthFreeing can hold a few hundred megabytes.
const valuesWorthFreeing = 1 << 17

// Forget lets the model free the memory of all states but these. No worker may be running.
func (m *Model) Forget(keep []search.State) { m.forget(keep, valuesWorthFreeing) }

func (m *Model) forget(keep []search.State, limit uint32) (freed bool) {
	if freed = m.code.Forget(keep, limit); freed {
		for _, w := range m.workers {
			w.machine = m.code.NewMachine()
		}
	}
	return freed
}

type worker struct {
	model   *Model
	machine *eval.Machine
}

func (w *worker) Init(yield func(search.State) bool) error {
	if w.model.initial == nil {
		return nil
	}
	return verdict(w.model.initial.States(yield))
}

type sink search.Successors

func (out *sink) Add(label uint32, s []uint32) []uint32 {
	return (*search.Successors)(out).Add(search.Action(label), s)
}

func (w *worker) Next(s search.State, out *search.Successors) error {
	if label, err := w.machine.Next(w.model.actions, s, (*sink)(out)); err != nil {
		return &search.StepError{Action: search.Action(label), Err: verdict(err)}
	}
	return nil
}

func (w *worker) Holds(p search.Pred, s search.State) (bool, error) { return w.HoldsOn(p, s, nil) }

func (w *worker) HoldsOn(p search.Pred, s, t search.State) (bool, error) {
	holds, err := w.machine.Holds(w.model.predicates[p-1], s, t)
	return holds, verdict(err)
}

func (w *worker) Key(s search.State) ([]uint32, error) {
	key, err := w.machine.Key(w.model.key, s)
	return key, verdict(err)
}

func (w *worker) SetLevel(level int) { w.machine.Level = level }

func (w *worker) SetFigures(f search.Figures) {
	w.machine.Figures = &eval.Figures{
		Distinct: int64(f.Distinct), Generated: int64(f.Generated), Queue: int64(f.Queued), Diameter: int64(f.Depth),
	}
}

// verdict tells the search which errors are violations.
func verdict(err error) error {
	if err == nil {
		return nil
	}
	var failed *eval.AssertionError
	if errors.As(err, &failed) {
		return &search.AssertionError{Pos: failed.Pos, Message: failed.Message}
	}
	return err
}
