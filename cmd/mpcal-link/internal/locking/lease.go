package locking

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/mpcal-link/mpcal-link/internal/wait"
)

const (
	// A waiter puts up with a silent cluster for longSilence, or for less if it is about to give up anyway.
	longSilence  = 10 * time.Second
	shortSilence = 3 * time.Second
)

var (
	errTaken = errors.New("another claim is ahead")
	errEnded = errors.New("the cluster has ended the claim")
)

// A lease keeps a claim alive.
type lease struct {
	Claim
	cluster
	answered bool // some node has taken the claim
}

// The moments of a lease, counted from when its request was sent. The last tenth allows for clocks that differ in rate.
func (l *lease) renewAt(s Standing) time.Time     { return s.Sent.Add(l.TTL / 4) }
func (l *lease) terminateAt(s Standing) time.Time { return s.Sent.Add(l.TTL * 3 / 4) }
func (l *lease) killAt(s Standing) time.Time      { return s.Sent.Add(l.TTL * 9 / 10) }

func (l *lease) patience() time.Duration { return min(l.TTL/8, time.Second) }

// acquire returns once the claim holds its locks, with at least half of its lease left.
// It calls queued once if others are ahead.
func (l *lease) acquire(ctx context.Context, limit time.Duration, queued func()) (Standing, error) {
	giveUp := time.Now().Add(limit)
	for wait := time.Duration(0); ; {
		limited, cancel := context.WithTimeout(ctx, wait+min(longSilence, max(shortSilence, time.Until(giveUp))))
		thisWait := wait // a try may outlive its turn of the loop
		s, err := l.ask(limited, wait+l.patience(), func(ctx context.Context, n Node) (Standing, error) {
			return n.Acquire(ctx, l.Claim, thisWait)
		})
		cancel()
		if err != nil {
			return s, err
		}
		first := !l.answered
		l.answered = true
		switch left := time.Until(giveUp); {
		case s.State == Held && time.Since(s.Sent) < l.TTL/2:
			return s, nil
		case left <= 0 && s.State == Held:
			return s, fmt.Errorf("the cluster took over half of the lease's %v to answer", l.TTL)
		case left <= 0:
			return s, errTaken
		case first && s.State == Waiting:
			queued()
			fallthrough
		default:
			wait = min(left, l.TTL/4)
		}
	}
}

// keep renews the lease until it cannot or ctx ends, and passes on each new time by which the command must be dead.
func (l *lease) keep(ctx context.Context, held Standing, extended func(time.Time)) error {
	token := held.Token
	for {
		if !wait.For(ctx, time.Until(l.renewAt(held))) {
			return ctx.Err()
		}
		limited, cancel := context.WithDeadline(ctx, l.terminateAt(held))
		renewed, err := l.ask(limited, l.patience(), func(ctx context.Context, n Node) (Standing, error) {
			return n.Renew(ctx, l.Claim, token)
		})
		cancel()
		if err != nil {
			return fmt.Errorf("the lease was not renewed in time: %w", err)
		}
		if renewed.State != Held {
			return errEnded
		}
		held = renewed
		extended(l.killAt(held))
	}
}

func (l *lease) release() error {
	ctx, cancel := context.WithTimeout(context.Background(), min(l.TTL, shortSilence))
	defer cancel()
	_, err := l.ask(ctx, l.patience(), func(ctx context.Context, n Node) (Standing, error) { return n.Release(ctx, l.Claim) })
	return err
}
