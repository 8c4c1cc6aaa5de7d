package machine

import "github.com/mpcal-link/mpcal-link/core/internal/value"

// frame is one procedure call. Frames are immutable, so a blocked attempt needs no undoing here.
type frame struct {
	caller *frame
	resume Label
	saved  []saved
}

// Call enters a procedure, and saves its parameters and then its locals for Return.
func (s *Step) Call(resume Label, variables ...*value.Value) {
	s.stack = &frame{caller: s.stack, resume: resume, saved: make([]saved, len(variables))}
	for i, variable := range variables {
		s.stack.saved[i] = saved{variable, *variable}
	}
}

// Return leaves a procedure, and gives the label to resume at.
func (s *Step) Return() Label { return s.Leave(0) }

// Leave is Return for a tail call, which in PlusCal does not restore the procedure's parameters.
func (s *Step) Leave(parameters int) Label {
	top := s.stack
	for _, old := range top.saved[parameters:] {
		s.Set(old.variable, old.value)
	}
	s.stack = top.caller
	return top.resume
}
