//go:build unix

package e2e

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
)

var seed = flag.Uint64("seed", 1, "of the random requests that are compared with etcd and Redis")

func TestRandomRequestsGetEtcdsResponses(t *testing.T) {
	t.Parallel()
	// One node, as the members of an etcd 3.4 cluster come to differ under these requests.
	etcd, err := launch.StartEtcd(t.Context(), installed(t, "etcd"), t.TempDir(), 1)
	check(t, err)
	defer etcd.Stop()
	theirs := dial(t, etcd.Endpoints...)
	c := compose(t, 3)

	requests := 2500
	if testing.Short() {
		requests = 1000
	}
	g := generator{Rand: rand.New(rand.NewPCG(*seed, 0)), revision: 1}
	var ours *clientv3.Client
	var transcript strings.Builder
	for i := range requests {
		if i%50 == 0 {
			ours = c.clients[i/50%3]
			wantSameStore(t, ours, theirs) // also brings the node up to date for serializable reads
		}
		request := g.op(0)
		want, wantErr := send(bounded(t), theirs, request, &g.revision)
		if status.Code(wantErr) == codes.Unavailable {
			t.Fatalf("seed %d, request %d: etcd failed on %v: %v", *seed, i, request, wantErr)
		}
		got, gotErr := send(bounded(t), ours, request, new(int64))
		if fmt.Sprint(gotErr) != fmt.Sprint(wantErr) || !proto.Equal(got, want) {
			t.Fatalf("seed %d, request %d: %v\n got: %v %v\netcd: %v %v\netcd now holds: %v", *seed, i, request,
				got, gotErr, want, wantErr, get(t, theirs, "", clientv3.WithPrefix()).Kvs)
		}
		fmt.Fprintln(&transcript, want, wantErr)
	}
	for _, client := range c.clients {
		wantSameStore(t, client, theirs)
	}
	for _, sign := range []string{
		"more:true", "prev_kv:", "prev_kvs:", "succeeded:true", "response_txn:", "version:3",
		"key is not provided", "key not found", "duplicate key", "future revision", "value is provided", "lease not found",
	} {
		if !strings.Contains(transcript.String(), sign) {
			t.Errorf("no response held %q, so the requests are too tame", sign)
		}
	}
}

func wantSameStore(t *testing.T, ours, theirs *clientv3.Client) {
	t.Helper()
	all := &pb.RequestOp{Request: &pb.RequestOp_RequestRange{RequestRange: &pb.RangeRequest{Key: []byte{0}, RangeEnd: []byte{0}}}}
	want, err := send(bounded(t), theirs, all, new(int64))
	check(t, err)
	got, err := send(bounded(t), ours, all, new(int64))
	check(t, err)
	if !proto.Equal(got, want) {
		t.Fatalf("seed %d: the stores differ\n got: %v\netcd: %v", *seed, got, want)
	}
}

type response interface {
	proto.Message
	GetHeader() *pb.ResponseHeader
}

// send returns the response without what names the cluster, and notes its revision.
func send(ctx context.Context, client *clientv3.Client, request *pb.RequestOp, revision *int64) (r response, err error) {
	kv := clientv3.RetryKVClient(client)
	switch op := request.Request.(type) {
	case *pb.RequestOp_RequestRange:
		r, err = kv.Range(ctx, op.RequestRange)
	case *pb.RequestOp_RequestPut:
		r, err = kv.Put(ctx, op.RequestPut)
	case *pb.RequestOp_RequestDeleteRange:
		r, err = kv.DeleteRange(ctx, op.RequestDeleteRange)
	case *pb.RequestOp_RequestTxn:
		r, err = kv.Txn(ctx, op.RequestTxn)
	}
	if err != nil {
		return nil, err
	}
	header := r.GetHeader()
	header.ClusterId, header.MemberId, header.RaftTerm = 0, 0, 0
	*revision = header.Revision
	return r, nil
}
