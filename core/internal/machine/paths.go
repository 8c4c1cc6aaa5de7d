package machine

import (
	"math/rand/v2"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// NewStep returns a step for Paths, which belongs to no machine.
func NewStep() *Step { return &Step{random: rand.New(rand.NewPCG(0, 0))} }

// Paths runs code once for each way through its choices. After each that does not block it calls visit, which sees
// the effects. They are then undone, unless visit returns true: then they are kept, and no other way is tried.
func (s *Step) Paths(stack *Frame, code func(*Step) Label, visit func(next Label, stack *Frame) (keep bool)) (kept bool, err error) {
	defer s.discard()
	err = value.Catch(func() {
		for s.trail = s.trail[:0]; ; {
			s.stack = stack
			if next := code(s); next != Blocked && visit(next, s.stack) {
				s.keep()
				kept = true
				return
			}
			if s.discard(); !s.nextPath() {
				return
			}
		}
	})
	return kept, err
}
