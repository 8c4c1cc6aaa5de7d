// Package host is the process of one node: it keeps a plugin running for each module, relays their
// events, and answers for their health.
//
// It holds nothing that must survive it. Its sockets and its lock are inherited, and its plugins die with
// it, so its own death is to the cluster a crash of the whole node.
//
// Fused modules run in this process. They are kept, relayed and monitored by the same code as plugins.
package host

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strconv"
	"syscall"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/link/internal/datadir"
	"github.com/mpcal-link/mpcal-link/link/internal/health"
	"github.com/mpcal-link/mpcal-link/link/internal/launch"
	"github.com/mpcal-link/mpcal-link/link/internal/layout"
	"github.com/mpcal-link/mpcal-link/link/internal/plan"
	"github.com/mpcal-link/mpcal-link/link/internal/relay"
)

// Config is what a host reads from its standard input. It inherits a socket for each key, and then the lock.
type Config struct {
	Plan    plan.Plan
	Keys    layout.Keys
	Nodes   []layout.Addresses
	Node    int
	Cluster uint64
	Data    string // an absolute path
	Cores   int    // each plugin's share of the machine

	Incarnations map[int]datadir.Incarnation // of the nodes on this machine
}

// startedMark is the first thing that a host prints. Anything after it is why the node cannot run,
// and begins with breachMark if that is a breach of a contract.
const (
	startedMark = "started\n"
	breachMark  = "breach\n"
)

// Main is the whole life of a host process. It ends with ctx, or when standard input does.
// A plan that is fused takes its modules from builtins.
func Main(ctx context.Context, builtins ...core.Module) error {
	var config Config
	if err := json.NewDecoder(os.Stdin).Decode(&config); err != nil || config.Node == 0 {
		return fmt.Errorf("a node's host is started by compose, which did not configure this one")
	}
	// Plugins inherit this. With more threads than cores between them, they mostly wake threads to look for work.
	os.Setenv("GOMAXPROCS", strconv.Itoa(config.Cores))
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop()
	}()
	fmt.Print(startedMark)
	if err := run(ctx, config, builtins); err != nil {
		if isBreach(err) {
			fmt.Print(breachMark)
		}
		fmt.Print(err)
	}
	return nil
}

type node struct {
	Config
	sockets map[string]*os.File
	lock    *os.File
	modules []*module
}

func run(ctx context.Context, config Config, builtins []core.Module) error {
	n := &node{Config: config, sockets: map[string]*os.File{}}
	for i, key := range n.Keys.All {
		n.sockets[key] = inherit(i, key)
	}
	n.lock = inherit(len(n.Keys.All), "lock")

	firstStream, err := n.beginRecording()
	if err != nil {
		return err
	}
	watchers, err := monitors(&n.Plan, len(n.Nodes))
	if err != nil {
		return err
	}
	links, log := relay.New(&n.Plan, watchers, firstStream), zerolog.New(os.Stderr)
	for i, planned := range n.Plan.Modules {
		n.modules = append(n.modules, &module{
			Module: planned, node: n, relay: links.Module(i), ready: make(chan struct{}),
			log: log.With().Str("module", planned.Name()).Logger(),
		})
		if planned.StandIn {
			n.modules[i].fused = new(core.LiveStandIn(planned.Description.Ports[0]))
		} else if n.Plan.Fuse {
			if n.modules[i].fused, err = findBuiltin(ctx, builtins, planned.Name()); err != nil {
				return err
			}
		}
	}

	listener, err := net.FileListener(n.sockets[layout.HTTP])
	if err != nil {
		return err
	}
	routes := http.NewServeMux()
	routes.HandleFunc("GET "+health.BackupPath, n.serveBackup)
	routes.HandleFunc("GET "+health.Path, n.serveStatus)
	routes.HandleFunc("GET "+health.DeathsPath, n.serveDeaths)
	routes.HandleFunc("PUT "+health.DeathsPath, n.serveDeaths)
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	go func() { _ = server.Serve(listener) }()
	defer server.Close()

	group, ctx := errgroup.WithContext(ctx)
	for _, m := range n.modules {
		group.Go(func() error { return m.keep(ctx) })
	}
	return group.Wait()
}

// inherit takes over an extra file, which a plugin then gets only if it is meant to.
func inherit(index int, name string) *os.File {
	syscall.CloseOnExec(launch.FirstInherited + index)
	return os.NewFile(uintptr(launch.FirstInherited+index), name)
}

// Clients picks out a node's client listeners.
func (c Config) Clients(node int) map[string]string {
	clients := map[string]string{}
	for _, key := range c.Keys.Clients {
		clients[key] = c.Nodes[node-1][key]
	}
	return clients
}

func (n *node) serveStatus(w http.ResponseWriter, request *http.Request) {
	ctx, cancel := context.WithTimeout(request.Context(), health.ProbeLimit)
	defer cancel()
	answer := health.Node{
		Composition: n.Plan.Name(), Cluster: n.Cluster, ID: n.Node, Serving: true,
		HTTP: n.Nodes[n.Node-1][layout.HTTP], Clients: n.Clients(n.Node), PID: os.Getpid(), Unchecked: n.Plan.Unchecked,
	}
	// Providers come first, so the first failure is the likeliest cause of the rest.
	for _, m := range n.modules {
		if err := m.probe(ctx); err != nil {
			answer.Serving, answer.Error = false, fmt.Sprintf("%s: %v", m.Name(), err)
			break
		}
	}
	for _, m := range n.modules {
		answer.Modules = append(answer.Modules, m.health())
	}
	w.Header().Set("Content-Type", "application/json")
	if !answer.Serving {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
	_ = json.NewEncoder(w).Encode(answer)
}
