package search

import (
	"slices"
	"sync"

	"github.com/mpcal-link/mpcal-link/core/internal/liveness"
)

// alphabet numbers letters, of which a graph has few beside its edges.
type alphabet struct {
	mu      sync.Mutex
	numbers map[string]uint32
	letters []liveness.Letter
}

func (a *alphabet) number(letter liveness.Letter) uint32 {
	a.mu.Lock()
	defer a.mu.Unlock()
	n, ok := a.numbers[string(letter)]
	if !ok {
		if a.numbers == nil {
			a.numbers = map[string]uint32{}
		}
		n = uint32(len(a.letters))
		a.numbers[string(letter)], a.letters = n, append(a.letters, slices.Clone(letter))
	}
	return n
}

// recordedStep is an edge whose target has no number yet.
type recordedStep struct {
	to     fingerprint // zero for the state that it leaves
	letter uint32
}

// recorder works out the letters of the steps from a state.
type recorder struct {
	*temporal
	checker  *checker
	alphabet *alphabet
	numbers  map[string]uint32 // this worker's copy of the alphabet
	includes map[Action][]derivedFairness

	common, letter liveness.Letter
	sameAs         []int32 // for each successor, the next with the same state; zero if none
	repeated       []bool
	table          []int32

	_ [cacheLine]byte
}

func newRecorder(t *temporal, c *checker, a *alphabet) *recorder {
	return &recorder{
		temporal: t, checker: c, alphabet: a, numbers: map[string]uint32{}, includes: map[Action][]derivedFairness{},
		common: slices.Grow(liveness.NewLetter(t.atoms), cacheLine), letter: slices.Grow(liveness.NewLetter(t.atoms), cacheLine),
	}
}

// record appends the stuttering step of s, and a step to each different state among the checker's successors.
// targets has their fingerprints, with zero for those to leave out.
func (r *recorder) record(s State, targets []fingerprint, steps []recordedStep) ([]recordedStep, *Finding) {
	successors := &r.checker.successors
	clear(r.common)
	if err := r.evaluate(r.states, s, nil, r.common); err != nil {
		return steps, failed(err)
	}
	if len(r.processes) > 0 && slices.Contains(targets, 0) {
		r.common.Set(r.cutAtom)
	}
	r.groupRepeats(s, targets)
	for i := range targets {
		if action, t := successors.At(i); len(r.derived) > 0 && !slices.Equal(s, t) {
			for _, d := range r.including(action) {
				r.common.Set(d.enabled)
			}
		}
	}
	copy(r.letter, r.common)
	if err := r.evaluate(r.steps, s, s, r.letter); err != nil {
		return steps, failed(err)
	}
	steps = append(steps, recordedStep{0, r.number()})
	for i, f := range targets {
		if f == 0 || r.repeated[i] {
			continue
		}
		action, t := successors.At(i)
		copy(r.letter, r.common)
		if err := r.evaluate(r.steps, s, t, r.letter); err != nil {
			return steps, failed(err).endingIn(action, t)
		}
		// A step is a pair of states, so it is a step of every action that can take it.
		for j := i; len(r.derived) > 0; {
			for _, d := range r.including(successors.actions[j]) {
				r.letter.Set(d.taken)
			}
			if j = int(r.sameAs[j]); j == 0 {
				break
			}
		}
		steps = append(steps, recordedStep{f, r.number()})
	}
	return steps, nil
}

// groupRepeats chains equal successors, and marks all but the first of each, and all that equal s.
func (r *recorder) groupRepeats(s State, targets []fingerprint) {
	successors := &r.checker.successors
	r.sameAs, r.repeated = zeroed(r.sameAs, len(targets)), zeroed(r.repeated, len(targets))
	size := 4
	for size < 2*len(targets) {
		size *= 2
	}
	r.table = zeroed(r.table, size) // holds the latest of each chain, plus one
	for i, f := range targets {
		_, t := successors.At(i)
		if f == 0 || slices.Equal(s, t) {
			r.repeated[i] = true
			continue
		}
		slot := int(f) & (size - 1)
		for ; r.table[slot] != 0; slot = (slot + 1) & (size - 1) {
			j := r.table[slot] - 1
			if _, other := successors.At(int(j)); targets[j] == f && slices.Equal(other, t) {
				r.sameAs[j], r.repeated[i] = int32(i), true
				break
			}
		}
		r.table[slot] = int32(i) + 1
	}
}

func zeroed[T any](buffer []T, n int) []T { return append(buffer[:0], make([]T, n)...) }

func (r *recorder) evaluate(atoms []atom, s, t State, letter liveness.Letter) error {
	stutters := slices.Equal(s, t)
	for _, a := range atoms {
		if a.enabled != nil && (stutters || !a.enabled.Holds(letter)) {
			continue
		}
		holds, err := r.checker.evaluate(a.pred, s, t)
		if err != nil {
			return err
		}
		if holds {
			letter.Set(a.bit)
		}
	}
	return nil
}

func (r *recorder) including(a Action) []derivedFairness {
	found, ok := r.includes[a]
	if !ok {
		found = slices.DeleteFunc(slices.Clone(r.derived), func(d derivedFairness) bool { return !d.Includes(a) })
		r.includes[a] = found
	}
	return found
}

func (r *recorder) number() uint32 {
	n, ok := r.numbers[string(r.letter)]
	if !ok {
		n = r.alphabet.number(r.letter)
		r.numbers[string(r.letter)] = n
	}
	return n
}
