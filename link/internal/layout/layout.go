// Package layout decides where each node listens, and binds the sockets of the nodes on this machine.
//
// Sockets are bound once, before anything is stored, and children inherit them. So a port that is taken
// is found at once, a free one cannot be lost to a race, and a restart keeps its address.
package layout

import (
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"syscall"

	"github.com/mpcal-link/mpcal-link/internal/cluster"
	"github.com/mpcal-link/mpcal-link/link/internal/plan"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// MaxNodes is the largest cluster.
const MaxNodes = cluster.MaxNodes

// Loopback is where a local cluster listens.
const Loopback = "127.0.0.1"

// HTTP is the key of the host's own listener.
const HTTP = "http"

// reserved names are keys that a node has already, in a cluster file or in the output of status.
var reserved = []string{HTTP, "id", "pid", "modules", "serving", "error", "role", "applied", "restarts", "generation", "warnings"}

// Key names a listener across a composition. Clients need not know which module serves them.
func Key(module plan.Module, listener *pluginv1.Listener) string {
	if listener.Clients {
		return listener.Name
	}
	return module.Name() + "-" + listener.Name
}

// Keys lists the listeners that every node has.
type Keys struct {
	Clients   []string
	All       []string // the clients' first
	Optional  []string // each module's client listeners but its first, so that a cluster file outlives a new protocol
	Datagrams []string // those that take UDP too
}

// KeysOf fails if two listeners of a composition would go by one key.
func KeysOf(p *plan.Plan) (Keys, error) {
	var clients, others, optional, datagrams []string
	owners := map[string]string{}
	for _, module := range p.Modules {
		first := len(clients)
		for _, listener := range module.Description.Listeners {
			key := Key(module, listener)
			if slices.Contains(reserved, listener.Name) {
				return Keys{}, fmt.Errorf("%s has a listener named %s, a name that the host keeps for itself", module.Name(), listener.Name)
			}
			if owner, taken := owners[key]; taken {
				return Keys{}, fmt.Errorf("%s and %s both have a listener named %s", owner, module.Name(), key)
			}
			owners[key] = module.Name()
			if listener.Datagrams {
				datagrams = append(datagrams, key)
			}
			if listener.Clients {
				clients = append(clients, key)
			} else {
				others = append(others, key)
			}
		}
		optional = append(optional, clients[min(first+1, len(clients)):]...)
	}
	return Keys{Clients: clients, All: slices.Concat(clients, []string{HTTP}, others), Optional: optional, Datagrams: datagrams}, nil
}

// Addresses gives HOST:PORT by key, for one node.
type Addresses map[string]string

// Layout is a cluster's addresses, and the sockets of its nodes on this machine.
type Layout struct {
	Nodes   []Addresses                 // node 1 first
	Sockets map[int]map[string]*os.File // by node and key
	Exposed []string                    // the keys of those that are bound beyond loopback
}

// Local binds a whole cluster on loopback. The first client listener gets port, and later ones the
// ports after it where those are free. All else, and everything if port is 0, gets any free port.
func Local(keys Keys, nodes, port int) (*Layout, error) {
	l := &Layout{Sockets: map[int]map[string]*os.File{}}
	for range nodes {
		l.Nodes = append(l.Nodes, Addresses{})
	}
	loopback := func(port int) string { return net.JoinHostPort(Loopback, strconv.Itoa(port)) }
	for i := 0; port != 0 && i < nodes*len(keys.Clients); i++ {
		err := l.bind(i%nodes+1, keys.Clients[i/nodes], loopback(port+i))
		if err != nil && i == 0 {
			return nil, fmt.Errorf("%w; choose another with --port, or any free one with --port 0", err)
		}
	}
	for node := 1; node <= nodes; node++ {
		for _, key := range keys.All {
			if l.Sockets[node][key] != nil {
				continue
			}
			if err := l.bind(node, key, loopback(0)); err != nil {
				l.Close()
				return nil, err
			}
		}
	}
	return l, nil
}

// bind records the address that the socket got, unless the layout has one for it.
func (l *Layout) bind(node int, key, address string) error {
	listener, err := net.Listen("tcp", address)
	if errors.Is(err, syscall.EADDRINUSE) {
		_, port, _ := net.SplitHostPort(address)
		return fmt.Errorf("cannot listen for %s on %s: port %s is in use", key, address, port)
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return fmt.Errorf("cannot listen for %s on %s: %w", key, address, failure.Err)
	}
	if err != nil {
		return err
	}
	defer listener.Close()
	file, err := listener.(*net.TCPListener).File()
	if err != nil {
		return err
	}
	if l.Sockets[node] == nil {
		l.Sockets[node] = map[string]*os.File{}
	}
	l.Sockets[node][key] = file
	if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() {
		l.Exposed = append(l.Exposed, key)
	}
	if l.Nodes[node-1][key] == "" {
		l.Nodes[node-1][key] = listener.Addr().String()
	}
	return nil
}

// CloseNode frees a node's ports, so that its peers and clients are refused rather than left waiting.
func (l *Layout) CloseNode(node int) {
	for _, file := range l.Sockets[node] {
		file.Close()
	}
}

// Close frees every port.
func (l *Layout) Close() {
	for node := range l.Sockets {
		l.CloseNode(node)
	}
}
