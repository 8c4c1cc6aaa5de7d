package search

import "slices"

// Witness is a predicate that must hold somewhere in an exhaustive search.
type Witness struct {
	Check
	Step bool // it is a predicate of steps, not of states
	// An Optional one need not hold. Result.Unmet says if it did not.
	Optional bool
}

// witness drops the witnesses that hold of the step from s to t, or of the state s if t is nil.
func (c *checker) witness(s, t State) *Finding {
	for i, w := range slices.Backward(c.unwitnessed) {
		if w.Step != (t != nil) {
			continue
		}
		holds, err := c.evaluate(w.Pred, s, t)
		if err != nil {
			return failed(err)
		}
		if holds {
			c.unwitnessed = slices.Delete(c.unwitnessed, i, i+1)
		}
	}
	return nil
}

func (r *run) met(w Witness) bool {
	return slices.ContainsFunc(r.checkers, func(c *checker) bool { return !slices.Contains(c.unwitnessed, w) })
}

// unmet names the witnesses that no worker met.
func (r *run) unmet() (names []string) {
	for _, w := range r.plan.Witnesses {
		if !r.met(w) {
			names = append(names, w.Name)
		}
	}
	return names
}

// missingWitness returns a finding for the first witness that no worker met.
func (r *run) missingWitness() *Finding {
	for _, w := range r.plan.Witnesses {
		if !w.Optional && !r.met(w) {
			return &Finding{Verdict: Assumption, Property: w.Name, Pos: w.Pos}
		}
	}
	return nil
}
