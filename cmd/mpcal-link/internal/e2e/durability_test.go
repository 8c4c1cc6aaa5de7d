//go:build unix

package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
)

// A ledger holds the revision at which each key's only write was acknowledged.
type ledger struct {
	mu        sync.Mutex
	revisions map[string]int64
}

func (l *ledger) size() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.revisions)
}

func (l *ledger) write(ctx context.Context, client *clientv3.Client, prefix string) {
	for i := 0; ctx.Err() == nil; i++ {
		key := numberedKey(prefix, i)
		if response, err := client.Put(ctx, key, "value of "+key); err == nil {
			l.mu.Lock()
			l.revisions[key] = response.Header.Revision
			l.mu.Unlock()
		}
	}
}

func (l *ledger) verify(t *testing.T, client *clientv3.Client) {
	t.Helper()
	all := get(t, client, "", clientv3.WithPrefix())
	found := 0
	for _, kv := range all.Kvs {
		revision, acknowledged := l.revisions[string(kv.Key)]
		if acknowledged {
			found++
		}
		if kv.Version != 1 || string(kv.Value) != "value of "+string(kv.Key) || acknowledged && kv.ModRevision != revision {
			t.Fatalf("%v has %v, which was written once, at revision %d", client.Endpoints(), kv, revision)
		}
	}
	if found != len(l.revisions) || all.Header.Revision != all.Count+1 {
		t.Fatalf("%v has %d of %d acknowledged writes, and %d keys at revision %d",
			client.Endpoints(), found, len(l.revisions), all.Count, all.Header.Revision)
	}
}

func TestAcknowledgedWritesSurviveKillingEveryProcess(t *testing.T) {
	c := compose(t, 3)
	acknowledged := &ledger{revisions: map[string]int64{}}
	for run := range 3 {
		ctx, stop := context.WithCancel(t.Context())
		goal := acknowledged.size() + 500
		var writers sync.WaitGroup
		for i := range 24 {
			client := c.clients[i%3]
			writers.Go(func() { acknowledged.write(ctx, client, fmt.Sprintf("run%d/writer%d/", run, i)) })
		}
		eventually(t, func() error {
			if size := acknowledged.size(); size < goal {
				return fmt.Errorf("%d of %d writes are acknowledged", size, goal)
			}
			return nil
		})
		c.killAll()
		stop()
		writers.Wait()

		c.resume()
		for _, client := range c.clients {
			acknowledged.verify(t, client)
		}
	}
}

func TestRestartedNodeCatchesUp(t *testing.T) {
	const keys = 3000
	c := compose(t, 3)
	leader := c.leader()
	absent, other := (leader+1)%3, (leader+2)%3
	put(t, c.clients[absent], "before", "the kill")

	thaw := c.freeze(c.PID()) // compose would restart the node at once
	c.kill(c.Nodes[absent].PIDs()...)
	fill(t, c.clients[leader], "missed/", keys)
	revision := put(t, c.clients[other], "last", "write")
	thaw()

	// Serializable reads show the node's own copy, and do nothing to bring it up to date.
	eventually(t, func() error {
		own := get(t, c.clients[absent], "", clientv3.WithPrefix(), clientv3.WithSerializable())
		if len(own.Kvs) != keys+2 || own.Header.Revision != revision {
			return fmt.Errorf("the node has %d keys at revision %d, want %d at %d", len(own.Kvs), own.Header.Revision, keys+2, revision)
		}
		return nil
	})

	// Now there is no majority without it.
	c.freeze(c.Nodes[leader].PIDs()...)
	put(t, c.clients[absent], "after", "rejoining")
	wantValue(t, c.clients[other], "after", "rejoining")
}

func TestMinorityAnswersOnlySerializableReads(t *testing.T) {
	heavy(t)
	c := compose(t, 3)
	leader := c.leader()
	alone := c.clients[leader]
	put(t, alone, "k", "agreed")
	thaw := c.freeze(append(c.Nodes[(leader+1)%3].PIDs(), c.Nodes[(leader+2)%3].PIDs()...)...)

	// This client sets no deadline, so the server must give up by itself.
	_, err := alone.Put(t.Context(), "unknown", "outcome")
	wantError(t, "a write", err, "request timed out")
	ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	if response, err := alone.Get(ctx, "k"); err == nil {
		t.Errorf("a linearizable read returned %v", response.Kvs)
	}
	if own := get(t, alone, "k", clientv3.WithSerializable()); len(own.Kvs) != 1 {
		t.Errorf("a serializable read returned %v, want the key", own.Kvs)
	}

	thaw()
	c.awaitAllNodes()
	put(t, alone, "k", "agreed again")
	if kvs := get(t, alone, "unknown").Kvs; len(kvs) > 0 && kvs[0].Version != 1 {
		t.Errorf("the write that timed out was applied %d times", kvs[0].Version)
	}
}

func TestKilledRangeDeleteIsAllOrNothing(t *testing.T) {
	heavy(t)
	const keys = 200_000
	c := compose(t, 3)
	fill(t, c.clients[0], "doomed/", keys)
	before := put(t, c.clients[0], "doomed0", "just past the prefix")

	// state fails unless the node has all the keys, or none of them and one more revision.
	state := func(client *clientv3.Client) (deleted bool) {
		t.Helper()
		got := get(t, client, "doomed/", clientv3.WithPrefix(), clientv3.WithCountOnly())
		deleted = got.Count == 0 && got.Header.Revision == before+1
		if !deleted && (got.Count != keys || got.Header.Revision != before) {
			t.Fatalf("%v has %d of %d keys at revision %d; before the delete it was %d", client.Endpoints(), got.Count, keys, got.Header.Revision, before)
		}
		return deleted
	}
	for _, client := range c.clients {
		state(client)
	}
	c.Stop()
	saved := filepath.Join(t.TempDir(), "data")
	check(t, os.CopyFS(saved, os.DirFS(c.Plan.DataDir())))

	// The first run is killed once the delete is acknowledged. That gives the time to aim the others at.
	var whole time.Duration
	for _, share := range []float64{0, 0.3, 0.8} {
		check(t, os.RemoveAll(c.Plan.DataDir()))
		check(t, os.CopyFS(c.Plan.DataDir(), os.DirFS(saved)))
		c.resume()

		ctx, abandon := context.WithCancel(bounded(t))
		outcome, client, began := make(chan error, 1), c.clients[0], time.Now()
		go func() {
			response, err := client.Delete(ctx, "doomed/", clientv3.WithPrefix())
			if err == nil && response.Deleted != keys {
				t.Errorf("%d keys were deleted, want %d", response.Deleted, keys)
			}
			outcome <- err
		}()
		var err error
		if whole == 0 {
			check(t, <-outcome)
			whole = time.Since(began)
			c.killAll()
		} else {
			time.Sleep(time.Duration(share * float64(whole)))
			c.killAll()
			abandon()
			err = <-outcome
		}
		abandon()

		c.resume()
		deleted := state(c.clients[0])
		t.Logf("killed at %v of %v: acknowledged %t, deleted %t", share, whole, err == nil, deleted)
		if err == nil && !deleted {
			t.Fatal("an acknowledged delete was lost")
		}
		for _, client := range c.clients {
			if !state(client) && deleted {
				t.Fatalf("%v still has keys that node 1 has deleted", client.Endpoints())
			}
			wantValue(t, client, "doomed0", "just past the prefix")
		}
		c.killAll()
	}
}
