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
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"syscall"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/internal/secure"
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

	Incarnations   map[int]datadir.Incarnation // of the nodes on this machine
	Name, Restored string                      // as in the folder's identity
	Security       Security
	Restarts       int                      // of this node's host
	Evidence       map[string]core.Evidence // by the name of a module or link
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
	gauges  []*gauge // by link
	log     zerolog.Logger

	clientKeys, peerKeys *secure.Keys
	hosts                health.Client
	met                  acquaintance
}

func run(ctx context.Context, config Config, builtins []core.Module) error {
	n := &node{Config: config, sockets: map[string]*os.File{}, log: zerolog.New(os.Stderr)}
	for i, key := range n.Keys.All {
		n.sockets[key] = inherit(i, key)
	}
	n.lock = inherit(len(n.Keys.All), "lock")

	if err := errors.Join(n.loadKeys(), n.openAcquaintance()); err != nil {
		return err
	}
	firstStream, err := n.beginRecording()
	if err != nil {
		return err
	}
	if n.gauges, err = monitors(&n.Plan, len(n.Nodes)); err != nil {
		return err
	}
	var watchers []relay.Monitor
	for _, g := range n.gauges {
		watchers = append(watchers, g)
	}
	links := relay.New(&n.Plan, watchers, firstStream)
	for i, planned := range n.Plan.Modules {
		n.modules = append(n.modules, &module{
			Module: planned, node: n, relay: links.Module(i), ready: make(chan struct{}),
			running: planned.Description.SourceHash, log: n.log.With().Str("module", planned.Name()).Logger(),
		})
		if planned.StandIn {
			n.modules[i].fused = new(core.LiveStandIn(planned.Description.Ports[0]))
		} else if n.Plan.Fuse {
			if n.modules[i].fused, err = findBuiltin(ctx, builtins, planned.Name()); err != nil {
				return err
			}
		}
	}

	server, err := n.serve()
	if err != nil {
		return err
	}
	defer server.Close()

	group, ctx := errgroup.WithContext(ctx)
	for _, m := range n.modules {
		group.Go(func() error { return m.keep(ctx) })
	}
	for id := 1; id <= len(n.Nodes); id++ {
		if id != n.Node {
			group.Go(func() error { n.keepMeeting(ctx, id); return nil })
		}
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
