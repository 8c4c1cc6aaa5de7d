package search

import (
	"cmp"
	"slices"
)

// chunk is a run of states that one worker expands, and what comes of them.
type chunk struct {
	first, end uint32 // the numbers of its states
	packed     []byte // the states to expand, and later the winners
	generated  int
	culprit    uint32 // the state from which a finding was reached

	candidates []candidate
	ids        []uint32 // the candidates' states, end to end

	winners     int
	firstWinner uint32
	trail       []byte

	steps   []recordedStep // for liveness
	degrees []int          // how many of them leave each state

	_ [cacheLine]byte
}

// candidate is a successor that was not in the seen set when its batch began.
type candidate struct {
	fingerprint fingerprint
	parent      uint32
	action      Action
	repeat      bool // an earlier candidate is the same
}

func (c *chunk) reset() {
	*c = chunk{
		culprit: noParent, packed: c.packed[:0], candidates: c.candidates[:0], ids: c.ids[:0], trail: c.trail[:0],
		steps: c.steps[:0], degrees: c.degrees[:0],
	}
}

const (
	recentSize = 1 << 15
	// cacheLine is the room to leave after what a worker keeps writing, since another's may be next in memory.
	cacheLine = 128
)

// expander is one worker of a breadth-first search.
type expander struct {
	*checker
	run      *run
	seen     *seenSet
	recorder *recorder // nil without liveness
	state    State
	// recent remembers states that this worker knows to be seen or offered. Most repeats are close together, so it
	// spares most trips to main memory. A worker takes chunks in order, so what it offered before also wins before.
	recent       [recentSize]fingerprint
	fingerprints []fingerprint
	share        []*candidate
	touched      fingerprint // keeps the loads of seenSet.touch from being optimised away
}

func (b *breadthFirst) newExpander(c *checker) *expander {
	e := &expander{checker: c, run: b.run, seen: b.seen, state: make(State, b.plan.Width, b.plan.Width+cacheLine/4)}
	if b.temporal != nil {
		e.recorder = newRecorder(b.temporal, c, b.alphabet)
	}
	return e
}

func (e *expander) offerInitial(c *chunk, s State) *Finding {
	c.generated++
	f, err := e.fingerprint(s)
	if err != nil {
		return failed(err).endingIn(0, s)
	}
	if _, found := e.offer(c, nil, s, candidate{fingerprint: f, parent: noParent}); found != nil {
		return found.endingIn(0, s)
	}
	return nil
}

func (e *expander) expandAll(c *chunk) *Finding {
	packed := c.packed
	for c.culprit = c.first; len(packed) > 0; c.culprit++ {
		if found := e.run.interrupted(); found != nil {
			return found
		}
		packed = unpackState(packed, e.state)
		if found := e.expandOne(c, e.state); found != nil {
			return found
		}
	}
	c.culprit = noParent
	return nil
}

func (e *expander) expandOne(c *chunk, s State) *Finding {
	if found := e.expand(s); found != nil {
		return found
	}
	width, ids, actions := len(s), e.successors.ids, e.successors.actions
	c.generated += len(actions)
	e.fingerprints = e.fingerprints[:0]
	for i, action := range actions {
		t := ids[i*width : (i+1)*width]
		f, err := e.fingerprint(t)
		if err != nil {
			return failed(err).endingIn(action, t)
		}
		e.fingerprints = append(e.fingerprints, f)
	}
	for _, f := range e.fingerprints {
		if e.recent[f%recentSize] != f {
			e.touched += e.seen.touch(f)
		}
	}
	for i, f := range e.fingerprints {
		t := ids[i*width : (i+1)*width]
		within, found := e.offer(c, s, t, candidate{fingerprint: f, parent: c.culprit, action: actions[i]})
		if found == nil && len(e.plan.Steps)+len(e.unwitnessed) > 0 {
			found = e.checkStep(s, t)
		}
		if found != nil {
			return found.endingIn(actions[i], t)
		}
		if !within {
			e.fingerprints[i] = 0
		}
	}
	if e.recorder == nil {
		return nil
	}
	before := len(c.steps)
	var found *Finding
	c.steps, found = e.recorder.record(s, e.fingerprints, c.steps)
	c.degrees = append(c.degrees, len(c.steps)-before)
	return found
}

// offer makes t a candidate unless it is known, or checks it at once if the constraints exclude it.
func (e *expander) offer(c *chunk, s, t State, as candidate) (within bool, found *Finding) {
	recent := &e.recent[as.fingerprint%recentSize]
	known := *recent == as.fingerprint || e.seen.has(as.fingerprint)
	// Under a view, a known fingerprint does not show that this very state is within the constraints.
	within, err := e.within(s, t, known && !e.plan.Keyed)
	if err != nil {
		return false, failed(err)
	}
	if !within {
		return false, cmp.Or(e.checkState(t, s == nil), e.cutInCalm(t))
	}
	*recent = as.fingerprint
	if !known {
		c.candidates, c.ids = append(c.candidates, as), append(c.ids, t...)
	}
	return true, nil
}

// addShare adds the candidates that belong to shards from low up to high.
func (e *expander) addShare(c *chunk, low, high int) {
	e.share = e.share[:0]
	for i := range c.candidates {
		if shard := c.candidates[i].fingerprint.shard(); low <= shard && shard < high {
			e.share = append(e.share, &c.candidates[i])
		}
	}
	for group := range slices.Chunk(e.share, 32) {
		for _, next := range group {
			e.touched += e.seen.touch(next.fingerprint)
		}
		for _, next := range group {
			if !e.seen.add(next.fingerprint) {
				next.repeat = true
			}
		}
	}
}

func (e *expander) checkWinners(c *chunk) *Finding {
	c.packed = c.packed[:0]
	width := e.plan.Width
	for i, next := range c.candidates {
		if next.repeat {
			continue
		}
		s := c.ids[i*width : (i+1)*width]
		if found := e.checkState(s, next.parent == noParent); found != nil {
			c.winners++
			c.culprit = next.parent
			return found.endingIn(next.action, s)
		}
		c.winners++
		c.packed, c.trail = packState(c.packed, s), appendTrail(c.trail, next)
		if found := e.run.interrupted(); found != nil {
			return found
		}
	}
	return nil
}
