package resource

import (
	"errors"
	"fmt"

	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// ErrBlocked is how a user's resource blocks a step.
var ErrBlocked = errors.New("the step must wait")

// Foreign is core.Resource, on this package's values.
type Foreign interface {
	Poll()
	Read(at []value.Value) (value.Value, error)
	Write(at []value.Value, v value.Value) error
	EndStep(taken bool)
	Flush() error
}

// Own is a user's own resource.
type Own struct {
	name    string
	foreign Foreign
	inStep  bool
}

// NewOwn makes a device of a user's resource.
func NewOwn(name string, foreign Foreign) *Own { return &Own{name: name, foreign: foreign} }

// enter returns the indices that the parameter has, in a form that may be kept.
func (o *Own) enter(s *machine.Step, at Index) (indices []value.Value) {
	if !o.inStep {
		o.inStep = true
		s.Touch(o)
	}
	for _, index := range at {
		if !index.Absent() {
			indices = append(indices, value.Own(index))
		}
	}
	return indices
}

func (o *Own) succeeded(err error) bool {
	if err != nil && !errors.Is(err, ErrBlocked) {
		value.Fail("%s: %v", o.name, err)
	}
	return err == nil
}

func (o *Own) Read(s *machine.Step, at Index) (value.Value, bool) {
	v, err := o.foreign.Read(o.enter(s, at))
	if err == nil && v.Absent() {
		err = errors.New("its Read returned neither a value nor an error")
	}
	return v, o.succeeded(err)
}

func (o *Own) Write(s *machine.Step, at Index, v value.Value) bool {
	return o.succeeded(o.foreign.Write(o.enter(s, at), value.Own(v)))
}

func (o *Own) end(taken bool) {
	if o.inStep {
		o.inStep = false
		o.foreign.EndStep(taken)
	}
}

func (o *Own) Keep()    { o.end(true) }
func (o *Own) Discard() { o.end(false) }
func (o *Own) Poll()    { o.foreign.Poll() }

func (o *Own) Flush() error {
	if err := o.foreign.Flush(); err != nil {
		return fmt.Errorf("%s: %w", o.name, err)
	}
	return nil
}
