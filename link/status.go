package link

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/mpcal-link/mpcal-link/internal/secure"
	"github.com/mpcal-link/mpcal-link/link/internal/datadir"
	"github.com/mpcal-link/mpcal-link/link/internal/health"
	"github.com/mpcal-link/mpcal-link/link/internal/layout"
)

// Target says which cluster Status or Failover is about. With neither field, it is the one that runs under ./mpcal-link-data.
type Target struct {
	Data      string   // its data folder
	Endpoints []string // or its nodes' http addresses
	// TLS is for a cluster that has it. One that is found by its folder needs none: its node's own files are used.
	TLS TLS
}

// Status asks each node, at once, to show that it serves requests. It takes 3 seconds at most.
// A cluster that is stopped or unreachable is an answer, not an error.
func Status(ctx context.Context, target Target) (*Health, error) {
	h, err := locate(target)
	if err != nil {
		return nil, err
	}
	if h.ask(ctx); len(target.Endpoints) == 0 {
		return h, nil
	}
	answered := slices.DeleteFunc(slices.Clone(h.nodes), func(node health.Node) bool { return node.Cluster == 0 })
	for _, node := range answered {
		if node.Cluster != answered[0].Cluster {
			return nil, fmt.Errorf("--endpoints: %s and %s belong to different clusters", answered[0].HTTP, node.HTTP)
		}
		h.composition = node.Composition
	}
	return h, nil
}

// locate returns what is known of the target's nodes before they are asked.
func locate(target Target) (*Health, error) {
	config, err := secure.ForCommand(secure.Files(target.TLS), target.Endpoints)
	if err != nil {
		return nil, err
	}
	hosts := health.Client{TLS: config}
	if len(target.Endpoints) > 0 {
		return locateAt(target.Endpoints, hosts)
	}
	folder := target.Data
	if folder == "" {
		if folder, err = findRunning(); err != nil {
			return nil, err
		}
		if folder == "" {
			return &Health{problem: "no cluster is running under ./" + defaultRoot + "; name one with --data or --endpoints"}, nil
		}
	}
	identity, nodes, err := datadir.Look(folder)
	if err != nil {
		return nil, err
	}
	if config == nil && len(nodes) > 0 {
		if hosts, err = health.NodeClient(datadir.LastRun(folder).PeerTLS); err != nil {
			return nil, fmt.Errorf("%w; pass --cacert, --cert and --key", err)
		}
	}
	h := &Health{composition: identity.Composition, hosts: hosts}
	if len(nodes) == 0 {
		h.problem = "no cluster is running in " + folder
	}
	for _, node := range nodes {
		h.nodes = append(h.nodes, health.Node{ID: node.ID, Cluster: identity.Cluster, HTTP: node.HTTP, Clients: node.Clients})
	}
	return h, nil
}

func locateAt(endpoints []string, hosts health.Client) (*Health, error) {
	h := &Health{hosts: hosts}
	for _, endpoint := range endpoints {
		address, err := secure.Address(endpoint, layout.HTTP)
		if err != nil {
			return nil, err
		}
		h.nodes = append(h.nodes, health.Node{HTTP: address})
	}
	return h, nil
}

// ask replaces what is known of each node with its own answer.
func (h *Health) ask(ctx context.Context) {
	var questions sync.WaitGroup
	for i := range h.nodes {
		node := &h.nodes[i]
		questions.Go(func() {
			switch answer, err := h.hosts.Ask(ctx, node.HTTP); {
			case err != nil:
				node.Error = err.Error()
			case node.Cluster != 0 && answer.Cluster != node.Cluster:
				node.Error = node.HTTP + " belongs to another cluster"
			default:
				*node = answer
			}
		})
	}
	questions.Wait()
}

// findRunning returns the folder under the default root in which a cluster runs, or "".
func findRunning() (string, error) {
	entries, err := os.ReadDir(defaultRoot)
	if err != nil && !os.IsNotExist(err) {
		return "", err
	}
	var found string
	var cluster uint64
	for _, entry := range entries {
		folder := filepath.Join(defaultRoot, entry.Name())
		identity, nodes, _ := datadir.Look(folder) // anything else in there is not running
		switch {
		case len(nodes) == 0:
		case found == "":
			found, cluster = folder, identity.Cluster
		case identity.Cluster != cluster:
			return "", fmt.Errorf("clusters are running in both %s and %s; choose one with --data", found, folder)
		}
	}
	return found, nil
}
