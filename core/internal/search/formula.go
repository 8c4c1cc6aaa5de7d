package search

// Op is the operator at the top of a Formula.
type Op uint8

// The operators. P ~> Q is Always(Or(Not(P), Eventually(Q))); TRUE is an And of nothing, and FALSE an Or of nothing.
const (
	OpState      Op = iota // Pred holds of the first state
	OpStep                 // Pred holds of the first step
	OpNot                  // one argument
	OpAnd                  // any number
	OpOr                   // any number
	OpAlways               // one argument
	OpEventually           // one argument
	OpUntil                // the second argument holds some time, and the first until then
	OpFair                 // Fair holds
)

// Formula is a temporal formula. It speaks of infinite behaviours in which any state may also stutter.
type Formula struct {
	Op   Op
	Pred Pred
	Args []*Formula
	Fair *Fairness
}

// Fairness is WF_v(A) or SF_v(A).
type Fairness struct {
	Strong  bool
	Enabled Pred // the state predicate ENABLED <<A>>_v
	Taken   Pred // the step predicate <<A>>_v
	// Includes is an optional short cut, for when A is exactly the steps that Worker.Next gives under certain actions
	// and v is the whole state. It says whether an action is one of them, and is safe for concurrent use. Enabled and
	// Taken are then read off the successors and never evaluated.
	Includes func(Action) bool
}

// Now says that a state predicate holds.
func Now(p Pred) *Formula { return &Formula{Op: OpState, Pred: p} }

// Step says that a step predicate holds.
func Step(p Pred) *Formula { return &Formula{Op: OpStep, Pred: p} }

// Not negates f.
func Not(f *Formula) *Formula { return &Formula{Op: OpNot, Args: []*Formula{f}} }

// And is a conjunction.
func And(fs ...*Formula) *Formula { return &Formula{Op: OpAnd, Args: fs} }

// Or is a disjunction.
func Or(fs ...*Formula) *Formula { return &Formula{Op: OpOr, Args: fs} }

// Always is []f.
func Always(f *Formula) *Formula { return &Formula{Op: OpAlways, Args: []*Formula{f}} }

// Eventually is <>f.
func Eventually(f *Formula) *Formula { return &Formula{Op: OpEventually, Args: []*Formula{f}} }

// Until says that g holds some time, and f until then.
func Until(f, g *Formula) *Formula { return &Formula{Op: OpUntil, Args: []*Formula{f, g}} }

// LeadsTo is p ~> q.
func LeadsTo(p, q *Formula) *Formula { return Always(Or(Not(p), Eventually(q))) }

// Fair states a fairness condition.
func Fair(f Fairness) *Formula { return &Formula{Op: OpFair, Fair: &f} }
