package search

import (
	"context"
	"errors"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/mpcal-link/mpcal-link/core/internal/source"
)

// plainSearch is the textbook search, making TLC's checks in TLC's order.
func plainSearch(m *toy) (verdict Verdict, trace []uint32, figures Figures) {
	seen := map[uint32]bool{}
	var queue [][]uint32
	all := func(preds []Pred, s, t uint32) bool {
		return !slices.ContainsFunc(preds, func(p Pred) bool { return !m.holds(p, s, t) })
	}
	pass := func(checks []Check, s, t uint32) bool {
		return !slices.ContainsFunc(checks, func(c Check) bool { return !m.holds(c.Pred, s, t) })
	}
	visit := func(path []uint32) Verdict {
		t, initial := path[len(path)-1], len(path) == 1
		s, key := path[max(len(path)-2, 0)], t
		if m.view != nil {
			key = m.view(t)
		}
		figures.Generated++
		within := all(m.plan.Constraints, t, t) && (initial || all(m.plan.StepConstraints, s, t))
		fresh := within && !seen[key]
		if fresh {
			seen[key], queue = true, append(queue, path)
			figures.Distinct, figures.Depth = figures.Distinct+1, len(path)
		}
		if (fresh || !within) && (!pass(m.plan.Invariants, t, t) || initial && !pass(m.plan.Initially, t, t)) {
			return Invariant
		}
		if !initial && !pass(m.plan.Steps, s, t) {
			return ActionProperty
		}
		return OK
	}
	for _, n := range m.starts {
		if verdict := visit([]uint32{n}); verdict != OK {
			return verdict, []uint32{n}, figures
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		path := queue[0]
		steps, err := m.next(path[len(path)-1])
		if err != nil {
			return Assertion, path, figures
		}
		if len(steps) == 0 && m.plan.Deadlock {
			return Deadlock, path, figures
		}
		for _, step := range steps {
			longer := append(slices.Clone(path), step.to)
			if verdict := visit(longer); verdict != OK {
				return verdict, longer, figures
			}
		}
	}
	return OK, nil, figures
}

func randomSafety(random *rand.Rand, size int) *toy {
	m := randomToy(random, size, 6)
	sometimes := func() bool { return random.IntN(3) == 0 }
	m.plan.Deadlock = random.IntN(8) == 0
	if sometimes() {
		m.plan.Invariants = []Check{{Pred: m.pred(mostly(random, size))}}
	}
	if sometimes() {
		m.plan.Initially = []Check{{Pred: m.pred(mostly(random, size))}}
	}
	if sometimes() {
		m.plan.Steps = []Check{{Pred: m.pred(mostly(random, 3*size))}}
	}
	if sometimes() {
		m.plan.Constraints = []Pred{m.pred(mostly(random, 8))}
	}
	if sometimes() {
		m.plan.StepConstraints = []Pred{m.pred(mostly(random, 8))}
	}
	if sometimes() {
		m.view = func(n uint32) uint32 { return n / 2 }
	}
	if next, passes := m.next, mostly(random, size); sometimes() {
		m.next = func(n uint32) ([]toyStep, error) {
			if !passes(n, n) {
				return nil, &AssertionError{Message: "planted"}
			}
			return next(n)
		}
	}
	return m
}

func TestAgreesWithPlainSearchAtAnyNumberOfWorkers(t *testing.T) {
	verdicts := map[Verdict]int{}
	for seed := range uint64(600) {
		size := 40
		if seed%20 == 0 {
			size = 30_000
		}
		m := randomSafety(rand.New(rand.NewPCG(seed, 1)), size)
		verdict, trace, figures := plainSearch(m)
		verdicts[verdict]++
		got := Run(t.Context(), m, Options{Workers: 1})
		if got.Verdict != verdict || !slices.Equal(numbers(got.Trace), trace) || verdict == OK && got.Figures != figures {
			t.Fatalf("seed %d: got %s %q %v %+v, want %s %v %+v", seed, got.Verdict, got.Message, numbers(got.Trace), got.Figures, verdict, trace, figures)
		}
		requireBehaviour(t, m, got.Finding)
		parallel := Run(t.Context(), m, Options{Workers: 2 + int(seed%5), tuning: tuning{spoolBytes: 1 + size/3}})
		if !reflect.DeepEqual(parallel, got) {
			t.Fatalf("seed %d: several workers and a disk give %+v, one gives %+v", seed, parallel, got)
		}
	}
	for _, verdict := range []Verdict{OK, Invariant, ActionProperty, Deadlock, Assertion} {
		if verdicts[verdict] < 10 {
			t.Errorf("only %d random models end in %s", verdicts[verdict], verdict)
		}
	}
}

// requireBehaviour checks that a trace starts at a start, and that its actions take its steps.
func requireBehaviour(t *testing.T, m *toy, found Finding) {
	t.Helper()
	trace := found.Trace
	if found.Verdict == Liveness && found.Loop < len(trace)-1 {
		trace = append(slices.Clone(trace), Move{found.LoopAction, trace[found.Loop].State})
	}
	for i, move := range trace {
		legal := slices.Contains(m.starts, move.State[0])
		if i > 0 {
			steps, _ := m.next(trace[i-1].State[0])
			legal = slices.Contains(steps, toyStep{move.Action, move.State[0]})
		}
		if !legal {
			t.Fatalf("move %d of %v is not one of the model's", i, trace)
		}
	}
}

func TestLevelsLargerThanTheReadAhead(t *testing.T) {
	const leaves = 1 << 17
	tree := &toy{starts: []uint32{1}, next: func(n uint32) ([]toyStep, error) {
		if n >= leaves {
			return nil, nil
		}
		return []toyStep{{0, 2 * n}, {1, 2*n + 1}}, nil
	}}
	got := Run(t.Context(), tree, Options{Workers: 3, tuning: tuning{spoolBytes: 100_000}})
	if want := (Figures{Distinct: 2*leaves - 1, Generated: 2*leaves - 1, Depth: 18}); got.Verdict != OK || got.Figures != want {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}

func TestNoRoomToSpillIsIncomplete(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	got := Run(t.Context(), grid(100), Options{tuning: tuning{spoolBytes: 1000}})
	if got.Verdict != Incomplete || !strings.Contains(got.Message, "TMPDIR") || got.Distinct == 0 {
		t.Fatalf("got %+v", got)
	}
}

func TestInterruptionIsIncompleteWithFigures(t *testing.T) {
	for _, stuck := range []bool{false, true} {
		ctx, cancel := context.WithCancelCause(t.Context())
		m := grid(100)
		next := m.next
		m.next = func(n uint32) ([]toyStep, error) {
			if n == 50 {
				cancel(errors.New("enough"))
				if stuck {
					<-t.Context().Done()
				}
			}
			return next(n)
		}
		got := Run(ctx, m, Options{Workers: 2})
		if got.Verdict != Incomplete || got.Message != "enough" || got.Abandoned != stuck || got.Distinct < 1275 || got.Distinct > 1400 {
			t.Errorf("stuck %t: got %+v", stuck, got)
		}
	}
}

func TestErrorsAndPanicsComeWithTheirTrace(t *testing.T) {
	m := chain([]uint32{1}, []uint32{2}, nil)
	at := source.Pos{File: "M.tla", Line: 3, Column: 4}
	m.preds = append(m.preds, func(s, _ uint32) (bool, error) {
		if s == 2 {
			return false, source.Errorf(at, "no such field")
		}
		return true, nil
	})
	m.plan.Invariants = []Check{{Pred: 1}}
	got := Run(t.Context(), m, Options{})
	if got.Verdict != Error || got.Pos != at || got.Message != "no such field" || !slices.Equal(numbers(got.Trace), []uint32{0, 1, 2}) {
		t.Errorf("got %+v", got)
	}
	got = Run(t.Context(), chain([]uint32{1}, []uint32{7}), Options{})
	if got.Verdict != Error || !strings.Contains(got.Message, "out of range") || !slices.Equal(numbers(got.Trace), []uint32{0, 1, 7}) {
		t.Errorf("got %+v", got)
	}
}

func TestAFailedStepIsNamed(t *testing.T) {
	m := &toy{starts: []uint32{0}, next: func(uint32) ([]toyStep, error) {
		return nil, &StepError{Action: 7, Err: &AssertionError{Message: "planted"}}
	}}
	if got := Run(t.Context(), m, Options{}); got.Verdict != Assertion || got.Attempt == nil || *got.Attempt != 7 {
		t.Fatalf("got %+v", got)
	}
}

func TestAModelThatChangesItsMindKeepsItsVerdict(t *testing.T) {
	calls := uint32(0)
	m := &toy{starts: []uint32{0}, next: func(uint32) ([]toyStep, error) {
		calls++
		return []toyStep{{0, calls}}, nil
	}}
	m.plan.Invariants = []Check{{Pred: m.pred(func(s, _ uint32) bool { return s < 3 })}}
	if got := Run(t.Context(), m, Options{Workers: 1}); got.Verdict != Invariant || !strings.Contains(got.Message, "not deterministic") {
		t.Fatalf("got %+v", got)
	}
}

func TestOnlyAHugeSearchWarnsOfCollisions(t *testing.T) {
	if small, huge := collisionWarning(100_000_000), collisionWarning(1_000_000_000); small != nil || !strings.Contains(huge.Error(), "2.7%") {
		t.Fatalf("got %q and %q", small, huge)
	}
}

// cube is ten counters with nothing to evaluate, so that only the search is timed.
type cube struct {
	*toy
	side uint32
}

func (c cube) Plan() *Plan                       { return &Plan{Width: 10} }
func (c cube) NewWorker() Worker                 { return c }
func (c cube) Init(yield func(State) bool) error { yield(make(State, 10)); return nil }

func (c cube) Next(s State, out *Successors) error {
	for i, n := range s {
		if n+1 < c.side {
			out.Add(Action(i), s)[i]++
		}
	}
	return nil
}

func BenchmarkBreadthFirst(b *testing.B) {
	for b.Loop() {
		if got := Run(b.Context(), cube{side: 5}, Options{}); got.Distinct != 9_765_625 {
			b.Fatalf("got %+v", got)
		}
	}
}
