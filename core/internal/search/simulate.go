package search

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/liveness"
)

// Simulation asks for random walks. Walk n depends only on the model, Seed and n.
type Simulation struct {
	Runs, Depth int // how many walks, of at most how many states
	Seed        uint64
}

const (
	maxStarts    = 1 << 16 // of more initial states than this, a random sample is kept
	runsPerBatch = 256
)

// walker takes random walks on one goroutine.
type walker struct {
	*checker
	run     *run
	chooser chooser
	path    []Move
	ids     []uint32 // the states of path
	open    []int    // the successors that may yet be chosen
}

// tally is the figures of one walk.
type tally struct{ generated, depth int }

func (r *run) simulate(s Simulation) Result {
	starts, found := r.sampleStarts(s.Seed)
	if found != nil {
		return Result{Finding: *found}
	}
	if len(starts) == 0 {
		return Result{Finding: Finding{Verdict: Incomplete, Message: "the model has no initial state to simulate from"}}
	}
	var walkers []*walker
	for _, c := range r.checkers {
		walkers = append(walkers, &walker{checker: c, run: r, chooser: chooser{run: r, traits: map[Action]traits{}}})
	}
	for done := 0; done < s.Runs; {
		tallies := make([]tally, min(runsPerBatch, s.Runs-done))
		last, found := r.inParallel(len(tallies), func(worker, i int) *Finding {
			random := rand.New(rand.NewPCG(s.Seed, mix(uint64(done+i+1))))
			return walkers[worker].walk(starts[random.IntN(len(starts))], s.Depth, random, &tallies[i])
		})
		r.update(func(f *Figures) {
			for _, t := range tallies[:min(last+1, len(tallies))] {
				f.Runs, f.Generated, f.Depth = f.Runs+1, f.Generated+uint64(t.generated), max(f.Depth, t.depth)
			}
		})
		if found != nil {
			return Result{Finding: *found}
		}
		done += len(tallies)
		if model, ok := r.model.(Forgetter); ok {
			model.Forget(starts)
		}
	}
	message := fmt.Sprintf("no violation in %d random behaviours of up to %d states; a simulation cannot show that there is none", s.Runs, s.Depth)
	return Result{Finding: Finding{Verdict: Incomplete, Message: message}, Simulated: true}
}

// sampleStarts checks every initial state, and returns a fair sample of those within the constraints.
func (r *run) sampleStarts(seed uint64) (starts []State, found *Finding) {
	random, c, count := rand.New(rand.NewPCG(seed, 0)), r.checkers[0], 0
	err := r.newChecker().Init(func(s State) bool {
		if found = r.interrupted(); found != nil {
			return false
		}
		r.update(func(f *Figures) { f.Generated++ })
		within, err := c.within(nil, s, false)
		if err != nil {
			found = failed(err)
		}
		if found = cmp.Or(found, c.checkState(s, true)); found != nil {
			found.endingIn(0, s)
			return false
		}
		if within {
			if count++; count <= maxStarts {
				starts = append(starts, slices.Clone(s))
			} else if i := random.IntN(count); i < maxStarts {
				copy(starts[i], s)
			}
		}
		return true
	})
	if found == nil && err != nil {
		found = failed(err)
	}
	return starts, found
}

func (w *walker) walk(start State, depth int, random *rand.Rand, t *tally) *Finding {
	w.path, w.ids = append(w.path[:0], Move{State: start}), w.ids[:0]
	w.chooser.begin(random)
	for moved := true; moved; {
		if found := w.run.interrupted(); found != nil {
			return found
		}
		t.depth, w.level = len(w.path), len(w.path)
		found := w.expand(w.path[len(w.path)-1].State)
		t.generated += w.successors.Len()
		if moved = false; found == nil && len(w.path) < depth {
			moved, found = w.advance()
		}
		if found != nil {
			return w.withPath(found, len(w.path))
		}
	}
	if w.run.temporal != nil {
		return w.checkCycles()
	}
	return nil
}

// advance moves to a random successor that differs and is within the constraints, checking each that it tries.
func (w *walker) advance() (moved bool, found *Finding) {
	s := w.path[len(w.path)-1].State
	w.open = w.open[:0]
	for i := range w.successors.Len() {
		if _, t := w.successors.At(i); !slices.Equal(s, t) {
			w.open = append(w.open, i)
		}
	}
	for len(w.open) > 0 {
		chosen := w.chooser.choose(w.successors.actions, w.open)
		action, t := w.successors.At(w.open[chosen])
		within, err := w.within(s, t, false)
		if err != nil {
			found = failed(err)
		}
		if found = cmp.Or(found, w.checkState(t, false), w.checkStep(s, t)); found != nil {
			return false, found.endingIn(action, t)
		}
		if within {
			w.ids = append(w.ids, t...)
			w.path = append(w.path, Move{action, w.ids[len(w.ids)-len(t):]})
			return true, nil
		}
		w.open = slices.Delete(w.open, chosen, chosen+1)
	}
	return false, nil
}

// withPath puts the first n moves of the walk before those that a finding already has.
func (w *walker) withPath(found *Finding, n int) *Finding {
	moves := slices.Clone(w.path[:n])
	for i := range moves {
		moves[i].State = slices.Clone(moves[i].State)
	}
	if !w.plan.Levels { // or the fault may need the path to be as long as it is
		moves = w.withoutDetours(moves)
	}
	found.Trace = append(moves, found.Trace...)
	return found
}

// withoutDetours goes from each state straight to the latest state of the path that is one step from it.
func (w *walker) withoutDetours(path []Move) []Move {
	latest := map[fingerprint]int{}
	for i, move := range path {
		latest[hash(move.State)] = i
	}
	short := []Move{path[0]}
	for at := latest[hash(path[0].State)]; at < len(path)-1; {
		s, best := path[at].State, path[at+1]
		if w.next(s) == nil {
			for i := range w.successors.Len() {
				if action, t := w.successors.At(i); latest[hash(t)] > latest[hash(best.State)] {
					if within, _ := w.within(s, t, true); within {
						best = Move{action, path[latest[hash(t)]].State}
					}
				}
			}
		}
		short, at = append(short, best), latest[hash(best.State)]
	}
	return short
}

// checkCycles looks for a fair, faulty cycle among the states of the walk, over every step that joins two of them.
// A walk that merely ends before something happens shows nothing, and is not reported.
func (w *walker) checkCycles() *Finding {
	numbers := map[fingerprint]uint32{}
	var visits []int // where each state first comes in the path
	for i, move := range w.path {
		if _, ok := numbers[hash(move.State)]; !ok {
			numbers[hash(move.State)], visits = uint32(len(visits)), append(visits, i)
		}
	}
	graph, found := w.graphAmong(numbers, visits)
	if found != nil {
		return found
	}
	for _, f := range w.run.temporal.faults {
		lasso, found := w.run.findFault(graph, f)
		if lasso == nil && found == nil {
			continue
		}
		if lasso == nil {
			return found
		}
		nodes, loop := withoutStuttering(lasso)
		path := make([]fingerprint, len(nodes))
		for i, node := range nodes {
			path[i] = hash(w.path[visits[node]].State)
		}
		return w.run.withLasso(found, path, loop)
	}
	return nil
}

func (w *walker) graphAmong(numbers map[fingerprint]uint32, visits []int) (*liveness.Graph, *Finding) {
	letters, graph := &alphabet{}, &liveness.Graph{Initial: 1}
	recorder := newRecorder(w.run.temporal, w.checker, letters)
	var targets []fingerprint
	var steps []recordedStep
	for from, visit := range visits {
		s := w.path[visit].State
		found := w.expand(s)
		targets = zeroed(targets, w.successors.Len())
		for i := 0; i < len(targets) && found == nil; i++ {
			action, t := w.successors.At(i)
			if _, visited := numbers[hash(t)]; !visited {
				continue
			}
			if within, err := w.within(s, t, true); err != nil {
				found = failed(err).endingIn(action, t)
			} else if within {
				targets[i] = hash(t)
			}
		}
		if found == nil {
			steps, found = recorder.record(s, targets, steps[:0])
		}
		if found != nil {
			return nil, w.withPath(found, visit+1)
		}
		edges := []liveness.Edge{{To: uint32(from), Letter: steps[0].letter}}
		for _, step := range steps[1:] {
			edges = append(edges, liveness.Edge{To: numbers[step.to], Letter: step.letter})
		}
		graph.Edges = append(graph.Edges, edges)
	}
	graph.Letters = letters.letters
	return graph, nil
}
