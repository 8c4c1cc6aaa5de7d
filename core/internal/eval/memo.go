package eval

import (
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// An observation is one look at a state: a slot, shifted left by two, and what was asked of it.
type observation = uint32

const (
	askID      observation = iota // which value does it hold?
	askRegular                    // is its variable in the shape of the layout?
	askSame                       // does the next state hold the same value there?

	answered = ^observation(0) // no more questions: a result follows
)

// observe answers a question. If it is askSame, ids holds two states.
func observe(ids []uint32, o observation) uint32 {
	id := ids[o>>2]
	switch o & 3 {
	case askID:
		return id
	case askRegular:
		return id / irregular
	}
	return min(id^ids[int(o>>2)+len(ids)/2], 1)
}

// memo remembers the results of one term by what each evaluation observed of the state.
//
// It is a decision tree, so a guard that fails on the first slot is remembered by that slot alone, and
// an index that depends on the state needs no analysis. An evaluation is stored as one run of words: each
// question with its answer, then the result. Where a later state answers otherwise, an edge leads to the rest of
// its own run. So an evaluation costs one edge, and most questions are answered without leaving the cache line.
//
// All machines share it. Reading takes no lock: a table never changes what it has published.
type memo struct {
	number int
	wanted int // hits for each trialMisses, below which it is not worth its cost
	table  atomic.Pointer[memoTable]
	mu     sync.Mutex
}

type memoTable struct {
	words  []uint32
	edges  []edge
	values []value.Value // results that are values, where words has their index
	shift  uint          // of a hash, to index edges

	// How much of each is in use. Only the holder of the memo's lock looks at these.
	wordCount, edgeCount, valueCount int
}

type edge struct {
	key atomic.Uint64 // the position of a question plus one, then an answer
	to  uint32
}

func edgeKey(at, answer uint32) uint64 { return uint64(at+1)<<32 | uint64(answer) }

// edge returns the edge with a key, or else the free one where it belongs.
func (t *memoTable) edge(key uint64) (e *edge, found bool) {
	for i := key * 0x9e3779b97f4a7c15 >> (t.shift & 63); ; i++ {
		e = &t.edges[i&uint64(len(t.edges)-1)]
		if held := e.key.Load(); held == key || held == 0 {
			return e, held != 0
		}
	}
}

// find returns the words from the result for a state onwards, or nil.
func (t *memoTable) find(ids []uint32) []uint32 {
	if t == nil {
		return nil
	}
	words := t.words
	for at := uint32(0); ; {
		question := words[at]
		if question == answered {
			return words[at+1:]
		}
		if answer := observe(ids, question); answer == words[at+1] {
			at += 2
		} else if e, found := t.edge(edgeKey(at, answer)); found {
			at = e.to
		} else {
			return nil
		}
	}
}

// follow is find that appends the questions asked. If there is no result, it returns the key of the missing edge.
func (t *memoTable) follow(ids []uint32, asked []observation) (result []uint32, _ []observation, missing uint64) {
	for at := uint32(0); t != nil; {
		question := t.words[at]
		if question == answered {
			return t.words[at+1:], asked, 0
		}
		asked = append(asked, question)
		if answer := observe(ids, question); answer == t.words[at+1] {
			at += 2
		} else if e, found := t.edge(edgeKey(at, answer)); found {
			at = e.to
		} else {
			return nil, asked, edgeKey(at, answer)
		}
	}
	return nil, asked, 0
}

// store remembers a result for the current state, which was found by the observations in m.log from start on.
// The result is the words, or v if it is not absent.
func (m *Machine) store(mo *memo, start int, words []uint32, v value.Value) {
	mo.mu.Lock()
	defer mo.mu.Unlock()
	need := 2*(len(m.log)-start) + len(words) + 2
	published := mo.table.Load()
	t := m.code.withRoom(published, need, !v.Absent())
	ids, missing := m.ids[m.base:], uint64(0)
	m.asked = m.asked[:0]
	if t.wordCount > 0 {
		var known []uint32
		if known, m.asked, missing = t.follow(ids, m.asked); known != nil {
			mo.table.Store(t)
			return
		}
	}
	m.clock++
	for _, question := range m.asked {
		m.stored[question] = m.clock
	}
	run := t.words[t.wordCount:t.wordCount]
	for _, question := range m.log[start:] {
		if question -= observation(m.base) << 2; m.stored[question] != m.clock {
			m.stored[question] = m.clock
			run = append(run, question, observe(ids, question))
		}
	}
	run = append(append(run, answered), words...)
	if !v.Absent() {
		t.values[t.valueCount], run = v, append(run, uint32(t.valueCount))
		t.valueCount++
	}
	if missing != 0 {
		t.link(missing, uint32(t.wordCount))
	}
	t.wordCount += len(run)
	if t != published {
		mo.table.Store(t)
	}
}

func (t *memoTable) link(key uint64, to uint32) {
	e, _ := t.edge(key)
	e.to = to
	e.key.Store(key)
	t.edgeCount++
}

const (
	// memoBudget bounds the bytes in all the memos of a model. Past it, a table that fills up starts afresh.
	memoBudget = 192 << 20
	// smallTable is a size that any table may reach, so that early growers do not starve the rest.
	smallTable = 16 << 10
	// valueBytes is a guess at the memory that a remembered value keeps alive.
	valueBytes = 160
)

func tableBytes(words, edges, values int) int64 { return int64(4*words + 16*edges + valueBytes*values) }

// withRoom returns t, a larger copy of it or an empty table, with room for a run and its edge.
func (c *Code) withRoom(t *memoTable, need int, needValue bool) *memoTable {
	if t == nil {
		t = &memoTable{}
	}
	words, edges, values := len(t.words), len(t.edges), len(t.values)
	before := tableBytes(words, edges, values)
	if t.wordCount+need > words {
		words = max(2*words, t.wordCount+4*need)
	}
	if 8*(t.edgeCount+1) > 5*edges {
		edges = max(2*edges, 8)
	}
	if needValue && t.valueCount == values {
		values = max(2*values, 4)
	}
	after := tableBytes(words, edges, values)
	if after == before {
		return t
	}
	if t.wordCount > 0 && after > c.smallTable && c.memoBytes.Load()+after-before > c.memoBudget {
		words, edges, values = max(len(t.words), need), len(t.edges), max(len(t.values), min(values, 4))
		t, after = &memoTable{}, tableBytes(words, edges, values)
	}
	c.memoBytes.Add(after - before)
	fresh := &memoTable{
		words: make([]uint32, words), edges: make([]edge, edges), values: make([]value.Value, values),
		shift: uint(64 - bits.TrailingZeros(uint(edges))), wordCount: t.wordCount, valueCount: t.valueCount,
	}
	copy(fresh.words, t.words[:t.wordCount])
	copy(fresh.values, t.values)
	for i := range t.edges {
		if key := t.edges[i].key.Load(); key != 0 {
			fresh.link(key, t.edges[i].to)
		}
	}
	return fresh
}
