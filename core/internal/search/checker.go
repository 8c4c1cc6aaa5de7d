package search

import (
	"hash/maphash"
	"slices"
	"unsafe"
)

// checker is one goroutine's view of the model: a worker, and the safety checks made through it.
type checker struct {
	Worker
	plan       *Plan
	level      int // of the state whose successors are being checked; zero for initial states
	successors Successors
	premiseMet map[Pred]bool
	// The premises not yet seen to hold; once one has, it is evaluated no more.
	statePremises, stepPremises []Pred
	unwitnessed                 []Witness
	cut                         bool // a constraint has excluded something

	_ [cacheLine]byte
}

func (r *run) newChecker() *checker {
	r.mu.Lock()
	defer r.mu.Unlock()
	return &checker{
		Worker: r.model.NewWorker(), plan: r.plan, premiseMet: map[Pred]bool{},
		statePremises: premises(r.plan.Invariants), stepPremises: premises(r.plan.Steps),
		unwitnessed: slices.Clone(r.plan.Witnesses),
	}
}

func premises(checks []Check) (preds []Pred) {
	for _, check := range checks {
		if check.Premise != 0 {
			preds = append(preds, check.Premise)
		}
	}
	return preds
}

// tellLevel comes before evaluating the state being expanded (ahead is 0), or one of its successors (1).
func (c *checker) tellLevel(ahead int) {
	if c.plan.Levels {
		c.Worker.(Observer).SetLevel(c.level + ahead)
	}
}

// evaluate takes p as a step predicate unless t is nil.
func (c *checker) evaluate(p Pred, s, t State) (bool, error) {
	if t == nil {
		return c.Holds(p, s)
	}
	return c.HoldsOn(p, s, t)
}

func (c *checker) firstBroken(checks []Check, verdict Verdict, s, t State) *Finding {
	for i := range checks {
		holds, err := c.evaluate(checks[i].Pred, s, t)
		if err != nil {
			return failed(err)
		}
		if !holds {
			return &Finding{Verdict: verdict, Property: checks[i].Name, Pos: checks[i].Pos}
		}
	}
	return nil
}

// stillUnmet drops the premises that hold here.
func (c *checker) stillUnmet(preds []Pred, s, t State) []Pred {
	if len(preds) == 0 {
		return nil
	}
	return slices.DeleteFunc(preds, func(p Pred) bool {
		// A premise that cannot be evaluated alone is not known to be false, so it earns no warning.
		holds, err := c.evaluate(p, s, t)
		if holds || err != nil {
			c.premiseMet[p] = true
			return true
		}
		return false
	})
}

func (c *checker) checkState(s State, initial bool) *Finding {
	c.tellLevel(1)
	if found := c.firstBroken(c.plan.Invariants, Invariant, s, nil); found != nil {
		return found
	}
	c.statePremises = c.stillUnmet(c.statePremises, s, nil)
	if found := c.witness(s, nil); found != nil {
		return found
	}
	if initial {
		return c.firstBroken(c.plan.Initially, Invariant, s, nil)
	}
	return nil
}

func (c *checker) checkStep(s, t State) *Finding {
	c.tellLevel(0)
	if found := c.firstBroken(c.plan.Steps, ActionProperty, s, t); found != nil {
		return found
	}
	c.stepPremises = c.stillUnmet(c.stepPremises, s, t)
	return c.witness(s, t)
}

// within reports whether the constraints admit the step from s to t, or the initial state t if s is nil.
// If known, t is taken to satisfy the state constraints.
func (c *checker) within(s, t State, known bool) (bool, error) {
	if !known {
		c.tellLevel(1)
		for _, p := range c.plan.Constraints {
			if holds, err := c.Holds(p, t); !holds || err != nil {
				c.cut = true
				return false, err
			}
		}
	}
	if s != nil {
		c.tellLevel(0)
		for _, p := range c.plan.StepConstraints {
			if holds, err := c.HoldsOn(p, s, t); !holds || err != nil {
				c.cut = true
				return false, err
			}
		}
	}
	return true, nil
}

// next leaves the successors of s in c.successors.
func (c *checker) next(s State) error {
	c.tellLevel(0)
	c.successors.Reset()
	return c.Next(s, &c.successors)
}

// expand is next, with a deadlock or an error as a finding.
func (c *checker) expand(s State) *Finding {
	if err := c.next(s); err != nil {
		return failed(err)
	}
	if c.successors.Len() == 0 && c.plan.Deadlock {
		return &Finding{Verdict: Deadlock}
	}
	return nil
}

// fingerprint stands for a state in the seen set. It is never zero.
type fingerprint uint64

// hashSeed differs in every process, so that a second run does not repeat a collision.
var hashSeed = maphash.MakeSeed()

func hash(ids []uint32) fingerprint {
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(ids))), 4*len(ids))
	return fingerprint(max(maphash.Bytes(hashSeed, bytes), 1))
}

func (c *checker) fingerprint(s State) (fingerprint, error) {
	if !c.plan.Keyed {
		return hash(s), nil
	}
	c.tellLevel(1)
	key, err := c.Key(s)
	return hash(key), err
}

// endingIn gives a finding its last move, to be put after the path that led there.
func (f *Finding) endingIn(a Action, s State) *Finding {
	f.Trace = []Move{{a, slices.Clone(s)}}
	return f
}
