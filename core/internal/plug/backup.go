package plug

import (
	"context"
	"io"

	"github.com/rs/zerolog"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/mpcal-link/mpcal-link/internal/pieces"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// Dump is a module's data after so many commands. Whoever gets one closes it.
type Dump struct {
	Index int64
	io.ReadCloser
}

// Archivist saves and loads the data in a module's folder while nothing runs on it.
type Archivist interface {
	Save(dir string, log zerolog.Logger) (Dump, error)
	Load(dir string, data io.Reader, log zerolog.Logger) error
}

// Saver returns the data of a running module, with all that was decided before the call.
type Saver func(context.Context) (Dump, error)

// OfferBackups is called before Ready by a module that has an Archivist.
func (n *Node) OfferBackups(save Saver) { n.saver.Store(&save) }

var errNoBackup = status.Error(codes.Unimplemented, "the module cannot be backed up")

func (s *server) Save(request *pluginv1.SaveRequest, host pluginv1.Backup_SaveServer) error {
	dump, err := s.dump(host.Context(), request.Dir)
	if err != nil {
		return err
	}
	defer dump.Close()
	if err := host.Send(&pluginv1.Saved{Index: dump.Index}); err != nil {
		return err
	}
	return pieces.Each(dump, pluginv1.MaxChunk, func(data []byte) error { return host.Send(&pluginv1.Saved{Data: data}) })
}

func (s *server) dump(ctx context.Context, dir string) (Dump, error) {
	switch node := s.node.Load(); {
	case s.module.Archivist == nil:
		return Dump{}, errNoBackup
	case dir != "":
		return s.module.Archivist.Save(dir, s.log)
	case node == nil || node.saver.Load() == nil:
		return Dump{}, status.Error(codes.FailedPrecondition, "it has not started")
	default:
		return (*node.saver.Load())(ctx)
	}
}

func (s *server) Load(host pluginv1.Backup_LoadServer) error {
	if s.module.Archivist == nil {
		return errNoBackup
	}
	first, err := host.Recv()
	if err != nil {
		return err
	}
	data := pieces.Join(func() ([]byte, error) {
		request, err := host.Recv()
		return request.GetData(), err
	})
	if err := s.module.Archivist.Load(first.Dir, data, s.log); err != nil {
		return err
	}
	return host.SendAndClose(&pluginv1.LoadResponse{})
}

// A plugin that is started only for these calls may need any time for them.

func (p *process) Save(request *pluginv1.SaveRequest, host pluginv1.Backup_SaveServer) error {
	p.unclaimed.Stop()
	return p.server.Save(request, host)
}

func (p *process) Load(host pluginv1.Backup_LoadServer) error {
	p.unclaimed.Stop()
	return p.server.Load(host)
}
