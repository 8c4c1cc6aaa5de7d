package sets

import (
	"context"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/modules/internal/resp"
)

// maxListings bounds the copies of a large set that one request's replies hold.
const maxListings = 8

var requestShape = core.NewShape("writes", "size", "commands")

// serveRedis is the front end that module.toml names.
func serveRedis(ctx context.Context, clients *core.Clients) error {
	clients.Ready(func(ctx context.Context) error {
		_, err := call(ctx, clients, nil)
		return err
	})
	run := func(ctx context.Context, pipeline []command) ([]resp.Reply, error) {
		return call(ctx, clients, pipeline)
	}
	return resp.Store[command]{Commands: commands, Run: run}.Serve(ctx, clients.Listener())
}

// call makes one request of as many of the commands as fit, and returns their replies.
func call(ctx context.Context, clients *core.Clients, pipeline []command) ([]resp.Reply, error) {
	var values []core.Value
	size, listings, writes := 0, 0, false
	for _, c := range pipeline {
		if c.verb == "smembers" {
			listings++
		}
		if size+c.size > maxRequestBytes || listings > maxListings {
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
