package sim

import (
	"container/heap"
	"errors"
	"fmt"
	"hash"
	"hash/crc64"
	"io"
	"math/bits"
	"math/rand/v2"
	"runtime/debug"
	"time"
)

const (
	// Faults come for so long. Then all are mended, and the cluster has calmLimit to pass its final checks.
	stormLength = 6 * time.Second
	calmLimit   = 60 * time.Second
	maxEvents   = 2_000_000
)

// run is one seed's cluster, with all that happens to it.
type run struct {
	*composition
	seed   uint64
	plant  plant
	random *rand.Rand
	weather
	size  int
	nodes []*node // from node 1
	network

	now   time.Duration
	queue queue
	done  bool
	err   error

	accepted map[int64]string // the command that a provider has given each index
	leader   string           // the last that any node reported
	seen     map[sight]int
	trace    hash.Hash64
	log      io.Writer // nil unless someone reads
}

// plant is a bug that is put in on purpose.
type plant string

const (
	noSync   plant = "no-sync"   // the journal is never synced
	lateSync plant = "late-sync" // it is, but after the turn's outputs have left
	// These show that the clients' checks can fail.
	localReads  plant = "local-reads"  // kv is asked for reads that may be stale
	shortLeases plant = "short-leases" // lock's clock runs fast
)

// sight is something that runs must come upon, or they show little.
type sight string

const (
	sawElection       sight = "a change of leader"
	sawCheckpoint     sight = "a snapshot saved"
	sawRestore        sight = "a snapshot offered for install"
	sawDownload       sight = "a snapshot fetched from another node"
	sawSnapshotCrash  sight = "a crash while a snapshot was written"
	sawTableCrash     sight = "a crash in a checkpoint of the store"
	sawLostWrite      sight = "an unsynced write lost"
	sawTornWrite      sight = "an unsynced write torn"
	sawClose          sight = "a plugin that died alone"
	sawLostMessage    sight = "a message lost"
	sawPause          sight = "a pause"
	sawWipe           sight = "a node wiped and replaced"
	sawAnswer         sight = "a request answered"
	sawUnansweredCall sight = "a request unanswered"
)

var traceTable = crc64.MakeTable(crc64.ISO)

func newRun(c *composition, seed uint64) *run {
	r := &run{composition: c, seed: seed, random: rand.New(rand.NewPCG(seed, 0)), accepted: map[int64]string{}, seen: map[sight]int{}, trace: crc64.New(traceTable)}
	r.size = pick(r, c.sizes...)
	return r
}

// simulate returns the finished run. Its err says what went wrong, if anything did.
func simulate(c *composition, seed uint64, plant plant, log io.Writer) (r *run) {
	r = newRun(c, seed)
	r.plant, r.log = plant, log
	defer func() {
		if cause := recover(); cause != nil {
			r.err = errors.Join(r.err, fmt.Errorf("at %v: panic: %v\n%s", r.now, cause, debug.Stack()))
		}
	}()
	r.build()
	defer r.dismantle()
	clients := c.workload(r)
	r.storm()
	r.at(stormLength, func() {
		r.calm()
		clients.conclude()
	})
	r.at(stormLength+calmLimit, func() { r.fail("no progress in %v without faults: %s", calmLimit, clients.awaited()) })
	for events := 0; !r.done; events++ {
		next := heap.Pop(&r.queue).(event)
		r.now = next.at
		if next.happen(); events == maxEvents {
			r.fail("the cluster is busy without end")
		}
	}
	if err := clients.verify(); err != nil {
		r.err = errors.Join(r.err, err)
	}
	return r
}

func (r *run) fail(format string, args ...any) {
	if !r.done {
		r.done, r.err = true, fmt.Errorf("at %v: %w", r.now, fmt.Errorf(format, args...))
	}
}

func (r *run) stormy() bool { return r.now < stormLength }

// note adds to the trace, and to the log.
func (r *run) note(who fmt.Stringer, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	r.noteBytes(who, []byte(text), func() string { return text })
}

// noteBytes is for what happens too often to be put in words that no one reads.
func (r *run) noteBytes(who fmt.Stringer, data []byte, words func() string) {
	r.trace.Write([]byte{byte(r.now), byte(r.now >> 8), byte(r.now >> 16), byte(r.now >> 24)})
	r.trace.Write(data)
	if r.log != nil {
		fmt.Fprintf(r.log, "%10.6f %-12s %s\n", r.now.Seconds(), who, words())
	}
}

func (*run) String() string { return "cluster" }

func (r *run) chance(p float64) bool { return r.random.Float64() < p }

// between is as likely to give each order of magnitude.
func (r *run) between(least, most time.Duration) time.Duration {
	if doublings := bits.Len64(uint64(most/least)) - 1; doublings > 0 {
		least <<= r.random.IntN(doublings + 1)
	}
	return least + time.Duration(r.random.Int64N(int64(min(least, most-least))+1))
}

func pick[T any](r *run, choices ...T) T { return choices[r.random.IntN(len(choices))] }

func (r *run) at(when time.Duration, happen func()) {
	r.queue.serial++
	heap.Push(&r.queue, event{when, r.queue.serial, happen})
}

func (r *run) after(delay time.Duration, happen func()) { r.at(r.now+delay, happen) }

type event struct {
	at     time.Duration
	serial int
	happen func()
}

// queue keeps the events of one moment in the order in which they were added.
type queue struct {
	events []event
	serial int
}

func (q *queue) Len() int      { return len(q.events) }
func (q *queue) Swap(i, j int) { q.events[i], q.events[j] = q.events[j], q.events[i] }
func (q *queue) Push(e any)    { q.events = append(q.events, e.(event)) }

func (q *queue) Less(i, j int) bool {
	a, b := &q.events[i], &q.events[j]
	return a.at < b.at || a.at == b.at && a.serial < b.serial
}

func (q *queue) Pop() any {
	last := q.events[len(q.events)-1]
	q.events = q.events[:len(q.events)-1]
	return last
}
