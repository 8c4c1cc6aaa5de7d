package resource_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

var replyShape = value.NewShape("id", "body")

func reply(id, body int64) value.Value { return replyShape.Record(value.Int(id), value.Int(body)) }

// serveAtRandom has clients call, and steps answer any of them: late, twice, or before they have called.
func serveAtRandom(t *testing.T, seed uint64) *history {
	r, steps, h := rand.New(rand.NewPCG(seed, 0)), newRig(t, seed), &history{}
	requests, calls := resource.NewRequests(resource.NewBell()), int64(0)
	ctx, hangUp := context.WithCancel(t.Context())
	var answering sync.Mutex
	for i := range int64(80) {
		replies := value.Tuple(reply(1+r.Int64N(calls+2), 100+i), reply(max(calls, 1), 200+i))
		switch r.IntN(7) {
		case 0, 1:
			calls++
			go func(body value.Value) {
				if answer, err := requests.Call(ctx, body); err == nil {
					answering.Lock()
					defer answering.Unlock()
					h.answers = append(h.answers, value.Tuple(body, answer))
				}
			}(value.Int(calls))
		case 2:
			requests.Poll()
			steps.abandon(requests, at(), at(), replies)
		case 3:
			requests.Poll()
			if batch, ok := steps.read(requests, at()); ok {
				h.add(1, "read clients", 0, batch)
			}
		case 4, 5:
			steps.write(requests, at(), replies)
			h.add(1, "write clients", 0, replies)
		default:
			must(t, requests.Flush())
		}
		synctest.Wait()
	}
	hangUp()
	synctest.Wait()
	return h
}

func TestRequestsDoOnlyWhatTheirMacroAllows(t *testing.T) {
	for seed := range uint64(8) {
		var h *history
		synctest.Test(t, func(t *testing.T) { h = serveAtRandom(t, seed) })
		if len(h.answers) == 0 || !h.allowed(t) {
			t.Fatalf("seed %d: ClientRequests does not allow %v with the answers %v", seed, h.trace, h.answers)
		}
		h.answers[0] = value.Except(h.answers[0], value.Int(2), value.Int(0))
		if h.allowed(t) {
			t.Fatalf("seed %d: ClientRequests allows an answer that no step gave", seed)
		}
	}
}

func TestClientsArePushedBackUntilAnswersHaveLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		steps, requests := newRig(t, 1), resource.NewRequests(resource.NewBell())
		large := value.String(strings.Repeat("x", 30<<20))
		take := func(want int64) {
			t.Helper()
			synctest.Wait()
			requests.Poll()
			if batch, ok := steps.read(requests, at()); ok != (want > 0) || ok && value.Len(batch) != want {
				t.Fatalf("took %s, want %d requests", batch.Brief(), want)
			}
		}
		for range 3 {
			impatient, cancel := context.WithTimeout(t.Context(), time.Second)
			if _, err := requests.Call(impatient, large); !errors.Is(err, context.DeadlineExceeded) {
				t.Fatal(err)
			}
			cancel()
		}
		take(2) // they count although their clients have gone

		var answer value.Value
		go func() { answer, _ = requests.Call(t.Context(), large) }()
		for range 2 {
			synctest.Wait()
			impatient, cancel := context.WithTimeout(t.Context(), time.Second)
			if _, err := requests.Call(impatient, value.Tuple(large, large)); !errors.Is(err, resource.ErrBusy) {
				t.Fatalf("with too much waiting already, a call got %v", err)
			}
			cancel()
		}
		steps.write(requests, at(), value.Tuple(reply(1, 0)))
		take(0)
		must(t, requests.Flush())
		take(1)

		steps.write(requests, at(), value.Tuple(reply(3, 42)))
		if synctest.Wait(); !answer.Absent() {
			t.Fatal("an answer left before Flush")
		}
		must(t, requests.Flush())
		if synctest.Wait(); answer != value.Int(42) {
			t.Fatalf("got %s", answer)
		}
	})
}
