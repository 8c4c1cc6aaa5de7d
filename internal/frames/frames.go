// Package frames carries the plugin protocol's frames over a plain socket, each after its length.
// Every request crosses between plugin and host several times, and a gRPC stream takes more goroutines and copies for each.
package frames

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"

	"google.golang.org/protobuf/encoding/protodelim"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/mpcal-link/mpcal-link/internal/brisk"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

const bufferBytes = 64 << 10

// ErrMalformed tells the sender's fault from the end of the socket.
var ErrMalformed = errors.New("a frame is malformed")

// Frame is a *pluginv1.HostFrame or a *pluginv1.PluginFrame.
type Frame interface {
	proto.Message
	GetParcels() []*pluginv1.Parcel
}

// Socket is one end. One goroutine may send while another receives.
type Socket struct {
	*net.UnixConn
	in  *bufio.Reader
	out *bufio.Writer
}

// Open takes over a Unix stream socket.
func Open(file *os.File) (*Socket, error) {
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	local, ok := conn.(*net.UnixConn)
	if !ok {
		conn.Close()
		return nil, net.UnknownNetworkError(conn.LocalAddr().Network())
	}
	conn = brisk.Conn(conn)
	return &Socket{local, bufio.NewReaderSize(conn, bufferBytes), bufio.NewWriterSize(conn, bufferBytes)}, nil
}

// Send returns once the kernel has the frame.
func (s *Socket) Send(frame Frame) error {
	if parcels, field, plain := plainParcels(frame); plain {
		size := parcelsSize(parcels)
		_, _ = s.out.Write(appendParcels(protowire.AppendVarint(s.out.AvailableBuffer(), uint64(size)), field, parcels))
	} else if _, err := protodelim.MarshalTo(s.out, frame); err != nil {
		return err
	}
	return s.out.Flush() // which also fails if the Write did
}

// Receive fills in an empty frame.
func (s *Socket) Receive(frame Frame) error {
	size, err := s.nextSize()
	if err != nil {
		return err
	}
	encoded := make([]byte, size)
	if _, err := io.ReadFull(s.in, encoded); err != nil {
		return err
	}
	if err := decode(encoded, frame); err != nil {
		return fmt.Errorf("%w: %w", ErrMalformed, err)
	}
	return nil
}

// nextSize peeks because binary.ReadUvarint's error for an overflow cannot be told from the socket's.
func (s *Socket) nextSize() (uint64, error) {
	for peeked := 1; ; peeked++ {
		head, err := s.in.Peek(peeked)
		if err != nil {
			return 0, err
		}
		switch size, width := binary.Uvarint(head); {
		case width < 0:
			return 0, fmt.Errorf("%w: its length does not fit in 64 bits", ErrMalformed)
		case size > pluginv1.MaxFrame:
			return 0, fmt.Errorf("%w: it has %d bytes, and the limit is %d", ErrMalformed, size, pluginv1.MaxFrame)
		case width > 0:
			_, err = s.in.Discard(width)
			return size, err
		}
	}
}
