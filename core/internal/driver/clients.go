package driver

import (
	"context"
	"fmt"

	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
)

// Clients is what a front end is given.
type Clients struct {
	Host     *plug.Node
	Listener string
	Requests *resource.Requests
	Started  chan func(context.Context) error // takes the front end's probe, once
}

// Handle lets a public package pass Clients around without showing them.
type Handle struct{ clients *Clients }

// Unwrap returns what a Handle hides.
func Unwrap(h *Handle) *Clients { return h.clients }

// Front is a listener, and the front end that serves it.
type Front struct {
	Listener, Try string
	Frontend      func(context.Context, *Handle) error
}

func (b Binding) fronts() []Front {
	return append([]Front{{b.Listener, b.Try, b.Frontend}}, b.Also...)
}

func (n *Node) addFrontend(b Binding) {
	requests := resource.NewRequests(n.bell)
	n.addDevice(b, requests)
	for _, front := range b.fronts() {
		clients := &Clients{Host: n.plug, Listener: front.Listener, Requests: requests, Started: make(chan func(context.Context) error, 1)}
		n.fronts = append(n.fronts, clients)
		n.services = append(n.services, func(ctx context.Context) error {
			if err := front.Frontend(ctx, &Handle{clients}); err != nil && ctx.Err() == nil {
				return fmt.Errorf("front end %s: %w", front.Listener, err)
			}
			return nil
		})
	}
}

// announce tells the host that the module is ready, once all its front ends are.
func (n *Node) announce(ctx context.Context) error {
	var probes []func(context.Context) error
	for _, front := range n.fronts {
		select {
		case probe := <-front.Started:
			if probe != nil {
				probes = append(probes, probe)
			}
		case <-ctx.Done():
			return nil
		}
	}
	n.plug.Ready(func(ctx context.Context) error {
		for _, probe := range probes {
			if err := probe(ctx); err != nil {
				return err
			}
		}
		return nil
	})
	return nil
}
