package search

import (
	"hash/fnv"
	"math/rand/v2"
)

// chooser picks the next step of a walk: first an action, then one of its successors.
//
// Uniform choices make every walk the same mixture, in which a fault that needs one process to lag, or one kind of
// step to be rare, is almost never met. So three walks in four weight each label and each process at random, and
// now and then draw the weights of the processes again.
type chooser struct {
	run    *run
	traits map[Action]traits
	random *rand.Rand

	skewed                 bool
	labelSalt, processSalt uint64
	sums                   []float64
}

// traits identify an action by its names, since its number may depend on which worker met it first.
type traits struct{ label, process uint64 }

// meanPhase is the mean number of steps for which the processes keep their weights.
const meanPhase = 40

func (c *chooser) begin(random *rand.Rand) {
	c.random, c.skewed = random, random.IntN(4) > 0
	c.labelSalt, c.processSalt = random.Uint64(), random.Uint64()
}

// choose returns an index into open, which lists indexes into actions.
func (c *chooser) choose(actions []Action, open []int) int {
	if c.random.IntN(meanPhase) == 0 {
		c.processSalt = c.random.Uint64()
	}
	c.sums = c.sums[:0]
	total := 0.0
	for start, end := 0, 0; start < len(open); start = end {
		action := actions[open[start]]
		for end < len(open) && actions[open[end]] == action {
			end++
		}
		share := c.weight(action) / float64(end-start)
		for range end - start {
			total += share
			c.sums = append(c.sums, total)
		}
	}
	point := c.random.Float64() * total
	for i, sum := range c.sums {
		if point < sum {
			return i
		}
	}
	return len(open) - 1
}

func (c *chooser) weight(a Action) float64 {
	if !c.skewed {
		return 1
	}
	t, ok := c.traits[a]
	if !ok {
		label := c.run.describe(a)
		t = traits{hashText(label.Name), hashText(label.Process)}
		c.traits[a] = t
	}
	return float64(int(1) << (mix(t.label^c.labelSalt)%5 + mix(t.process^c.processSalt)%3*2))
}

func (r *run) describe(a Action) Label {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.model.Describe(a)
}

func hashText(text string) uint64 {
	h := fnv.New64a()
	h.Write([]byte(text))
	return h.Sum64()
}

// mix scatters neighbouring numbers.
func mix(n uint64) uint64 { return rand.NewPCG(n, n).Uint64() }
