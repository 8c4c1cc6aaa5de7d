package resource_test

import (
	"context"
	"net"
	"path/filepath"
	"testing"

	"github.com/rs/zerolog"

	"github.com/mpcal-link/mpcal-link/core/internal/resource"
)

// network is the sockets of three nodes, which stay bound while a node is down, as under a host.
type network struct {
	t             *testing.T
	sockets       []*net.TCPListener
	addresses     []string
	dirs          []string
	generations   [3]int64
	storesNothing bool
}

func newNetwork(t *testing.T) *network {
	n := &network{t: t}
	for range 3 {
		socket, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		must(t, err)
		t.Cleanup(func() { socket.Close() })
		n.dirs = append(n.dirs, t.TempDir())
		n.sockets, n.addresses = append(n.sockets, socket), append(n.addresses, socket.Addr().String())
	}
	return n
}

func (n *network) roster(node int) (*resource.Roster, error) {
	if n.storesNothing {
		return nil, nil
	}
	return resource.OpenRoster(filepath.Join(n.dirs[node-1], "roster"), node, len(n.dirs), n.generations[node-1])
}

func (n *network) peers(node int) resource.Peers {
	file, err := n.sockets[node-1].File()
	must(n.t, err)
	defer file.Close()
	listener, err := net.FileListener(file)
	must(n.t, err)
	roster, err := n.roster(node)
	must(n.t, err)
	return resource.Peers{
		Cluster: 7, Node: node, Generation: n.generations[node-1], Addresses: n.addresses, Listener: listener, Dial: dial, Roster: roster, Log: zerolog.Nop(),
	}
}

func dial(ctx context.Context, address string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "tcp", address)
}

// background runs serve until stop is called or the test ends.
func background(t *testing.T, serve func(context.Context) error) (stop func(), ended chan error) {
	ctx, cancel := context.WithCancel(context.Background())
	stopped, ended := make(chan struct{}), make(chan error, 1)
	go func() {
		defer close(stopped)
		ended <- serve(ctx)
	}()
	stop = func() { cancel(); <-stopped }
	t.Cleanup(stop)
	return stop, ended
}
