package launch

import (
	"cmp"
	"context"
	"io"
	"os"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/sys/unix"
	"google.golang.org/grpc"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/link/internal/logs"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// returnLimit is how long an embedded module has to close its stores once its stream has broken.
const returnLimit = 20 * time.Second

// Embed is Start for a module that runs in this process. Frames then pass as pointers, and are never encoded.
func Embed(ctx context.Context, module core.Module, files []*os.File, log zerolog.Logger) (*Plugin, error) {
	e := &embedded{
		server: core.Embed(module, logs.Forward(log, "module")), files: files, log: log,
		down: make(chan *pluginv1.HostFrame), up: make(chan *pluginv1.PluginFrame),
	}
	e.alive, e.kill = context.WithCancel(context.Background())
	description, err := e.Describe(ctx, &pluginv1.DescribeRequest{})
	return &Plugin{ModuleClient: e, Description: description, life: e, backups: embeddedBackups{server: e.server.(pluginv1.BackupServer)}}, err
}

// embedded is both the client and the life of such a module.
type embedded struct {
	server pluginv1.ModuleServer
	files  []*os.File
	log    zerolog.Logger

	alive context.Context
	kill  context.CancelFunc
	down  chan *pluginv1.HostFrame
	up    chan *pluginv1.PluginFrame

	returned chan struct{} // nil until Run
	result   error
}

func (e *embedded) Describe(ctx context.Context, request *pluginv1.DescribeRequest, _ ...grpc.CallOption) (*pluginv1.Description, error) {
	return e.server.Describe(ctx, request)
}

func (e *embedded) Check(ctx context.Context, request *pluginv1.CheckRequest, _ ...grpc.CallOption) (*pluginv1.CheckResponse, error) {
	return e.server.Check(ctx, request)
}

func (e *embedded) ShareDeaths(ctx context.Context, news *pluginv1.Deaths, _ ...grpc.CallOption) (*pluginv1.Deaths, error) {
	return e.server.ShareDeaths(ctx, news)
}

// Probe ends with the module, as a call to a process that died would.
func (e *embedded) Probe(ctx context.Context, request *pluginv1.ProbeRequest, _ ...grpc.CallOption) (*pluginv1.ProbeResponse, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(e.alive, cancel)()
	return e.server.Probe(ctx, request)
}

func (e *embedded) Run(ctx context.Context, _ ...grpc.CallOption) (pluginv1.Module_RunClient, error) {
	context.AfterFunc(ctx, e.kill)
	e.returned = make(chan struct{})
	go func() {
		defer e.kill()
		defer close(e.returned)
		e.result = cmp.Or(e.server.Run(moduleEnd{e: e}), io.EOF)
	}()
	return hostEnd{e: e}, nil
}

func (e *embedded) PID() int    { return os.Getpid() }
func (e *embedded) Thaw()       {}
func (e *embedded) Kill()       { e.kill() }
func (e *embedded) Exit() error { return e.result }

func (e *embedded) Close() {
	if e.kill(); e.returned == nil {
		return
	}
	select {
	case <-e.returned:
	case <-time.After(returnLimit):
		// Only the end of the process can take its files and sockets from it.
		e.log.Fatal().Msgf("a fused module has not returned within %v, so the whole node ends", returnLimit)
	}
}

func send[Frame any](e *embedded, pipe chan<- *Frame, frame *Frame) error {
	select {
	case pipe <- frame:
		return nil
	case <-e.alive.Done():
		return io.EOF
	}
}

// hostEnd and moduleEnd have only the methods of a stream that the two sides use.
type hostEnd struct {
	grpc.ClientStream
	e *embedded
}

func (h hostEnd) Send(frame *pluginv1.HostFrame) error { return send(h.e, h.e.down, frame) }

func (h hostEnd) Recv() (*pluginv1.PluginFrame, error) {
	select {
	case frame := <-h.e.up:
		return frame, nil
	case <-h.e.alive.Done():
	}
	select {
	case <-h.e.returned:
		return nil, h.e.result
	default:
		return nil, context.Canceled
	}
}

type moduleEnd struct {
	grpc.ServerStream
	e *embedded
}

func (m moduleEnd) Context() context.Context { return m.e.alive }

func (m moduleEnd) Send(frame *pluginv1.PluginFrame) error { return send(m.e, m.e.up, frame) }

func (m moduleEnd) Recv() (*pluginv1.HostFrame, error) {
	select {
	case frame := <-m.e.down:
		return frame, m.e.inherit(frame.Start.GetDescriptors())
	case <-m.e.alive.Done():
		return nil, context.Canceled
	}
}

// inherit gives the module descriptors of its own, in place of those that a process would have.
func (e *embedded) inherit(descriptors map[string]uint32) error {
	for name, number := range descriptors {
		own, err := unix.FcntlInt(e.files[number-FirstInherited].Fd(), unix.F_DUPFD_CLOEXEC, 0)
		if err != nil {
			return os.NewSyscallError("dup", err)
		}
		descriptors[name] = uint32(own)
	}
	return nil
}
