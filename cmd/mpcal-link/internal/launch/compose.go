package launch

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
)

// A Plan says which cluster to compose.
type Plan struct {
	Binary      string // mpcal-link
	Composition string
	Nodes       int // or 0 for the composition's default
	Fuse        bool
	Set         []string // for --set
	Record      string   // for --record, or ""
	Restore     string   // for --restore, or ""
	Dir         string   // for the data and the log; the same Dir resumes the same cluster
}

// DataDir returns the folder that compose is given as --data.
func (p Plan) DataDir() string { return filepath.Join(p.Dir, "data") }

// Cluster is a running `mpcal-link compose`.
type Cluster struct {
	*Process
	Plan  Plan
	Nodes []Node // as of the last successful Refresh
}

// Node is a node as `status --json` reports it.
type Node struct {
	ID      int      `json:"id"`
	Serving bool     `json:"serving"`
	Error   string   `json:"error"`
	Etcd    string   `json:"etcd"`
	Redis   string   `json:"redis"`
	Lock    string   `json:"lock"`
	HTTP    string   `json:"http"`
	PID     int      `json:"pid"`
	Modules []Module `json:"modules"`
}

// Module is one module of a node. If it is fused, its PID is the node's.
type Module struct {
	Name     string            `json:"name"`
	PID      int               `json:"pid"`
	Restarts int               `json:"restarts"`
	Report   map[string]string `json:"report"`
}

// Compose starts a cluster on free ports and waits until every node serves.
func Compose(ctx context.Context, plan Plan) (*Cluster, error) {
	args := []string{"compose", "--unchecked", "--port", "0", "--data", plan.DataDir(), "--fuse=" + strconv.FormatBool(plan.Fuse)}
	if plan.Nodes != 0 {
		args = append(args, "--nodes", strconv.Itoa(plan.Nodes))
	}
	for _, setting := range plan.Set {
		args = append(args, "--set", setting)
	}
	if plan.Record != "" {
		args = append(args, "--record", plan.Record)
	}
	if plan.Restore != "" {
		args, plan.Restore = append(args, "--restore", plan.Restore), "" // so that Cluster.Plan resumes
	}
	cmd := exec.Command(plan.Binary, append(args, "--", plan.Composition)...)
	process, err := Start(cmd, filepath.Join(plan.Dir, "compose.log"))
	if err != nil {
		return nil, err
	}
	c := &Cluster{Process: process, Plan: plan}
	if err := await(ctx, c.Refresh, process); err != nil {
		c.Stop()
		return nil, fmt.Errorf("cannot start %s: %w", plan.Composition, err)
	}
	return c, nil
}

// Refresh updates Nodes. It fails unless every node serves requests.
func (c *Cluster) Refresh(ctx context.Context) error {
	var complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, c.Plan.Binary, "status", "--json", "--data", c.Plan.DataDir())
	cmd.Stderr = &complaint
	output, err := cmd.Output()
	if err != nil {
		return fmt.Errorf("status: %w: %s", err, bytes.TrimSpace(complaint.Bytes()))
	}
	var status struct {
		Nodes []Node `json:"nodes"`
	}
	if err := json.Unmarshal(output, &status); err != nil {
		return fmt.Errorf("status: %w", err)
	}
	for _, node := range status.Nodes {
		if !node.Serving {
			return fmt.Errorf("node %d does not serve: %s", node.ID, node.Error)
		}
	}
	c.Nodes = status.Nodes
	return nil
}

// Endpoints returns the addresses of the nodes that serve etcd's API.
func (c *Cluster) Endpoints() []string {
	var endpoints []string
	for _, node := range c.Nodes {
		if node.Etcd != "" {
			endpoints = append(endpoints, node.Etcd)
		}
	}
	return endpoints
}

// PIDs returns the ids of compose, the hosts and the plugins.
func (c *Cluster) PIDs() []int {
	pids := []int{c.PID()}
	for _, node := range c.Nodes {
		pids = append(pids, node.PIDs()...)
	}
	return pids
}

// PIDs returns the ids of the node's host and plugins, of those that run.
func (n Node) PIDs() []int {
	var pids []int
	if n.PID > 0 {
		pids = append(pids, n.PID)
	}
	for _, module := range n.Modules {
		if module.PID > 0 && module.PID != n.PID {
			pids = append(pids, module.PID)
		}
	}
	return pids
}
