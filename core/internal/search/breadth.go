package search

import (
	"cmp"
	"errors"
	"math"

	"github.com/mpcal-link/mpcal-link/core/internal/liveness"
)

// breadthFirst searches level by level, with the outcome of a plain sequential search at any number of workers.
//
// A level is cut into chunks, and a batch of chunks goes through three phases. Workers expand them, and keep as
// candidates the successors that are not in the seen set, which nobody is writing. Then each worker takes some of the
// set's shards and adds the candidates in order, so the first of equals wins. Then workers check and pack the winners.
// No phase takes a lock, and even under a view the same state stands for its class in every run.
type breadthFirst struct {
	*run
	seen          *seenSet
	expanders     []*expander
	current, next *level
	trail         trail
	chunks        []*chunk
	distinct      uint32
	expanded      uint32 // states are numbered in the order of expansion
	depth         int    // of the states in next
	collector     collector

	alphabet     *alphabet
	graph        liveness.Graph
	nextLiveness int
}

const (
	maxChunk        = 256  // states
	stepsPerChunk   = 8192 // roughly; a batch holds all its new successors at once
	chunksPerLevel  = 64   // fewer would leave workers idle on a model with slow steps
	chunksPerWorker = 32   // in a batch; more wait less at the end of a phase, and fit the cache worse
	// sharedAdds is the least number of candidates worth sharing with another worker.
	sharedAdds = 256
	noParent   = math.MaxUint32
)

func (r *run) exhaust() Result {
	held := spool{limit: cmp.Or(r.options.tuning.spoolBytes, 8<<20)}
	b := &breadthFirst{
		run: r, seen: newSeenSet(r.temporal != nil), current: &level{spool: held}, next: &level{spool: held},
		trail: trail{held}, depth: 1, alphabet: &alphabet{}, nextLiveness: cmp.Or(r.options.tuning.earlyLiveness, 1<<20),
	}
	defer b.current.close()
	defer b.next.close()
	defer b.trail.close()
	for _, c := range r.checkers {
		b.expanders = append(b.expanders, b.newExpander(c))
	}
	for range chunksPerWorker * r.options.Workers {
		b.chunks = append(b.chunks, &chunk{})
	}
	if found := b.explore(); found != nil {
		return Result{Finding: *found}
	}
	if found := b.deadEnd(); found != nil {
		return Result{Finding: *found}
	}
	if found := b.partialDeadlock(); found != nil {
		return Result{Finding: *found}
	}
	warnings, err := b.doubts()
	if err != nil {
		return Result{Finding: *cutShort(err)}
	}
	return Result{Finding: Finding{Verdict: OK}, Warnings: warnings}
}

func (b *breadthFirst) explore() *Finding {
	if found := b.start(); found != nil {
		return found
	}
	b.graph.Initial = int(b.distinct)
	for b.next.states > 0 {
		b.current.reset()
		b.current, b.next = b.next, b.current
		for _, c := range b.checkers {
			c.level = b.depth
		}
		b.depth++
		if found := b.expandLevel(); found != nil {
			return found
		}
		// A search too big to finish can still show a bad cycle among the states that it has.
		if b.temporal != nil && (b.next.states == 0 || len(b.graph.Edges) >= b.nextLiveness) {
			b.nextLiveness = 4 * len(b.graph.Edges)
			if found := b.checkLiveness(); found != nil {
				return found
			}
		}
	}
	return nil
}

// expandLevel goes in stretches, each no longer than all that came before it, so that the size of chunks follows
// from enough states even if the first level is huge. Neither stretches nor chunks depend on the workers.
func (b *breadthFirst) expandLevel() *Finding {
	largest := min(max(b.current.states/chunksPerLevel, 4), maxChunk)
	for b.current.states > 0 {
		size := 1
		if b.expanded > 0 {
			fanOut := (b.snapshot().Generated-uint64(b.graph.Initial))/uint64(b.expanded) + 1
			size = min(largest, int(stepsPerChunk/fanOut)+1)
		}
		end := b.expanded + min(uint32(b.current.states), max(b.expanded, chunksPerLevel))
		for b.expanded < end {
			if found := b.expandBatch(size, int(end-b.expanded)); found != nil {
				return found
			}
			b.collector.collectIfDue()
		}
	}
	return nil
}

// start admits the initial states. They come from a worker of their own, since it is busy while they are checked.
func (b *breadthFirst) start() *Finding {
	var found *Finding
	filled := 0
	b.chunks[0].reset()
	err := b.newChecker().Init(func(s State) bool {
		if found = b.interrupted(); found != nil {
			return false
		}
		c := b.chunks[filled]
		if stop := b.expanders[0].offerInitial(c, s); stop != nil {
			found = b.admit(b.chunks[:filled+1], stop)
		} else if c.generated == maxChunk {
			if filled++; filled == len(b.chunks) {
				found, filled = b.admit(b.chunks, nil), 0
			}
			b.chunks[filled].reset()
		}
		return found == nil
	})
	switch {
	case found != nil:
		return found
	case err != nil:
		return b.admit(b.chunks[:filled+1], failed(err))
	}
	return b.admit(b.chunks[:filled+1], nil)
}

// expandBatch expands at most so many states.
func (b *breadthFirst) expandBatch(chunkSize, states int) *Finding {
	batch := b.chunks[:min(len(b.chunks), (states+chunkSize-1)/chunkSize)]
	for _, c := range batch {
		c.reset()
		n := min(chunkSize, states)
		states -= n
		c.first, c.end = b.expanded, b.expanded+uint32(n)
		b.expanded = c.end
		var err error
		if c.packed, err = b.current.take(n, c.packed); err != nil {
			return cutShort(err)
		}
	}
	last, found := b.inParallel(len(batch), func(worker, i int) *Finding { return b.expanders[worker].expandAll(batch[i]) })
	if found != nil {
		batch = batch[:last+1]
	}
	if found = b.admit(batch, found); found == nil && b.temporal != nil {
		return b.addEdges(batch)
	}
	return found
}

// admit adds, checks and queues the candidates of a batch. stop is what ended the batch's last chunk, if anything did;
// it comes after all the candidates, so it is returned only if they pass.
func (b *breadthFirst) admit(batch []*chunk, stop *Finding) *Finding {
	if found := b.addCandidates(batch); found != nil {
		return found
	}
	last, found := b.inParallel(len(batch), func(worker, i int) *Finding { return b.expanders[worker].checkWinners(batch[i]) })
	if found != nil {
		batch, stop = batch[:last+1], found
	}
	var generated uint64
	for _, c := range batch {
		generated += uint64(c.generated)
		if err := b.enqueue(c); err != nil {
			stop = cmp.Or(stop, cutShort(err))
			break
		}
	}
	b.update(func(f *Figures) {
		f.Generated += generated
		f.Distinct, f.Queued = uint64(b.distinct), uint64(b.distinct-batch[len(batch)-1].end)
		if b.next.states > 0 {
			f.Depth = b.depth
		}
	})
	if stop == nil || stop.Verdict == Incomplete && stop.Trace == nil {
		return stop
	}
	return b.withPath(stop, batch[len(batch)-1].culprit)
}

func (b *breadthFirst) addCandidates(batch []*chunk) *Finding {
	total := 0
	for _, c := range batch {
		total += len(c.candidates)
	}
	if uint64(b.distinct)+uint64(total) >= noParent {
		return cutShort(errors.New("the search has as many states as it can number"))
	}
	parts := min(b.options.Workers, total/sharedAdds+1, shards)
	_, found := b.inParallel(parts, func(worker, part int) *Finding {
		for _, c := range batch {
			b.expanders[worker].addShare(c, part*shards/parts, (part+1)*shards/parts)
		}
		return nil
	})
	return found
}

func (b *breadthFirst) enqueue(c *chunk) error {
	c.firstWinner = b.distinct
	b.distinct += uint32(c.winners)
	b.next.states += c.winners
	if b.temporal != nil {
		b.numberWinners(c)
	}
	return errors.Join(b.next.append(c.packed), b.trail.append(c.trail))
}
