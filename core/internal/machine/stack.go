package machine

import "github.com/mpcal-link/mpcal-link/core/internal/value"

// Frame is one procedure call. Frames are immutable, so a blocked attempt needs no undoing here.
type Frame struct {
	Caller *Frame
	Resume Label
	Saved  []Saved
}

// Call enters a procedure, and saves its parameters and then its locals for Return.
func (s *Step) Call(resume Label, variables ...*value.Value) {
	s.stack = &Frame{Caller: s.stack, Resume: resume, Saved: make([]Saved, len(variables))}
	for i, variable := range variables {
		s.stack.Saved[i] = Saved{variable, *variable}
	}
}

// Resume gives the label that Return would, or Done outside any procedure.
func (s *Step) Resume() Label {
	if s.stack == nil {
		return Done
	}
	return s.stack.Resume
}

// Return leaves a procedure, and gives the label to resume at.
func (s *Step) Return() Label { return s.Leave(0) }

// Leave is Return for a tail call, which in PlusCal does not restore the procedure's parameters.
func (s *Step) Leave(parameters int) Label {
	top := s.stack
	for _, old := range top.Saved[parameters:] {
		s.Set(old.Variable, old.Value)
	}
	s.stack = top.Caller
	return top.Resume
}
