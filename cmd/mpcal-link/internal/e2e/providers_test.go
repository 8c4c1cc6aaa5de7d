//go:build unix

package e2e

import (
	"errors"
	"fmt"
	"strconv"
	"testing"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
)

type provider struct {
	name      string
	nodes     int
	listeners []string // for its peers
	// awaitsDeath is set if it serves again only once compose has confirmed the death.
	awaitsDeath bool
}

// providers are all those of TotalOrder.
var providers = []provider{
	{name: "raft", nodes: 3, listeners: []string{"network", "snapshots"}},
	{name: "pb", nodes: 3, listeners: []string{"network", "snapshots", "deaths"}, awaitsDeath: true},
	{name: "etcdraft", nodes: 3, listeners: []string{"network", "snapshots"}},
	{name: "streamlet", nodes: 4, listeners: []string{"network", "snapshots"}},
}

// A workload is clients at every node of a cluster.
type workload interface {
	// progress waits until each of the nodes has acknowledged some more changes.
	progress(nodes ...int)
	// verify stops the clients, and checks what they saw.
	verify(t *testing.T)
}

// consumers are all those of TotalOrder.
var consumers = []struct {
	name  string
	start func(*cluster) workload
}{
	{"kv", func(c *cluster) workload { return record(c) }},
	{"lock", func(c *cluster) workload { return contend(c) }},
}

func TestEveryProviderServesEveryConsumerAcrossARestart(t *testing.T) {
	for _, p := range providers {
		for _, consumer := range consumers {
			for _, form := range []string{"plugins", "fused"} {
				plan := launch.Plan{Composition: p.name + "+" + consumer.name, Nodes: p.nodes, Fuse: form == "fused"}
				t.Run(plan.Composition+"/"+form, func(t *testing.T) {
					t.Parallel()
					if !plan.Fuse || consumer.name == "lock" && p.name != "raft" {
						heavy(t)
					}
					c := composePlan(t, plan)
					wantProcesses(t, c)
					clients := consumer.start(c)
					clients.progress(c.allBut()...)
					p.restartLeader(c, clients)
					clients.progress(c.allBut()...)
					clients.verify(t)
				})
			}
		}
	}
}

// restartLeader kills every process of the leader's node, and returns once that node serves again.
func (p provider) restartLeader(c *cluster, clients workload) {
	leader := c.reportedLeader(p.name)
	killed := c.Nodes[leader]
	if p.awaitsDeath {
		c.kill(killed.PIDs()...)
	} else {
		thaw := c.freeze(c.PID()) // keeps the node down until the others have moved on
		c.kill(killed.PIDs()...)
		clients.progress(c.allBut(leader)...)
		thaw()
	}
	c.awaitAllNodes()
	if c.Nodes[leader].PID == killed.PID {
		c.t.Fatalf("node %d is still the process %d", killed.ID, killed.PID)
	}
}

// reportedLeader returns the node whose module takes itself for the leader, whatever the consumer.
func (c *cluster) reportedLeader(module string) (leader int) {
	c.t.Helper()
	eventually(c.t, func() error {
		err := c.Refresh(c.t.Context())
		for i, node := range c.Nodes {
			for _, m := range node.Modules {
				if err == nil && m.Name == module && m.Report["leader"] == strconv.Itoa(node.ID) {
					leader = i
					return nil
				}
			}
		}
		return errors.Join(err, fmt.Errorf("no node's %s reports itself as the leader", module))
	})
	return leader
}
