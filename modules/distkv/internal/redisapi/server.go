// Package redisapi serves Redis's commands for strings in front of the store.
//
// It holds no store logic: Redis.tla decides every outcome. The commands that a connection has
// waiting go to the spec as one request, which keeps them in order. The spec runs as many as it has room to answer.
package redisapi

import (
	"context"
	"errors"
	"slices"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/modules/distkv/internal/kvspec"
	"github.com/mpcal-link/mpcal-link/modules/internal/resp"
)

var errReplyLost = errors.New("this node caught up from a snapshot, which holds no replies")

var (
	pipelineShape = core.NewShape("type", "room", "commands")

	typePipeline = core.String("pipeline")

	refusals = map[string]error{"not an integer": resp.ErrNotInteger, "overflow": resp.ErrOverflow}
)

// Serve answers clients until ctx ends.
func Serve(ctx context.Context, clients *core.Clients) error {
	return resp.Store[command]{Commands: commands, Run: caller(clients.Call).pipeline}.Serve(ctx, clients)
}

// A caller gives a request to the spec and waits for its reply.
type caller func(ctx context.Context, request core.Value) (core.Value, error)

func (call caller) pipeline(ctx context.Context, batch []command, room int) ([]resp.Reply, error) {
	kind := kvspec.Read
	if slices.ContainsFunc(batch, func(c command) bool { return c.writes }) {
		kind = kvspec.Write
	}
	op := pipelineShape.Record(typePipeline, core.Int(int64(room)), kvspec.TupleOf(batch, func(c command) core.Value { return c.op }))
	answer, err := call(ctx, kvspec.Request(kind, op.Size(), op))
	if err != nil {
		return nil, err
	}
	if answer.Field("error").Text() == kvspec.ReplyLost {
		return nil, errReplyLost
	}
	outcomes := answer.Field("result")
	replies := make([]resp.Reply, outcomes.Len())
	for i, c := range batch[:len(replies)] {
		outcome := outcomes.At(i)
		if reason := outcome.Field("error").Text(); reason != "" {
			replies[i] = resp.Error(refusals[reason])
		} else {
			replies[i] = c.reply(outcome.Field("result"))
		}
	}
	return replies, nil
}
