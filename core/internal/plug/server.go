package plug

import (
	"context"
	"errors"
	"io"
	"sync/atomic"

	"github.com/rs/zerolog"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// server answers a host's calls for one life of a module. It leaves the process and its signals alone.
type server struct {
	pluginv1.UnimplementedModuleServer
	pluginv1.UnimplementedBackupServer

	module  Module
	log     zerolog.Logger
	claimed atomic.Bool
	node    atomic.Pointer[Node]
}

func newServer(module Module, log io.Writer) *server {
	return &server{module: module, log: zerolog.New(log).Level(zerolog.InfoLevel)}
}

// Embed is documented at core.Embed.
func Embed(module Module, log io.Writer) pluginv1.ModuleServer {
	return newServer(module, zerolog.SyncWriter(log))
}

func (s *server) Describe(context.Context, *pluginv1.DescribeRequest) (*pluginv1.Description, error) {
	d := &pluginv1.Description{Name: s.module.Name, SourceHash: s.module.SourceHash, TestedOnly: s.module.SourceHash == "", Settings: s.module.Settings}
	d.PerfectDetectors, d.ObeysTls, d.TakesFrameSocket = s.module.PerfectDetectors, true, true
	d.DefaultNodes, d.Replaceable = uint32(s.module.DefaultNodes), s.module.Replaceable
	for _, p := range s.module.Ports {
		d.Ports = append(d.Ports, &pluginv1.Port{Name: p.Name, Contract: p.Contract, Version: uint32(p.Version), Provides: p.Provides, Files: p.Files})
	}
	for _, l := range s.module.Listeners {
		d.Listeners = append(d.Listeners, &pluginv1.Listener{Name: l.Name, Clients: l.Clients, Try: l.Try, Datagrams: l.Datagrams})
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

func (s *server) Run(host pluginv1.Module_RunServer) error {
	return s.runUntil(context.Background(), host)
}

// runUntil takes the end of ctx for a request to stop. It ends with the code Aborted if the module itself failed.
func (s *server) runUntil(ctx context.Context, host pluginv1.Module_RunServer) error {
	if s.claimed.Swap(true) {
		return status.Error(codes.FailedPrecondition, "a plugin runs its module once")
	}
	if err := s.run(ctx, host); err != nil {
		return status.Error(codes.Aborted, err.Error())
	}
	return nil
}

func (s *server) run(ctx context.Context, host pluginv1.Module_RunServer) error {
	paceCollector()
	first, err := host.Recv()
	if err != nil {
		return err
	}
	if descriptor := first.Start.GetFrameSocket(); descriptor != 0 {
		direct, err := openFrameSocket(host, descriptor)
		if err != nil {
			return err
		}
		context.AfterFunc(host.Context(), func() { direct.socket.Close() })
		host = direct
	}
	node, err := newNode(s.module, first.Start, host, s.log)
	if err != nil {
		return err
	}
	defer node.closeListeners()
	if err := node.secureListeners(s.module.Listeners, first.Start.GetTls()); err != nil {
		return err
	}
	if err := removePartialBlobs(node.blobDir()); err != nil {
		return err
	}
	s.node.Store(node)

	// The link stays up while the module closes its stores, so that the host does not take it for frozen.
	linked, unlink := context.WithCancelCause(host.Context())
	defer unlink(nil)
	running, stop := context.WithCancel(linked)
	defer stop()
	defer context.AfterFunc(ctx, stop)()
	frames := make(chan *pluginv1.HostFrame)
	go func() { unlink(node.read(linked, frames)) }()
	go func() { unlink(node.dispatch(linked, frames, stop)) }()

	err = s.module.Run(running, node)
	if linked.Err() != nil {
		return context.Cause(linked)
	}
	if running.Err() != nil && errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}
