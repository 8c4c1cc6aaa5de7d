//go:build unix

package e2e

// These tests bring about faults that other Raft stores have shipped. docs/torture.md has the whole list.

import (
	"fmt"
	"io"
	"net"
	"strconv"
	"syscall"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
)

// standAfter sets how long a node waits for a leader, or as a leader for its followers, from its next start.
func (f *fleet) standAfter(node int, silence string) {
	f.machines[node].flags = []string{"--set", "raft.electionTimer=" + silence, "--set", "raft.electionTimer-jitter=50ms"}
}

// ask sends a read that may have to wait, and gives its value or its error.
func ask(t *testing.T, client *clientv3.Client, key string) <-chan string {
	answer, ctx := make(chan string, 1), bounded(t)
	go func() {
		if response, err := client.Get(ctx, key); err != nil || len(response.Kvs) != 1 {
			answer <- fmt.Sprint(response, err)
		} else {
			answer <- string(response.Kvs[0].Value)
		}
	}()
	return answer
}

func wantUnanswered(t *testing.T, who string, answer <-chan string) {
	t.Helper()
	select {
	case got := <-answer:
		t.Fatalf("%s answered a read with %q", who, got)
	case <-time.After(400 * time.Millisecond):
	}
}

func TestNoStaleReadFromANewAPausedOrARestartedLeader(t *testing.T) {
	t.Parallel()
	heavy(t)
	f := newFleet(t, 3)
	setCut := f.cableApart(0)
	// The first node leads, and will go on thinking so for long after it has been deposed.
	f.standAfter(0, "3s")
	f.standAfter(1, "1h")
	f.start(0, 1)
	for range 40 {
		put(t, f.client(0), "k", "first")
	}
	put(t, f.client(0), "k", "second")
	paused := f.pids(0)
	f.kill(1)
	signal(t, syscall.SIGSTOP, paused)
	defer signal(t, syscall.SIGCONT, paused)
	setCut(true)

	// The next leader learns what is committed only once the third node has caught up, an entry at a time.
	f.machines[1].flags = []string{"--set", "raft.Batch=1", "--set", "raft.Window=2"}
	f.start(1, 2)
	for _, answer := range []<-chan string{ask(t, f.client(1), "k"), ask(t, f.client(2), "k")} {
		if got := <-answer; got != "second" {
			t.Fatalf("a read that waited for the new leader got %q", got)
		}
	}

	put(t, f.client(1), "k", "third")
	answer := ask(t, f.client(0), "k")
	signal(t, syscall.SIGCONT, paused)
	wantUnanswered(t, "the leader that was paused", answer)

	kill(t, paused)
	f.awaitExit(0)
	f.standAfter(0, "100ms")
	f.start(0)
	answer = ask(t, f.client(0), "k")
	wantUnanswered(t, "the leader that was restarted", answer)
	setCut(false)
	if got := <-answer; got != "third" {
		t.Errorf("the leader that was restarted answered %q", got)
	}
}

func TestARejoiningNodeLeavesTheLeaderAlone(t *testing.T) {
	t.Parallel()
	heavy(t)
	f := newFleet(t, 3)
	setCut := f.cableApart(2)
	setCut(true)
	// However slow the machine, only the third node has cause to start an election.
	f.standAfter(0, "3s")
	f.standAfter(1, "1h")
	f.standAfter(2, "150ms")
	f.start(0, 1, 2)
	put(t, f.client(0), "k", "before")
	before := leadership(t, f.client(0))

	// The second time its log is as long as the leader's, so that it could win.
	for range 2 {
		setCut(true)
		answer := ask(t, f.client(2), "k")
		wantUnanswered(t, "the node that is cut off", answer)
		setCut(false)
		if got := <-answer; got != "before" {
			t.Fatalf("the node that rejoined answered %q", got)
		}
	}
	put(t, f.client(2), "k", "after")
	if after := leadership(t, f.client(0)); after != before || after.leader != 1 {
		t.Errorf("the leader and term went from %+v to %+v", before, after)
	}
}

type reign struct{ leader, term uint64 }

func leadership(t testing.TB, client *clientv3.Client) (r reign) {
	t.Helper()
	eventually(t, func() error {
		status, err := client.Status(bounded(t), client.Endpoints()[0])
		if err != nil || status.Leader == 0 {
			return fmt.Errorf("no leader is known: %v, %w", status, err)
		}
		r = reign{status.Leader, status.RaftTerm}
		return nil
	})
	return r
}

func TestRepeatedAndAbandonedWritesApplyOnceAtMost(t *testing.T) {
	t.Parallel()
	heavy(t)
	// Each batch is proposed again every few milliseconds, and a follower forwards every copy.
	c := composePlan(t, launch.Plan{Composition: "raft+kv", Nodes: 3, Fuse: true, Set: []string{
		"kv.retry=1ms", "kv.retry-backoff=20ms", "raft.electionTimer=1s",
	}})
	leader := c.leader()
	follower := c.Nodes[(leader+1)%3]
	patient, dying := dial(t, follower.Etcd), dial(t, follower.Etcd)
	revision := put(t, dying, "warm", "up")
	get(t, patient, "warm")

	thaw := c.freeze(c.Nodes[leader].PIDs()...)
	acknowledged := make(chan error, 1)
	go func() { _, err := patient.Put(bounded(t), "forwarded", "v"); acknowledged <- err }()
	go func() { _, _ = dying.Put(t.Context(), "abandoned by etcd's client", "v") }()
	var conns []net.Conn
	for _, bytes := range []string{"*2\r\n$4\r\nINCR\r\n$9\r\nabandoned\r\n", "*3\r\n$3\r\nSET\r\n$4\r\nhalf\r\n$10\r\n12345"} {
		conn, err := net.Dial("tcp", follower.Redis)
		check(t, err)
		_, err = io.WriteString(conn, bytes)
		check(t, err)
		conns = append(conns, conn)
	}
	wantUnanswered(t, "a follower of a frozen leader", ask(t, patient, "warm"))
	dying.Close()
	check(t, conns[0].(*net.TCPConn).SetLinger(0)) // a reset, as when its process is killed
	for _, conn := range conns {
		conn.Close()
	}
	thaw()
	check(t, <-acknowledged)

	// More writes than there are lanes, so that none can be left waiting for a client that is gone.
	const later = 8
	for i := range later {
		put(t, patient, "later"+strconv.Itoa(i), "v")
	}
	for _, client := range c.clients {
		all := get(t, client, "", clientv3.WithPrefix())
		for _, kv := range all.Kvs {
			if kv.Version != 1 || string(kv.Key) == "half" {
				t.Errorf("%v has %v", client.Endpoints(), kv)
			}
		}
		if all.Count < 2+later || all.Header.Revision != revision+all.Count-1 {
			t.Errorf("%v has %d keys at revision %d", client.Endpoints(), all.Count, all.Header.Revision)
		}
	}
	c.wantNoRestarts()
}
