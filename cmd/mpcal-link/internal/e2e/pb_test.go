//go:build unix

package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
)

func newPBFleet(t *testing.T) *fleet { return newFleetOf(t, 3, "pb", "network", "deaths", "snapshots") }

// inLine fails unless the nodes are the whole in-sync set, and each of them leads or could.
func inLine(nodes []launch.Node) error {
	var ids []string
	for _, node := range nodes {
		ids = append(ids, fmt.Sprint(node.ID))
	}
	for _, node := range nodes {
		i := slices.IndexFunc(node.Modules, func(m launch.Module) bool { return m.Name == "pb" })
		if i < 0 {
			return fmt.Errorf("a node does not answer: %s", node.Error)
		}
		report := node.Modules[i].Report
		if report["role"] != "leader" && report["role"] != "backup" || report["members"] != "{"+strings.Join(ids, ", ")+"}" {
			return fmt.Errorf("node %d reports %v", node.ID, report)
		}
	}
	return nil
}

func (f *fleet) awaitLine(nodes ...int) {
	f.t.Helper()
	eventually(f.t, func() error {
		report, _ := f.status(nodes...)
		return inLine(report)
	})
}

func (c *cluster) awaitLine() {
	c.t.Helper()
	eventually(c.t, func() error {
		if err := c.Refresh(c.t.Context()); err != nil {
			return err
		}
		return inLine(c.Nodes)
	})
}

// wantWaiting gives the nodes twenty heartbeats' time to answer a read or a write, which they must not.
func wantWaiting(t *testing.T, clients ...*clientv3.Client) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
	defer cancel()
	answers := make(chan error)
	for _, client := range clients {
		go func() { _, err := client.Get(ctx, "k"); answers <- err }()
		go func() { _, err := client.Put(ctx, "unanswered", "v"); answers <- err }()
	}
	for range 2 * len(clients) {
		if <-answers == nil {
			t.Error("a node that should wait has answered")
		}
	}
}

func wantFailover(t *testing.T, wantStatus int, wantText string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(bounded(t), binary(t), append([]string{"failover"}, args...)...)
	cmd.Dir = t.TempDir()
	if wantExit(t, cmd, wantStatus, wantText); t.Failed() {
		t.FailNow()
	}
}

func TestPBHistoriesAreLinearizable(t *testing.T) {
	t.Parallel()
	for _, scenario := range []struct {
		name  string
		fault func(c *cluster, h *history, leader int)
	}{
		{"each leader's plugin killed in turn", func(c *cluster, h *history, _ int) {
			for range c.Nodes {
				c.awaitLine()
				c.kill(c.plugin(c.leader(), "pb"))
				h.progress(0, 1, 2)
			}
		}},
		{"all but one killed", func(c *cluster, _ *history, _ int) { c.kill(c.plugin(0, "pb"), c.plugin(1, "pb")) }},
		{"a living leader declared dead", func(c *cluster, _ *history, leader int) {
			c.harmed = true
			wantFailover(c.t.(*testing.T), 0, "node 3 takes node 1 for dead", fmt.Sprint(leader+1), "--data", c.Plan.DataDir())
		}},
	} {
		t.Run(scenario.name, func(t *testing.T) {
			t.Parallel()
			heavy(t)
			c := composePlan(t, launch.Plan{Composition: "pb+kv", Nodes: 3})
			c.awaitLine()
			wantLinearizable(t, c, scenario.fault)
			c.awaitLine()
		})
	}
}

func TestPBKeepsAcknowledgedWritesThroughATotalCrash(t *testing.T) {
	t.Parallel()
	heavy(t)
	steps := t.TempDir()
	c := composePlan(t, launch.Plan{Composition: "pb+kv", Nodes: 3, Record: steps})
	if want := "needs   a perfect failure detector for pb"; !strings.Contains(c.Log(), want) {
		t.Errorf("compose does not say %q", want)
	}
	acknowledged := &ledger{revisions: map[string]int64{}}
	stop := acknowledged.load(c, 0)
	c.killAll()
	stop()
	acknowledged.resumeAndVerify(t, c)
	wantTrace(t, steps, 0, "ok: every recorded step fits")
}

func TestPBDroppedNodesCannotLeadAfterATotalCrash(t *testing.T) {
	t.Parallel()
	heavy(t)
	f := newPBFleet(t)
	f.start(0, 1, 2)
	f.awaitLine(0, 1, 2)
	put(t, f.client(0), "k", "on all")
	// Each compose confirms its own node's death as it stops, so no one runs failover.
	for node := range 2 {
		f.machines[node].compose.Stop()
		put(t, f.client(2), "k", fmt.Sprint("without ", node+1))
	}
	f.kill(2)

	f.start(0, 1) // a majority, with the first leader
	wantFailover(t, 0, "node 1 takes node 3 for dead", "3", f.endpointsFlag(0, 1, 2))
	wantWaiting(t, f.client(0), f.client(1))
	f.start(2)
	f.awaitLine(0, 1, 2)
	wantValue(t, f.client(0), "k", "without 2")
}

func TestPBWaitsForALostMachineUntilFailover(t *testing.T) {
	t.Parallel()
	heavy(t)
	f := newPBFleet(t)
	f.start(0, 1, 2)
	f.awaitLine(0, 1, 2)
	put(t, f.client(0), "k", "on all")
	f.kill(2) // and its compose, so that no parent is left to tell
	wantWaiting(t, f.client(0), f.client(1))
	// One node is told, and passes it on. A repeat must not end the life that is yet to begin.
	for range 2 {
		wantFailover(t, 0, "node 2 takes node 3 for dead", "3", f.endpointsFlag(1, 2))
	}
	// More entries than the window, and more bytes.
	const small, large = 300, 10
	for i := range small {
		put(t, f.client(i%2), numberedKey("small/", i), "v")
	}
	value := strings.Repeat("v", 1<<20)
	for i := range large {
		put(t, f.client(i%2), numberedKey("large/", i), value)
	}

	f.start(2)
	f.awaitLine(0, 1, 2)
	if log := f.machines[2].compose.Log(); strings.Contains(log, "declared dead") {
		t.Error("the failover ended a later life")
	}
	for node := range 2 {
		f.kill(node)
		wantFailover(t, 0, "node 3 takes", fmt.Sprint(node+1), f.endpointsFlag(0, 1, 2))
	}
	put(t, f.client(2), "k", "on the last")
	wantValue(t, f.client(2), numberedKey("large/", large-1), value)
	if count := get(t, f.client(2), "small/", clientv3.WithPrefix(), clientv3.WithCountOnly()).Count; count != small {
		t.Errorf("the node that rejoined has %d of %d keys", count, small)
	}
}

func TestPBReplacesItsLeaderButNotItsLastSurvivor(t *testing.T) {
	t.Parallel()
	heavy(t)
	f := newPBFleet(t)
	for _, m := range f.machines {
		m.flags = []string{"--set", "store-snapshot-bytes=5000", "--set", "patience=200ms"}
	}
	f.start(0, 1, 2)
	f.awaitLine(0, 1, 2)
	acknowledged := &ledger{revisions: map[string]int64{}}
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var writers sync.WaitGroup
	for i := range 8 {
		client := f.client(1 + i%2)
		writers.Go(func() { acknowledged.write(ctx, client, fmt.Sprint("writer", i, "/")) })
	}
	// Only a cut log leaves a blob with pb, so the replacement cannot do without a snapshot.
	eventually(t, func() error {
		for node := range f.machines {
			if f.keptSnapshot(node) == "" {
				return fmt.Errorf("node %d has no snapshot", node+1)
			}
		}
		return nil
	})

	f.machines[0].flags = append(f.machines[0].flags, "--replace", "1")
	f.kill(0) // no one confirms this death but the replacement
	check(t, os.RemoveAll(f.dataDir(0)))
	f.start(0)
	f.awaitLine(0, 1, 2)
	stop()
	writers.Wait()
	f.machines[2].compose.Stop()
	f.awaitLine(0, 1)
	f.machines[1].compose.Stop()
	acknowledged.verify(t, f.client(0))

	put(t, f.client(0), "k", "on the last")
	f.kill(0)
	check(t, os.RemoveAll(f.dataDir(0)))
	f.start(0, 1, 2)
	wantWaiting(t, f.client(0), f.client(1), f.client(2))
}

// cableApart puts a cable on every connection between a node and the others. It comes before start.
func (f *fleet) cableApart(node int) (setCut func(bool)) {
	shared, err := os.ReadFile(f.file())
	check(f.t, err)
	var cables []*cable
	for from, m := range f.machines {
		text := string(shared)
		for to, other := range f.machines {
			if (from == node) == (to == node) {
				continue
			}
			for _, address := range append([]string{other.http}, other.peers...) {
				c := newCable(f.t, address)
				cables, text = append(cables, c), strings.Replace(text, `"`+address+`"`, `"`+c.address()+`"`, 1)
			}
		}
		m.file = f.dataDir(from) + ".toml"
		check(f.t, os.WriteFile(m.file, []byte(text), 0o600))
	}
	return func(cut bool) {
		for _, c := range cables {
			c.setCut(cut)
		}
	}
}

func TestPBWaitsUnderAPartition(t *testing.T) {
	t.Parallel()
	heavy(t)
	f := newPBFleet(t)
	setCut := f.cableApart(0)
	f.start(0, 1, 2)
	f.awaitLine(0, 1, 2)
	setCut(true)
	wantWaiting(t, f.client(0), f.client(1), f.client(2))
	setCut(false)
	put(t, f.client(1), "k", "healed")

	setCut(true)
	wantFailover(t, 0, "node 2 takes node 1 for dead\nnode 3 takes node 1 for dead\n", "1", f.endpointsFlag(1, 2))
	put(t, f.client(1), "k", "without the old leader")
	wantWaiting(t, f.client(0)) // it still takes itself for the leader
	setCut(false)
	f.awaitLine(0, 1, 2)
	wantValue(t, f.client(0), "k", "without the old leader")
	if !strings.Contains(f.machines[0].compose.Log(), "declared dead") {
		t.Error("the old leader's log does not say why it restarted")
	}
}

func TestFailoverRefusesWhatItCannotDo(t *testing.T) {
	t.Parallel()
	heavy(t)
	f := newPBFleet(t)
	f.start(0, 1)
	raft := compose(t, 1)
	for _, c := range []struct {
		status int
		text   string
		args   []string
	}{
		{2, "takes the id of one node", nil},
		{2, `not "one"`, []string{"one"}},
		{2, "not both", []string{"1", "--data", f.dataDir(0), f.endpointsFlag(0)}},
		{2, "there is no node 4: the nodes are 1 to 3", []string{"4", f.endpointsFlag(0, 1)}},
		{2, "there is no node 0", []string{"0", f.endpointsFlag(0, 1)}},
		{2, "no node has ever heard from node 3", []string{"3", f.endpointsFlag(0, 1)}},
		{2, "no module of this cluster has a perfect failure detector", []string{"1", "--data", raft.Plan.DataDir()}},
		{1, "so node 1 is left alone", []string{"1", f.endpointsFlag(0)}},
		{1, "no other node answers", []string{"1", f.endpointsFlag(2)}},
		{1, "no other node answers", []string{"1"}},
	} {
		wantFailover(t, c.status, c.text, c.args...)
	}
	if strings.Contains(f.machines[0].compose.Log(), "declared dead") {
		t.Error("a refused failover ended a life")
	}
}
