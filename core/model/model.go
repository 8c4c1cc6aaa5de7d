// Package model checks a state machine that is written in Go, with the search that checks TLA+ specs.
//
// A state is a value of the caller's own type S. Every function of a model is given a deep copy, which it may change,
// and must depend on nothing else: each is called twice, and two answers that differ are an error.
// Functions are called from one goroutine at a time.
package model

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/report"
	"github.com/mpcal-link/mpcal-link/core/internal/search"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
)

// Model is initial states, actions, and what must hold of them. Its mistakes are reported by Check.
type Model[S any] struct {
	pos        source.Pos
	initial    []S
	actions    []action[S]
	properties []property[S]
	ends       []Formula[S]
}

type action[S any] struct {
	name     string
	pos      source.Pos
	fairness Fairness
	step     func(s S, next func(S))
}

type property[S any] struct {
	name    string
	pos     source.Pos
	formula Formula[S]
}

// Fairness is what an action is promised. As in TLA+, only its steps that change the state count.
type Fairness int

// The kinds of fairness.
const (
	Unfair Fairness = iota // it need never be taken
	Weak                   // it is taken in the end if it stays enabled
	Strong                 // it is taken in the end if it is enabled again and again
)

// Action is an action of a model, for Enabled.
type Action[S any] struct {
	model *Model[S]
	index int
}

// New returns a model that starts in any of these states.
func New[S any](initial ...S) *Model[S] {
	return &Model[S]{pos: caller(), initial: slices.Clone(initial)}
}

// Action adds an action. Its step calls next with each state that can follow s, or not at all if it is disabled there.
// next takes a deep copy at once, so step may go on changing s.
func (m *Model[S]) Action(name string, fairness Fairness, step func(s S, next func(S))) Action[S] {
	m.actions = append(m.actions, action[S]{name, caller(), fairness, step})
	return Action[S]{m, len(m.actions) - 1}
}

// Invariant demands that something is true of every reachable state.
func (m *Model[S]) Invariant(name string, holds func(S) bool) {
	pos := caller()
	m.properties = append(m.properties, property[S]{name, pos, Always(predicate(pos, holds))})
}

// Property demands that f is true of every fair behaviour.
func (m *Model[S]) Property(name string, f Formula[S]) {
	m.properties = append(m.properties, property[S]{name, caller(), f})
}

// MayEnd names states in which it is no deadlock that no action is enabled.
func (m *Model[S]) MayEnd(done func(S) bool) { m.ends = append(m.ends, predicate(caller(), done)) }

// Terminates adds the property Termination: every fair behaviour comes to a state that no action can change.
// If no action is enabled there, MayEnd must allow it.
func (m *Model[S]) Terminates() {
	m.properties = append(m.properties, property[S]{"Termination", caller(), Eventually(Formula[S]{kind: atRest})})
}

// Check searches every state. If ctx ends first, the verdict is "incomplete".
func (m *Model[S]) Check(ctx context.Context) *Report {
	r := &Report{report.Result{Target: fmt.Sprintf("%s:%d", m.pos.File, m.pos.Line)}}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	machine, mistakes := newMachine(m, stop)
	if len(mistakes) > 0 {
		r.result.Verdict, r.result.Problems = search.Error, mistakes
		return r
	}
	start := time.Now()
	found := search.Run(ctx, machine, search.Options{Workers: 1})
	if context.Cause(ctx) == errExited { //nolint:errorlint // it is never wrapped
		found.Verdict = search.Error
	}
	r.result.Method, r.result.Seconds = report.Exhaustive, time.Since(start).Seconds()
	r.result.Describe(machine, found)
	if found.Verdict == search.OK {
		for _, branch := range machine.Coverage() {
			if !branch.Reached {
				r.result.Warnings = append(r.result.Warnings, report.At(branch.Pos, branch.Name+" is never reached"))
			}
		}
	}
	return r
}

// Report is what Check found.
type Report struct{ result report.Result }

// Verdict is "ok", "invariant", "deadlock", "liveness", "incomplete" or "error". Only "ok" is a pass.
func (r *Report) Verdict() string { return string(r.result.Verdict) }

// Property names what was violated, if that has a name.
func (r *Report) Property() string { return r.result.Property }

// Distinct is the number of distinct states found.
func (r *Report) Distinct() uint64 { return r.result.Distinct }

// String gives the warnings, the verdict and any trace, as the check command prints them.
func (r *Report) String() string { return r.result.String() }
