// Package history loads a store through etcd's API, and checks that what its clients see is linearizable.
//
// The check goes on during the run, so that a run of any length needs little memory and ends with little left to do.
// A few clients share a key, and leave it for a new one before its history is hard to search. Porcupine then checks
// that history, and all that is kept of it is what the final read may find. The order between keys is covered by
// revisions: no answer may have an older one than an answer that came before its call.
package history

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/mpcal-link/mpcal-link/internal/wait"
)

const (
	clientsPerKey = 4
	// callLimit outlasts most faults, so that few outcomes are unknown.
	callLimit = 10 * time.Second
	// One call in so many is given up within hastyLimit, as by a client that dies.
	hastyShare, hastyLimit = 200, 3 * time.Millisecond
	probePeriod            = 100 * time.Millisecond
	retryPause             = 20 * time.Millisecond
)

// A History records what concurrent clients of every node see.
type History struct {
	Began time.Time

	stores  []clientv3.KV // by node
	running sync.WaitGroup
	stop    context.CancelFunc
	refuted chan struct{}

	mu        sync.Mutex
	current   []*key    // one for each clientsPerKey clients
	remains   []remnant // by the key's number
	revisions revisions
	changes   []int // acknowledged, by node
	variety   variety
	result    Result
}

// Start deals the clients out to the nodes, which each need one. They run until Finish or Stop, or until ctx ends.
func Start(ctx context.Context, nodes []*clientv3.Client, clients int, seed uint64) *History {
	h := newHistory(len(nodes), clients)
	for _, node := range nodes {
		h.stores = append(h.stores, node)
	}
	ctx, h.stop = context.WithCancel(ctx)
	for id := range clients {
		h.running.Go(func() { h.client(ctx, id, rand.New(rand.NewPCG(seed, uint64(id)))) })
	}
	for node := range nodes {
		h.running.Go(func() { h.probe(ctx, clients+node, node) })
	}
	return h
}

func newHistory(nodes, clients int) *History {
	return &History{
		Began: time.Now(), stop: func() {}, refuted: make(chan struct{}),
		current: make([]*key, (clients+clientsPerKey-1)/clientsPerKey), changes: make([]int, nodes),
	}
}

func (h *History) client(ctx context.Context, id int, random *rand.Rand) {
	verbs := []verb{read, read, read, read, write, write, swap, swap, swap, remove}
	seen := ""
	for n := 0; ctx.Err() == nil; n++ {
		limit := callLimit
		if random.IntN(hastyShare) == 0 {
			limit = time.Duration(random.Int64N(int64(hastyLimit)))
		}
		next := call{verb: verbs[random.IntN(len(verbs))], value: fmt.Sprintf("%d.%d", id, n), expected: seen}
		got := h.do(ctx, id/clientsPerKey, event{call: next, client: id, node: id % len(h.stores)}, limit)
		if seen = next.applyTo(got.found).value; !got.known {
			wait.For(ctx, retryPause)
		}
	}
}

// probe reads without waiting for answers. A frozen or cut-off node holds up its clients with calls that may still
// return old values, so it takes these to show that it would return one to a later call.
func (h *History) probe(ctx context.Context, id, node int) {
	for n := 0; wait.For(ctx, probePeriod); n++ {
		h.running.Go(func() { h.do(ctx, n%len(h.current), event{client: id, node: node}, callLimit) })
	}
}

func (h *History) do(ctx context.Context, group int, e event, limit time.Duration) outcome {
	k, latest := h.begin(group)
	e.key, e.sent = k.name, time.Since(h.Began)
	e.outcome = e.send(ctx, h.stores[e.node], limit)
	e.answered = time.Since(h.Began)
	h.end(k, e, latest)
	return e.outcome
}

// begin returns the group's key, and the answer with the highest revision so far.
func (h *History) begin(group int) (*key, event) {
	h.mu.Lock()
	defer h.mu.Unlock()
	k := h.current[group]
	if k == nil {
		k = &key{number: len(h.remains), name: keyName(len(h.remains)), group: group}
		h.current[group], h.remains = k, append(h.remains, remnant{})
	}
	k.underWay++
	h.leaveIfFull(k)
	return k, h.revisions.latest
}

func (h *History) leaveIfFull(k *key) {
	if h.current[k.group] == k && k.full() {
		h.current[k.group] = nil
	}
}

// end has the last client to leave a key check it, so the load cannot outrun the checker.
func (h *History) end(k *key, e, latest event) {
	h.mu.Lock()
	k.underWay--
	k.add(e)
	h.result.count(e)
	if e.changed {
		h.changes[e.node]++
	}
	if e.known {
		h.refute(h.revisions.add(e, latest))
	}
	h.leaveIfFull(k)
	done := k.underWay == 0 && h.current[k.group] != k
	h.mu.Unlock()
	if done {
		h.close(k)
	}
}

func (h *History) close(k *key) {
	finding := k.check()
	h.mu.Lock()
	defer h.mu.Unlock()
	h.remains[k.number] = k.remnant()
	h.variety.add(k.events)
	h.refute(finding)
}

// refute keeps the first finding. A later one only lends it a picture, or takes the place of one that is undecided.
func (h *History) refute(finding *Finding) {
	switch first := h.result.Finding; {
	case finding == nil:
	case first == nil:
		h.result.Finding = finding
		close(h.refuted)
	case first.Verdict == Incomplete:
		h.result.Finding = finding
	case first.Picture == "":
		first.Picture = finding.Picture
	}
}

// Refuted is closed once the run can no longer pass.
func (h *History) Refuted() <-chan struct{} { return h.refuted }

// Progress waits until each of the nodes, counted from 0, has acknowledged so many more changes.
func (h *History) Progress(ctx context.Context, more int, nodes ...int) error {
	changes := func() []int {
		h.mu.Lock()
		defer h.mu.Unlock()
		return slices.Clone(h.changes)
	}
	before := changes()
	for _, node := range nodes {
		for changes()[node] < before[node]+more {
			if !wait.For(ctx, retryPause) {
				return fmt.Errorf("node %d has acknowledged %d of %d more writes", node+1, changes()[node]-before[node], more)
			}
		}
	}
	return nil
}

// Stop ends the clients, and checks the keys that they were using. It may be called again.
func (h *History) Stop() Result {
	h.stop()
	h.running.Wait()
	for group, k := range h.current {
		if h.current[group] = nil; k != nil {
			h.close(k)
		}
	}
	h.result.Keys = len(h.remains)
	return h.result
}
