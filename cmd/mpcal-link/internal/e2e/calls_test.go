//go:build unix

package e2e

import (
	"context"
	"fmt"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"
	"golang.org/x/sync/errgroup"
)

func numberedKey(prefix string, i int) string { return fmt.Sprintf("%s%07d", prefix, i) }

// fill puts count numbered keys, each with its own name as its value.
func fill(t testing.TB, client *clientv3.Client, prefix string, count int) {
	t.Helper()
	const perTxn = 128
	writers, ctx := errgroup.WithContext(t.Context())
	writers.SetLimit(8)
	for first := 0; first < count; first += perTxn {
		writers.Go(func() error {
			var puts []clientv3.Op
			for i := first; i < min(first+perTxn, count); i++ {
				puts = append(puts, clientv3.OpPut(numberedKey(prefix, i), numberedKey(prefix, i)))
			}
			ctx, cancel := context.WithTimeout(ctx, patience)
			defer cancel()
			_, err := client.Txn(ctx).Then(puts...).Commit()
			return err
		})
	}
	check(t, writers.Wait())
}

func put(t testing.TB, client *clientv3.Client, key, value string) (revision int64) {
	t.Helper()
	response, err := client.Put(bounded(t), key, value)
	check(t, err)
	return response.Header.Revision
}

func get(t testing.TB, client *clientv3.Client, key string, options ...clientv3.OpOption) *clientv3.GetResponse {
	t.Helper()
	response, err := client.Get(bounded(t), key, options...)
	check(t, err)
	return response
}

func wantValue(t testing.TB, client *clientv3.Client, key, want string) {
	t.Helper()
	if kvs := get(t, client, key).Kvs; len(kvs) != 1 {
		t.Fatalf("%.40q has %d values at %v, want 1", key, len(kvs), client.Endpoints())
	} else if got := string(kvs[0].Value); got != want {
		t.Fatalf("%.40q is %.40q (%d bytes) at %v, want %.40q (%d bytes)", key, got, len(got), client.Endpoints(), want, len(want))
	}
}
