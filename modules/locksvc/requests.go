package locksvc

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/mpcal-link/mpcal-link/core"
)

var (
	acquireRequest = core.NewShape("kind", "claim", "locks", "ttl")
	renewRequest   = core.NewShape("kind", "claim", "token")
	claimRequest   = core.NewShape("kind", "claim")
	listRequest    = core.NewShape("kind", "lock")
)

// keeperCalls turns valid requests into the spec's, and its replies back.
type keeperCalls struct{ clients *core.Clients }

func (k keeperCalls) acquire(ctx context.Context, r acquireBody) (standing, error) {
	if k.clients.DiskFull() {
		return standing{}, &failure{Status: http.StatusInsufficientStorage,
			Message: "this node's disk is nearly full; claims can still be renewed and released"}
	}
	claim, locks := core.String(r.Claim), make([]core.Value, len(r.Locks))
	for i, lock := range r.Locks {
		locks[i] = core.String(lock)
	}
	ticks := (r.TTLMillis + tick.Milliseconds() - 1) / tick.Milliseconds()
	waitUntil := time.Now().Add(time.Duration(r.WaitMillis) * time.Millisecond)
	now, err := k.standing(ctx, timeLimit, acquireRequest.Record(core.String("acquire"), claim, core.Tuple(locks...), core.Int(ticks)))
	// A watch also ends when an earlier try at this request, delayed on another node, renews the claim.
	for err == nil && now.State == "waiting" && time.Now().Before(waitUntil) {
		news, err := k.standing(ctx, time.Until(waitUntil), claimRequest.Record(core.String("watch"), claim))
		if err != nil {
			break
		}
		now = news
	}
	return now, err
}

func (k keeperCalls) renew(ctx context.Context, r renewBody) (standing, error) {
	return k.standing(ctx, timeLimit, renewRequest.Record(core.String("renew"), core.String(r.Claim), core.Int(r.Token)))
}

func (k keeperCalls) release(ctx context.Context, r releaseBody) (standing, error) {
	return k.standing(ctx, timeLimit, claimRequest.Record(core.String("release"), core.String(r.Claim)))
}

func (k keeperCalls) list(ctx context.Context, lock string) (queue, error) {
	reply, err := k.call(ctx, timeLimit, listRequest.Record(core.String("list"), core.String(lock)))
	if err != nil {
		return queue{}, err
	}
	places := make([]place, reply.Len())
	for i := range places {
		places[i] = place{Claim: reply.At(i).Field("claim").Text(), Token: reply.At(i).Field("token").Int()}
	}
	return queue{Claims: places}, nil
}

func (k keeperCalls) standing(ctx context.Context, limit time.Duration, request core.Value) (standing, error) {
	reply, err := k.call(ctx, limit, request)
	if err != nil {
		return standing{}, err
	}
	switch state := reply.Field("state").Text(); state {
	case "conflict":
		return standing{}, &failure{Status: http.StatusConflict,
			Message: fmt.Sprintf("the claim %q exists, with other locks or another ttl_ms", request.Field("claim").Text())}
	case "lost":
		return standing{}, &failure{Status: http.StatusServiceUnavailable,
			Message: "the request was decided, but this node caught up from a snapshot and does not know its answer; ask again"}
	case "full":
		return standing{}, &failure{Status: http.StatusTooManyRequests,
			Message: "the cluster has as many claims as it can keep; ask again later"}
	default:
		return standing{State: state, Token: reply.Field("token").Int()}, nil
	}
}

func (k keeperCalls) call(ctx context.Context, limit time.Duration, request core.Value) (core.Value, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	reply, err := k.clients.Call(ctx, request)
	if errors.Is(err, core.ErrBusy) {
		err = &failure{Status: http.StatusTooManyRequests, Message: err.Error()}
	}
	return reply, err
}
