//go:build unix

package e2e

import (
	"context"
	"errors"
	"slices"
	"syscall"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
)

// A cluster is a composition under test. Nodes are counted from 0, as in Nodes.
type cluster struct {
	*launch.Cluster
	t       testing.TB
	clients []*clientv3.Client // each talks to one node only
	started []int              // the process ids at the start of this run
	harmed  bool               // the test has killed or frozen part of this run
}

func compose(t testing.TB, nodes int) *cluster {
	t.Helper()
	return composePlan(t, launch.Plan{Composition: "raft+kv", Nodes: nodes})
}

// composePlan fills in the plan's binary and folder.
func composePlan(t testing.TB, plan launch.Plan) *cluster {
	t.Helper()
	c := &cluster{t: t}
	plan.Binary, plan.Dir = binary(t), t.TempDir()
	c.start(plan)
	t.Cleanup(c.finish)
	return c
}

func (c *cluster) start(plan launch.Plan) {
	c.t.Helper()
	c.launch(plan)
	c.clients, c.harmed = nil, false
	if plan.Nodes != 0 && len(c.Nodes) != plan.Nodes {
		c.Stop()
		c.t.Fatalf("status lists the nodes %v, want %d", c.Nodes, plan.Nodes)
	}
	for _, endpoint := range c.Endpoints() {
		c.clients = append(c.clients, dial(c.t, endpoint))
	}
}

// launch starts a cluster that need not serve etcd's API.
func (c *cluster) launch(plan launch.Plan) {
	c.t.Helper()
	started, err := launch.Compose(context.Background(), plan)
	check(c.t, err)
	c.Cluster, c.started = started, started.PIDs()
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
	wantCleanLog(c.t, c.Process)
}

func (c *cluster) wantNoRestarts() {
	if err := c.Refresh(context.Background()); err != nil {
		c.t.Errorf("at the end of the test: %v", err)
	} else if after := c.PIDs(); !slices.Equal(c.started, after) {
		c.t.Errorf("a process was restarted without cause: the ids went from %v to %v", c.started, after)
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

// allBut lists the nodes, leaving out the given ones.
func (c *cluster) allBut(without ...int) (nodes []int) {
	for node := range c.Nodes {
		if !slices.Contains(without, node) {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

func (c *cluster) leader() (node int) {
	c.t.Helper()
	return leaderAmong(c.t, c.clients)
}

// leaderAmong waits for a node that takes itself for the leader, since its status may lag.
func leaderAmong(t testing.TB, clients []*clientv3.Client) (node int) {
	t.Helper()
	eventually(t, func() error {
		for i, client := range clients {
			status, err := client.Status(bounded(t), client.Endpoints()[0])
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

func (c *cluster) kill(pids ...int) {
	c.t.Helper()
	c.harmed = true
	kill(c.t, pids)
}

func (c *cluster) killAll() {
	c.t.Helper()
	c.kill(c.PIDs()...)
	<-c.Exited()
}

// freeze stops the processes until thaw is called or the test ends.
func (c *cluster) freeze(pids ...int) (thaw func()) {
	c.t.Helper()
	c.harmed = true
	signal(c.t, syscall.SIGSTOP, pids)
	thaw = func() {
		signal(c.t, syscall.SIGCONT, pids)
		pids = nil
	}
	c.t.Cleanup(thaw)
	return thaw
}
