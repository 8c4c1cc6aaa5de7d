package search

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// toy is a model given by Go functions over numbered states. A state is its number and a large id that follows from it.
type toy struct {
	plan   Plan
	starts []uint32
	next   func(n uint32) ([]toyStep, error)
	preds  []func(s, t uint32) (bool, error) // Pred p is preds[p-1]; t is s for a state predicate
	view   func(n uint32) uint32
}

type toyStep struct {
	action Action
	to     uint32
}

func toyState(n uint32) State { return State{n, n * 2654435761} }

func (m *toy) pred(holds func(s, t uint32) bool) Pred {
	m.preds = append(m.preds, func(s, t uint32) (bool, error) { return holds(s, t), nil })
	return Pred(len(m.preds))
}

func (m *toy) holds(p Pred, s, t uint32) bool {
	holds, _ := m.preds[p-1](s, t)
	return holds
}

func (m *toy) Plan() *Plan {
	m.plan.Width, m.plan.Keyed = 2, m.view != nil
	return &m.plan
}
func (m *toy) NewWorker() Worker       { return m }
func (m *toy) Describe(a Action) Label { return Label{Name: fmt.Sprint("a", a)} }
func (m *toy) Show(s State) []Part     { return []Part{{Name: "n", Text: fmt.Sprint(s[0])}} }
func (m *toy) Coverage() []Branch      { return nil }

func (m *toy) Init(yield func(State) bool) error {
	for _, n := range m.starts {
		if !yield(toyState(n)) {
			break
		}
	}
	return nil
}

func (m *toy) Next(s State, out *Successors) error {
	if !slices.Equal(s, toyState(s[0])) {
		return fmt.Errorf("state %v was damaged", s)
	}
	steps, err := m.next(s[0])
	for _, step := range steps {
		out.Add(step.action, toyState(step.to))
	}
	return err
}

func (m *toy) Holds(p Pred, s State) (bool, error) {
	if s == nil {
		return m.preds[p-1](0, 0)
	}
	return m.preds[p-1](s[0], s[0])
}
func (m *toy) HoldsOn(p Pred, s, t State) (bool, error) { return m.preds[p-1](s[0], t[0]) }
func (m *toy) Key(s State) ([]uint32, error)            { return []uint32{m.view(s[0])}, nil }

const toyActions = 3

// randomToy has up to so many states and steps from each, and nothing to check.
func randomToy(random *rand.Rand, maxStates, maxDegree int) *toy {
	size := 1 + random.IntN(maxStates)
	edges := make([][]toyStep, size)
	for n := range edges {
		for range random.IntN(maxDegree + 1) {
			edges[n] = append(edges[n], toyStep{Action(random.IntN(toyActions)), random.Uint32N(uint32(size))})
		}
	}
	m := &toy{next: func(n uint32) ([]toyStep, error) { return edges[n], nil }}
	for range 1 + random.IntN(1+size/(1+random.IntN(size))) {
		m.starts = append(m.starts, random.Uint32N(uint32(size)))
	}
	return m
}

// mostly returns a random predicate that is false about once in so many times.
func mostly(random *rand.Rand, times int) func(s, t uint32) bool {
	salt := random.Uint64()
	return func(s, t uint32) bool { return mix(salt^uint64(s)<<32^uint64(t))%uint64(times) != 0 }
}

// grid counts two numbers up to side-1, one at a time.
func grid(side uint32) *toy {
	return &toy{starts: []uint32{0}, next: func(n uint32) (steps []toyStep, _ error) {
		if n%side < side-1 {
			steps = append(steps, toyStep{0, n + 1})
		}
		if n/side < side-1 {
			steps = append(steps, toyStep{1, n + side})
		}
		return steps, nil
	}}
}

// chain is a model from a list of steps for each state, starting at 0. A step's action is its place in the list.
func chain(targets ...[]uint32) *toy {
	return &toy{starts: []uint32{0}, next: func(n uint32) (steps []toyStep, _ error) {
		for i, to := range targets[n] {
			steps = append(steps, toyStep{Action(i), to})
		}
		return steps, nil
	}}
}

func (m *toy) at(n uint32) *Formula { return Now(m.pred(func(s, _ uint32) bool { return s == n })) }

// fair is fairness for the steps of some actions, stated through predicates or, if short, through Includes.
func (m *toy) fair(strong, short bool, actions ...Action) *Formula {
	moves := func(s uint32, to func(uint32) bool) bool {
		steps, _ := m.next(s)
		return slices.ContainsFunc(steps, func(step toyStep) bool {
			return slices.Contains(actions, step.action) && step.to != s && to(step.to)
		})
	}
	f := Fairness{
		Strong:  strong,
		Enabled: m.pred(func(s, _ uint32) bool { return moves(s, func(uint32) bool { return true }) }),
		Taken:   m.pred(func(s, t uint32) bool { return moves(s, func(to uint32) bool { return to == t }) }),
	}
	if short {
		f.Includes = func(a Action) bool { return slices.Contains(actions, a) }
	}
	return Fair(f)
}

func numbers(trace []Move) (states []uint32) {
	for _, move := range trace {
		states = append(states, move.State[0])
	}
	return states
}
