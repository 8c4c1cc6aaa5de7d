package resource_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// diary notes each call that a user's resource gets.
type diary struct {
	calls []string
	fault error
}

func (d *diary) note(call ...any) error {
	d.calls = append(d.calls, strings.TrimSpace(fmt.Sprintln(call...)))
	return d.fault
}

func (d *diary) Poll()                                       { _ = d.note("poll") }
func (d *diary) Read(at []value.Value) (value.Value, error)  { return value.True, d.note("read", at) }
func (d *diary) Write(at []value.Value, v value.Value) error { return d.note("write", at, v) }
func (d *diary) EndStep(taken bool)                          { _ = d.note("end", taken) }
func (d *diary) Flush() error                                { return d.note("flush") }

func TestAnOwnResourceHearsOnceHowEachStepEnds(t *testing.T) {
	d, steps := &diary{}, newRig(t, 1)
	own := resource.NewOwn("diary", d)
	own.Poll()
	steps.abandon(own, at(1), at(1, 2), value.False)
	steps.read(own, at())
	must(t, own.Flush())
	if d.fault = fmt.Errorf("no room: %w", resource.ErrBlocked); steps.write(own, at(), value.True) {
		t.Error("a blocked write got through")
	}
	const want = "poll, read [1], write [1 2] FALSE, end false, read [], end true, flush, write [] TRUE, end false"
	if got := strings.Join(d.calls, ", "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}

	d.fault = errors.New("out of ink")
	wantError(t, own.Flush(), "diary: out of ink")
	_, err := steps.try(func(s *machine.Step) bool { _, ok := own.Read(s, at()); return ok })
	wantError(t, err, "diary: out of ink")
}
