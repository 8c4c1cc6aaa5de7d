package etcdapi

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/modules/distkv/internal/kvspec"
)

type callFunc = func(context.Context, core.Value) (core.Value, error)

// serve puts a real server and a real client in front of a stand-in for the spec.
func serve(t *testing.T, call callFunc) *clientv3.Client {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := NewServer(Node{
		Call: call, ID: 2, Cluster: 77, Addresses: []string{"", listener.Addr().String()},
		DiskFull: func() bool { return false },
		Dir:      t.TempDir(),
		Leader:   func() uint64 { return 0 },
		Term:     func() uint64 { return 5 },
	})
	server.timeLimit = 20 * time.Millisecond
	stopped := make(chan error)
	go func() { stopped <- server.Serve(t.Context(), listener) }()
	t.Cleanup(func() {
		if err := <-stopped; err != nil {
			t.Errorf("Serve: %v", err)
		}
	})
	client, err := clientv3.New(clientv3.Config{Endpoints: []string{listener.Addr().String()}, Logger: zap.NewNop()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { client.Close() })
	return client
}

func TestWriteWithUnknownOutcomeIsSentOnce(t *testing.T) {
	lost := core.NewShape("error").Record(core.String("reply lost"))
	for name, fail := range map[string]func(context.Context) error{
		"the store never answers": func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() },
		"the store shuts down":    func(context.Context) error { return context.Canceled },
		"the reply is lost":       func(context.Context) error { return nil },
	} {
		t.Run(name, func(t *testing.T) {
			var calls atomic.Int32
			client := serve(t, func(ctx context.Context, _ core.Value) (core.Value, error) {
				calls.Add(1)
				return lost, fail(ctx)
			})
			for _, op := range []clientv3.Op{
				clientv3.OpPut("k", "v"),
				clientv3.OpDelete("k"),
				clientv3.OpTxn(nil, []clientv3.Op{clientv3.OpPut("k", "v")}, nil),
			} {
				_, err := client.Do(t.Context(), op)
				if sent := calls.Swap(0); !errors.Is(err, rpctypes.ErrTimeout) || sent != 1 {
					t.Errorf("got %v after %d calls, want a timeout after 1", err, sent)
				}
			}
		})
	}
}

func TestNodeWithoutQuorumCanBeInspected(t *testing.T) {
	reply := core.NewShape("error", "revision", "result")
	client := serve(t, func(_ context.Context, request core.Value) (core.Value, error) {
		if request.Field("kind").Text() != "local" {
			t.Errorf("%v needs a quorum", request)
		}
		return reply.Record(core.String(""), core.Int(9), core.Tuple()), nil
	})
	status, err := client.Status(t.Context(), client.Endpoints()[0])
	if err != nil {
		t.Fatal(err)
	}
	header := status.Header
	got := fmt.Sprint(header.ClusterId, header.MemberId, header.Revision, header.RaftTerm, status.Errors)
	if want := "77 2 9 5 [etcdserver: no leader]"; got != want {
		t.Errorf("the status is %s, want %s", got, want)
	}
	if list, err := client.MemberList(t.Context()); err != nil || len(list.Members) != 2 || len(list.Members[0].ClientURLs) != 0 {
		t.Errorf("the members are %v (%v), want two, the first with no address", list, err)
	}
	if list, err := client.AlarmList(t.Context()); err != nil || len(list.Alarms) != 0 {
		t.Errorf("the alarms are %v (%v), want none", list, err)
	}
}

func read(r *pb.RangeRequest) *pb.RequestOp {
	return &pb.RequestOp{Request: &pb.RequestOp_RequestRange{RequestRange: r}}
}

func get(serializable bool) *pb.RequestOp {
	return read(&pb.RangeRequest{Key: []byte("k"), Serializable: serializable})
}

func put(key string) *pb.RequestOp {
	return &pb.RequestOp{Request: &pb.RequestOp_RequestPut{RequestPut: &pb.PutRequest{Key: []byte(key)}}}
}

func del(key, end string) *pb.RequestOp {
	r := &pb.DeleteRangeRequest{Key: []byte(key), RangeEnd: []byte(end)}
	return &pb.RequestOp{Request: &pb.RequestOp_RequestDeleteRange{RequestDeleteRange: r}}
}

func nest(r *pb.TxnRequest) *pb.RequestOp {
	return &pb.RequestOp{Request: &pb.RequestOp_RequestTxn{RequestTxn: r}}
}

func then(ops ...*pb.RequestOp) *pb.TxnRequest { return &pb.TxnRequest{Success: ops} }

func either(success, failure *pb.RequestOp) *pb.TxnRequest {
	return &pb.TxnRequest{Success: []*pb.RequestOp{success}, Failure: []*pb.RequestOp{failure}}
}

func gets(count int, more ...*pb.RequestOp) *pb.TxnRequest {
	for range count {
		more = append(more, get(false))
	}
	return then(more...)
}

func TestTransactionsReachTheStoreOnlyWhenValid(t *testing.T) {
	client := serve(t, func(_ context.Context, request core.Value) (core.Value, error) {
		reason := core.String("reached the store as " + request.Field("kind").Text())
		return core.NewShape("error").Record(reason), nil
	})
	longest := strings.Repeat("k", kvspec.MaxKeyBytes)
	wide := gets(30)
	for range 2 {
		wide = &pb.TxnRequest{Success: slices.Repeat([]*pb.RequestOp{nest(wide)}, 49)}
	}
	wide.Failure = wide.Success[:40]
	for name, c := range map[string]struct {
		txn  *pb.TxnRequest
		want string
	}{
		"only compares":            {&pb.TxnRequest{Compare: []*pb.Compare{{Key: []byte("k")}}}, "as read"},
		"all reads serializable":   {either(get(true), nest(then(get(true)))), "as local"},
		"one read linearizable":    {either(get(true), nest(then(get(false)))), "as read"},
		"a write deep inside":      {either(get(true), nest(either(get(true), del("k", "")))), "as write"},
		"128 operations":           {gets(128), "as read"},
		"129 operations":           {gets(129), "too many operations"},
		"100 around 28":            {gets(99, nest(gets(28))), "as read"},
		"100 around 29":            {gets(99, nest(gets(29))), "too many operations"},
		"130,000 tiny reads":       {wide, "request is too large"},
		"one key in each branch":   {then(nest(either(put("k"), put("k")))), "as write"},
		"one key twice":            {then(put("k"), nest(either(get(false), put("k")))), "duplicate key"},
		"put inside a delete":      {then(put("b"), del("a", "c")), "duplicate key"},
		"put at a delete's end":    {then(put("c"), del("a", "c")), "as write"},
		"two deletes of a key":     {then(del("a", ""), del("a", "c")), "as write"},
		"the longest key":          {then(put(longest)), "as write"},
		"a range after it":         {then(del(longest+"\x00", "\x00")), "as write"},
		"a longer key":             {then(del(longest+"k", "")), "key is too long"},
		"a longer range end":       {then(del("a", longest+"kk")), "key is too long"},
		"a compare with no key":    {&pb.TxnRequest{Compare: []*pb.Compare{{}}}, "key is not provided"},
		"a compare of a new kind":  {&pb.TxnRequest{Compare: []*pb.Compare{{Key: []byte("k"), Target: 9}}}, "unknown target"},
		"a sort of a new kind":     {then(read(&pb.RangeRequest{Key: []byte("k"), SortTarget: 9})), "invalid sort option"},
		"an operation of no kind":  {then(&pb.RequestOp{}), "is empty"},
		"a mistake in the failure": {either(put("k"), put("")), "key is not provided"},
	} {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		_, err := clientv3.RetryKVClient(client).Txn(ctx, c.txn)
		cancel()
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}
