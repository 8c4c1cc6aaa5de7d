package driver

import (
	"context"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/jsonapi"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// JSONTerms evaluates what the manifest says of a stock front end, and places the processes that read its requests.
// The probe may be absent.
type JSONTerms func(*Cluster) (accepts, probe value.Value, readers []Placement)

// WithJSON returns p with the stock front end on a binding.
func (p Program) WithJSON(binding string, terms JSONTerms) Program {
	configure := p.Configure
	p.Configure = func(c *Cluster) func(*Node) {
		start := configure(c)
		accepts, probe, _ := terms(c)
		if err := (&jsonapi.Server{Accepts: accepts, Probe: probe}).Check(); err != nil {
			value.Fail("the binding of %s in module.toml: %v", binding, err)
		}
		return start
	}
	p.Bindings = slices.Clone(p.Bindings)
	at := slices.IndexFunc(p.Bindings, func(b Binding) bool { return b.Name == binding })
	p.Bindings[at].Frontend = func(ctx context.Context, h *Handle) error { return p.serveJSON(ctx, h.clients, terms) }
	return p
}

// serveJSON evaluates the terms afresh, so that it shares nothing with the goroutine that runs the steps.
func (p Program) serveJSON(ctx context.Context, clients *Clients, terms JSONTerms) error {
	cluster, _, err := p.configure(clients.Host.Count, clients.Host.Cluster, clients.Host.Settings)
	if err != nil {
		return err
	}
	accepts, request, readers := terms(cluster)
	server := &jsonapi.Server{Accepts: accepts, Probe: request, DiskFull: clients.Disk.Full}
	if slices.ContainsFunc(readers, func(p Placement) bool { return !p[clients.Host.ID].Absent() }) {
		server.Call = clients.Requests.Call
	}
	var probe func(context.Context) error
	if server.Call != nil && !request.Absent() {
		probe = func(ctx context.Context) error {
			_, err := server.Call(ctx, request)
			return err
		}
	}
	clients.Door.Refusal.Store(new(jsonapi.TooManyConnections))
	clients.Started <- probe
	return server.Serve(ctx, clients.Door)
}
