package search

import (
	"context"
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// meaning evaluates f, straight from its definition, at each place of the behaviour that goes on from the last
// of states to states[loop].
func (m *toy) meaning(f *Formula, states []uint32, loop int) []bool {
	if f.Op == OpFair {
		disabled, taken := Not(Now(f.Fair.Enabled)), Always(Eventually(Step(f.Fair.Taken)))
		if f.Fair.Strong {
			return m.meaning(Or(Eventually(Always(disabled)), taken), states, loop)
		}
		return m.meaning(Or(Always(Eventually(disabled)), taken), states, loop)
	}
	var args [][]bool
	for _, arg := range f.Args {
		args = append(args, m.meaning(arg, states, loop))
	}
	after := func(i int) int {
		if i+1 == len(states) {
			return loop
		}
		return i + 1
	}
	truth := make([]bool, len(states))
	for i, s := range states {
		switch f.Op {
		case OpState:
			truth[i] = m.holds(f.Pred, s, s)
		case OpStep:
			truth[i] = m.holds(f.Pred, s, states[after(i)])
		case OpNot:
			truth[i] = !args[0][i]
		case OpAnd:
			truth[i] = !slices.ContainsFunc(args, func(arg []bool) bool { return !arg[i] })
		case OpOr:
			truth[i] = slices.ContainsFunc(args, func(arg []bool) bool { return arg[i] })
		case OpAlways:
			truth[i] = !slices.Contains(args[0][min(i, loop):], false)
		case OpEventually:
			truth[i] = slices.Contains(args[0][min(i, loop):], true)
		default:
			j := i
			for n := 0; n < len(states) && !args[1][j] && args[0][j]; n++ {
				j = after(j)
			}
			truth[i] = args[1][j]
		}
	}
	return truth
}

func (m *toy) breaks(states []uint32, loop int) bool {
	return m.meaning(And(Not(m.plan.Liveness[0].Formula), And(m.plan.Fairness...)), states, loop)[0]
}

// neighbours lists the other states within the constraints that s can step to.
func (m *toy) neighbours(s uint32) (targets []uint32) {
	steps, _ := m.next(s)
	for _, step := range steps {
		within := !slices.ContainsFunc(m.plan.StepConstraints, func(p Pred) bool { return !m.holds(p, s, step.to) })
		if within && step.to != s && !slices.Contains(targets, step.to) {
			targets = append(targets, step.to)
		}
	}
	return targets
}

// anyLassoBreaks tries every lasso that extends path by up to so many states.
func (m *toy) anyLassoBreaks(path []uint32, more int) bool {
	targets := m.neighbours(path[len(path)-1])
	for loop, s := range path {
		if (loop == len(path)-1 || slices.Contains(targets, s)) && m.breaks(path, loop) {
			return true
		}
	}
	return more > 0 && slices.ContainsFunc(targets, func(t uint32) bool { return m.anyLassoBreaks(append(path, t), more-1) })
}

// randomFormula is, like every TLA+ formula, blind to stuttering.
func (m *toy) randomFormula(random *rand.Rand, depth int) *Formula {
	if depth == 0 {
		return Now(m.pred(mostly(random, 2)))
	}
	sub := func() *Formula { return m.randomFormula(random, random.IntN(depth)) }
	action := mostly(random, 2)
	step := Step(m.pred(func(s, t uint32) bool { return s != t && action(s, t) }))
	return []func() *Formula{
		func() *Formula { return Not(sub()) },
		func() *Formula { return And(sub(), sub()) },
		func() *Formula { return Or(sub(), sub(), sub()) },
		func() *Formula { return Always(sub()) },
		func() *Formula { return Eventually(sub()) },
		func() *Formula { return Always(Eventually(sub())) },
		func() *Formula { return Eventually(Always(sub())) },
		func() *Formula { return LeadsTo(sub(), sub()) },
		func() *Formula { return Until(sub(), sub()) },
		func() *Formula { return Eventually(step) },
		func() *Formula { return Always(Not(step)) },
		func() *Formula { return m.randomFairness(random) },
		func() *Formula { return []*Formula{And(), Or()}[random.IntN(2)] },
	}[random.IntN(13)]()
}

func (m *toy) randomFairness(random *rand.Rand) *Formula {
	return m.fair(random.IntN(2) == 0, random.IntN(2) == 0, Action(random.IntN(toyActions)), Action(random.IntN(toyActions)))
}

func randomLiveness(random *rand.Rand, states int) *toy {
	m := randomToy(random, states, 4)
	for range random.IntN(4) {
		m.plan.Fairness = append(m.plan.Fairness, m.randomFairness(random))
	}
	if random.IntN(4) == 0 {
		m.plan.StepConstraints = []Pred{m.pred(mostly(random, 5))}
	}
	return m
}

// requireLiveness checks a violation against the formula's meaning, and a pass against the reference.
func requireLiveness(t *testing.T, seed uint64, m *toy, reference func() (broken bool)) Verdict {
	t.Helper()
	got := Run(t.Context(), m, Options{Workers: 1})
	early := Run(t.Context(), m, Options{Workers: 1, tuning: tuning{earlyLiveness: 1}})
	simulated := Run(t.Context(), m, Options{Workers: 1, Simulation: &Simulation{Runs: 5, Depth: 12, Seed: seed}})
	if parallel := Run(t.Context(), m, Options{Workers: 3}); !reflect.DeepEqual(parallel, got) || early.Verdict != got.Verdict {
		t.Fatalf("seed %d: got %+v, but %+v in parallel and %+v with early checks", seed, got, parallel, early)
	}
	for _, result := range []Result{got, early, simulated} {
		requireBehaviour(t, m, result.Finding)
		if result.Verdict == Liveness && (got.Verdict != Liveness || !m.breaks(numbers(result.Trace), result.Loop)) {
			t.Fatalf("seed %d: %v looping to %d is no counterexample", seed, numbers(result.Trace), result.Loop)
		}
	}
	if got.Verdict != Liveness && (got.Verdict != OK || reference()) {
		t.Fatalf("seed %d: got %s %s, but there is a counterexample", seed, got.Verdict, got.Message)
	}
	return got.Verdict
}

func requireBothVerdicts(t *testing.T, runs uint64, try func(seed uint64) Verdict) {
	t.Helper()
	if testing.Short() {
		runs /= 10
	}
	verdicts := map[Verdict]uint64{}
	for seed := range runs {
		verdicts[try(seed)]++
	}
	if verdicts[OK] < runs/5 || verdicts[Liveness] < runs/5 {
		t.Errorf("the random models are lopsided: %v", verdicts)
	}
}

func TestRandomFormulasAgreeWithTryingEveryLasso(t *testing.T) {
	requireBothVerdicts(t, 3000, func(seed uint64) Verdict {
		random := rand.New(rand.NewPCG(seed, 2))
		m := randomLiveness(random, 5)
		m.plan.Liveness = []Temporal{{Formula: m.randomFormula(random, 1+random.IntN(5))}}
		if random.IntN(5) == 0 {
			m.plan.Fairness = append(m.plan.Fairness, m.randomFormula(random, 3))
		}
		return requireLiveness(t, seed, m, func() bool {
			return slices.ContainsFunc(m.starts, func(s uint32) bool { return m.anyLassoBreaks([]uint32{s}, 6) })
		})
	})
}

// reach returns, as a bit set, where the states of from can get without leaving those of inside.
func (m *toy) reach(from, inside uint) uint {
	for before := uint(0); before != from; {
		before = from
		for s := range uint32(16) {
			if from>>s&1 == 1 {
				for _, t := range m.neighbours(s) {
					from |= 1 << t & inside
				}
			}
		}
	}
	return from
}

// fairOn reports whether a behaviour can take every step among a set of states for ever, and is then fair.
func (m *toy) fairOn(set uint, members []uint32) bool {
	if slices.ContainsFunc(members, func(s uint32) bool { return m.reach(1<<s, set) != set }) {
		return false
	}
	return !slices.ContainsFunc(m.plan.Fairness, func(f *Formula) bool {
		enabled, taken := 0, false
		for _, s := range members {
			if m.holds(f.Fair.Enabled, s, s) {
				enabled++
			}
			taken = taken || slices.ContainsFunc(m.neighbours(s), func(t uint32) bool { return set>>t&1 == 1 && m.holds(f.Fair.Taken, s, t) })
		}
		return !taken && (enabled == len(members) || f.Fair.Strong && enabled > 0)
	})
}

func TestFairnessAgreesWithTryingEverySetOfStates(t *testing.T) {
	const size = 10
	requireBothVerdicts(t, 1500, func(seed uint64) Verdict {
		random := rand.New(rand.NewPCG(seed, 3))
		m := randomLiveness(random, size)
		m.plan.Fairness = append(m.plan.Fairness, m.fair(false, true, 0, 1, 2))
		rare := mostly(random, 4)
		goal := func(s, _ uint32) bool { return !rare(s, s) || len(m.neighbours(s)) == 0 }
		m.plan.Liveness = []Temporal{{Formula: Always(Eventually(Now(m.pred(goal))))}}
		return requireLiveness(t, seed, m, func() bool {
			var starts uint
			for _, s := range m.starts {
				starts |= 1 << s
			}
			reachable := m.reach(starts, 1<<size-1)
			for set := reachable; set > 0; set = (set - 1) & reachable {
				var members []uint32
				for s := range uint32(size) {
					if set>>s&1 == 1 {
						members = append(members, s)
					}
				}
				if !slices.ContainsFunc(members, func(s uint32) bool { return goal(s, s) }) && m.fairOn(set, members) {
					return true
				}
			}
			return false
		})
	})
}

func TestStrongFairnessLeavesASmallerFairLoop(t *testing.T) {
	// 0, 1 and 2 form one component. The exit from 2 must be taken, but 0 and 1 can go round without meeting it.
	m := chain([]uint32{1}, []uint32{2, 0}, []uint32{0, 0, 3}, nil)
	m.plan.Fairness = []*Formula{m.fair(false, true, 0, 1), m.fair(true, true, 2)}
	m.plan.Liveness = []Temporal{{Formula: Eventually(m.at(3))}}
	if got := Run(t.Context(), m, Options{}); !slices.Equal(numbers(got.Trace), []uint32{0, 1}) || got.Loop != 0 {
		t.Fatalf("got %+v", got)
	}
}

func TestManyStrongFairnessConditionsNeedNoTableau(t *testing.T) {
	const ring = 100
	m := &toy{starts: []uint32{0}, next: func(n uint32) ([]toyStep, error) {
		return []toyStep{{Action(n), (n + 1) % ring}, {ring, 0}}, nil
	}}
	for a := range Action(ring) {
		m.plan.Fairness = append(m.plan.Fairness, m.fair(true, true, a))
	}
	m.plan.Liveness = []Temporal{{Formula: LeadsTo(m.at(0), m.at(ring-1))}}
	if got := Run(t.Context(), m, Options{}); got.Verdict != OK || got.Warnings != nil {
		t.Fatalf("got %+v", got)
	}
	m.plan.Fairness[70] = m.fair(false, true, 70)
	if got := Run(t.Context(), m, Options{}); got.Verdict != Liveness || len(got.Trace) != 71 {
		t.Fatalf("got %+v", got)
	}
}

func TestAnEndlessModelStillShowsItsBadCycle(t *testing.T) {
	m := &toy{starts: []uint32{0}, next: func(n uint32) ([]toyStep, error) { return []toyStep{{0, n + 1}, {0, 0}}, nil }}
	m.plan.Fairness = []*Formula{m.fair(false, true, 0)}
	m.plan.Liveness = []Temporal{{Formula: Eventually(m.at(5))}}
	if got := Run(t.Context(), m, Options{tuning: tuning{earlyLiveness: 50}}); got.Verdict != Liveness {
		t.Fatalf("got %+v", got)
	}
}

func TestLivenessThatIsCutShortIsNotAPass(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	m := chain([]uint32{1}, nil)
	m.plan.Fairness = []*Formula{m.fair(false, true, 0)}
	// The last thing to be evaluated before the cycles are looked for.
	m.plan.Liveness = []Temporal{{Formula: Eventually(Now(m.pred(func(s, _ uint32) bool {
		if s == 1 {
			cancel(errors.New("enough"))
		}
		return s == 1
	})))}}
	if got := Run(ctx, m, Options{}); got.Verdict != Incomplete || !strings.HasPrefix(got.Message, "enough while liveness") {
		t.Fatalf("got %+v", got)
	}
}

func TestVacuousPassesAreCalledOut(t *testing.T) {
	always := func(uint32, uint32) bool { return true }
	for name, c := range map[string]struct {
		plan func(m *toy)
		want string
	}{
		"invariant": {func(m *toy) { m.plan.Invariants = []Check{{Name: "P", Pred: m.pred(always), Premise: m.at(9).Pred}} }, "P holds vacuously"},
		"met":       {func(m *toy) { m.plan.Invariants = []Check{{Name: "P", Pred: m.pred(always), Premise: m.at(2).Pred}} }, ""},
		"leads-to":  {func(m *toy) { m.plan.Liveness = []Temporal{{Name: "P", Formula: LeadsTo(m.at(9), m.at(1))}} }, "P holds vacuously"},
		"one conjunct": {func(m *toy) {
			m.plan.Liveness = []Temporal{{Name: "P", Formula: And(LeadsTo(m.at(9), m.at(1)), LeadsTo(m.at(1), m.at(2)))}}
		}, ""},
		"temporal premise": {func(m *toy) {
			m.plan.Liveness = []Temporal{{Name: "P", Formula: Or(Not(Eventually(Always(m.at(1)))), Eventually(m.at(9)))}}
		}, "P holds vacuously"},
		"constraint": {func(m *toy) {
			m.plan.Constraints = []Pred{m.pred(func(s, _ uint32) bool { return s < 2 })}
			m.plan.Liveness = []Temporal{{Name: "P", Formula: Eventually(m.at(9))}}
		}, "no behaviour of the model satisfies its fairness"},
		"no start": {func(m *toy) { m.starts, m.plan.Deadlock = nil, true }, "no initial state"},
	} {
		m := chain([]uint32{1}, []uint32{2}, nil)
		m.plan.Fairness = []*Formula{m.fair(false, true, 0)}
		c.plan(m)
		got := Run(t.Context(), m, Options{})
		if got.Verdict != OK || len(got.Warnings) != min(len(c.want), 1) || !strings.Contains(got.Warnings.Error(), c.want) {
			t.Errorf("%s: got %s with warnings %q, want %q", name, got.Verdict, got.Warnings, c.want)
		}
	}
}
