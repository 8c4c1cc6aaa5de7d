package search

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/limit"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
)

// Verdict is how a check ended.
type Verdict string

// The verdicts of a search.
const (
	OK             Verdict = "ok"
	Invariant      Verdict = "invariant"
	Deadlock       Verdict = "deadlock"
	Liveness       Verdict = "liveness"
	ActionProperty Verdict = "action-property"
	Assertion      Verdict = "assertion"
	Assumption     Verdict = "assumption"
	Incomplete     Verdict = "incomplete"
	Error          Verdict = "error"
)

// Options says how to search. The zero value is an exhaustive search on every core.
type Options struct {
	Workers    int
	Simulation *Simulation   // if not nil, take random walks instead
	Progress   func(Figures) // if not nil, called a few times a second

	tuning tuning
}

// tuning lets tests reach, on small models, the code that large ones use.
type tuning struct {
	spoolBytes    int // what a spool holds in memory
	earlyLiveness int // the number of states at which liveness is first tried on a partial graph
}

// Figures measure a search. Distinct, Generated and Depth are counted as TLC counts them.
type Figures struct {
	Distinct, Generated, Queued uint64
	Depth                       int
	Runs                        int  // walks finished, in a simulation
	InLiveness                  bool // cycles are being looked for
}

// Move is a state of a trace, and the action that led to it. The first state's action means nothing.
type Move struct {
	Action Action
	State  State
}

// Finding is why a search stopped.
type Finding struct {
	Verdict  Verdict
	Property string     // the name of what was violated, if it has one
	Pos      source.Pos // where that, or the error, is written
	Message  string     // for Assertion, Error and Incomplete
	Trace    []Move
	Attempt  *Action // for Assertion and Error, what was being taken from the last state, if that is known
	// Loop is, for Liveness, the index of the state that follows the last, through LoopAction. If it is the last
	// state itself, the behaviour stutters there.
	Loop       int
	LoopAction Action
	// Stuck lists, by their place in Plan.Processes, those that never step again from the last state: for Deadlock
	// at all, and for Incomplete within the constraints.
	Stuck []int
}

// Result is all that a search found out.
type Result struct {
	Finding
	Figures
	Simulated   bool          // every walk of a simulation was taken, and none failed
	Afterwards  bool          // the finding is about a postcondition
	Unwitnessed bool          // the finding is about a witness
	Unmet       []string      // the witnesses that never held
	Abandoned   bool          // an evaluation ignored the end of the context, and is still running
	Warnings    source.Errors // reasons to doubt a pass
}

// run is what an exhaustive search and a simulation share.
type run struct {
	ctx      context.Context
	options  Options
	model    Model
	plan     *Plan
	temporal *temporal // nil if no check needs the graph
	checkers []*checker
	helpers  []helper

	mu      sync.Mutex // guards figures and calls of model
	figures Figures
}

// Run checks a model. If ctx ends first, the verdict is Incomplete. Nothing in the result depends on the number of workers.
func Run(ctx context.Context, model Model, options Options) Result {
	if options.Workers <= 0 {
		options.Workers = runtime.GOMAXPROCS(0)
	}
	r := &run{ctx: ctx, options: options, model: model, plan: model.Plan()}
	if options.Simulation != nil {
		// Walks count nothing, so a view or symmetry could only join states into cycles that do not exist.
		plan := *r.plan
		plan.Keyed, r.plan = false, &plan
	}
	if options.Progress != nil {
		defer r.reportProgress()()
	}
	result, finished := limit.Await(ctx, func() (result Result) {
		if err := guard(func() { result = r.search() }); err != nil {
			return Result{Finding: *failed(err)}
		}
		return result
	})
	if !finished {
		result = Result{Finding: *cutShort(context.Cause(ctx)), Abandoned: true}
	}
	result.Figures = r.snapshot()
	return result
}

func (r *run) search() Result {
	if len(r.plan.Liveness)+len(r.plan.Processes) > 0 {
		r.temporal = newTemporal(r.plan)
	}
	for range r.options.Workers {
		r.checkers = append(r.checkers, r.newChecker())
	}
	if found := r.checkers[0].firstBroken(r.plan.Assumptions, Assumption, nil, nil); found != nil {
		return Result{Finding: *found}
	}
	defer r.startHelpers()()
	var result Result
	if r.options.Simulation != nil {
		result = r.simulate(*r.options.Simulation)
	} else {
		result = r.exhaust()
	}
	result.Unmet = r.unmet()
	if result.Verdict == OK {
		if found := r.missingWitness(); found != nil {
			return Result{Finding: *found, Unwitnessed: true}
		}
	}
	if len(r.plan.Postconditions) > 0 && (result.Verdict == OK || result.Simulated) {
		c := r.checkers[0]
		c.Worker.(Observer).SetFigures(r.snapshot())
		if found := c.firstBroken(r.plan.Postconditions, Assumption, nil, nil); found != nil {
			return Result{Finding: *found, Afterwards: true}
		}
	}
	return result
}

func (r *run) snapshot() Figures {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.figures
}

func (r *run) update(change func(*Figures)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.figures)
}

func (r *run) reportProgress() (stop func()) {
	done := make(chan struct{})
	var reporter sync.WaitGroup
	reporter.Go(func() {
		for ticks := time.Tick(200 * time.Millisecond); ; {
			select {
			case <-ticks:
				r.options.Progress(r.snapshot())
			case <-done:
				return
			}
		}
	})
	return func() {
		close(done)
		reporter.Wait()
	}
}

// guard turns a panic, which may come from a model's own code, into an error.
func guard(f func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	f()
	return nil
}

// interrupted returns a finding if the context has ended.
func (r *run) interrupted() *Finding {
	if r.ctx.Err() == nil {
		return nil
	}
	return cutShort(context.Cause(r.ctx))
}

func cutShort(cause error) *Finding { return &Finding{Verdict: Incomplete, Message: cause.Error()} }

// failed describes an error from a model.
func failed(err error) *Finding {
	if e, ok := errors.AsType[*StepError](err); ok {
		found := failed(e.Err)
		found.Attempt = &e.Action
		return found
	}
	if e, ok := errors.AsType[*AssertionError](err); ok {
		return &Finding{Verdict: Assertion, Pos: e.Pos, Message: e.Message}
	}
	if e, ok := errors.AsType[*source.Error](err); ok {
		return &Finding{Verdict: Error, Pos: e.Pos, Message: strings.TrimPrefix(err.Error(), e.Pos.String()+": ")}
	}
	return &Finding{Verdict: Error, Message: err.Error()}
}
