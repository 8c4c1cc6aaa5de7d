// Package health is what a node's host says about itself over HTTP, and how to ask it.
//
// A node serves if each of its modules passes its probe now, so a live process without a quorum does not.
package health

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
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
}

// Module is one plugin of a node.
type Module struct {
	Name      string            `json:"name"`
	PID       int               `json:"pid"`       // 0 while it is down
	Assurance string            `json:"assurance"` // "checked", "tested-only" or "unchecked"
	Restarts  int               `json:"restarts"`
	Report    map[string]string `json:"report"`
}

// client goes straight to the address that it is given: through no proxy, and on to no other.
var client = &http.Client{
	Transport:     &http.Transport{DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// Ask questions the host at HOST:PORT.
func Ask(ctx context.Context, address string) (Node, error) {
	var node Node
	err := call(ctx, http.MethodGet, address, Path, nil, func(_ int, answer io.Reader) error {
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

func notANode(address string) error {
	return fmt.Errorf("%s is not the http address of a node", address)
}

func call(ctx context.Context, method, address, path string, body []byte, read func(code int, answer io.Reader) error) error {
	ctx, cancel := context.WithTimeout(ctx, askLimit)
	defer cancel()
	target := url.URL{Scheme: "http", Host: address, Path: path}
	request, err := http.NewRequestWithContext(ctx, method, target.String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := client.Do(request)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("no answer from %s within %v", address, askLimit)
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return fmt.Errorf("no answer from %s: %w", address, failure.Err)
	}
	if err != nil {
		return fmt.Errorf("%w, or its host has just died", notANode(address))
	}
	defer response.Body.Close()
	return read(response.StatusCode, io.LimitReader(response.Body, 1<<20))
}
