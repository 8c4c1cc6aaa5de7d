package locking

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// afterFailure spaces the tries at nodes that fail at once.
const afterFailure = 50 * time.Millisecond

// A cluster is for one goroutine at a time.
type cluster struct {
	nodes []Node
	best  int // the node that answered last
}

type try func(context.Context, Node) (Standing, error)

// ask returns the first answer or Refusal of any node. It turns to another node when one fails
// or has been silent for patience, but does not hang up on a silent one, which may only be slow.
func (c *cluster) ask(ctx context.Context, patience time.Duration, send try) (Standing, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type outcome struct {
		node     int
		standing Standing
		err      error
	}
	outcomes, asking := make(chan outcome, len(c.nodes)), make([]bool, len(c.nodes))
	cause := errors.New("no node answered")
	next, turn := c.best, time.NewTimer(0)
	for {
		select {
		case <-turn.C:
			node := next
			next = (next + 1) % len(c.nodes)
			if asking[node] {
				turn.Reset(afterFailure)
				continue
			}
			asking[node] = true
			turn.Reset(patience)
			go func() {
				standing, err := send(ctx, c.nodes[node])
				outcomes <- outcome{node, standing, err}
			}()
		case o := <-outcomes:
			if _, refused := errors.AsType[Refusal](o.err); o.err == nil || refused {
				c.best = o.node
				return o.standing, o.err
			}
			if ctx.Err() == nil {
				cause = fmt.Errorf("no node took the request: %w", o.err)
			}
			asking[o.node] = false
			turn.Reset(afterFailure)
		case <-ctx.Done():
			return Standing{}, cause
		}
	}
}
