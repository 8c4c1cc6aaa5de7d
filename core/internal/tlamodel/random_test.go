package tlamodel

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/mpcal-link/mpcal-link/core/internal/search"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

var seeds = flag.Int("seeds", 100, "how many random specs each property test tries")

func forRandomSpecs(t *testing.T, test func(t *testing.T, spec string, random *rand.Rand)) {
	count := *seeds
	if testing.Short() {
		count /= 10
	}
	for seed := range count {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			g := &generator{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
			spec := []func() string{g.actionSpec, g.algorithmSpec}[seed%2]()
			t.Cleanup(func() {
				if t.Failed() {
					t.Log(spec)
				}
			})
			test(t, spec, g.Rand)
		})
	}
}

// explorer evaluates a model on states that it knows by their text, which is the same under any layout.
type explorer struct {
	*Model
	worker search.Worker
	states map[string]search.State
}

func explore(t *testing.T, spec, cfg string, options Options) (e *explorer, initial []string) {
	t.Helper()
	m, err := build(spec, cfg, options)
	if err != nil {
		t.Fatal(err)
	}
	e = &explorer{m, m.NewWorker(), map[string]search.State{}}
	if err := e.worker.Init(func(s search.State) bool { initial = append(initial, e.name(t, s)); return true }); err != nil {
		t.Fatal(err)
	}
	return e, initial
}

func (e *explorer) name(t *testing.T, s search.State) string {
	text := value.Listed(value.Tuple(e.code.Decode(s)...)).String()
	if known, found := e.states[text]; found && !slices.Equal(known, s) {
		t.Fatalf("%s has the ids %v and also %v", text, known, s)
	}
	e.states[text] = slices.Clone(s)
	return text
}

func (e *explorer) next(t *testing.T, state string) []string {
	var out search.Successors
	if err := e.worker.Next(e.states[state], &out); err != nil {
		t.Fatalf("in %s: %v", state, err)
	}
	distinct := map[string]bool{}
	for i := range out.Len() {
		_, s := out.At(i)
		distinct[e.name(t, s)] = true
	}
	return slices.Sorted(maps.Keys(distinct))
}

// judge evaluates the invariants in a state, and each predicate about steps on the steps to others.
func (e *explorer) judge(t *testing.T, state string, others []string) map[string]bool {
	answers := map[string]bool{}
	ask := func(name string, p search.Pred, other string) {
		holds, err := e.worker.HoldsOn(p, e.states[state], e.states[other])
		if err != nil {
			t.Fatalf("%s in %s: %v", name, state, err)
		}
		answers[name+" "+other] = holds
	}
	for _, check := range e.plan.Invariants {
		ask(check.Name, check.Pred, "")
	}
	for _, other := range others {
		for _, check := range e.plan.Steps {
			ask(check.Name, check.Pred, other)
		}
		ask("Prop4", e.plan.Liveness[0].Formula.Args[0].Args[0].Pred, other)
	}
	for i, property := range e.plan.Liveness[1:] {
		ask(fmt.Sprint("enabled ", i), property.Formula.Fair.Enabled, "")
		for _, other := range others {
			ask(fmt.Sprint("taken ", i), property.Formula.Fair.Taken, other)
		}
	}
	return answers
}

// visit calls expand on some states, in a random order, and goes on with those that it returns.
func visit(states []string, random *rand.Rand, expand func(state string) []string) {
	const visits = 40
	for range visits {
		// Later states are deeper, and some are visited twice, when all that they need is remembered.
		states = append(states, expand(states[max(random.IntN(len(states)), random.IntN(len(states)))])...)
	}
}

func TestOptimisedAgreesWithPlain(t *testing.T) {
	forRandomSpecs(t, func(t *testing.T, spec string, random *rand.Rand) {
		const cfg = randomConfig + "Prop4 Prop5"
		plain, initial := explore(t, spec, cfg, Options{Plain: true})
		// The small cache keeps having to start afresh.
		fast, fastInitial := explore(t, spec, cfg, Options{CacheBytes: []int64{0, 0, 2000}[random.IntN(3)]})
		if !slices.Equal(fastInitial, initial) {
			t.Fatalf("the initial states are %v, want %v", fastInitial, initial)
		}
		visit(initial, random, func(state string) []string {
			next := plain.next(t, state)
			if got := fast.next(t, state); !slices.Equal(got, next) {
				t.Fatalf("after %s:\n got %v\nwant %v", state, got, next)
			}
			random.Shuffle(len(next), func(i, j int) { next[i], next[j] = next[j], next[i] })
			others := append([]string{state, initial[0]}, next[:min(3, len(next))]...)
			got := fast.judge(t, state, others)
			for question, want := range plain.judge(t, state, others) {
				if got[question] != want {
					t.Fatalf("from %s, %s is %v", state, question, !want)
				}
			}
			return next
		})
	})
}

// leastRenaming identifies a value under symmetry the slow way.
func leastRenaming(v value.Value) string {
	var texts []string
	for _, order := range []string{"123", "132", "213", "231", "312", "321"} {
		texts = append(texts, value.Rewrite(v, func(leaf value.Value) value.Value {
			if leaf.Kind() != value.KindModel {
				return leaf
			}
			return value.Model("n" + string(order[leaf.ModelName()[1]-'1']))
		}).String())
	}
	return slices.Min(texts)
}

func TestKeysAreEqualJustForSymmetricStates(t *testing.T) {
	forRandomSpecs(t, func(t *testing.T, spec string, random *rand.Rand) {
		cfg, viewed := randomConfig+"SYMMETRY Symmetry", "vars"
		if random.IntN(3) == 0 {
			cfg, viewed = cfg+" VIEW View", "View"
		}
		e, initial := explore(t, spec, cfg, Options{})
		plain, _ := explore(t, spec, randomConfig+"ALIAS "+viewed, Options{Plain: true})
		keys, classes := map[string]string{}, map[string]string{}
		visit(initial, random, func(state string) []string {
			next := e.next(t, state)
			plain.next(t, state)
			for _, other := range next[:min(8, len(next))] {
				words, err := e.worker.Key(e.states[other])
				view, viewErr := plain.worker.(*worker).machine.Value(plain.alias, plain.states[other], nil)
				if err != nil || viewErr != nil {
					t.Fatal(err, viewErr)
				}
				key, class := fmt.Sprint(words), leastRenaming(view)
				if keys[class] == "" && classes[key] == "" {
					keys[class], classes[key] = key, class
				} else if keys[class] != key {
					t.Fatalf("%s has the key %s, which is that of %q; its class has %q", other, key, classes[key], keys[class])
				}
			}
			return next
		})
	})
}

func TestForgettingKeepsWhatItIsTold(t *testing.T) {
	var freed bool
	forRandomSpecs(t, func(t *testing.T, spec string, random *rand.Rand) {
		e, initial := explore(t, spec, randomConfig, Options{})
		var visited []string
		next := map[string][]string{}
		visit(initial, random, func(state string) []string {
			visited, next[state] = append(visited, state), e.next(t, state)
			return next[state]
		})
		maps.DeleteFunc(e.states, func(state string, _ search.State) bool { return !slices.Contains(initial, state) })
		if e.forget(slices.Collect(maps.Values(e.states)), 0) {
			freed = true
		}
		// Other values take the ids that were freed.
		e.next(t, initial[len(initial)-1])
		for _, state := range visited {
			if got := e.next(t, state); !slices.Equal(got, next[state]) {
				t.Fatalf("after %s:\n got %v\nwant %v", state, got, next[state])
			}
		}
	})
	if !freed {
		t.Error("nothing was forgotten in any spec")
	}
}
