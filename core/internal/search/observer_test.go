package search

import (
	"fmt"
	"slices"
	"testing"
)

// levelled is a grid, in which a state's level follows from its number. It fails if it is told another.
type levelled struct {
	*toy
	level   int
	figures Figures
}

const (
	levelledSide = 6
	countsAll    = Pred(100)
)

func (m *levelled) NewWorker() Worker    { return &levelled{toy: m.toy} }
func (m *levelled) SetLevel(level int)   { m.level = level }
func (m *levelled) SetFigures(f Figures) { m.figures = f }

func (m *levelled) require(s State) {
	if want := int(s[0]%levelledSide+s[0]/levelledSide) + 1; m.level != want {
		panic(fmt.Sprintf("state %d has level %d, not %d", s[0], want, m.level))
	}
}

func (m *levelled) Next(s State, out *Successors) error {
	m.require(s)
	return m.toy.Next(s, out)
}

func (m *levelled) Holds(p Pred, s State) (bool, error) {
	if p == countsAll {
		return m.figures.Distinct == levelledSide*levelledSide, nil
	}
	m.require(s)
	return m.toy.Holds(p, s)
}

func (m *levelled) HoldsOn(p Pred, s, t State) (bool, error) {
	m.require(s)
	return m.toy.HoldsOn(p, s, t)
}

func (m *levelled) Key(s State) ([]uint32, error) {
	m.require(s)
	return m.toy.Key(s)
}

func TestWorkersAreToldEachLevel(t *testing.T) {
	m := &levelled{toy: grid(levelledSide)}
	holds := m.pred(func(uint32, uint32) bool { return true })
	m.view = func(n uint32) uint32 { return n }
	m.plan = Plan{
		Levels: true, Constraints: []Pred{holds}, StepConstraints: []Pred{holds}, Steps: []Check{{Pred: holds}},
		Invariants: []Check{{Pred: m.pred(func(s, _ uint32) bool { return s != 2*levelledSide })}},
	}
	replayed, _ := Replay(t.Context(), m, Script{States: []map[string]string{{"n": "0"}, {"n": "6"}}, Loop: -1}, Options{})
	for _, got := range []Result{
		Run(t.Context(), m, Options{Workers: 2}), Run(t.Context(), m, Options{Simulation: &Simulation{Runs: 99, Depth: 9}}), replayed,
	} {
		if got.Verdict != Invariant || !slices.Equal(numbers(got.Trace), []uint32{0, 6, 12}) {
			t.Errorf("got %+v", got)
		}
	}
}

func TestPostconditionsSeeTheFigures(t *testing.T) {
	m := &levelled{toy: grid(levelledSide)}
	m.plan = Plan{Levels: true, Postconditions: []Check{{Pred: countsAll}}}
	if got := Run(t.Context(), m, Options{}); got.Verdict != OK {
		t.Errorf("got %+v", got)
	}
	m.plan.Constraints = []Pred{m.pred(func(s, _ uint32) bool { return s < 9 })}
	if got := Run(t.Context(), m, Options{}); got.Verdict != Assumption || !got.Afterwards {
		t.Errorf("with a constraint: got %+v", got)
	}
}
