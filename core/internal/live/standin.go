package live

import (
	"context"
	"encoding/gob"
	"errors"
	"io"

	"golang.org/x/sync/errgroup"

	"github.com/mpcal-link/mpcal-link/core/internal/plug"
)

// StandIn takes the consumer's place at a provider's port, on one node, and passes events between it and the Consumer.
// Each life serves one connection to its only listener, and begins it with a Close that names the stream.
func StandIn(provided plug.Port) plug.Module {
	provided.Provides = false
	return plug.Module{Name: "live-check", Ports: []plug.Port{provided}, Listeners: []plug.Listener{{Name: listenerName}}, Run: standIn}
}

const listenerName = "consumer"

func standIn(ctx context.Context, node *plug.Node) error {
	node.Ready(nil)
	group, ctx := errgroup.WithContext(ctx)
	listener := node.Listener(listenerName)
	context.AfterFunc(ctx, func() { listener.Close() })
	group.Go(func() error {
		conn, err := listener.Accept()
		if err != nil {
			return errors.Join(ctx.Err(), err)
		}
		context.AfterFunc(ctx, func() { conn.Close() })
		group.Go(func() error { return passUp(ctx, node, gob.NewEncoder(conn)) })
		return errors.Join(passDown(ctx, node, gob.NewDecoder(conn)), ctx.Err())
	})
	return group.Wait()
}

var errBroken = errors.New("the check has broken the stream")

func passUp(ctx context.Context, node *plug.Node, consumer *gob.Encoder) error {
	for events := []plug.Event{{Name: plug.Close, Stream: node.FirstStream(0)}}; consumer.Encode(events) == nil; {
		select {
		case events = <-node.Receive():
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return errors.Join(errBroken, ctx.Err())
}

func passDown(ctx context.Context, node *plug.Node, consumer *gob.Decoder) error {
	for {
		var event plug.Event
		if consumer.Decode(&event) != nil {
			return errBroken
		}
		for _, arg := range event.Args {
			if arg.Kind != plug.KindBlob {
				continue
			}
			if _, err := node.CreateBlob(func(w io.Writer) error { _, err := w.Write(blobContents(arg.Blob.Size)); return err }); err != nil {
				return err
			}
		}
		if err := node.Send(ctx, []plug.Event{event}); err != nil {
			return err
		}
	}
}
