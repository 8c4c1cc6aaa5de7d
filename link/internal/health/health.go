// Package health is what a node's host says about itself over HTTP, and how to ask it.
//
// A node serves if each of its modules passes its probe now, so a live process without a quorum does not.
package health

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"time"
)

// Path is the route on each node's http listener.
const Path = "/status"

// ProbeLimit is how long a host waits for its modules to start and to pass their probes.
const ProbeLimit = 2 * time.Second

const askLimit = ProbeLimit + time.Second

// Node is one host's answer.
type Node struct {
	Composition string            `json:"composition"`
	Cluster     uint64            `json:"cluster,string"`
	ID          int               `json:"id"`
	Serving     bool              `json:"serving"`
	Error       string            `json:"error,omitempty"`
	HTTP        string            `json:"http"`
	Clients     map[string]string `json:"clients"`
	PID         int               `json:"pid"`
	Unchecked   bool              `json:"unchecked"`
	Modules     []Module          `json:"modules"`
	Generation  int64             `json:"generation"`
	Role        string            `json:"role,omitempty"`
	Applied     *int64            `json:"applied,omitempty"` // nil if no link counts
	Warnings    []string          `json:"warnings,omitempty"`
}

// Restarts adds up those of the node's modules.
func (n Node) Restarts() (sum int) {
	for _, module := range n.Modules {
		sum += module.Restarts
	}
	return sum
}

// Module is one plugin of a node.
type Module struct {
	Name      string            `json:"name"`
	PID       int               `json:"pid"`       // 0 while it is down
	Assurance string            `json:"assurance"` // "checked", "tested-only" or "unchecked"
	Build     string            `json:"build"`     // the hash of its spec, or "" if it has none
	Restarts  int               `json:"restarts"`
	Report    map[string]string `json:"report"`
}

// Ask questions the host at HOST:PORT.
func (c Client) Ask(ctx context.Context, address string) (Node, error) {
	var node Node
	err := c.call(ctx, http.MethodGet, address, Path, nil, func(_ int, answer io.Reader) error {
		if json.NewDecoder(answer).Decode(&node) != nil || node.Cluster == 0 {
			return notANode(address)
		}
		return nil
	})
	if err != nil {
		return Node{}, err
	}
	return node, nil
}
