package search

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

func TestSimulationFindsOnlyWhatIsThere(t *testing.T) {
	found := 0
	for seed := range uint64(400) {
		m := randomSafety(rand.New(rand.NewPCG(seed, 4)), 40)
		m.view = nil
		simulation := &Simulation{Runs: 20, Depth: 15, Seed: seed}
		got := Run(t.Context(), m, Options{Workers: 1, Simulation: simulation})
		if again := Run(t.Context(), m, Options{Workers: 4, Simulation: simulation}); !reflect.DeepEqual(again, got) {
			t.Fatalf("seed %d: one worker gives %+v, four give %+v", seed, got, again)
		}
		requireBehaviour(t, m, got.Finding)
		if verdict, _, _ := plainSearch(m); got.Verdict == OK || verdict == OK && got.Verdict != Incomplete || len(got.Trace) > 15 {
			t.Fatalf("seed %d: simulation gives %+v, and the plain search %s", seed, got, verdict)
		}
		if got.Verdict != Incomplete {
			found++
		}
	}
	if found < 100 {
		t.Errorf("simulation found only %d violations", found)
	}
}

func TestSimulationFindsAFaultThatNeedsOneActionToLag(t *testing.T) {
	// An even choice takes the first action 40 times running in one walk of a million million.
	m := grid(1000)
	m.plan.Invariants = []Check{{Pred: m.pred(func(s, _ uint32) bool { return s != 40 })}}
	var runs []int
	for seed := range uint64(3) {
		got := Run(t.Context(), m, Options{Simulation: &Simulation{Runs: 5000, Depth: 50, Seed: seed}})
		if got.Verdict != Invariant || len(got.Trace) != 41 {
			t.Fatalf("seed %d: got %+v", seed, got)
		}
		runs = append(runs, got.Runs)
	}
	if len(slices.Compact(runs)) == 1 {
		t.Errorf("every seed failed in run %d", runs[0])
	}
}

func TestASimulatedTraceHasNoDetours(t *testing.T) {
	m := chain([]uint32{1, 2}, []uint32{0, 2}, []uint32{0, 1, 3}, []uint32{2, 4}, nil)
	m.plan.Deadlock = true
	for seed := range uint64(20) {
		got := Run(t.Context(), m, Options{Simulation: &Simulation{Runs: 50, Depth: 100, Seed: seed}})
		if !slices.Equal(numbers(got.Trace), []uint32{0, 2, 3, 4}) {
			t.Fatalf("seed %d: got %+v", seed, got)
		}
	}
}

func TestSimulatedLivenessNeedsAWholeFairCycle(t *testing.T) {
	options := Options{Simulation: &Simulation{Runs: 50, Depth: 10}}
	far := grid(100)
	far.plan.Fairness = []*Formula{far.fair(false, true, 0, 1)}
	far.plan.Liveness = []Temporal{{Formula: Eventually(far.at(9999))}}
	if got := Run(t.Context(), far, options); got.Verdict != Incomplete || !got.Simulated || got.Runs != 50 {
		t.Errorf("walks that end early: got %+v", got)
	}
	round := chain([]uint32{1}, []uint32{2, 3}, []uint32{1}, nil)
	round.plan.Fairness = []*Formula{round.fair(false, true, 0), round.fair(false, true, 1)}
	round.plan.Liveness = []Temporal{{Formula: Eventually(round.at(3))}}
	if got := Run(t.Context(), round, options); !slices.Equal(numbers(got.Trace), []uint32{0, 1, 2}) || got.Loop != 1 {
		t.Errorf("a fair cycle: got %+v", got)
	}
}

func TestEveryCounterexampleReplays(t *testing.T) {
	replayed := map[Verdict]bool{}
	for seed := range uint64(600) {
		random := rand.New(rand.NewPCG(seed, 5))
		m := randomSafety(random, 40)
		if m.view = nil; seed%2 == 0 {
			m = randomLiveness(random, 8)
			m.plan.Liveness = []Temporal{{Formula: m.randomFormula(random, 3)}}
		}
		found := Run(t.Context(), m, Options{Workers: 1})
		if found.Verdict == OK {
			continue
		}
		script := Script{Loop: -1}
		for _, n := range numbers(found.Trace) {
			script.States = append(script.States, map[string]string{"n": fmt.Sprint(n)})
		}
		if found.Verdict == Liveness {
			script.Loop = found.Loop
		}
		got, _ := Replay(t.Context(), m, script, Options{})
		if got.Verdict != found.Verdict {
			t.Fatalf("seed %d: the search found %+v, and its replay %+v", seed, found, got)
		}
		requireBehaviour(t, m, got.Finding)
		replayed[got.Verdict] = true
	}
	for _, verdict := range []Verdict{Invariant, ActionProperty, Deadlock, Assertion, Liveness} {
		if !replayed[verdict] {
			t.Errorf("no model had the verdict %s", verdict)
		}
	}
}
