package link

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/mpcal-link/mpcal-link/internal/secure"
	"github.com/mpcal-link/mpcal-link/link/internal/health"
	"github.com/mpcal-link/mpcal-link/link/internal/layout"
)

// ownKeyFile is in the data folder of a cluster that has TLS for clients, and needs no certificate from the user for its nodes.
const ownKeyFile = "peer.pem"

// TLS names PEM files. The zero value is no TLS.
type TLS struct {
	// Cert and Key are what this end shows.
	Cert, Key string
	// CA holds the authorities that may sign the other end's certificate. A listener that has one insists on a certificate.
	CA string
}

// checkTLS finds all that can be wrong with the key files before anything is stored.
func (c *cluster) checkTLS() (err error) {
	o, security := c.options, &c.config.Security
	switch clients, peers := o.ClientTLS, o.PeerTLS; {
	case clients == TLS{} && peers == TLS{}:
		return nil
	case clients != TLS{} && (clients.Cert == "" || clients.Key == ""):
		return errors.New("TLS for clients needs both --cert-file and --key-file")
	case peers != TLS{} && (peers.Cert == "" || peers.Key == "" || peers.CA == ""):
		return errors.New("TLS between nodes needs all of --peer-cert-file, --peer-key-file and --peer-trusted-ca-file")
	case peers == TLS{} && c.file != nil && o.Nodes > 1:
		return errors.New("--cert-file with --cluster needs --peer-cert-file, --peer-key-file and --peer-trusted-ca-file too, " +
			"since whoever can pass for a node can read and write all data")
	}
	for _, module := range c.config.Plan.Modules {
		if !module.Description.ObeysTls {
			return fmt.Errorf("the plugin of %s would listen without TLS; build it again with this mpcal-link", module.Name())
		}
	}
	if security.Clients, _, err = o.ClientTLS.load(); err != nil {
		return fmt.Errorf("TLS for clients: %w", err)
	}
	var peers *secure.Keys
	if security.Peers, peers, err = o.PeerTLS.load(); err == nil && o.PeerTLS != (TLS{}) {
		err = peers.CheckNode(c.nodeHosts(o.Node))
	}
	if err != nil {
		return fmt.Errorf("TLS between nodes: %w", err)
	}
	return nil
}

// load also makes the paths absolute, for those who read them from another folder.
func (t TLS) load() (files secure.Files, keys *secure.Keys, err error) {
	files = secure.Files(t)
	if keys, err = secure.Load(files); err != nil {
		return files, nil, err
	}
	for _, path := range []*string{&files.Cert, &files.Key, &files.CA} {
		if *path != "" && err == nil {
			*path, err = filepath.Abs(*path)
		}
	}
	return files, keys, errors.Join(err, keys.CheckDates())
}

// nodeHosts lists the hosts at which nodes dial one node, or any node if it is 0.
func (c *cluster) nodeHosts(node int) (hosts []string) {
	if c.file == nil {
		return []string{layout.Loopback}
	}
	for i, addresses := range c.file.Addresses() {
		for _, key := range c.config.Keys.All[len(c.config.Keys.Clients):] {
			if node == 0 || node == i+1 {
				hosts = append(hosts, secure.Host(addresses[key]))
			}
		}
	}
	slices.Sort(hosts)
	return slices.Compact(hosts)
}

// dialAsNode has compose reach hosts as they reach each other.
func (c *cluster) dialAsNode() (err error) {
	c.config.Security.Hosts = c.nodeHosts(0)
	c.caller, err = health.NodeClient(c.config.Security.Peers)
	return err
}

// makeOwnKey sees to it that TLS for clients is never bypassed by way of a peer listener or the http one.
func (c *cluster) makeOwnKey() (err error) {
	security := &c.config.Security
	if security.On() || security.Clients.Cert == "" && !c.options.sealed {
		return nil
	}
	if security.Peers, err = secure.WriteOwn(filepath.Join(c.config.Data, ownKeyFile), c.nodeHosts(0)); err != nil {
		return fmt.Errorf("cannot write in the data folder: %w", err)
	}
	if c.options.sealed {
		security.Clients = security.Peers
	}
	return c.dialAsNode()
}

// checkExposure refuses what would listen beyond loopback unprotected, unless the options allow it. It notes what they do.
func (c *cluster) checkExposure() error {
	o, keys := c.options, c.config.Keys
	for _, key := range c.layout.Exposed {
		address := c.layout.Nodes[o.Node-1][key]
		covered, flags := o.PeerTLS != TLS{} || o.ClientTLS != TLS{}, "--peer-cert-file, --peer-key-file and --peer-trusted-ca-file"
		if slices.Contains(keys.Clients, key) {
			covered, flags = o.ClientTLS != TLS{}, "--cert-file and --key-file"
		}
		switch datagrams := slices.Contains(keys.Datagrams, key); {
		case datagrams && !o.AllowUDP:
			return fmt.Errorf("%s would take UDP packets beyond loopback, on %s, and TLS does not cover those: anyone who can reach it can pass for a node; "+
				"on a private network, pass --allow-udp", key, address)
		case !covered && !o.AllowPlaintext:
			return fmt.Errorf("%s would listen beyond loopback, on %s, without TLS; pass %s, or on a private network --allow-plaintext", key, address, flags)
		case datagrams || !covered:
			c.unprotected = append(c.unprotected, address)
		}
	}
	return nil
}

// secured says what TLS covers, if anything.
func (c *cluster) secured() string {
	security := c.config.Security
	if !security.On() {
		return ""
	}
	clients := "clients are without it"
	switch {
	case security.Clients.CA != "":
		clients = "clients must show a certificate"
	case security.Clients.Cert != "":
		clients = "clients need no certificate"
	}
	return "tls     mutual between nodes; " + clients + "\n"
}
