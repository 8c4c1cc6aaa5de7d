package plug

import (
	"errors"
	"fmt"
	"os"

	"github.com/mpcal-link/mpcal-link/internal/frames"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// socketHost is a host whose frames after Start come over a socket.
type socketHost struct {
	pluginv1.Module_RunServer
	socket *frames.Socket
}

func openFrameSocket(host pluginv1.Module_RunServer, descriptor uint32) (socketHost, error) {
	socket, err := frames.Open(os.NewFile(uintptr(descriptor), "frames"))
	if err != nil {
		return socketHost{}, fmt.Errorf("the frame socket: %w", err)
	}
	return socketHost{host, socket}, nil
}

func (h socketHost) Send(frame *pluginv1.PluginFrame) error { return h.socket.Send(frame) }

func (h socketHost) Recv() (*pluginv1.HostFrame, error) {
	frame := new(pluginv1.HostFrame)
	err := h.socket.Receive(frame)
	if err != nil && !errors.Is(err, frames.ErrMalformed) {
		<-h.Context().Done() // the stream ends with the socket, and is what tells a plugin that its host is gone
	}
	return frame, err
}
