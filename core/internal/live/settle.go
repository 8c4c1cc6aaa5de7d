package live

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

const insistPeriod = 250 * time.Millisecond

// settling is a wait for the contract's Progress.
type settling struct {
	insisted time.Time
	lacking  string // why it is not over
	over     chan struct{}
}

// Settle replaces the random events by one of each kind on each node, and insists on those that are Urgent.
// It returns once the contract's Progress holds, or else says at the end of ctx what is lacking.
func (c *Consumer) Settle(ctx context.Context) error {
	wait := &settling{insisted: time.Now(), lacking: "the contract was still being evaluated", over: make(chan struct{})}
	c.mu.Lock()
	c.settling = wait
	for _, s := range c.sessions {
		if s != nil {
			clear(s.asked)
		}
	}
	c.mu.Unlock()
	select {
	case <-wait.over:
		return nil
	case <-ctx.Done():
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.settling == nil {
		return nil
	}
	return errors.New(wait.lacking)
}

func (c *Consumer) settle() {
	wait := c.settling
	insist := time.Since(wait.insisted) > insistPeriod
	if insist {
		wait.insisted = time.Now()
	}
	var sending []value.Value
	// A new event may enable another, so Progress counts only after a pass that finds none.
	complete := true
	for i, s := range c.sessions {
		for _, kind := range c.kinds {
			if !s.hasRoom() {
				wait.lacking = fmt.Sprintf("node %d takes no events", i+1)
				return
			}
			if event, asked := s.asked[kind.Name]; !asked {
				if event = c.chooser.choose(s.node, kind); !event.Absent() {
					s.asked[kind.Name], complete = event, false
					c.send(s, event)
				}
			} else if isUrgent(c.state, s.node, event) && c.state.Allows(s.node, event) {
				if sending = append(sending, event); insist {
					c.send(s, event)
				}
			}
		}
	}
	if clause := unkept(c.state, sending); clause != nil {
		wait.lacking = fmt.Sprintf("%s: the clause `%s` of Progress is still false", clause.Pos(), c.state.Spec.Quote(clause.Extent()))
	} else if complete {
		c.settling = nil
		close(wait.over)
	}
}
