package history

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"go.etcd.io/etcd/api/v3/mvccpb"
	clientv3 "go.etcd.io/etcd/client/v3"
)

// holding answers the final read of a run with one key.
type holding struct {
	clientv3.KV
	register
}

func (s holding) Get(context.Context, string, ...clientv3.OpOption) (*clientv3.GetResponse, error) {
	if s.version == 0 {
		return &clientv3.GetResponse{}, nil
	}
	return &clientv3.GetResponse{Kvs: []*mvccpb.KeyValue{{Key: []byte(keyName(0)), Value: []byte(s.value), Version: s.version}}}, nil
}

func put(value string, found register, revision int64) event {
	return event{call: call{verb: write, value: value}, outcome: outcome{true, found, true, revision}}
}

func get(found register, revision int64) event {
	return event{outcome: outcome{true, found, false, revision}}
}

func TestEachKindOfFaultIsFound(t *testing.T) {
	var none register
	a, b := register{"a", 1}, register{"b", 2}
	first, doubtful := put("a", none, 2), event{call: call{verb: write, value: "b"}}
	const sound = "incomplete: the run shows too little"
	for _, c := range []struct {
		name   string
		events []event // one after another
		final  [2]register
		want   string
	}{
		{"no fault", []event{first, put("b", a, 3), get(b, 3)}, [2]register{b, b}, sound},
		{"an unanswered write that never happens", []event{first, doubtful, get(a, 2)}, [2]register{a, a}, sound},
		{"an unanswered write that happens last", []event{first, doubtful, get(a, 2)}, [2]register{a, b}, sound},
		{"a stale read", []event{first, put("b", a, 3), get(a, 2)}, [2]register{b, b}, "linearizability: a call missed"},
		{"a stale read with a fresh revision", []event{first, put("b", a, 3), get(a, 3)}, [2]register{b, b}, "linearizability: no order"},
		{"a write applied twice", []event{first, get(register{"a", 2}, 3)}, [2]register{}, "linearizability: no order"},
		{"a lost write", []event{first, put("b", a, 3)}, [2]register{a, a}, "durability"},
		{"a key that one node has lost", []event{first}, [2]register{a, none}, "durability"},
		{"an unanswered write that is undone", []event{first, doubtful}, [2]register{b, a}, "durability"},
		{"an unanswered write that happens again", []event{first, doubtful, get(b, 3)}, [2]register{{"b", 3}, {"b", 3}}, "durability"},
	} {
		h := newHistory(2, 1)
		h.stores = []clientv3.KV{holding{register: c.final[0]}, holding{register: c.final[1]}}
		h.Began = h.Began.Add(-time.Second)
		for i, e := range c.events {
			k, latest := h.begin(0)
			e.sent, e.answered = time.Duration(2*i), time.Duration(2*i+1)
			h.end(k, e, latest)
		}
		if err := h.Finish(t.Context()); err != nil {
			t.Fatal(err)
		}
		if found := h.Stop().Finding; found == nil || !strings.HasPrefix(found.Verdict+": "+found.Message, c.want) {
			t.Errorf("%s: got %.200v, want %s", c.name, found, c.want)
		}
	}
}

func TestOverlappingWritesMayNotShareARevision(t *testing.T) {
	var r revisions
	if r.add(put("a", register{}, 2), event{}) != nil || r.add(put("b", register{}, 2), event{}) == nil {
		t.Error("want the second write refused, and only that")
	}
}

func TestAnUndecidedSearchDoesNotPass(t *testing.T) {
	defer func(limit time.Duration) { checkLimit = limit }(checkLimit)
	checkLimit = time.Millisecond
	k := &key{}
	for i := range 60 {
		k.add(event{call: call{verb: write, value: fmt.Sprint(i)}})
	}
	k.add(get(register{"never written", 1}, 2))
	if found := k.check(); found == nil || found.Verdict != Incomplete {
		t.Errorf("got %v", found)
	}
}

func TestKeysAreLeftWhileTheyAreEasyToCheck(t *testing.T) {
	for _, c := range []struct {
		each   event
		perKey int
	}{{get(register{}, 1), maxCalls}, {event{call: call{verb: write}}, maxUnanswered}} {
		h := newHistory(1, 1)
		for i := range 4 * c.perKey {
			k, latest := h.begin(0)
			c.each.sent, c.each.answered = time.Duration(2*i), time.Duration(2*i+1)
			h.end(k, c.each, latest)
		}
		if result := h.Stop(); result.Keys != 4 || result.Finding != nil {
			t.Errorf("%v: %d keys, want 4; and %v", c.each, result.Keys, result.Finding)
		}
	}
}
