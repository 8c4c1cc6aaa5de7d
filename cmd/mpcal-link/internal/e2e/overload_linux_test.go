package e2e

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
)

var largeValue = strings.Repeat("v", 1<<20)

func TestLargeRangesAreRefusedAndCanBePaged(t *testing.T) {
	t.Parallel()
	heavy(t)
	const keys = 33
	client, ctx := compose(t, 1).clients[0], bounded(t)
	var revision int64
	for i := range keys {
		revision = put(t, client, numberedKey("big/", i), largeValue)
	}
	prefix, half := clientv3.WithPrefix(), clientv3.OpGet("big/", clientv3.WithPrefix(), clientv3.WithLimit(keys/2))
	write := clientv3.OpPut("written", "")
	for what, op := range map[string]clientv3.Op{
		"a range":          clientv3.OpGet("big/", prefix),
		"a local range":    clientv3.OpGet("big/", prefix, clientv3.WithSerializable()),
		"a sorted range":   clientv3.OpGet("big/", prefix, clientv3.WithLimit(1), clientv3.WithSort(clientv3.SortByModRevision, clientv3.SortDescend)),
		"a delete":         clientv3.OpDelete("big/", prefix, clientv3.WithPrevKV()),
		"ranges that fit":  clientv3.OpTxn(nil, []clientv3.Op{write, half, half}, nil),
		"a compare of all": clientv3.OpTxn([]clientv3.Cmp{clientv3.Compare(clientv3.Version("big/").WithPrefix(), "=", 1)}, []clientv3.Op{write}, nil),
	} {
		_, err := client.Do(ctx, op)
		if wantError(t, what, err, "page with a limit"); status.Code(err) != codes.ResourceExhausted {
			t.Errorf("%s: the code is %v", what, status.Code(err))
		}
	}

	// This write is tried four times before it has room.
	done, err := client.Txn(ctx).Then(write, half).Commit()
	if check(t, err); done.Header.Revision != revision+1 || len(done.Responses[1].GetResponseRange().Kvs) != keys/2 {
		t.Errorf("the revision went from %d to %d, want one more", revision, done.Header.Revision)
	}
	seen := 0
	for from, more := "big/", true; more; {
		page := get(t, client, from, clientv3.WithRange("big0"), clientv3.WithLimit(10))
		if page.Count != int64(keys-seen) || string(page.Kvs[0].Key) != numberedKey("big/", seen) || string(page.Kvs[0].Value) != largeValue {
			t.Fatalf("after %d keys came %q, of %d", seen, page.Kvs[0].Key, page.Count)
		}
		seen, from, more = seen+len(page.Kvs), string(page.Kvs[len(page.Kvs)-1].Key)+"\x00", page.More
	}
	if seen != keys {
		t.Errorf("the pages held %d keys, want %d", seen, keys)
	}
}

func peakBytes(t *testing.T, pid int) (peak int) {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	check(t, err)
	_, line, _ := strings.Cut(string(text), "VmHWM:")
	_, err = fmt.Sscan(line, &peak)
	check(t, err)
	return peak << 10
}

// floodEtcd asks for a key many times, and reads no reply.
func floodEtcd(t *testing.T, address, key string, count int) *grpc.ClientConn {
	conn, err := grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithStaticStreamWindowSize(64<<10))
	check(t, err)
	t.Cleanup(func() { conn.Close() })
	for range count {
		stream, err := conn.NewStream(bounded(t), &grpc.StreamDesc{}, "/etcdserverpb.KV/Range")
		check(t, err)
		check(t, stream.SendMsg(&pb.RangeRequest{Key: []byte(key)}))
	}
	return conn
}

// Each of the floods asks the node to hold 1 GB.
func TestClientsThatStallNeitherFillANodeNorStarveOthers(t *testing.T) {
	t.Parallel()
	heavy(t)
	c := compose(t, 1)
	node, client := c.Nodes[0], c.clients[0]
	put(t, client, "big", largeValue)

	flood := floodEtcd(t, node.Etcd, "big", 1000)
	var floods sync.WaitGroup
	var cutOff atomic.Int32
	for range 4 {
		deaf := connectRaw(t, node.Redis)
		check(t, deaf.SetDeadline(time.Now().Add(patience)))
		floods.Go(func() {
			_, err := io.WriteString(deaf, strings.Repeat("GET big\r\n", 250))
			for ; err == nil && cutOff.Load() == 0; time.Sleep(10 * time.Millisecond) {
				_, err = io.WriteString(deaf, "\r\n")
			}
			if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
				cutOff.Add(1)
			}
		})
	}
	// These begin a large command and never finish it. There is room for 32.
	for range 40 {
		_, err := io.WriteString(connectRaw(t, node.Redis), "*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$2000000\r\n"+largeValue[:60_000])
		check(t, err)
	}

	put(t, client, "small", "served")
	wantReply(t, goRedis(t, node.Redis).Get(bounded(t), "small"), "served")
	var others errgroup.Group
	others.Go(func() error {
		for ctx := bounded(t); flood.GetState() == connectivity.Ready; {
			if _, err := client.Get(ctx, "big"); err != nil {
				return err
			}
		}
		return nil
	})
	eventually(t, func() error { return goRedis(t, node.Redis).Set(bounded(t), "other", largeValue, 0).Err() })
	check(t, others.Wait())
	if floods.Wait(); cutOff.Load() == 0 {
		t.Error("no Redis client was cut off")
	}
	peak := peakBytes(t, c.plugin(0, "kv"))
	if t.Logf("kv's peak was %d MiB", peak>>20); peak > 500<<20 && !raceEnabled() {
		t.Error("that is over 500 MiB")
	}
}

func TestRequestsAndConnectionsBeyondTheLimitsAreRefused(t *testing.T) {
	t.Parallel()
	heavy(t)
	const limit = 4096
	c := compose(t, 1)
	node := c.Nodes[0]

	var idle []net.Conn
	for range limit {
		conn, err := net.Dial("tcp", node.Redis)
		check(t, err)
		defer conn.Close()
		idle = append(idle, conn)
	}
	oneMore := connectRaw(t, node.Redis)
	_, err := io.WriteString(oneMore, "INCR n\r\n")
	check(t, errors.Join(err, oneMore.SetDeadline(time.Now().Add(patience))))
	if reply, err := io.ReadAll(oneMore); string(reply) != "-ERR max number of clients reached\r\n" {
		t.Fatalf("one connection too many got %q (%v)", reply, err)
	}
	idle[0].Close()
	eventually(t, func() error { return goRedis(t, node.Redis).Incr(bounded(t), "n").Err() })
	wantValue(t, c.clients[0], "n", "1")

	// With its provider frozen the store answers nothing, so all of these are in flight at once.
	const extra = 100
	thaw := c.freeze(c.plugin(0, "raft"))
	var clients []*clientv3.Client
	for range 5 {
		clients = append(clients, dial(t, node.Etcd))
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	outcomes := make(chan error, limit+extra)
	for i := range limit + extra {
		go func() {
			_, err := clients[i%len(clients)].Put(ctx, "flood", "")
			outcomes <- err
		}()
	}
	for i := range limit + extra {
		if i == extra {
			thaw()
		}
		if err := <-outcomes; i < extra && !errors.Is(err, rpctypes.ErrTooManyRequests) || i >= extra && err != nil {
			t.Fatalf("outcome %d is %v", i+1, err)
		}
	}
	if version := get(t, c.clients[0], "flood").Kvs[0].Version; version != limit {
		t.Errorf("%d writes were applied, want the %d that were acknowledged", version, limit)
	}
}
