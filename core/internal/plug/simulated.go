package plug

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
	"github.com/mpcal-link/mpcal-link/internal/world"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// Simulated is a Node whose frames are handed to it, and its Shelf on a simulated disk.
type Simulated struct {
	*Node
	Host world.Host
	held backlog
}

type simulatedStream struct {
	pluginv1.Module_RunServer
	host world.Host
}

func (s simulatedStream) Send(frame *pluginv1.PluginFrame) error {
	s.host.Tell(frame)
	return nil
}

func (s *server) Simulate(start *pluginv1.Start, host world.Host) (world.Process[value.Value], error) {
	if s.module.Simulate == nil {
		return nil, fmt.Errorf("%s is written in Go, and only a compiled spec can be simulated", s.module.Name)
	}
	node, err := newNode(s.module, start, simulatedStream{host: host}, s.log)
	if err != nil {
		return nil, err
	}
	return s.module.Simulate(&Simulated{Node: node, Host: host, held: backlog{owed: make([]int, len(node.links))}})
}

func (*server) Decode(encoded []byte) (value.Value, error) { return value.Decode(encoded) }

// Hear acts on a frame of the host.
func (s *Simulated) Hear(frame *pluginv1.HostFrame) error { return s.hear(frame, &s.held) }

// Take stands in for Receive. It returns nil if nothing waits.
func (s *Simulated) Take() (events []Event) {
	if len(s.held.events) > 0 {
		events, s.held.events = s.held.events, nil
		s.repay(s.held.owed)
	}
	return events
}

// CreateBlob is Node.CreateBlob.
func (s *Simulated) CreateBlob(write func(io.Writer) error) (Blob, error) {
	var contents bytes.Buffer
	if err := write(&contents); err != nil {
		return Blob{}, err
	}
	blob := Blob{SHA256: sha256.Sum256(contents.Bytes()), Size: int64(contents.Len())}
	s.Host.KeepBlob(blob.String(), contents.Bytes())
	return blob, nil
}

// Obtain is Shelf.Obtain.
func (s *Simulated) Obtain(_ context.Context, blob Blob) error {
	if !s.Host.FetchBlob(blob.String()) {
		return os.ErrNotExist
	}
	s.tellTaken(blob)
	return nil
}

// Open is Shelf.Open.
func (s *Simulated) Open(blob Blob) (io.ReadCloser, error) {
	contents, found := s.Host.Blob(blob.String())
	if !found {
		return nil, os.ErrNotExist
	}
	return io.NopCloser(bytes.NewReader(contents)), nil
}

// Prune is Shelf.Prune.
func (s *Simulated) Prune(keep []Blob) error {
	names := make([]string, len(keep))
	for i, blob := range keep {
		names[i] = blob.String()
	}
	s.Host.PruneBlobs(names)
	return nil
}

// Room never fails, since a simulated disk has no end.
func (*Simulated) Room(int64) error { return nil }
