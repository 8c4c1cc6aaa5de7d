//go:build unix

package e2e

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"
	"golang.org/x/sync/errgroup"
)

const (
	maxKeyBytes     = 64_000
	maxRequestBytes = 1536 << 10
)

func TestEveryNodeReadsWhatAnyWrote(t *testing.T) {
	for _, nodes := range []int{1, 2, 3, 5, 9} {
		t.Run(fmt.Sprintf("nodes=%d", nodes), func(t *testing.T) {
			if nodes != 3 {
				heavy(t)
			}
			c := compose(t, nodes)
			for i, writer := range c.clients {
				value := fmt.Sprint("from node ", i+1)
				if got, want := put(t, writer, "greeting", value), int64(i+2); got != want {
					t.Errorf("write %d has revision %d, want %d", i+1, got, want)
				}
				for _, reader := range c.clients {
					wantValue(t, reader, "greeting", value)
				}
			}
			wantOneCluster(t, c)
		})
	}
}

func wantOneCluster(t *testing.T, c *cluster) {
	t.Helper()
	members, err := c.clients[0].MemberList(bounded(t))
	check(t, err)
	if len(members.Members) != len(c.Nodes) {
		t.Fatalf("the members are %v, want %d", members.Members, len(c.Nodes))
	}
	leader := members.Members[c.leader()].ID
	for i, member := range members.Members {
		if want := "http://" + c.Nodes[i].Etcd; len(member.ClientURLs) != 1 || member.ClientURLs[0] != want {
			t.Fatalf("member %d is at %v, want %s", member.ID, member.ClientURLs, want)
		}
		eventually(t, func() error {
			status, err := c.clients[0].Status(bounded(t), member.ClientURLs[0])
			check(t, err)
			header := status.Header
			if header.ClusterId == 0 || header.ClusterId != members.Header.ClusterId || header.MemberId != member.ID ||
				header.Revision != int64(len(c.Nodes)+1) || header.RaftTerm == 0 || status.Leader != leader || status.DbSize <= 0 {
				return fmt.Errorf("member %d of cluster %d, led by %d, has the status %v", member.ID, members.Header.ClusterId, leader, status)
			}
			return nil
		})
	}
}

func TestLargestRequests(t *testing.T) {
	heavy(t)
	c := compose(t, 3)
	want := map[string]string{
		strings.Repeat("k", maxKeyBytes): "the longest key",
		"!badger!head":                   "a key that Badger keeps for itself",
		"\x00":                           "",
		"\xff\xff":                       "\x00\xff not text",
	}
	for i := range 4 {
		// Tags and lengths take 6 bytes, and the key 7.
		want[fmt.Sprint("large/", i)] = strings.Repeat(fmt.Sprint(i), maxRequestBytes-13)
	}
	// Sent together, they make a batch above gRPC's and Badger's default limits.
	writers, ctx := errgroup.WithContext(bounded(t))
	follower := c.clients[(c.leader()+1)%3]
	for key, value := range want {
		writers.Go(func() error {
			_, err := follower.Put(ctx, key, value)
			return err
		})
	}
	check(t, writers.Wait())

	var puts []clientv3.Op
	for i := range 128 {
		key, value := numberedKey("txn/", i), strings.Repeat("v", 12_000)
		puts, want[key] = append(puts, clientv3.OpPut(key, value)), value
	}
	_, err := follower.Txn(bounded(t)).Then(puts...).Commit()
	check(t, err)

	verify := func() {
		for _, client := range c.clients {
			all := get(t, client, "", clientv3.WithPrefix()).Kvs
			if len(all) != len(want) {
				t.Fatalf("got %d keys, want %d", len(all), len(want))
			}
			for _, kv := range all {
				if value, ok := want[string(kv.Key)]; !ok || value != string(kv.Value) {
					t.Errorf("%.40q has a wrong value of %d bytes", kv.Key, len(kv.Value))
				}
			}
			wantValue(t, client, strings.Repeat("k", maxKeyBytes), "the longest key")
		}
	}
	verify()
	c.wantNoRestarts()
	c.killAll()
	c.resume()
	verify()
}

func TestRefusedRequestsSayWhyAndStoreNothing(t *testing.T) {
	c := compose(t, 1)
	client, ctx := c.clients[0], bounded(t)
	put(t, client, "k", "old")
	revision := put(t, client, "k", "new")

	tooMany := make([]clientv3.Op, 129)
	for i := range tooMany {
		tooMany[i] = clientv3.OpPut(numberedKey("k", i), "v")
	}
	afterPut := func(ops ...clientv3.Op) clientv3.Op {
		return clientv3.OpTxn(nil, append([]clientv3.Op{clientv3.OpPut("a", "v")}, ops...), nil)
	}
	longKey := strings.Repeat("k", maxKeyBytes+1)
	for i, refused := range []struct {
		op   clientv3.Op
		want string
	}{
		{clientv3.OpPut("", "v"), "key is not provided"},
		{clientv3.OpPut(longKey, "v"), "key is too long: 64001 bytes, and the limit is 64000"},
		{afterPut(clientv3.OpPut(longKey, "v")), "key is too long"},
		{clientv3.OpPut("large/0", strings.Repeat("v", maxRequestBytes-12)), "request is too large"},
		{clientv3.OpPut("a", "v", clientv3.WithLease(7)), "requested lease not found"},
		{clientv3.OpTxn(nil, tooMany, nil), "too many operations"},
		{afterPut(clientv3.OpPut("a", "again")), "duplicate key"},
		{afterPut(clientv3.OpPut("missing", "", clientv3.WithIgnoreValue())), "key not found"},
		{clientv3.OpGet("k", clientv3.WithRev(revision-1)), "reading an old revision"},
		{afterPut(clientv3.OpGet("k", clientv3.WithRev(revision-1))), "reading an old revision"},
		{afterPut(clientv3.OpGet("a", clientv3.WithRev(revision))), "reading an old revision"},
		{clientv3.OpGet("k", clientv3.WithRev(revision+1)), "future revision"},
	} {
		_, err := client.Do(ctx, refused.op)
		wantError(t, fmt.Sprint("request ", i), err, refused.want)
	}

	for feature, err := range unsupportedCalls(ctx, client) {
		wantError(t, feature, err, feature+" is not supported")
	}

	all := get(t, client, "", clientv3.WithPrefix())
	if all.Header.Revision != revision || all.Count != 1 {
		t.Errorf("the store has %d keys at revision %d, want 1 at %d", all.Count, all.Header.Revision, revision)
	}
	wantValue(t, client, "k", "new")
}

func unsupportedCalls(ctx context.Context, client *clientv3.Client) map[string]error {
	errs := map[string]error{"watch": nil}
	for response := range client.Watch(ctx, "k") {
		errs["watch"] = response.Err()
	}
	_, errs["the lease API"] = client.Grant(ctx, 60)
	_, errs["authentication"] = client.AuthEnable(ctx)
	_, errs["compaction"] = client.Compact(ctx, 2)
	_, errs["membership change"] = client.MemberRemove(ctx, 1)
	_, errs["Defragment"] = client.Defragment(ctx, client.Endpoints()[0])
	snapshot, err := client.SnapshotWithVersion(ctx)
	if err == nil {
		_, err = io.Copy(io.Discard, snapshot.Snapshot)
	}
	errs["Snapshot"] = err
	return errs
}
