package sets

import (
	"context"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/modules/internal/resp"
)

var requestShape = core.NewShape("writes", "size", "commands")

// serveRedis is the front end that module.toml names.
func serveRedis(ctx context.Context, clients *core.Clients) error {
	clients.Ready(func(ctx context.Context) error {
		_, err := call(ctx, clients, nil)
		return err
	})
	run := func(ctx context.Context, pipeline []command) (replies []resp.Reply, _ error) {
		for len(replies) < len(pipeline) {
			more, err := call(ctx, clients, pipeline[len(replies):])
			if err != nil {
				return nil, err
			}
			replies = append(replies, more...)
		}
		return replies, nil
	}
	return resp.Store[command]{Commands: commands, Run: run}.Serve(ctx, clients.Listener())
}

// call makes one request of as many of the commands as fit, and returns their replies.
func call(ctx context.Context, clients *core.Clients, pipeline []command) ([]resp.Reply, error) {
	var values []core.Value
	size, writes := 0, false
	for _, c := range pipeline {
		if size+c.size > maxRequestBytes {
			break
		}
		values, size, writes = append(values, c.value()), size+c.size, writes || c.writes()
	}
	results, err := clients.Call(ctx, requestShape.Record(core.Bool(writes), core.Int(int64(size)), core.Tuple(values...)))
	if err != nil {
		return nil, err
	}
	replies := make([]resp.Reply, len(values))
	for i := range replies {
		replies[i] = pipeline[i].reply(results.At(i))
	}
	return replies, nil
}
