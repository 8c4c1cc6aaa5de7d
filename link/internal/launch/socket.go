package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"

	"google.golang.org/grpc"

	"github.com/mpcal-link/mpcal-link/internal/frames"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// socketPair returns the host's end of a plugin's frame socket, and the end for it to inherit.
func socketPair() (*frames.Socket, *os.File, error) {
	syscall.ForkLock.RLock() // or another plugin that starts now would inherit them
	defer syscall.ForkLock.RUnlock()
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	theirs := os.NewFile(uintptr(ends[1]), "frames")
	ours, err := frames.Open(os.NewFile(uintptr(ends[0]), "frames"))
	if err != nil {
		theirs.Close()
	}
	return ours, theirs, err
}

// socketClient is the client of a plugin that takes its frames over a socket.
type socketClient struct {
	pluginv1.ModuleClient
	socket     *frames.Socket
	descriptor uint32 // of the plugin's end
}

func (c socketClient) Run(ctx context.Context, options ...grpc.CallOption) (pluginv1.Module_RunClient, error) {
	stream, err := c.ModuleClient.Run(ctx, options...)
	if err != nil {
		return nil, err
	}
	s := &socketStream{Module_RunClient: stream, client: c, ended: make(chan error, 1)}
	context.AfterFunc(ctx, func() { c.socket.Close() })
	go func() {
		_, err := stream.Recv()
		if err == nil {
			err = errors.New("it broke the protocol: it sent a frame past its frame socket")
		}
		s.ended <- err
		_ = c.socket.CloseRead() // what the plugin has sent can still be read
	}()
	return s, nil
}

// socketStream uses the gRPC stream only for Start, and to learn how the module ended.
type socketStream struct {
	pluginv1.Module_RunClient
	client socketClient
	ended  chan error
}

func (s *socketStream) Send(frame *pluginv1.HostFrame) error {
	if frame.Start == nil {
		return s.client.socket.Send(frame)
	}
	frame.Start.FrameSocket = s.client.descriptor
	return s.Module_RunClient.Send(frame)
}

func (s *socketStream) Recv() (*pluginv1.PluginFrame, error) {
	frame := new(pluginv1.PluginFrame)
	switch err := s.client.socket.Receive(frame); {
	case err == nil:
		return frame, nil
	case errors.Is(err, frames.ErrMalformed):
		return nil, fmt.Errorf("it broke the protocol: %w", err)
	}
	return nil, <-s.ended
}
