//go:build unix

package e2e

import (
	"context"
	"fmt"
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

// load returns once 500 more writes are acknowledged, and goes on writing until stop.
func (l *ledger) load(c *cluster, run int) (stop func()) {
	ctx, cancel := context.WithCancel(c.t.Context())
	goal := l.size() + 500
	var writers sync.WaitGroup
	for i := range 24 {
		client := c.clients[i%len(c.clients)]
		writers.Go(func() { l.write(ctx, client, fmt.Sprintf("run%d/writer%d/", run, i)) })
	}
	eventually(c.t, func() error {
		if size := l.size(); size < goal {
			return fmt.Errorf("%d of %d writes are acknowledged", size, goal)
		}
		return nil
	})
	return func() {
		cancel()
		writers.Wait()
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

// resumeAndVerify composes again on the same data, and verifies every node.
func (l *ledger) resumeAndVerify(t *testing.T, c *cluster) {
	t.Helper()
	c.resume()
	for _, client := range c.clients {
		l.verify(t, client)
	}
}

func TestAcknowledgedWritesSurviveKillingEveryProcess(t *testing.T) {
	c := compose(t, 3)
	acknowledged := &ledger{revisions: map[string]int64{}}
	for run := range 3 {
		stop := acknowledged.load(c, run)
		if pids := c.PIDs(); run == 1 {
			c.kill(c.PID()) // the rest must follow
			awaitGone(t, pids)
			<-c.Exited()
		} else {
			c.killAll()
		}
		stop()

		acknowledged.resumeAndVerify(t, c)
	}
}

func TestMinorityAnswersOnlySerializableReads(t *testing.T) {
	t.Parallel()
	heavy(t)
	c := compose(t, 3)
	leader := c.leader()
	alone := c.clients[leader]
	put(t, alone, "k", "agreed")
	thaw := c.freeze(append(c.Nodes[(leader+1)%3].PIDs(), c.Nodes[(leader+2)%3].PIDs()...)...)

	// Clients that give up and try again ask for more than the node could ever hold.
	var impatient sync.WaitGroup
	for range 200 {
		impatient.Go(func() {
			for range 50 {
				ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
				if _, err := alone.Put(ctx, "abandoned", "v"); err == nil {
					t.Error("a write was acknowledged")
				}
				cancel()
			}
		})
	}
	// This client sets no deadline, so the server must give up by itself.
	_, err := alone.Put(t.Context(), "unknown", "outcome")
	wantError(t, "a write", err, "request timed out")
	ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	if response, err := alone.Get(ctx, "k"); err == nil {
		t.Errorf("a linearizable read returned %v", response.Kvs)
	}
	impatient.Wait()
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
