package sets

import (
	"context"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/modules/internal/resp"
)

// listingBytes is the room that one SMEMBERS counts as, since the spec lists a set whatever its size.
// So a node makes only a few copies of a large set at a time.
const listingBytes = 4 << 20

var requestShape = core.NewShape("writes", "size", "commands")

// serveRedis is the front end that module.toml names.
func serveRedis(ctx context.Context, clients *core.Clients) error {
	clients.Ready(func(ctx context.Context) error {
		_, err := call(ctx, clients, nil, 0)
		return err
	})
	run := func(ctx context.Context, pipeline []command, room int) ([]resp.Reply, error) {
		return call(ctx, clients, pipeline, room)
	}
	return resp.Store[command]{Commands: commands, Run: run}.Serve(ctx, clients)
}

// call makes one request of as many of the commands as fit, and returns their replies.
func call(ctx context.Context, clients *core.Clients, pipeline []command, room int) ([]resp.Reply, error) {
	var values []core.Value
	size, writes := 0, false
	for _, c := range pipeline {
		if c.verb == "smembers" {
			room -= listingBytes
		}
		if size+c.size > maxRequestBytes || room < 0 {
			break
		}
		values, size, writes = append(values, c.value()), size+c.size, writes || c.writes()
	}
	if len(values) == 0 && len(pipeline) > 0 {
		return nil, nil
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
