package resource_test

import (
	"runtime"
	"testing"
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// fires is `await timer[index]`, after a pause.
func (r *rig) fires(timer *resource.Timer, pause time.Duration, index resource.Index) bool {
	r.now = r.now.Add(pause)
	return r.step(func(s *machine.Step) bool { due, _ := timer.Read(s, index); return due.Bool() })
}

func TestATimerFiresAPeriodAfterItLastFiredOrWasWritten(t *testing.T) {
	r, timer := newRig(t, 1), resource.NewTimer(10*time.Second, 0)
	expect := func(seconds time.Duration, index resource.Index, want bool) {
		t.Helper()
		if r.fires(timer, seconds*time.Second, index) != want {
			t.Fatalf("due is not %t", want)
		}
	}
	expect(0, at(), false)
	expect(9, at(), false)
	r.abandon(timer, at(), at(), value.True)
	expect(1, at(), true)
	expect(9, at(), false)
	r.write(timer, at(), value.True)
	expect(9, at(), false)
	expect(100, at(), true)
	expect(0, at(), false) // missed periods are not made up for

	timer = resource.NewTimer(10*time.Second, 0)
	expect(0, at(1, 7), true)
	expect(5, at(2, 7), true)
	expect(0, at(1, 7), false)
	r.abandon(timer, at(1, 8), at(1, 9), value.True)
	expect(0, at(1, 7), false)
	expect(0, at(1, 8), true)
	expect(9, at(1, 8), false)
	expect(1, at(2, 7), true)
}

func TestJitterSpreadsThePeriods(t *testing.T) {
	r, timer := newRig(t, 1), resource.NewTimer(time.Second, time.Second)
	shortest, longest := time.Hour, time.Duration(0)
	for range 100 {
		early := r.fires(timer, 0, at())
		period := r.wake.Sub(r.now)
		if early || !r.fires(timer, period, at()) {
			t.Fatal("it does not fire when it asks to be woken")
		}
		shortest, longest = min(shortest, period), max(longest, period)
	}
	if shortest < time.Second || longest > 2*time.Second || longest-shortest < time.Second/2 {
		t.Errorf("the periods run from %v to %v", shortest, longest)
	}
}

func TestSpentTimersAreForgottenAndRunningOnesAreNot(t *testing.T) {
	r, timer := newRig(t, 1), resource.NewTimer(time.Second, 0)
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	for request := range 50_000 {
		if !r.fires(timer, time.Millisecond, at(request)) || r.fires(timer, 0, at(max(0, request-999))) {
			t.Fatalf("it is wrong at request %d", request)
		}
	}
	runtime.GC()
	if runtime.ReadMemStats(&after); after.HeapAlloc > before.HeapAlloc+1<<20 {
		t.Errorf("it holds %d bytes", after.HeapAlloc-before.HeapAlloc)
	}
	runtime.KeepAlive(timer)
}

func TestBackoffStretchesRepeatsAndFadesWithNewSubjects(t *testing.T) {
	r, timer := newRig(t, 1), resource.NewTimer(16*time.Second, 0).WithBackoff(32*time.Second)
	// start fires the timer on a subject, and expects the period that this begins.
	start := func(pause time.Duration, subject int, want time.Duration) {
		t.Helper()
		if !r.fires(timer, pause*time.Second, at(1, subject)) || r.fires(timer, 0, at(1, subject)) {
			t.Fatal("it does not fire once")
		}
		if period := r.wake.Sub(r.now); period != want*time.Second {
			t.Fatalf("the period is %v, want %d s", period, want)
		}
	}
	start(0, 7, 16)
	start(16, 7, 24)
	start(24, 7, 36)
	start(36, 7, 48)
	start(48, 7, 48)
	start(1, 8, 46)
	start(100, 9, 16) // after an idle spell
}
