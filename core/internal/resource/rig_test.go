package resource_test

import (
	"strings"
	"testing"
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

const patience = time.Minute

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until", what)
		}
	}
}

func await(t *testing.T, bell resource.Bell) {
	t.Helper()
	select {
	case <-bell:
	case <-time.After(patience):
		t.Fatal("the bell did not ring")
	}
}

func at(indices ...int) (index resource.Index) {
	for i, n := range indices {
		index[i] = value.Int(int64(n))
	}
	return index
}

// rig takes single steps on a machine, at a time that the test sets.
type rig struct {
	t       *testing.T
	machine *machine.Machine
	now     time.Time
	wake    time.Time
	body    func(*machine.Step) bool
}

func newRig(t *testing.T, seed uint64) *rig {
	r := &rig{t: t, machine: machine.New(seed, func(value.Value) {}), now: time.Unix(1000, 0)}
	r.machine.Add(machine.Process{Instance: "rig", Self: value.Int(1), Code: []machine.Code{{Run: func(s *machine.Step) machine.Label {
		if r.body == nil || !r.body(s) {
			return machine.Blocked
		}
		r.body = nil
		s.Print(value.True) // so that it never counts as stuttering
		return 0
	}}}})
	return r
}

func (r *rig) try(body func(*machine.Step) bool) (taken bool, err error) {
	r.body = body
	r.wake, err = r.machine.Run(r.now)
	return r.body == nil, err
}

// step reports whether body got through. If not, the step was rolled back.
func (r *rig) step(body func(*machine.Step) bool) bool {
	r.t.Helper()
	taken, err := r.try(body)
	must(r.t, err)
	return taken
}

func (r *rig) read(from resource.Resource, index resource.Index) (v value.Value, ok bool) {
	r.t.Helper()
	r.step(func(s *machine.Step) bool { v, ok = from.Read(s, index); return ok })
	return v, ok
}

func (r *rig) write(to resource.Resource, index resource.Index, v value.Value) bool {
	r.t.Helper()
	return r.step(func(s *machine.Step) bool { return to.Write(s, index, v) })
}

// abandon reads and writes in a step that then blocks.
func (r *rig) abandon(device resource.Resource, from, to resource.Index, v value.Value) {
	r.t.Helper()
	r.step(func(s *machine.Step) bool {
		device.Read(s, from)
		device.Write(s, to, v)
		return false
	})
}

func (r *rig) wantWriteToFail(to resource.Resource, index resource.Index, v value.Value, want string) {
	r.t.Helper()
	_, err := r.try(func(s *machine.Step) bool { return to.Write(s, index, v) })
	wantError(r.t, err, want)
}
