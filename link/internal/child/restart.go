package child

import (
	"context"
	"fmt"
	"time"

	"github.com/rs/zerolog"

	"github.com/mpcal-link/mpcal-link/internal/wait"
)

// Outcome is how far a child got before it ended.
type Outcome int

// The outcomes of one life.
const (
	NeverStarted Outcome = iota
	Started
	Hopeless // another try would end the same way
)

// Policy says when to start a child again.
type Policy struct {
	What          string        // the child, for messages
	First, Latest time.Duration // the delay doubles from First to Latest
	Steady        time.Duration // a life this long resets the delay
	Tries         int           // so many lives in a row that never started are the end
}

// Keep calls live again and again. When ctx ends it returns the error of the life under way, if any.
// Otherwise it returns only for a child that cannot start.
func (p Policy) Keep(ctx context.Context, log zerolog.Logger, live func() (Outcome, error)) error {
	delay, failures := p.First, 0
	for {
		born := time.Now()
		outcome, err := live()
		if ctx.Err() != nil || outcome == Hopeless {
			return err
		}
		if outcome == Started {
			failures = 0
			if time.Since(born) >= p.Steady {
				delay = p.First
			}
		} else if failures++; failures == p.Tries {
			return fmt.Errorf("%s failed to start %d times in a row: %w", p.What, failures, err)
		}
		// Ctrl-C may end a child before its parent has seen the signal, and that is no death to report.
		if !wait.For(ctx, signalLag) {
			return nil
		}
		log.Warn().Err(err).Msgf("%s ended; starting it again in %v", p.What, delay)
		if !wait.For(ctx, delay-signalLag) {
			return nil
		}
		delay = min(2*delay, p.Latest)
	}
}

const signalLag = 40 * time.Millisecond
