package resp

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

var (
	errUnknownOutcome = errors.New("timed out: the command may or may not take effect")
	errNotRun         = errors.New("not run: the store has yet to answer a command that timed out")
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

// run returns within the time limit. A stalled connection does not wait again, or each batch of a long
// pipeline would, and the client would give up and send it all again.
func (c *connection[Op]) run(ctx context.Context, ops []Op) ([]Reply, error) {
	limit := time.NewTimer(timeLimit)
	defer limit.Stop()
	if cleared := c.overdue.whenCleared(); cleared != nil {
		if c.stalled {
			return nil, errNotRun
		}
		select {
		case <-cleared:
		case <-limit.C:
			c.stalled = true
			return nil, errNotRun
		}
	}
	c.stalled = false

	var replies []Reply
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		replies, err = c.Run(ctx, ops)
	}()
	select {
	case <-done:
		if err != nil {
			return nil, fmt.Errorf("the command may or may not take effect: %w", err)
		}
		return replies, nil
	case <-limit.C:
		c.stalled = true
		c.overdue.add(1)
		go func() {
			<-done
			c.overdue.add(-1)
		}()
		return nil, errUnknownOutcome
	}
}
