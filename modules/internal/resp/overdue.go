package resp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/modules/internal/ration"
)

var (
	errUnknownOutcome = errors.New("timed out: the command may or may not take effect")
	errNotRun         = errors.New("not run: the store has yet to answer a command that timed out")
	errBusy           = fmt.Errorf("not run: %w", core.ErrBusy)
	errTooMuch        = fmt.Errorf("the values come to more than %d bytes; ask for fewer keys", MaxReplyBytes)

	rooms = ration.Rooms(0, MaxReplyBytes)
)

// overdue counts the batches that ran out of time and are still in the store. No other is let in meanwhile.
// So none overtakes an earlier one of its connection, and a node without a majority does not fill up with them.
type overdue struct {
	mu      sync.Mutex
	count   int
	cleared chan struct{} // nil while there are none
}

func (o *overdue) add(delta int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.count += delta; o.count == 0 {
		close(o.cleared)
		o.cleared = nil
	} else if o.cleared == nil {
		o.cleared = make(chan struct{})
	}
}

func (o *overdue) whenCleared() <-chan struct{} {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.cleared
}

// runWithRoom returns replies to the first of ops, or to more, within the time limit. It tries with little room first,
// and takes more from the node's if that is too little. The caller returns it.
func (c *connection[Op]) runWithRoom(ctx context.Context, ops []Op) (replies []Reply, room ration.Share) {
	deadline := time.Now().Add(timeLimit - c.late)
	c.limit.Reset(timeLimit - c.late)
	defer c.limit.Stop()
	c.late = 0
	for i, bytes := range rooms {
		rest := ops[len(replies):]
		var more []Reply
		var err error
		if room, err = c.load(ctx, deadline, bytes); err != nil || time.Until(deadline) <= 0 {
			err = errBusy
		} else {
			more, err = c.run(ctx, rest, bytes, &room)
		}
		if err != nil {
			more = slices.Repeat([]Reply{Error(err)}, len(rest))
		}
		if replies = append(replies, more...); len(replies) == len(ops) || i > 0 && len(more) > 0 {
			return replies, room
		}
		room.Return()
	}
	return append(replies, Error(errTooMuch)), room
}

func (c *connection[Op]) load(ctx context.Context, deadline time.Time, bytes int) (ration.Share, error) {
	if bytes <= ration.FreeBytes {
		return ration.Share{}, nil // without the cost of a context
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	return c.conn.Load(ctx, bytes)
}

// run returns once the limit is reached, and then takes over room. A stalled connection does not wait again, or each batch
// of a long pipeline would, and the client would give up and send it all again.
func (c *connection[Op]) run(ctx context.Context, ops []Op, bytes int, room *ration.Share) ([]Reply, error) {
	if cleared := c.overdue.whenCleared(); cleared != nil {
		if c.stalled {
			return nil, errNotRun
		}
		select {
		case <-cleared:
		case <-c.limit.C:
			c.stalled = true
			return nil, errNotRun
		}
	}
	c.stalled = false

	var replies []Reply
	var err error
	done := make(chan struct{})
	c.crew.start(func() {
		defer close(done)
		replies, err = c.Run(ctx, ops, bytes)
	})
	select {
	case <-done:
		if errors.Is(err, core.ErrBusy) {
			return nil, errBusy
		}
		if err != nil {
			return nil, fmt.Errorf("the command may or may not take effect: %w", err)
		}
		return replies, nil
	case <-c.limit.C:
		c.stalled = true
		c.overdue.add(1)
		room.ReturnAfter(done)
		go func() {
			<-done
			c.overdue.add(-1)
		}()
		return nil, errUnknownOutcome
	}
}
