// Package resp serves Redis's wire protocol, RESP2, in front of a module.
//
// A module gives the commands that it knows and a function that runs them. This package does the rest:
// it bounds requests, batches pipelines, answers what needs no store, and chooses errors. go-redis sends
// a command again after a closed connection, a silence of 5 s, or an error such as TRYAGAIN, which would
// apply it twice. So every failure is a plain ERR, sent in time, on a connection that stays open.
package resp

import (
	"context"
	"errors"
	"net"
	"sync"
	"time"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/modules/internal/ration"
)

const (
	timeLimit   = 4 * time.Second
	acceptPause = 50 * time.Millisecond

	// MaxReplyBytes bounds the values in the reply to one command.
	MaxReplyBytes = 64 << 20
)

// A Store is what a module serves. Op is its own form of a command.
type Store[Op any] struct {
	// Commands are keyed by their names in lower case.
	Commands map[string]Command[Op]

	// Run applies ops in order, and returns a reply for each. They are the commands of one connection that were
	// waiting: at most 256, and under 3 MiB. A connection has one call at a time, and connections call concurrently.
	// It stops before an op that would take the replies beyond room bytes, and is given the rest again, with more room
	// or once those replies are on their way.
	// It must wait for the outcome until ctx ends, which is when the server stops.
	Run func(ctx context.Context, ops []Op, room int) ([]Reply, error)

	// DiskFull refuses the commands that add data.
	DiskFull func() bool
}

// A Command is one of Redis's.
type Command[Op any] struct {
	// Arity counts the name too, as in Redis: 2 means exactly two words, and -2 at least two.
	Arity int
	// Adds says that it may make the store larger.
	Adds bool
	// Parse is given the words after the name. The client gets its error's text after "ERR ".
	Parse func(args []string) (Op, error)
}

type server[Op any] struct {
	Store[Op]
	overdue overdue
	crew    crew
}

// Serve answers a front end's clients until ctx ends. It fills in DiskFull.
func (store Store[Op]) Serve(ctx context.Context, clients *core.Clients) error {
	clients.RefuseWith(string(Error(errTooManyClients)))
	store.DiskFull = clients.DiskFull
	return store.serve(ctx, clients.Listener())
}

// serve closes the listener and its connections when ctx ends.
func (store Store[Op]) serve(ctx context.Context, listener net.Listener) error {
	s, meter := &server[Op]{Store: store, crew: newCrew()}, ration.NewMeter()
	defer close(s.crew)
	var connections sync.WaitGroup
	defer connections.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { listener.Close() })
	for {
		conn, err := listener.Accept()
		switch {
		case err == nil:
			connections.Go(func() { s.converse(ctx, meter.Watch(conn)) })
		case ctx.Err() != nil:
			return nil
		case errors.Is(err, net.ErrClosed):
			return err
		default: // as when descriptors run out, which passes
			time.Sleep(acceptPause)
		}
	}
}
