package locksvc

import (
	"context"
	"errors"
	"time"

	"github.com/mpcal-link/mpcal-link/core"
)

// tick is the unit in which the spec counts a lease.
const tick = 100 * time.Millisecond

// clock reads as TRUE once a tick has passed since a step last took one. Ticks may be late, but are never early.
type clock struct {
	alarm *time.Timer
	last  time.Time
	due   bool
	read  bool // by the step under way
}

func openClock(_ context.Context, site core.Site) (core.Resource, error) {
	return &clock{last: time.Now(), alarm: time.AfterFunc(tick, site.Wake)}, nil
}

func (c *clock) Poll() { c.due = time.Since(c.last) >= tick }

func (c *clock) Read([]core.Value) (core.Value, error) {
	due := c.due && !c.read
	c.read = c.due
	return core.Bool(due), nil
}

func (c *clock) Write([]core.Value, core.Value) error { return errors.New("the clock cannot be set") }

func (c *clock) EndStep(taken bool) {
	if taken && c.read {
		c.due, c.last = false, time.Now()
		c.alarm.Reset(tick)
	}
	c.read = false
}

func (c *clock) Flush() error { return nil }
