package resource

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Unanswered requests may take up requestBudget bytes, and so may those that wait their turn.
// Each counts as at least leastRequest.
const (
	requestBudget = 64 << 20
	leastRequest  = 8 << 10
)

// ErrBusy is core.ErrBusy.
var ErrBusy = errors.New("too many requests are waiting at this node")

var (
	requestShape = value.NewShape("id", "body")
	idField      = value.Name("id")
	bodyField    = value.Name("body")
)

// Requests carries clients' calls. A read yields all that are waiting, as a sequence of [id, body],
// and a write takes a sequence of replies of the same form.
type Requests struct {
	bell     Bell
	budget   *semaphore.Weighted
	waiting  atomic.Int64 // the cost of the calls that wait for the budget
	visible  inputs[value.Value]
	replies  outputs[reply]
	lastRead int64 // the id of the last request that a finished step took

	mu      sync.Mutex
	lastID  int64
	arrived []value.Value
	callers map[int64]caller
}

type caller struct {
	answer chan value.Value
	cost   int64
}

type reply struct {
	id   int64
	body value.Value
}

// NewRequests makes the resource, which rings bell when a call arrives.
func NewRequests(bell Bell) *Requests {
	return &Requests{bell: bell, budget: semaphore.NewWeighted(requestBudget), callers: map[int64]caller{}}
}

// Call hands body to the spec and waits for its reply. It waits first while too much is unanswered.
// A request that was handed over stays with the spec even if ctx ends.
func (r *Requests) Call(ctx context.Context, body value.Value) (value.Value, error) {
	cost := int64(min(max(value.Size(body), leastRequest), requestBudget))
	if err := r.admit(ctx, cost); err != nil {
		return value.Value{}, err
	}
	select {
	case answer := <-r.post(body, cost):
		return answer, nil
	case <-ctx.Done():
		return value.Value{}, ctx.Err()
	}
}

func (r *Requests) post(body value.Value, cost int64) <-chan value.Value {
	c := caller{make(chan value.Value, 1), cost}
	r.mu.Lock()
	r.lastID++
	r.callers[r.lastID] = c
	r.arrived = append(r.arrived, requestShape.Record(value.Int(r.lastID), body))
	r.mu.Unlock()
	r.bell.Ring()
	return c.answer
}

func (r *Requests) admit(ctx context.Context, cost int64) error {
	defer r.waiting.Add(-cost)
	if r.waiting.Add(cost) > requestBudget {
		return ErrBusy
	}
	return r.budget.Acquire(ctx, cost)
}

func (r *Requests) Poll() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.visible.items, r.arrived = append(r.visible.items, r.arrived...), nil
}

func (r *Requests) Read(s *machine.Step, _ Index) (value.Value, bool) {
	count := len(r.visible.waiting())
	if count == 0 {
		return value.Value{}, false
	}
	s.Touch(r)
	return value.Tuple(append([]value.Value(nil), r.visible.take(count)...)...), true
}

func (r *Requests) Write(s *machine.Step, _ Index, replies value.Value) bool {
	s.Touch(r)
	for _, item := range value.Items(replies) {
		// In the macro, a request does not exist until it is read.
		if id := value.Apply(item, idField).Int(); id <= r.lastRead+int64(r.visible.taken) {
			r.replies.items = append(r.replies.items, reply{id, value.Apply(item, bodyField)})
		}
	}
	return true
}

func (r *Requests) Keep() {
	r.lastRead += int64(r.visible.taken)
	r.visible.keep()
	r.replies.keep()
}

func (r *Requests) Discard() { r.visible.discard(); r.replies.discard() }

func (r *Requests) Flush() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, reply := range r.replies.items {
		if c, waiting := r.callers[reply.id]; waiting {
			delete(r.callers, reply.id)
			c.answer <- reply.body
			r.budget.Release(c.cost)
		}
	}
	r.replies.reset()
	return nil
}
