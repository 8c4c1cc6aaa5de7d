package plug

import (
	"context"
	"crypto/tls"
	"fmt"
	"maps"
	"net"
	"os"
	"sync"
	"sync/atomic"

	"github.com/rs/zerolog"

	"github.com/mpcal-link/mpcal-link/internal/brisk"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// Node is a running module's view of its host. Its methods are safe for concurrent use.
type Node struct {
	ID       int               // from 1 to Count
	Count    int               // of nodes in the cluster
	Cluster  uint64            // the same on every node for the life of the data; from 1 to 2^63-1
	Dir      string            // the module's own data folder, which exists; "blobs" in it is taken
	Record   string            // a folder to record steps in, or ""
	Settings map[string]string // all of them, with defaults filled in
	Log      zerolog.Logger

	// Generation is 0 on a node that has its first data. Each replacement of a node has a greater one.
	Generation int64
	// ClientTLS says that the client listeners speak TLS.
	ClientTLS bool

	listeners map[string]net.Listener
	dialling  *tls.Config // nil without TLS
	addresses []*pluginv1.Addresses
	links     []*link
	inbox     chan []Event
	drained   chan struct{}
	saver     atomic.Pointer[Saver]

	host    pluginv1.Module_RunServer
	sending sync.Mutex // guards host.Send, the links and report, so that frames leave in the order they were made
	report  map[string]string

	mu        sync.Mutex // guards the fields below
	reports   map[string]map[string]string
	probe     func(context.Context) error
	detectors map[string]Learner
}

func newNode(module Module, start *pluginv1.Start, host pluginv1.Module_RunServer, log zerolog.Logger) (*Node, error) {
	if len(start.GetStreams()) != len(module.Ports) {
		return nil, fmt.Errorf("the host opened %d ports, and the module has %d", len(start.GetStreams()), len(module.Ports))
	}
	n := &Node{
		ID: int(start.GetNode()), Count: len(start.GetNodes()), Cluster: start.GetCluster(),
		Dir: start.GetDir(), Record: start.GetRecordDir(), Settings: start.GetSettings(), Log: log, Generation: start.GetGeneration(),
		listeners: map[string]net.Listener{}, addresses: start.GetNodes(), detectors: map[string]Learner{},
		inbox: make(chan []Event), drained: make(chan struct{}, 1), host: host,
	}
	for _, stream := range start.GetStreams() {
		n.links = append(n.links, newLink(stream))
	}
	for name, descriptor := range start.GetDescriptors() {
		file := os.NewFile(uintptr(descriptor), name)
		listener, err := net.FileListener(file)
		file.Close()
		if err != nil {
			return nil, fmt.Errorf("listener %s: %w", name, err)
		}
		n.listeners[name] = brisk.Listener{Listener: listener}
	}
	return n, nil
}

// closeListeners keeps what is left of an embedded module from taking the connections of its next life.
func (n *Node) closeListeners() {
	for _, listener := range n.listeners {
		listener.Close()
	}
}

// Listener returns the bound socket of one of the module's listeners, with TLS on it if the cluster has that.
func (n *Node) Listener(name string) net.Listener { return n.listeners[name] }

// Address returns HOST:PORT of a listener on any node, or "" if there is none.
// The name is one of this module's listeners, any module's client listener, or "http".
func (n *Node) Address(node int, name string) string {
	if node < 1 || node > n.Count {
		return ""
	}
	return n.addresses[node-1].GetListeners()[name]
}

// Ready declares that the module has started. The probe, which may be nil, shows that it serves
// requests: `status` calls it with a deadline, perhaps from several goroutines at once.
func (n *Node) Ready(probe func(context.Context) error) {
	if probe == nil {
		probe = func(context.Context) error { return nil }
	}
	n.mu.Lock()
	n.probe = probe
	n.mu.Unlock()
	n.tell(&pluginv1.PluginFrame{Ready: true})
}

// Report replaces the module's advisory status, such as its role. A change wakes the host and
// every module on the node, so it is not for figures that move with each request.
func (n *Node) Report(fields map[string]string) {
	n.sending.Lock()
	defer n.sending.Unlock()
	if !maps.Equal(fields, n.report) {
		n.report = maps.Clone(fields)
		n.write(&pluginv1.PluginFrame{Report: &pluginv1.Report{Fields: n.report}})
	}
}

// Reports returns the latest report of each running module on this node, by name. Callers must not change it.
func (n *Node) Reports() map[string]map[string]string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.reports
}

func (n *Node) setReports(reports *pluginv1.Reports) {
	byModule := map[string]map[string]string{}
	for name, report := range reports.Modules {
		byModule[name] = report.GetFields()
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.reports = byModule
}

func (n *Node) tell(frame *pluginv1.PluginFrame) {
	n.sending.Lock()
	defer n.sending.Unlock()
	n.write(frame)
}

// write needs n.sending. It does not wait for any module, since the host always reads.
func (n *Node) write(frame *pluginv1.PluginFrame) {
	_ = n.host.Send(frame) // a broken stream also fails the reader, which ends the module
}
