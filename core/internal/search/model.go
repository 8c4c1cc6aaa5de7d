// Package search explores anything that offers initial states, successors and properties.
//
// It knows nothing of TLA+. A state is a fixed number of ids whose meaning belongs to the model, and a predicate is
// a number that the model evaluates on request. So the hot loop only hashes and copies short vectors, and a new front
// end is one implementation of Model. Passed, violated and cut short are three results, and never stand for each other.
package search

import "github.com/mpcal-link/mpcal-link/core/internal/source"

// State is a vector of Plan.Width ids. Within one run, equal states have equal ids in every worker.
// A callee neither changes nor keeps a State that it is given.
type State = []uint32

// Action says which part of the model took a step. The model chooses the numbers, and may add some as it runs.
type Action uint32

// Pred names a predicate of the model, over a state or over a step. Models number them from 1; zero means none.
type Pred int

// Model is a system to check. Its methods are called from one goroutine at a time, but workers may be running.
type Model interface {
	Plan() *Plan
	// NewWorker returns an evaluator for the use of one goroutine.
	NewWorker() Worker
	// Describe names an action for a trace.
	Describe(Action) Label
	// Show prints a state, one part per variable. The text depends on the values alone, never on their ids.
	Show(State) []Part
	// Coverage lists every label and branch, and says which the workers have reached.
	Coverage() []Branch
}

// Worker evaluates a model. Its errors should be *source.Error, or *AssertionError for a failed assertion.
type Worker interface {
	// Init yields each initial state, until yield returns false.
	Init(yield func(State) bool) error
	// Next adds the successors of s to out, repeats included, in an order that depends on the values in s alone.
	Next(s State, out *Successors) error
	// Holds evaluates a state predicate. s is nil for an assumption.
	Holds(p Pred, s State) (bool, error)
	// HoldsOn evaluates a step predicate. Calls with the same s come together, and t may equal s.
	HoldsOn(p Pred, s, t State) (bool, error)
	// Key returns what identifies s under a view or symmetry. It is called only if Plan.Keyed, and its result, of
	// any length, need last only until the next call.
	Key(s State) ([]uint32, error)
}

// Forgetter is a Model that holds memory for each state that it has made, which a long simulation must give back.
type Forgetter interface {
	// Forget leaves only the states in keep valid. No worker is running.
	Forget(keep []State)
}

// Observer is a Worker whose expressions can ask about the search. A Plan with Levels or Postconditions needs one.
type Observer interface {
	// SetLevel gives the level of the s of the calls that follow. An initial state's is 1, and before that it is 0.
	SetLevel(level int)
	// SetFigures is called before the postconditions are evaluated.
	SetFigures(Figures)
}

// Plan says what to check.
type Plan struct {
	Width    int  // ids in a state
	Keyed    bool // states with the same Worker.Key count as one
	Deadlock bool // a state with no successor at all is a violation
	Levels   bool // workers are told each state's level; not with Liveness

	Assumptions    []Check // constant predicates, checked first
	Postconditions []Check // constant predicates, checked after a search that found nothing
	Initially      []Check // state predicates that a property demands of initial states
	Invariants     []Check // state predicates
	Steps          []Check // step predicates: the [A]_v of each action property

	Witnesses []Witness

	// A state or step that fails one of these is checked, but neither counted nor explored.
	Constraints, StepConstraints []Pred

	Fairness []*Formula // the temporal conjuncts of the specification
	Liveness []Temporal // each must hold of every behaviour that satisfies all of Fairness
	// Calm, if not zero, marks states in which liveness must not hold for want of behaviours. An exhaustive search is
	// incomplete if a constraint excludes one, or if no fair behaviour goes on from one.
	Calm Pred

	// Processes must each be able to step again, or have finished, wherever one of them can step. Only for an exhaustive search.
	Processes []Process
}

// Process is a part of a model that takes steps of its own.
type Process struct {
	Enabled Pred
	Done    Pred // zero if it never finishes
}

// Check is a predicate that must hold.
type Check struct {
	Name string
	Pos  source.Pos
	Pred Pred
	// Premise, if not zero, is a predicate of the same kind without which Pred holds trivially: the P of P => Q.
	Premise Pred
}

// Temporal is a temporal property that must hold.
type Temporal struct {
	Name    string
	Pos     source.Pos
	Formula *Formula
}

// AssertionError is an assertion that failed while a model was being evaluated.
type AssertionError struct {
	Pos     source.Pos
	Message string
}

func (e *AssertionError) Error() string { return e.Pos.String() + ": " + e.Message }

// StepError is how Worker.Next may wrap an error, to say which action it was taking.
type StepError struct {
	Action Action
	Err    error
}

func (e *StepError) Error() string { return e.Err.Error() }
func (e *StepError) Unwrap() error { return e.Err }

// Successors collects the steps from one state. Its memory is reused, so adding to it does not allocate.
type Successors struct {
	ids     []uint32
	actions []Action
}

// Add appends a copy of s as a step of a, and returns the copy, which may be changed until the next Add.
func (b *Successors) Add(a Action, s State) State {
	b.actions = append(b.actions, a)
	b.ids = append(b.ids, s...)
	return b.ids[len(b.ids)-len(s):]
}

// Len is the number of steps added.
func (b *Successors) Len() int { return len(b.actions) }

// At returns step i.
func (b *Successors) At(i int) (Action, State) {
	width := len(b.ids) / len(b.actions)
	return b.actions[i], b.ids[i*width : (i+1)*width]
}

// Reset forgets the steps.
func (b *Successors) Reset() { b.ids, b.actions = b.ids[:0], b.actions[:0] }

// Label is an action in the spec's own terms.
type Label struct {
	Process string // such as "Server(1)"; empty outside an algorithm
	Name    string // the label, or an action with its arguments
	Pos     source.Pos
	End     int    // the last line of its text, if that is known
	Self    string // the process's id, or an action's first argument
}

// Part is a printed value, broken down so that a trace can show only the piece that changed.
type Part struct {
	// Name is a variable's name or, inside a value, the selector: ".field" or "[key]". It is empty for a set's element.
	Name  string
	Text  string // the whole value
	Parts []Part // the fields of a record, function or sequence, or the elements of a set
}

// Branch is a piece of the spec that some step should run.
type Branch struct {
	Pos       source.Pos
	Name      string // such as "label send" or "else branch in label send"
	Whole     bool   // a whole label or action, rather than a branch inside one
	Archetype string // the archetype that it belongs to, if any
	Procedure string // or the procedure, by its name as written
	Reached   bool
}
