package plug

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/rs/zerolog"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// Where the kernel does not end a plugin with its host, these do.
const (
	unclaimedLimit = 30 * time.Second // for a host to call Run
	orphanLimit    = 2 * time.Second  // for a module to return once its host is gone
)

// Serve runs a module as this process's plugin, and returns when the host is done with it.
func Serve(module Module) {
	if os.Getenv(pluginv1.CookieKey) != pluginv1.CookieValue {
		fmt.Fprintf(os.Stderr, "this is the plugin of the module %s; name it in a composition: mpcal-link compose --help\n", module.Name)
		os.Exit(2)
	}
	s := &server{
		module: module,
		// Made before go-plugin swaps os.Stderr, so that lines written just before a crash reach the host.
		log:       zerolog.New(os.Stderr).Level(zerolog.InfoLevel),
		unclaimed: time.AfterFunc(unclaimedLimit, func() { os.Exit(1) }),
	}
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig:  plugin.HandshakeConfig{MagicCookieKey: pluginv1.CookieKey, MagicCookieValue: pluginv1.CookieValue},
		VersionedPlugins: map[int]plugin.PluginSet{pluginv1.Version: {"module": s}},
		Logger:           hclog.New(&hclog.LoggerOptions{Level: hclog.Error, DisableTime: true}),
		GRPCServer: func(options []grpc.ServerOption) *grpc.Server {
			return grpc.NewServer(append(options,
				grpc.MaxRecvMsgSize(pluginv1.MaxFrame),
				grpc.StaticStreamWindowSize(pluginv1.Window),
				grpc.StaticConnWindowSize(pluginv1.Window))...)
		},
	})
}

type server struct {
	plugin.NetRPCUnsupportedPlugin
	pluginv1.UnimplementedModuleServer

	module    Module
	log       zerolog.Logger
	unclaimed *time.Timer
	node      atomic.Pointer[Node]
}

func (s *server) GRPCServer(_ *plugin.GRPCBroker, registry *grpc.Server) error {
	pluginv1.RegisterModuleServer(registry, s)
	return nil
}

func (s *server) GRPCClient(context.Context, *plugin.GRPCBroker, *grpc.ClientConn) (any, error) {
	return nil, errors.ErrUnsupported
}

func (s *server) Describe(context.Context, *pluginv1.DescribeRequest) (*pluginv1.Description, error) {
	d := &pluginv1.Description{Name: s.module.Name, SourceHash: s.module.SourceHash, TestedOnly: s.module.SourceHash == "", Settings: s.module.Settings}
	for _, p := range s.module.Ports {
		d.Ports = append(d.Ports, &pluginv1.Port{Name: p.Name, Contract: p.Contract, Version: uint32(p.Version), Provides: p.Provides, Files: p.Files})
	}
	for _, l := range s.module.Listeners {
		d.Listeners = append(d.Listeners, &pluginv1.Listener{Name: l.Name, Clients: l.Clients, Try: l.Try})
	}
	return d, nil
}

func (s *server) Check(_ context.Context, request *pluginv1.CheckRequest) (*pluginv1.CheckResponse, error) {
	if s.module.Check != nil {
		if err := s.module.Check(int(request.Nodes), request.Settings); err != nil {
			return nil, status.Error(codes.InvalidArgument, err.Error())
		}
	}
	return &pluginv1.CheckResponse{}, nil
}

func (s *server) Probe(ctx context.Context, _ *pluginv1.ProbeRequest) (*pluginv1.ProbeResponse, error) {
	var probe func(context.Context) error
	if node := s.node.Load(); node != nil {
		node.mu.Lock()
		probe = node.probe
		node.mu.Unlock()
	}
	if probe == nil {
		return nil, status.Error(codes.FailedPrecondition, "it has not started")
	}
	return &pluginv1.ProbeResponse{}, probe(ctx)
}

// Run ends with the code Aborted if the module itself failed.
func (s *server) Run(host pluginv1.Module_RunServer) error {
	if !s.unclaimed.Stop() {
		return status.Error(codes.FailedPrecondition, "a plugin runs its module once")
	}
	err := s.run(host)
	if host.Context().Err() != nil {
		os.Exit(1)
	}
	if err != nil {
		return status.Error(codes.Aborted, err.Error())
	}
	return nil
}

func (s *server) run(host pluginv1.Module_RunServer) error {
	first, err := host.Recv()
	if err != nil {
		return err
	}
	node, err := newNode(s.module, first.Start, host, s.log)
	if err != nil {
		return err
	}
	s.node.Store(node)

	// The link stays up while the module closes its stores, so that the host does not take it for frozen.
	linked, unlink := context.WithCancelCause(host.Context())
	defer unlink(nil)
	// The handler stays for good, so that a SIGTERM after the host's own request does not cut the closing short.
	terminated, _ := signal.NotifyContext(linked, syscall.SIGTERM)
	running, stop := context.WithCancel(terminated)
	defer stop()
	frames := make(chan *pluginv1.HostFrame)
	go func() { unlink(node.read(linked, frames)) }()
	go func() { unlink(node.dispatch(linked, frames, stop)) }()
	context.AfterFunc(linked, func() { time.AfterFunc(orphanLimit, func() { os.Exit(1) }) })

	err = s.module.Run(running, node)
	if linked.Err() != nil {
		return context.Cause(linked)
	}
	if running.Err() != nil && errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}
