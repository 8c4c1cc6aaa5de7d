package host

import (
	"crypto/tls"
	"net"
	"net/http"

	"github.com/mpcal-link/mpcal-link/internal/secure"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// Security is a cluster's TLS. There is none for clients without some between nodes.
type Security struct {
	Clients, Peers secure.Files
	Hosts          []string // at which nodes dial each other
}

// On reports whether there is any.
func (s Security) On() bool { return s.Peers.Cert != "" }

func (s Security) message() *pluginv1.TLS {
	if !s.On() {
		return nil
	}
	files := func(f secure.Files) *pluginv1.KeyFiles {
		if f.Cert == "" {
			return nil
		}
		return &pluginv1.KeyFiles{Cert: f.Cert, Key: f.Key, Ca: f.CA}
	}
	return &pluginv1.TLS{Clients: files(s.Clients), Peers: files(s.Peers), NodeHosts: s.Hosts}
}

// loadKeys leaves nil those that the cluster does not have.
func (n *node) loadKeys() (err error) {
	if !n.Security.On() {
		return nil
	}
	if n.peerKeys, err = secure.Load(n.Security.Peers); err != nil {
		return err
	}
	if n.hosts.TLS = n.peerKeys.NodeClient(); n.Security.Clients.Cert != "" {
		n.clientKeys, err = secure.Load(n.Security.Clients)
	}
	return err
}

func (n *node) secure(listener net.Listener) net.Listener {
	if !n.Security.On() {
		return listener
	}
	return tls.NewListener(listener, secure.Endpoint(n.clientKeys, n.peerKeys, n.Security.Hosts))
}

// forTrusted asks for a client's or a node's certificate, if the cluster has TLS.
func (n *node) forTrusted(route http.HandlerFunc) http.HandlerFunc {
	return guard(route, "this needs a certificate that --trusted-ca-file or --peer-trusted-ca-file vouches for; pass --cert and --key",
		func(state *tls.ConnectionState) bool { return len(state.VerifiedChains) > 0 })
}

// forClients asks for a certificate if clients must show one.
func (n *node) forClients(route http.HandlerFunc) http.HandlerFunc {
	if n.Security.Clients.CA == "" {
		return route
	}
	return n.forTrusted(route)
}

// forNodes asks for a node's certificate, if the cluster has TLS.
func (n *node) forNodes(route http.HandlerFunc) http.HandlerFunc {
	return guard(route, "this is for nodes only", func(state *tls.ConnectionState) bool { return n.peerKeys.IsNode(state, n.Security.Hosts) })
}

func guard(route http.HandlerFunc, refusal string, admits func(*tls.ConnectionState) bool) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		if request.TLS != nil && !admits(request.TLS) {
			http.Error(w, refusal, http.StatusForbidden)
			return
		}
		route(w, request)
	}
}
