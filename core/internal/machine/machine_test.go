package machine

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

var start = time.Unix(1000, 0)

func steps(runs ...func(*Step) Label) (code []Code) {
	for _, run := range runs {
		code = append(code, Code{Label: "work", Pos: "Spec.tla:7:1", Run: run})
	}
	return code
}

func newMachine(seed uint64, runs ...func(*Step) Label) *Machine {
	m := New(seed, func(value.Value) {})
	add(m, "worker", steps(runs...))
	return m
}

func mustRun(t *testing.T, m *Machine, now, wantAgain time.Time) {
	t.Helper()
	if again, err := m.Run(now); err != nil || !again.Equal(wantAgain) {
		t.Fatalf("Run = %v, %v; want to run again at %v", again, err, wantAgain)
	}
}

func increment(s *Step, n *value.Value) { s.Set(n, value.Int(n.Int()+1)) }

// tally is a resource that counts writes.
type tally struct{ kept, pending int }

func (c *tally) add(s *Step) { c.pending++; s.Touch(c) }
func (c *tally) Keep()       { c.kept += c.pending; c.pending = 0 }
func (c *tally) Discard()    { c.pending = 0 }

// A label is a random tree of forks with effects on the way, and at most one path through it is open.
func TestOnlyTheOpenPathHasEffects(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 0))
		widths, open := make([]int, 1+r.IntN(4)), []int{}
		for i := range widths {
			widths[i] = 1 + r.IntN(3)
			open = append(open, r.IntN(widths[i]+int(seed%2)))
		}
		path, writes, printed := value.EmptySeq, &tally{}, 0
		m := New(seed, func(value.Value) { printed++ })
		add(m, "worker", steps(func(s *Step) Label {
			var taken []int
			for i, width := range widths {
				taken = append(taken, s.Choose(width))
				s.Set(&path, value.Append(path, value.Int(int64(taken[i]))))
				s.Print(path)
				s.Call(0, &path)
				if writes.add(s); taken[i] != open[i] && (i+taken[i])%2 == 0 {
					return Blocked
				}
			}
			if !slices.Equal(taken, open) {
				return Blocked
			}
			return Done
		}))
		mustRun(t, m, start, time.Time{})

		want := value.EmptySeq
		if slices.EqualFunc(open, widths, func(choice, width int) bool { return choice < width }) {
			for _, choice := range open {
				want = value.Append(want, value.Int(int64(choice)))
			}
		}
		frames := 0
		for f := m.processes[0].stack; f != nil; f = f.Caller {
			frames++
		}
		if n := int(value.Len(want)); !value.Equal(path, want) || *writes != (tally{kept: n}) || printed != n || frames != n {
			t.Fatalf("seed %d: path %s, writes %+v, %d prints and %d frames; want those of %s", seed, path, *writes, printed, frames, want)
		}
	}
}

func TestEveryProcessAndChoiceGetsItsTurnAndABusyRunEnds(t *testing.T) {
	m, counts := New(1, nil), slices.Repeat([]value.Value{value.Int(0)}, 6)
	for process := range int64(2) {
		add(m, "worker", steps(func(s *Step) Label {
			chosen, _ := s.Pick(value.Interval(3*process, 3*process+2))
			increment(s, &counts[chosen.Int()])
			return 0
		}))
	}
	mustRun(t, m, start, start)
	for _, count := range counts {
		if count.Int() < maxSteps/8 || count.Int() > maxSteps/4 {
			t.Fatalf("the choices were taken %v times", counts)
		}
	}
}

func TestAProcessThatIsEnabledOnlyNowAndThenDoesNotStarve(t *testing.T) {
	x, finished := value.Int(0), false
	m := newMachine(1, func(s *Step) Label { increment(s, &x); return 0 })
	add(m, "resetter", steps(func(s *Step) Label { s.Set(&x, value.Int(0)); return 0 }))
	add(m, "waiter", steps(func(*Step) Label {
		if finished = x.Int() == 3; !finished {
			return Blocked
		}
		return Done
	}))
	if mustRun(t, m, start, start); !finished {
		t.Error("it never ran")
	}
}

func TestAStepThatChangesNothingSleeps(t *testing.T) {
	idle, attempts := value.True, 0
	mustRun(t, newMachine(1, func(s *Step) Label {
		attempts++
		s.Set(&idle, value.True)
		return 0
	}), start, time.Time{})
	if attempts != 1 {
		t.Errorf("it was tried %d times", attempts)
	}
}

func TestAProcessWakesAnEarlierOneInTheSameRun(t *testing.T) {
	stage := value.Int(0)
	waitFor := func(n int64) func(*Step) Label {
		return func(s *Step) Label {
			if increment(s, &stage); stage.Int() != n {
				return Blocked
			}
			return Done
		}
	}
	m := newMachine(1, waitFor(3))
	add(m, "second", steps(waitFor(2)))
	add(m, "third", steps(waitFor(1)))
	if mustRun(t, m, start, time.Time{}); stage.Int() != 3 {
		t.Errorf("it stopped at %s", stage)
	}
}

func TestWaitingInputComesBeforeATimeout(t *testing.T) {
	for seed := range uint64(20) {
		inbox, timeouts, due := value.Int(0), value.Int(0), start.Add(time.Second)
		m := newMachine(seed, func(s *Step) Label {
			if s.Choose(2) == 0 && inbox.Int() < 0 {
				increment(s, &inbox)
			} else if s.Reached(due.Add(time.Hour)) || s.Reached(due) {
				increment(s, &timeouts)
			} else {
				return Blocked
			}
			due = s.After(time.Second, 0)
			return 0
		})
		mustRun(t, m, start, start.Add(time.Second))
		inbox = value.Int(-1)
		if mustRun(t, m, start.Add(5*time.Second), start.Add(6*time.Second)); timeouts.Int() != 0 {
			t.Fatalf("seed %d: it timed out with a message waiting", seed)
		}
		if mustRun(t, m, start.Add(6*time.Second), start.Add(7*time.Second)); timeouts.Int() != 1 {
			t.Fatalf("seed %d: it timed out %s times, want once", seed, timeouts)
		}
	}
}

func TestReturnRestoresAProceduresVariables(t *testing.T) {
	const enter, leave, end = 1, 2, 3
	n, seen := value.Int(9), value.EmptySeq
	mustRun(t, newMachine(1,
		func(s *Step) Label { s.Call(end, &n); s.Set(&n, value.Int(1)); return enter },
		func(s *Step) Label {
			if n.Int() < 3 {
				s.Call(leave, &n)
				increment(s, &n)
				return enter
			}
			return leave
		},
		func(s *Step) Label { s.Set(&seen, value.Append(seen, n)); return s.Return() },
		func(s *Step) Label { s.Set(&seen, value.Append(seen, n)); return Done },
	), start, time.Time{})
	if got := seen.String(); got != "<<3, 2, 1, 9>>" {
		t.Errorf("got %s", got)
	}
}

func TestAFailureSaysWhereAndKeepsNothing(t *testing.T) {
	for want, fail := range map[string]func() Label{
		"an empty sequence has no Head":        func() Label { value.Head(value.EmptySeq); return Done },
		"the procedure ended without a return": func() Label { return Stuck },
	} {
		writes := &tally{}
		_, err := newMachine(1, func(s *Step) Label { writes.add(s); return fail() }).Run(start)
		if want = "Spec.tla:7:1: in step work of worker(1): " + want; err == nil || err.Error() != want || writes.kept != 0 {
			t.Errorf("got %v with %d writes, want %s", err, writes.kept, want)
		}
	}
}

func TestInspectLeavesNoTrace(t *testing.T) {
	n, writes := value.Int(0), &tally{}
	err := New(1, nil).Inspect(func(s *Step) { increment(s, &n); writes.add(s) })
	if err != nil || n.Int() != 0 || *writes != (tally{}) {
		t.Errorf("got %v, %s, %+v", err, n, *writes)
	}
}

func add(m *Machine, instance string, code []Code) {
	m.Add(Process{Instance: instance, Self: value.Int(1), Code: code})
}
