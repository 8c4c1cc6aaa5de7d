package host

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/mpcal-link/mpcal-link/link/internal/dashboard"
	"github.com/mpcal-link/mpcal-link/link/internal/health"
	"github.com/mpcal-link/mpcal-link/link/internal/layout"
	"github.com/mpcal-link/mpcal-link/link/internal/plan"
)

// page lets readers who ask together share one round of questions to the other nodes.
func (n *node) page() http.HandlerFunc {
	var rounds singleflight.Group
	return func(w http.ResponseWriter, request *http.Request) {
		view, _, _ := rounds.Do("", func() (any, error) { return n.view(context.WithoutCancel(request.Context())), nil })
		view.(dashboard.View).Write(w)
	}
}

func (n *node) view(ctx context.Context) dashboard.View {
	view := dashboard.View{At: time.Now(), TLS: n.Security.On(), Nodes: make([]health.Node, len(n.Nodes)), Certificates: n.Evidence}
	for i, link := range n.Plan.Links {
		shown := dashboard.Link{Name: n.Plan.LinkName(link), Provided: n.contract(link.Provider), Required: n.contract(link.Consumer), Assurance: "tested-only"}
		if _, certified := n.Evidence[shown.Name]; certified {
			shown.Assurance = "checked"
		} else if n.Plan.Unchecked {
			shown.Assurance = "unchecked"
		}
		shown.Events, shown.Bytes = n.gauges[i].traffic()
		view.Links = append(view.Links, shown)
	}
	if n.clientKeys != nil {
		view.Keys = append(view.Keys, dashboard.Key{Use: "clients", Expiry: n.clientKeys.Expiry()})
	}
	if n.peerKeys != nil {
		view.Keys = append(view.Keys, dashboard.Key{Use: "peers", Expiry: n.peerKeys.Expiry()})
	}
	var asking sync.WaitGroup
	for i := range view.Nodes {
		asking.Go(func() { view.Nodes[i] = n.statusOf(ctx, i+1) })
	}
	asking.Wait()
	view.Node = view.Nodes[n.Node-1]
	return view
}

func (n *node) contract(end plan.End) string {
	port := n.Plan.Modules[end.Module].Description.Ports[end.Port]
	return fmt.Sprintf("%s version %d", port.Contract, port.Version)
}

// statusOf keeps this node's own idea of where a node is, so that an answer cannot point a reader elsewhere.
func (n *node) statusOf(ctx context.Context, id int) health.Node {
	if id == n.Node {
		return n.status(ctx)
	}
	address := n.Nodes[id-1][layout.HTTP]
	answer, err := n.hosts.Ask(ctx, address)
	if err == nil && (answer.Cluster != n.Cluster || answer.ID != id) {
		err = fmt.Errorf("%s is not node %d of this cluster", address, id)
	}
	if err != nil {
		answer = health.Node{ID: id, Error: err.Error()}
	}
	answer.HTTP, answer.Clients = address, n.Clients(id)
	return answer
}
