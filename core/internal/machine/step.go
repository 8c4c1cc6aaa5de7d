package machine

import (
	"math/rand/v2"
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Label is an index into a process's steps, or one of the outcomes below.
type Label int

// What a step returns other than the next label.
const (
	Blocked Label = -1 - iota // this path cannot be taken now
	Done                      // the process has ended
	Stuck                     // a procedure ran off its end
)

// Pending is a resource with effects that wait for the end of the step.
type Pending interface {
	// Keep makes the effects final. It may be called more than once for one step.
	Keep()
	// Discard forgets them, likewise.
	Discard()
}

// Step is one attempt at a label. Its effects happen only if the attempt does not block.
//
// Forks are explored by running the label again with other answers from Choose, so a label must
// behave the same given the same answers: resources take in new input only between runs.
type Step struct {
	random       *rand.Rand
	now, horizon time.Time
	deadline     time.Time

	trail   []choice
	depth   int
	undo    []Saved
	pending []Pending
	printed []value.Value
	stack   *Frame
}

type choice struct{ count, first, tried int }

// Saved is what a variable held.
type Saved struct {
	Variable *value.Value
	Value    value.Value
}

// Choose picks one of count alternatives, of which there is at least one. All are tried in turn,
// from a random one, so an alternative that keeps being possible is taken in the end.
func (s *Step) Choose(count int) int {
	if count == 1 {
		return 0
	}
	if s.depth == len(s.trail) {
		s.trail = append(s.trail, choice{count: count, first: s.random.IntN(count)})
	}
	c := s.trail[s.depth]
	s.depth++
	return (c.first + c.tried) % count
}

// Pick chooses an element of a set, if it has one.
func (s *Step) Pick(set value.Value) (value.Value, bool) {
	count := int(value.Cardinality(set))
	if count == 0 {
		return value.Value{}, false
	}
	return value.Nth(set, int64(s.Choose(count))), true
}

// Set assigns to a process's variable.
func (s *Step) Set(variable *value.Value, v value.Value) {
	if v != *variable {
		s.undo = append(s.undo, Saved{variable, *variable})
		*variable = value.Own(v)
	}
}

// Print logs v if the step is taken.
func (s *Step) Print(v value.Value) { s.printed = append(s.printed, value.Own(v)) }

// Touch has p told how the step ends.
func (s *Step) Touch(p Pending) { s.pending = append(s.pending, p) }

// After returns the time that is period and a random part of jitter from now.
func (s *Step) After(period, jitter time.Duration) time.Time {
	return s.now.Add(period + time.Duration(s.random.Int64N(int64(jitter)+1)))
}

// Past reports whether a time has come.
func (s *Step) Past(t time.Time) bool { return !t.After(s.horizon) }

// Reached is Past, and has the machine run again at a time that is still to come.
func (s *Step) Reached(t time.Time) bool {
	if s.Past(t) {
		return true
	}
	if s.deadline.IsZero() || t.Before(s.deadline) {
		s.deadline = t
	}
	return false
}

// changed reports whether the attempt did anything. One that only stutters is treated as blocked,
// so that a spec that polls does not spin.
func (s *Step) changed() bool { return len(s.undo)+len(s.pending)+len(s.printed) > 0 }

func (s *Step) keep() {
	for _, p := range s.pending {
		p.Keep()
	}
	s.forget()
}

func (s *Step) discard() {
	for i := len(s.undo) - 1; i >= 0; i-- {
		*s.undo[i].Variable = s.undo[i].Value
	}
	for _, p := range s.pending {
		p.Discard()
	}
	s.forget()
}

func (s *Step) forget() {
	clear(s.undo)
	s.undo, s.pending, s.printed, s.depth = s.undo[:0], s.pending[:0], nil, 0
}

// nextPath moves the trail on to a path that has not been tried, if there is one.
func (s *Step) nextPath() bool {
	for len(s.trail) > 0 {
		last := &s.trail[len(s.trail)-1]
		if last.tried++; last.tried < last.count {
			return true
		}
		s.trail = s.trail[:len(s.trail)-1]
	}
	return false
}
