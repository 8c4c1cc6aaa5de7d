package secure

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"slices"
	"strings"
	"time"
)

// nodeProtocol is offered by a node that dials, so that a host's endpoint shows it the peer certificate.
const nodeProtocol = "mpcal-link-node"

// Host returns the part of HOST:PORT that a certificate names.
func Host(address string) string {
	host, _, _ := net.SplitHostPort(address)
	host, _, _ = strings.Cut(host, "%")
	return host
}

// Client is for a program that dials. Without Files.CA it trusts the system's authorities.
func (k *Keys) Client() *tls.Config {
	return &tls.Config{
		RootCAs:              k.pool,
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return k.current(), nil },
	}
}

// Server is for a listener. With Files.CA it admits only those whom that vouches for.
func (k *Keys) Server() *tls.Config {
	config := &tls.Config{
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return k.current(), nil },
		// gRPC offers only h2, and insists on it. Whoever offers both is talking to a front end that may know only the first.
		NextProtos: []string{"http/1.1", "h2"},
	}
	if k.pool != nil {
		config.ClientCAs, config.ClientAuth = k.pool, tls.RequireAndVerifyClientCert
	}
	return config
}

// NodeClient is for a node that dials another.
func (k *Keys) NodeClient() *tls.Config {
	config := k.Client()
	config.MinVersion, config.NextProtos = tls.VersionTLS13, []string{nodeProtocol, "http/1.1"}
	return config
}

// NodeServer is for a listener that only nodes may dial. A certificate must name one of their hosts,
// so that a client's does not do even if one authority signs both.
func (k *Keys) NodeServer(hosts []string) *tls.Config {
	config := k.Server()
	config.MinVersion, config.SessionTicketsDisabled = tls.VersionTLS13, true
	config.VerifyConnection = func(state tls.ConnectionState) error {
		if !namesAny(state.PeerCertificates, hosts) {
			return errors.New("its certificate names no node of this cluster")
		}
		return nil
	}
	return config
}

// IsNode reports whether NodeServer would admit the other end of a connection.
func (k *Keys) IsNode(state *tls.ConnectionState, hosts []string) bool {
	return namesAny(state.PeerCertificates, hosts) && k.verify(state.PeerCertificates, x509.ExtKeyUsageClientAuth) == nil
}

func namesAny(chain []*x509.Certificate, hosts []string) bool {
	return len(chain) > 0 && slices.ContainsFunc(hosts, func(host string) bool { return chain[0].VerifyHostname(host) == nil })
}

// Endpoint is for a host's own listener, which nodes, operators and probes share. It verifies any certificate
// that it is shown, and leaves it to each route to ask for one. clients may be nil.
func Endpoint(clients, peers *Keys, hosts []string) *tls.Config {
	forNodes, config := peers.NodeServer(hosts), cmp.Or(clients, peers).Server()
	config.NextProtos = []string{"http/1.1"}
	config.ClientCAs, config.ClientAuth = peers.pool.Clone(), tls.VerifyClientCertIfGiven
	if clients != nil {
		config.ClientCAs.AppendCertsFromPEM(clients.authorities)
	}
	config.GetConfigForClient = func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
		if slices.Contains(hello.SupportedProtos, nodeProtocol) {
			return forNodes, nil
		}
		return nil, nil
	}
	return config
}

// handshakeLimit is how long one who connects may take to show who it is.
const handshakeLimit = 10 * time.Second

// Listen puts TLS on a listener, and hangs up on whoever does not finish the handshake in time.
func Listen(inner net.Listener, config *tls.Config) net.Listener { return listener{inner, config} }

type listener struct {
	net.Listener
	config *tls.Config
}

func (l listener) Accept() (net.Conn, error) {
	plain, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	conn := tls.Server(plain, l.config)
	go func() {
		ctx, cancel := context.WithTimeout(context.Background(), handshakeLimit)
		defer cancel()
		_ = conn.HandshakeContext(ctx) // each Read and Write gives the same error
	}()
	return conn, nil
}
