package plug

import (
	"context"
	"crypto/tls"
	"net"
	"time"

	"golang.org/x/net/netutil"

	"github.com/mpcal-link/mpcal-link/internal/brisk"
	"github.com/mpcal-link/mpcal-link/internal/secure"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// unacknowledgedLimit is how long a dialled connection outlasts a peer that has gone silent.
const unacknowledgedLimit = 10 * time.Second

// maxPeerConnections is far more than nodes make. One beyond it waits to be accepted.
const maxPeerConnections = 1024

func loadKeys(files *pluginv1.KeyFiles) (*secure.Keys, error) {
	if files == nil {
		return nil, nil
	}
	return secure.Load(secure.Files{Cert: files.Cert, Key: files.Key, CA: files.Ca})
}

// secureListeners bounds the peers' sockets and puts TLS on all, so that no module or front end has to.
func (n *Node) secureListeners(listeners []Listener, settings *pluginv1.TLS) error {
	clients, err := loadKeys(settings.GetClients())
	if err != nil {
		return err
	}
	peers, err := loadKeys(settings.GetPeers())
	if err != nil {
		return err
	}
	if n.ClientTLS = clients != nil; peers != nil {
		n.dialling = peers.NodeClient()
	}
	for _, l := range listeners {
		if !l.Clients {
			n.listeners[l.Name] = netutil.LimitListener(n.listeners[l.Name], maxPeerConnections)
		}
		switch socket := n.listeners[l.Name]; {
		case l.Clients && clients != nil:
			n.listeners[l.Name] = secure.Listen(socket, clients.Server())
		case !l.Clients && peers != nil:
			n.listeners[l.Name] = secure.Listen(socket, peers.NodeServer(settings.NodeHosts))
		}
	}
	return nil
}

// Dial connects to a peer listener at an Address, with mutual TLS if the cluster has that.
// ctx bounds the connecting, and not the connection.
func (n *Node) Dial(ctx context.Context, address string) (net.Conn, error) {
	dialer := &net.Dialer{Control: limitUnacknowledged}
	if n.dialling == nil {
		conn, err := dialer.DialContext(ctx, "tcp", address)
		return brisk.Conn(conn), err
	}
	return (&tls.Dialer{NetDialer: dialer, Config: n.dialling}).DialContext(ctx, "tcp", address)
}
