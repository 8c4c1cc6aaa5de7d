package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"golang.org/x/sys/unix"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
	"github.com/mpcal-link/mpcal-link/internal/disk"
)

// A smallDisk is a file system of the test's own.
type smallDisk struct {
	t   *testing.T
	dir string
}

func mountSmallDisk(t *testing.T) smallDisk {
	dir := t.TempDir()
	if err := unix.Mount("tmpfs", dir, "tmpfs", 0, "size=320m"); err != nil {
		t.Skipf("cannot mount a tmpfs: %v", err)
	}
	t.Cleanup(func() { check(t, unix.Unmount(dir, unix.MNT_DETACH)) })
	return smallDisk{t, dir}
}

// compose keeps one node's data on the disk, and its log elsewhere.
func (d smallDisk) compose(composition string) *cluster {
	plan := launch.Plan{Binary: binary(d.t), Composition: composition, Nodes: 1, Dir: d.t.TempDir()}
	data := filepath.Join(d.dir, composition)
	check(d.t, errors.Join(os.Mkdir(data, 0o700), os.Symlink(data, plan.DataDir())))
	c := &cluster{t: d.t}
	c.start(plan)
	d.t.Cleanup(c.finish)
	return c
}

// fill leaves at most so many bytes free, until empty is called.
func (d smallDisk) fill(left int64) (empty func()) {
	file, err := os.CreateTemp(d.dir, "ballast")
	check(d.t, err)
	defer file.Close()
	for size := int64(0); ; { // by halves, since a node may write meanwhile
		free, err := disk.Free(d.dir)
		if check(d.t, err); free <= left {
			break
		}
		more := (free - left + 1) / 2
		if err := unix.Fallocate(int(file.Fd()), 0, size, more); err == nil {
			size += more
		} else if !errors.Is(err, unix.ENOSPC) && !errors.Is(err, unix.EINTR) {
			d.t.Fatal(err)
		}
	}
	return func() { check(d.t, os.Remove(file.Name())) }
}

func TestANearlyFullDiskRefusesNewDataUntilThereIsRoom(t *testing.T) {
	t.Parallel()
	heavy(t)
	d, ctx := mountSmallDisk(t), bounded(t)
	kv, locks, setsNode := d.compose("raft+kv"), d.compose("raft+lock"), d.compose("crdt+sets").Nodes[0]
	etcd, redis, sets := kv.clients[0], goRedis(t, kv.Nodes[0].Redis), goRedis(t, setsNode.Redis)
	acquire := func(claim string) string {
		return lockHTTP(t, locks.lockNodes()[0], "acquire", fmt.Sprintf(`{"claim":%q,"locks":[%[1]q],"ttl_ms":600000}`, claim))
	}
	for _, key := range []string{"a", "b", "c"} {
		put(t, etcd, key, "1")
	}
	wantReply(t, sets.SAdd(ctx, "s", "a", "b"), "2")
	acquire("held")

	empty := d.fill(240 << 20)
	const refusal = "ERR not run: this node's disk is nearly full; reads and deletes go on"
	eventually(t, func() error {
		_, err := etcd.Put(ctx, "probe", "")
		if !errors.Is(err, rpctypes.ErrNoSpace) || fmt.Sprint(sets.SAdd(ctx, "probe", "").Err()) != refusal || !strings.HasPrefix(acquire("probe"), "507") {
			return fmt.Errorf("a write is not refused; etcd's gave %w", err)
		}
		return nil
	})
	_, err := etcd.Txn(ctx).Else(clientv3.OpTxn(nil, []clientv3.Op{clientv3.OpPut("a", "2")}, nil)).Commit()
	wantError(t, "a Txn", err, "database space exceeded")
	if list, err := etcd.AlarmList(ctx); err != nil || len(list.Alarms) != 1 || list.Alarms[0].Alarm != pb.AlarmType_NOSPACE {
		t.Errorf("the alarms are %v (%v)", list, err)
	}
	wantReply(t, redis.Set(ctx, "a", "2", 0), refusal)
	wantReply(t, redis.MSet(ctx, "a", "2"), refusal)
	wantReply(t, redis.Incr(ctx, "a"), refusal)
	wantReply(t, sets.IncrBy(ctx, "n", 1), refusal)

	wantValue(t, etcd, "a", "1")
	_, err = etcd.Txn(ctx).Then(clientv3.OpDelete("b")).Commit()
	check(t, err)
	wantReply(t, redis.Del(ctx, "b", "c"), "1")
	wantReply(t, sets.SRem(ctx, "s", "a"), "1")
	wantLockAnswers(t, locks, []lockExchange{
		{"renew", `{"claim":"held","token":1}`, `200 {"state":"held"`},
		{"release", `{"claim":"held"}`, `200 {"state":"gone"`},
	})

	empty()
	eventually(t, func() error {
		if answer := acquire("later"); !strings.HasPrefix(answer, "200") {
			return errors.New(answer)
		}
		_, err := etcd.Put(ctx, "b", "2")
		return errors.Join(err, sets.SAdd(ctx, "s", "c").Err())
	})
	wantReply(t, redis.Incr(ctx, "a"), "2")
}

func TestADiskThatFillsToTheLastByteLosesNothing(t *testing.T) {
	t.Parallel()
	heavy(t)
	d := mountSmallDisk(t)
	c := d.compose("raft+kv")
	client, value := c.clients[0], largeValue[:20_000]
	put(t, client, "doomed", "")

	// The disk fills under writers, so some writes are past the front end by then.
	var acknowledged sync.Map
	var count atomic.Int32
	var writers sync.WaitGroup
	ctx, giveUp := context.WithCancel(bounded(t))
	for writer := range 8 {
		writers.Go(func() {
			for i := 0; ctx.Err() == nil; i++ {
				key := fmt.Sprint(writer, "/", i)
				if _, err := client.Put(ctx, key, value); err == nil {
					acknowledged.Store(key, true)
					count.Add(1)
				} else {
					time.Sleep(10 * time.Millisecond)
				}
			}
		})
	}
	eventually(t, func() error {
		if count.Load() < 50 {
			return errors.New("too few writes")
		}
		return nil
	})
	empty := d.fill(0)
	eventually(t, func() error {
		brief, cancel := context.WithTimeout(ctx, 200*time.Millisecond) // one that got in first waits for room
		defer cancel()
		if _, err := client.Put(brief, "probe", ""); !errors.Is(err, rpctypes.ErrNoSpace) {
			return fmt.Errorf("a write gave %w", err)
		}
		return nil
	})
	// A delete is let through, and the store needs room to save that of a range.
	deleted := make(chan error, 1)
	go func() {
		_, err := client.Delete(bounded(t), "doomed", clientv3.WithPrefix())
		deleted <- err
	}()
	eventually(t, func() error {
		if !strings.Contains(c.Log(), "waits until there is room") {
			return errors.New("no module says that it waits")
		}
		return nil
	})
	giveUp()
	writers.Wait()
	empty()
	check(t, <-deleted)

	wantAll := func() {
		eventually(t, func() error { _, err := c.clients[0].Put(bounded(t), "later", ""); return err })
		for key := range acknowledged.Range {
			wantValue(t, c.clients[0], key.(string), value)
		}
		if get(t, c.clients[0], "doomed").Count != 0 {
			t.Error("the acknowledged delete is lost")
		}
	}
	wantAll()
	c.wantNoRestarts()
	wantCleanLog(t, c.Process)
	c.killAll()
	c.resume()
	wantAll()
}
