package host

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/net/netutil"

	"github.com/mpcal-link/mpcal-link/link/internal/health"
	"github.com/mpcal-link/mpcal-link/link/internal/layout"
)

// Limits of the http listener. A connection beyond the most waits to be accepted.
const (
	maxConnections = 1024
	maxHeader      = 16 << 10
	maxBody        = 1 << 20
	readLimit      = 10 * time.Second
)

// serve answers on the node's http listener until the server is closed.
func (n *node) serve() (*http.Server, error) {
	listener, err := net.FileListener(n.sockets[layout.HTTP])
	if err != nil {
		return nil, err
	}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /{$}", n.forClients(n.page()))
	routes.HandleFunc("GET /health", verdict(func(context.Context) error { return n.checkStarted() }))
	routes.HandleFunc("GET /ready", verdict(n.probe))
	routes.HandleFunc("GET /metrics", n.forClients(n.metrics().ServeHTTP))
	routes.HandleFunc("GET "+health.Path, n.forClients(n.serveStatus))
	routes.HandleFunc("GET "+health.BackupPath, n.forTrusted(n.serveBackup))
	for _, method := range []string{"GET ", "PUT "} {
		routes.HandleFunc(method+health.DeathsPath, n.forTrusted(n.serveDeaths))
		routes.HandleFunc(method+health.PeersPath, n.forNodes(n.servePeers))
	}
	// Thinned out, since each stranger's failed handshake is a line.
	complaints := n.log.Sample(&zerolog.BurstSampler{Burst: 3, Period: time.Minute})
	server := &http.Server{
		Handler: routes, ReadHeaderTimeout: readLimit, IdleTimeout: time.Minute, MaxHeaderBytes: maxHeader, ErrorLog: log.New(complaints, "", 0),
	}
	go func() { _ = server.Serve(n.secure(netutil.LimitListener(listener, maxConnections))) }()
	return server, nil
}

func verdict(check func(context.Context) error) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		if err := check(request.Context()); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	}
}

func answerJSON[T health.Node | health.Peer | health.Deaths](w http.ResponseWriter, code int, answer T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(answer)
}

// checkStarted asks nothing of other nodes.
func (n *node) checkStarted() error {
	for _, m := range n.modules {
		if !m.isUp() {
			return fmt.Errorf("%s: it has not started", m.Name())
		}
	}
	return nil
}

// probe has each module serve a request. Providers come first, so the first failure is the likeliest cause of the rest.
func (n *node) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, health.ProbeLimit)
	defer cancel()
	for _, m := range n.modules {
		if err := m.probe(ctx); err != nil {
			return fmt.Errorf("%s: %w", m.Name(), err)
		}
	}
	return nil
}

func (n *node) serveStatus(w http.ResponseWriter, request *http.Request) {
	answer, code := n.status(request.Context()), http.StatusOK
	if !answer.Serving {
		code = http.StatusServiceUnavailable
	}
	answerJSON(w, code, answer)
}

func (n *node) status(ctx context.Context) health.Node {
	answer := health.Node{
		Composition: n.Plan.Name(), Cluster: n.Cluster, ID: n.Node, Serving: true, Generation: n.Incarnations[n.Node].Generation,
		HTTP: n.Nodes[n.Node-1][layout.HTTP], Clients: n.Clients(n.Node), PID: os.Getpid(), Unchecked: n.Plan.Unchecked,
	}
	if err := n.probe(ctx); err != nil {
		answer.Serving, answer.Error = false, err.Error()
	}
	for _, m := range n.modules {
		answer.Modules = append(answer.Modules, m.health())
	}
	answer.Role, answer.Applied, answer.Warnings = n.role(), n.applied(), n.met.warnings()
	return answer
}

// role is the first that a module reports, or else follows from whom one takes for the leader. It may be "".
func (n *node) role() string {
	for _, m := range n.modules {
		report := m.relay.Report()
		switch leader, _ := strconv.Atoi(report["leader"]); {
		case report["role"] != "":
			return report["role"]
		case leader == n.Node:
			return "leader"
		case leader != 0:
			return "follower"
		}
	}
	return ""
}
