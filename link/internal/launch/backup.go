package launch

import (
	"cmp"
	"context"
	"errors"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/mpcal-link/mpcal-link/internal/pieces"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// ErrNoBackup is the answer of a module that has not said what to save.
var ErrNoBackup = errors.New("it cannot be backed up or restored; a consumer of TotalOrder can, with [backup] in its module.toml")

// Dump is a module's data after so many commands.
type Dump struct {
	Index int64
	io.Reader
}

// Save asks for the data in dir, or with "" for that of the running module. The dump lasts until ctx ends.
func (p *Plugin) Save(ctx context.Context, dir string) (Dump, error) {
	stream, err := p.backups.Save(ctx, &pluginv1.SaveRequest{Dir: dir})
	if err != nil {
		return Dump{}, explain(err)
	}
	first, err := stream.Recv()
	return Dump{first.GetIndex(), pieces.Join(func() ([]byte, error) {
		saved, err := stream.Recv()
		return saved.GetData(), explain(err)
	})}, explain(err)
}

// Load has the plugin store what Save gave in dir. After a failure, only Close shows that it has stopped writing.
func (p *Plugin) Load(ctx context.Context, dir string, data io.Reader) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := p.backups.Load(ctx)
	if err == nil {
		err = stream.Send(&pluginv1.LoadRequest{Dir: dir})
	}
	if err == nil {
		err = pieces.Each(data, pluginv1.MaxChunk, func(piece []byte) error { return stream.Send(&pluginv1.LoadRequest{Data: piece}) })
	}
	if err == nil || errors.Is(err, io.EOF) { // the plugin has answered early
		_, err = stream.CloseAndRecv()
	}
	return explain(err)
}

func explain(err error) error {
	switch failure, remote := status.FromError(err); {
	case err == nil || !remote:
		return err
	case failure.Code() == codes.Unimplemented:
		return ErrNoBackup
	case failure.Code() == codes.Unavailable:
		return errors.New("its plugin died")
	default:
		return errors.New(failure.Message())
	}
}

// embeddedBackups is the client of a module in this process. Such a module is never asked to Load.
type embeddedBackups struct {
	pluginv1.BackupClient
	server pluginv1.BackupServer
}

func (e embeddedBackups) Save(ctx context.Context, request *pluginv1.SaveRequest, _ ...grpc.CallOption) (pluginv1.Backup_SaveClient, error) {
	stream := &savedStream{ctx: ctx, pipe: make(chan *pluginv1.Saved)}
	go func() {
		defer close(stream.pipe)
		stream.result = cmp.Or(e.server.Save(request, stream), io.EOF)
	}()
	return savedEnd{stream: stream}, nil
}

// savedStream and savedEnd have only the methods of a stream that the two sides use.
type savedStream struct {
	grpc.ServerStream
	ctx    context.Context
	pipe   chan *pluginv1.Saved
	result error
}

func (s *savedStream) Context() context.Context { return s.ctx }

func (s *savedStream) Send(saved *pluginv1.Saved) error {
	select {
	case s.pipe <- saved:
		return nil
	case <-s.ctx.Done():
		return s.ctx.Err()
	}
}

type savedEnd struct {
	grpc.ClientStream
	stream *savedStream
}

func (e savedEnd) Recv() (*pluginv1.Saved, error) {
	if saved, open := <-e.stream.pipe; open {
		return saved, nil
	}
	return nil, e.stream.result
}
