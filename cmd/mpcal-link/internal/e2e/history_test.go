//go:build unix

package e2e

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"
)

const (
	historyKeys    = 4
	clientsPerNode = 3
	// callLimit outlasts an election, so that few outcomes are unknown: each doubles the search.
	callLimit = 20 * time.Second
)

type verb int

const (
	read verb = iota
	write
	remove
	swap // write if the value is the expected one
)

// A register is one key. No value is written twice, and the version shows a write that was applied twice.
type register struct {
	value   string
	version int64
}

type call struct {
	verb                 verb
	key, value, expected string
}

// An outcome shows the register as the call found it, whatever the verb.
type outcome struct {
	known    bool
	found    register
	changed  bool
	revision int64
}

type event struct {
	call
	outcome
	node           int
	sent, answered int64
}

func (c call) applyTo(r register) register {
	switch {
	case c.verb == remove:
		return register{}
	case c.verb == write, c.verb == swap && r.version > 0 && r.value == c.expected:
		return register{c.value, r.version + 1}
	}
	return r
}

var registerModel = porcupine.Model{
	Init: func() any { return register{} },
	Step: func(state, input, output any) (bool, any) {
		before, got := state.(register), output.(outcome)
		after := input.(call).applyTo(before)
		return !got.known || got.found == before && got.changed == (after != before), after
	},
	Partition: func(history []porcupine.Operation) [][]porcupine.Operation {
		byKey := map[string][]porcupine.Operation{}
		for _, op := range history {
			key := op.Input.(call).key
			byKey[key] = append(byKey[key], op)
		}
		return slices.Collect(maps.Values(byKey))
	},
}

func firstRegister(kvs ...*mvccpb.KeyValue) register {
	if len(kvs) == 0 {
		return register{}
	}
	return register{string(kvs[0].GetValue()), kvs[0].GetVersion()}
}

func (c call) send(ctx context.Context, client *clientv3.Client) outcome {
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	switch c.verb {
	case read:
		if r, err := client.Get(ctx, c.key); err == nil {
			return outcome{true, firstRegister(r.Kvs...), false, r.Header.Revision}
		}
	case write:
		if r, err := client.Put(ctx, c.key, c.value, clientv3.WithPrevKV()); err == nil {
			return outcome{true, firstRegister(r.PrevKv), true, r.Header.Revision}
		}
	case remove:
		if r, err := client.Delete(ctx, c.key, clientv3.WithPrevKV()); err == nil {
			return outcome{true, firstRegister(r.PrevKvs...), r.Deleted > 0, r.Header.Revision}
		}
	case swap:
		r, err := client.Txn(ctx).If(clientv3.Compare(clientv3.Value(c.key), "=", c.expected)).
			Then(clientv3.OpGet(c.key), clientv3.OpPut(c.key, c.value)).Else(clientv3.OpGet(c.key)).Commit()
		if err == nil {
			return outcome{true, firstRegister(r.Responses[0].GetResponseRange().Kvs...), r.Succeeded, r.Header.Revision}
		}
	}
	return outcome{}
}

// A history records what concurrent clients of every node see.
type history struct {
	c       *cluster
	began   time.Time
	running sync.WaitGroup
	stopped chan struct{}

	mu      sync.Mutex
	events  []event
	changes []int // acknowledged, by node
}

func record(c *cluster) *history {
	h := &history{c: c, began: time.Now(), stopped: make(chan struct{}), changes: make([]int, len(c.clients))}
	for id := range clientsPerNode * len(c.clients) {
		h.running.Go(func() { h.client(id) })
	}
	return h
}

func (h *history) client(id int) {
	random := rand.New(rand.NewPCG(1, uint64(id)))
	verbs := []verb{read, read, read, read, write, write, swap, swap, swap, remove}
	var key, seen string
	for n := 0; h.c.t.Context().Err() == nil; n++ {
		select {
		case <-h.stopped:
			return
		default:
		}
		// Staying with a key for a while lets swaps succeed.
		if n%4 == 0 {
			key = numberedKey("register", random.IntN(historyKeys))
		}
		next := call{verbs[random.IntN(len(verbs))], key, fmt.Sprintf("%d.%d", id, n), seen}
		got := h.do(id%len(h.c.clients), next)
		seen = next.applyTo(got.found).value
	}
}

func (h *history) do(node int, c call) outcome {
	e := event{call: c, node: node, sent: int64(time.Since(h.began))}
	e.outcome = c.send(h.c.t.Context(), h.c.clients[node])
	e.answered = int64(time.Since(h.began))
	if !e.known {
		if c.verb == read {
			return e.outcome
		}
		e.answered = math.MaxInt64 // it may yet take effect
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.events = append(h.events, e)
	if e.changed {
		h.changes[node]++
	}
	return e.outcome
}

// progress waits until each of the nodes has acknowledged some more changes.
func (h *history) progress(nodes ...int) {
	h.c.t.Helper()
	const more = 50
	changes := func() []int {
		h.mu.Lock()
		defer h.mu.Unlock()
		return slices.Clone(h.changes)
	}
	before := changes()
	eventually(h.c.t, func() error {
		for _, node := range nodes {
			if made := changes()[node] - before[node]; made < more {
				return fmt.Errorf("node %d has acknowledged %d of %d more changes", node+1, made, more)
			}
		}
		return nil
	})
}

func (h *history) stop() []event {
	close(h.stopped)
	h.running.Wait()
	return h.events
}

func linearizable(events []event) porcupine.CheckResult {
	var history []porcupine.Operation
	for _, e := range events {
		history = append(history, porcupine.Operation{Input: e.call, Output: e.outcome, Call: e.sent, Return: e.answered})
	}
	return porcupine.CheckOperationsTimeout(registerModel, history, patience)
}

// checkRevisions covers the order between keys, which the model takes one at a time.
func checkRevisions(t *testing.T, events []event) {
	t.Helper()
	known := slices.DeleteFunc(slices.Clone(events), func(e event) bool { return !e.known })
	// A change comes before the calls that saw its revision and changed nothing.
	position := func(e event) int64 {
		if e.changed {
			return 2 * e.revision
		}
		return 2*e.revision + 1
	}
	slices.SortFunc(known, func(a, b event) int {
		return cmp.Or(cmp.Compare(position(a), position(b)), cmp.Compare(a.sent, b.sent))
	})
	var latest, previous event
	for _, e := range known {
		if e.changed && e.revision == previous.revision {
			t.Fatalf("two changes share a revision:\n%+v\n%+v", previous, e)
		}
		if e.answered < latest.sent {
			t.Fatalf("revisions run against time:\n%+v\n%+v", e, latest)
		}
		if e.sent > latest.sent {
			latest = e
		}
		previous = e
	}
}

// checkNotTrivial makes sure that the history could have shown a fault.
func checkNotTrivial(t *testing.T, events []event) {
	t.Helper()
	writtenOn := map[string]int{}
	for _, e := range events {
		writtenOn[e.value] = e.node
	}
	for what, happened := range map[string]func(e, previous event) bool{
		"reads of another node's write": func(e, _ event) bool {
			return e.verb == read && e.found.version > 0 && writtenOn[e.found.value] != e.node
		},
		"swaps that won":             func(e, _ event) bool { return e.verb == swap && e.changed },
		"swaps that lost":            func(e, _ event) bool { return e.verb == swap && e.known && !e.changed },
		"deletes of a key":           func(e, _ event) bool { return e.verb == remove && e.changed },
		"overlapping calls on a key": func(e, previous event) bool { return e.key == previous.key && e.sent < previous.answered },
	} {
		count := 0
		for i := 1; i < len(events); i++ {
			if happened(events[i], events[i-1]) {
				count++
			}
		}
		if count < 5 {
			t.Fatalf("among %d calls there are only %d %s", len(events), count, what)
		}
	}

	// The checker must refuse a read that repeats a value long overwritten.
	stale := events[slices.IndexFunc(events, func(e event) bool { return e.verb == read && e.found.version > 0 })]
	last := slices.MaxFunc(events, func(a, b event) int { return cmp.Compare(a.sent, b.sent) })
	stale.sent, stale.answered = last.sent, last.sent+1
	if result := linearizable(append(slices.Clip(events), stale)); result != porcupine.Illegal {
		t.Errorf("with a stale read added, the history is %s", result)
	}
}
