//go:build unix

package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"
	"golang.org/x/sync/errgroup"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
)

// A cluster is raft+kv under test. Nodes are counted from 0, as in Nodes.
type cluster struct {
	*launch.Cluster
	t       testing.TB
	clients []*clientv3.Client // each talks to one node only
	harmed  bool               // the test has killed or frozen part of this run
}

func compose(t testing.TB, nodes int) *cluster {
	t.Helper()
	c := &cluster{t: t}
	c.start(launch.Plan{Binary: binary(t), Composition: "raft+kv", Nodes: nodes, Dir: t.TempDir()})
	t.Cleanup(c.finish)
	return c
}

func (c *cluster) start(plan launch.Plan) {
	c.t.Helper()
	started, err := launch.Compose(context.Background(), plan)
	check(c.t, err)
	c.Cluster, c.clients, c.harmed = started, nil, false
	if len(c.Endpoints()) != plan.Nodes {
		c.Stop()
		c.t.Fatalf("status lists the endpoints %v, want %d", c.Endpoints(), plan.Nodes)
	}
	for _, endpoint := range c.Endpoints() {
		c.clients = append(c.clients, dial(c.t, endpoint))
	}
}

// resume composes again on the same data.
func (c *cluster) resume() {
	c.t.Helper()
	c.start(c.Plan)
}

// finish also fails the test on trouble that a restart would hide from clients.
func (c *cluster) finish() {
	if !c.harmed && !c.t.Failed() {
		c.wantNoRestarts()
	}
	c.Stop()
	log := c.Log()
	for _, sign := range []string{"DATA RACE", "panic:", "fatal error:"} {
		if strings.Contains(log, sign) {
			c.t.Errorf("the log holds %q", sign)
		}
	}
	if c.t.Failed() {
		c.t.Logf("log of compose:\n%s", log)
	}
}

func (c *cluster) wantNoRestarts() {
	before := c.PIDs()
	if err := c.Refresh(context.Background()); err != nil {
		c.t.Errorf("at the end of the test: %v", err)
	} else if after := c.PIDs(); !slices.Equal(before, after) {
		c.t.Errorf("a process was restarted without cause: the ids went from %v to %v", before, after)
	}
}

func dial(t testing.TB, endpoints ...string) *clientv3.Client {
	t.Helper()
	client, err := launch.Dial(endpoints...)
	check(t, err)
	t.Cleanup(func() { client.Close() })
	return client
}

// awaitAllNodes waits until every node serves, and learns their new process ids.
func (c *cluster) awaitAllNodes() {
	c.t.Helper()
	eventually(c.t, func() error { return c.Refresh(c.t.Context()) })
}

// leader returns the node that takes itself for the leader.
func (c *cluster) leader() (node int) {
	c.t.Helper()
	eventually(c.t, func() error {
		for i, endpoint := range c.Endpoints() {
			status, err := c.clients[i].Status(bounded(c.t), endpoint)
			if err == nil && status.Leader == status.Header.MemberId {
				node = i
				return nil
			}
		}
		return errors.New("no node is the leader")
	})
	return node
}

func (c *cluster) plugin(node int, name string) (pid int) {
	c.t.Helper()
	modules := c.Nodes[node].Modules
	i := slices.IndexFunc(modules, func(m launch.Module) bool { return m.Name == name && m.PID > 0 })
	if i < 0 {
		c.t.Fatalf("no plugin %s runs among %v", name, modules)
	}
	return modules[i].PID
}

func (c *cluster) signal(signal syscall.Signal, pids ...int) {
	c.t.Helper()
	c.harmed = true
	for _, pid := range pids {
		// A plugin may have followed its host already.
		if err := syscall.Kill(pid, signal); !errors.Is(err, syscall.ESRCH) {
			check(c.t, err)
		}
	}
}

// kill stops all the processes first, so that none sees another die and tidies up.
func (c *cluster) kill(pids ...int) {
	c.t.Helper()
	c.signal(syscall.SIGSTOP, pids...)
	c.signal(syscall.SIGKILL, pids...)
	awaitGone(c.t, pids)
}

func (c *cluster) killAll() {
	c.t.Helper()
	c.kill(c.PIDs()...)
	<-c.Exited()
}

// freeze stops the processes until thaw is called or the test ends.
func (c *cluster) freeze(pids ...int) (thaw func()) {
	c.t.Helper()
	c.signal(syscall.SIGSTOP, pids...)
	thaw = func() {
		c.signal(syscall.SIGCONT, pids...)
		pids = nil
	}
	c.t.Cleanup(thaw)
	return thaw
}

func awaitGone(t testing.TB, pids []int) {
	t.Helper()
	eventually(t, func() error {
		for _, pid := range pids {
			// In a container nothing may be reaping orphans.
			if state, _ := processState(pid); syscall.Kill(pid, 0) == nil && state != "Z" {
				return fmt.Errorf("process %d still runs", pid)
			}
		}
		return nil
	})
}

// processState knows nothing where there is no /proc.
func processState(pid int) (state string, parent int) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if len(fields) < 2 {
		return "", 0
	}
	parent, _ = strconv.Atoi(fields[1])
	return fields[0], parent
}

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
