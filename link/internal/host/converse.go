package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/mpcal-link/mpcal-link/link/internal/launch"
	"github.com/mpcal-link/mpcal-link/link/internal/relay"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

const (
	// Silence is counted in pings and not by the clock, so a host that was itself paused accuses no one.
	pingPeriod  = time.Second
	pingsMissed = 3
	// stopLimit is how long a module has to close its stores.
	stopLimit = 20 * time.Second
)

var (
	errDied     = errors.New("it died")
	errFrozen   = fmt.Errorf("it was killed, having answered none of %d pings", pingsMissed)
	errSlowStop = fmt.Errorf("it was killed %v after it was asked to stop", stopLimit)
	errReturned = errors.New("it stopped by itself")
)

// converse runs the module and relays its frames until it ends. A clean stop is errReturned.
func (m *module) converse(ctx context.Context, plugin *launch.Plugin, start *pluginv1.Start) error {
	conversation, end := context.WithCancelCause(context.Background())
	defer end(nil)
	stream, err := plugin.Run(conversation, grpc.MaxCallRecvMsgSize(pluginv1.MaxFrame))
	if err != nil {
		return errDied
	}
	start.Streams = m.relay.Attach()
	defer m.relay.Detach()

	var heard atomic.Bool
	var pumps sync.WaitGroup
	pumps.Go(func() { end(m.read(stream, &heard)) })
	pumps.Go(func() { m.write(conversation, stream, start) })
	end(m.watch(ctx, conversation, plugin, &heard))
	pumps.Wait()

	err = context.Cause(conversation)
	if errors.Is(err, errFrozen) || errors.Is(err, errSlowStop) || isBreach(err) {
		plugin.Kill()
	}
	return err
}

func isBreach(err error) bool { return errors.As(err, new(*relay.Breach)) }

// read never waits for anything but the plugin, which is what keeps the plugin's writes from blocking.
func (m *module) read(stream pluginv1.Module_RunClient, heard *atomic.Bool) error {
	for {
		frame, err := stream.Recv()
		switch {
		case errors.Is(err, io.EOF):
			return errReturned
		case status.Code(err) == codes.Unavailable:
			return errDied
		case err != nil:
			return errors.New(status.Convert(err).Message())
		}
		heard.Store(true)
		if err := m.relay.Accept(frame); isBreach(err) {
			return err
		} else if err != nil {
			return fmt.Errorf("it broke the protocol: %w", err)
		}
		if frame.Ready {
			m.markStarted()
		}
	}
}

// write leaves it to read to say why a stream broke.
func (m *module) write(conversation context.Context, stream pluginv1.Module_RunClient, start *pluginv1.Start) {
	for frame := (&pluginv1.HostFrame{Start: start}); frame == nil || stream.Send(frame) == nil; frame = m.relay.Next() {
		select {
		case <-m.relay.Waiting():
		case <-conversation.Done():
			return
		}
	}
}

// watch pings the plugin and passes on a request to stop, until the conversation ends or must be ended.
func (m *module) watch(ctx, conversation context.Context, plugin *launch.Plugin, heard *atomic.Bool) error {
	ticker := time.NewTicker(pingPeriod)
	defer ticker.Stop()
	stop := ctx.Done()
	var overdue <-chan time.Time
	for unanswered := 0; ; {
		select {
		case <-ticker.C:
			if heard.Swap(false) {
				unanswered = 0
			}
			if unanswered == pingsMissed {
				return errFrozen
			}
			unanswered++
			m.relay.Ping()
		case <-stop:
			stop, overdue = nil, time.After(stopLimit)
			m.relay.Stop()
			plugin.Thaw()
		case <-overdue:
			return errSlowStop
		case <-conversation.Done():
			return nil
		}
	}
}
