package distkv

import (
	"context"
	"strconv"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/modules/distkv/internal/etcdapi"
)

// serveEtcd is the front end that module.toml names for etcd's v3 API.
func serveEtcd(ctx context.Context, clients *core.Clients) error {
	node := etcdapi.Node{
		Call:     clients.Call,
		DiskFull: clients.DiskFull,
		ID:       clients.Node(),
		Cluster:  clients.Cluster(),
		TLS:      clients.TLS(),
		Dir:      clients.Dir(),
		Leader:   func() uint64 { return reportedNumber(clients, "leader") },
		Term:     func() uint64 { return reportedNumber(clients, "term") },
	}
	for id := 1; id <= clients.Nodes(); id++ {
		node.Addresses = append(node.Addresses, clients.Address(id))
	}
	server := etcdapi.NewServer(node)
	clients.Ready(server.Probe)
	return server.Serve(ctx, clients.Listener())
}

// reportedNumber is 0 for a field that no module on this node reports.
func reportedNumber(clients *core.Clients, field string) uint64 {
	number, _ := strconv.ParseUint(clients.Status(field), 10, 64)
	return number
}
