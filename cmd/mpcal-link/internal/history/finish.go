package history

import (
	"context"
	"fmt"
	"slices"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/mpcal-link/mpcal-link/internal/wait"
)

const pageKeys = 1000

// Finish stops the clients, and reads every key of the run from every node. It fails if some node does not answer before ctx ends.
// Only a run that is finished can pass.
func (h *History) Finish(ctx context.Context) error {
	if h.Stop().Finding != nil {
		return nil
	}
	for first := 0; first < len(h.remains); first += pageKeys {
		var keys []*key
		for i, r := range h.remains[first:min(first+pageKeys, len(h.remains))] {
			keys = append(keys, &key{name: keyName(first + i), initial: r.last, events: slices.Clone(r.pending)})
		}
		for node := range h.stores {
			if err := h.readPage(ctx, node, keys); err != nil {
				return fmt.Errorf("node %d does not answer the final read: %w", node+1, err)
			}
		}
		for _, k := range keys {
			if finding := k.check(); finding != nil {
				if finding.Verdict == Linearizability {
					finding.Verdict, finding.Message = Durability, fmt.Sprintf("%s held %v, and in the final read %s", k.name, k.initial, finding.Message)
				}
				h.refute(finding)
				return nil
			}
		}
	}
	h.refute(h.variety.lack())
	h.result.Finished = true
	return nil
}

func (h *History) readPage(ctx context.Context, node int, keys []*key) error {
	for {
		sent := time.Since(h.Began)
		page, err := h.stores[node].Get(ctx, keys[0].name, clientv3.WithRange(keys[len(keys)-1].name+"\x00"))
		if err != nil {
			if !wait.For(ctx, retryPause) {
				return err
			}
			continue
		}
		answered, found := time.Since(h.Began), map[string]register{}
		for _, kv := range page.Kvs {
			found[string(kv.Key)] = firstRegister(kv)
		}
		for _, k := range keys {
			got := outcome{known: true, found: found[k.name], revision: page.Header.GetRevision()}
			k.add(event{call: call{key: k.name}, outcome: got, client: -1, node: node, sent: sent, answered: answered})
		}
		return nil
	}
}

// variety counts the things without which a history could show no fault.
type variety struct{ writes, sharedReads, wins, losses, deletes, overlaps int }

func (v *variety) add(events []event) {
	count := func(counter *int, happened bool) {
		if happened {
			*counter++
		}
	}
	writers := map[string]int{}
	for i, e := range events {
		if !e.known {
			continue
		}
		writers[e.value] = e.client
		writer, written := writers[e.found.value]
		count(&v.writes, e.changed)
		count(&v.sharedReads, e.verb == read && e.found.version > 0 && written && writer != e.client)
		count(&v.wins, e.verb == swap && e.changed)
		count(&v.losses, e.verb == swap && !e.changed)
		count(&v.deletes, e.verb == remove && e.changed)
		count(&v.overlaps, i > 0 && e.sent < events[i-1].answered)
	}
}

func (v *variety) lack() *Finding {
	for _, need := range []struct {
		what       string
		got, least int
	}{
		{"acknowledged writes", v.writes, 200},
		{"reads of another client's write", v.sharedReads, 5},
		{"swaps that won", v.wins, 5},
		{"swaps that lost", v.losses, 5},
		{"deletes of a key", v.deletes, 5},
		{"overlapping calls on a key", v.overlaps, 5},
	} {
		if need.got < need.least {
			return &Finding{Verdict: Incomplete, Message: fmt.Sprintf("the run shows too little: it has %d %s, and needs %d", need.got, need.what, need.least)}
		}
	}
	return nil
}
