// Package live is the consumer that `check --live` sets against a running provider. It knows no contract by name.
//
// One Consumer serves all nodes, through a stand-in on each. It applies an event to the whole contract before it
// sends it, or once it has received it. That is the view of a consumer on a link with a longer queue, so the link
// check shows that a sound provider cannot fail here, and no clocks need agree.
package live

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mpcal-link/mpcal-link/core/internal/config"
	"github.com/mpcal-link/mpcal-link/core/internal/contract"
	"github.com/mpcal-link/mpcal-link/core/internal/eval"
	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
	"github.com/mpcal-link/mpcal-link/internal/wait"
)

const (
	stepPause   = 10 * time.Millisecond
	largestStep = 4   // events
	blobOdds    = 10  // a blob costs syncs, so only one in so many is offered
	outboxSize  = 256 // a node that is this far behind is sent no more
)

// ErrBreach matches the error of Run if the provider sent what its contract does not allow.
var ErrBreach = errors.New("the provider broke its contract")

type breach string

func (b breach) Error() string { return string(b) }
func (breach) Unwrap() error   { return ErrBreach }

// Consumer sends random events that the contract allows, and judges those that come back.
type Consumer struct {
	codec *resource.EventCodec
	kinds []resource.Event // that it may send

	mu       sync.Mutex
	state    *contract.State
	chooser  chooser
	journal  journal
	sessions []*session // by node, from 0; nil while its stand-in is away
	settling *settling
}

// session is one life of a stand-in.
type session struct {
	node   int
	conn   net.Conn
	stream uint64
	outbox chan plug.Event
	// asked holds, by name, the one event of each kind that was sent on this stream since Settle began.
	asked map[string]value.Value
}

// NewConsumer makes the consumer of a provider's port. It writes each event as a line to log.
func NewConsumer(provided plug.Port, nodes int, seed uint64, log io.Writer) (*Consumer, error) {
	spec, err := contract.FromFiles(provided.Contract, provided.Files)
	if err != nil {
		return nil, err
	}
	constants, err := constantsOf(spec, nodes)
	if err := errors.Join(err, atRest(spec)); err != nil {
		return nil, err
	}
	c := &Consumer{
		codec: resource.NewEventCodec(spec.Contract, false), kinds: spec.SentBy(false),
		journal: newJournal(spec, log), sessions: make([]*session, nodes),
	}
	err = value.Catch(func() { c.state = contract.NewState(spec, constants) })
	c.chooser = chooser{state: c.state, random: rand.New(rand.NewPCG(seed, 0)), sent: map[slot]value.Value{}}
	return c, err
}

// constantsOf takes all but the nodes from the contract's own configuration.
func constantsOf(c *contract.Contract, nodes int) (map[eval.Overridden]eval.Override, error) {
	model, err := config.Parse(c.Model.Path, c.Model.Text)
	if err != nil {
		return nil, err
	}
	constants := map[eval.Overridden]eval.Override{}
	for _, constant := range c.Spec.Constants {
		var meaning eval.Override
		if i := slices.IndexFunc(model.Constants, func(given config.Constant) bool { return given.Name.Text == constant.Name }); constant.Name == contract.NodesConstant {
			meaning.Value = value.SortedSet(value.Elements(value.Interval(1, int64(nodes))))
		} else if i < 0 {
			continue
		} else if given := model.Constants[i]; given.Replacement != nil {
			meaning.Decl = c.Spec.Lookup(given.Replacement.Text)
		} else {
			meaning.Value = given.Value
		}
		constants[eval.Overridden{Decl: constant}] = meaning
	}
	return constants, nil
}

// Run drives the stand-ins at these addresses, node 1's first, until ctx ends or the provider breaks the contract.
func (c *Consumer) Run(ctx context.Context, addresses []string) error {
	group, ctx := errgroup.WithContext(ctx)
	for i, address := range addresses {
		group.Go(func() (err error) {
			for err == nil && wait.For(ctx, stepPause) {
				if conn, refused := new(net.Dialer).DialContext(ctx, "tcp", address); refused == nil {
					err = c.converse(ctx, i+1, conn)
				}
			}
			return err
		})
	}
	group.Go(func() (err error) {
		// A contract that is costly to evaluate gets fewer events, and the cluster keeps its share of the machine.
		for spent := time.Duration(0); err == nil && wait.For(ctx, max(stepPause, 3*spent)); {
			err = c.locked(func() {
				began := time.Now()
				c.step()
				spent = time.Since(began)
			})
		}
		return err
	})
	return group.Wait()
}

func (c *Consumer) locked(f func()) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return value.Catch(f)
}

// converse judges what one life of a stand-in passes on.
func (c *Consumer) converse(ctx context.Context, node int, conn net.Conn) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	context.AfterFunc(ctx, func() { conn.Close() })
	s := &session{node: node, conn: conn, outbox: make(chan plug.Event, outboxSize)}
	go s.write(ctx)
	for decoder := gob.NewDecoder(conn); ; {
		var events []plug.Event
		if decoder.Decode(&events) != nil {
			return c.locked(func() {
				if c.sessions[node-1] = nil; s.stream != 0 {
					c.happen(node, contract.CloseRecord)
				}
			})
		}
		for _, event := range events {
			if err := c.receive(s, event); err != nil {
				return err
			}
		}
	}
}

func (s *session) write(ctx context.Context) {
	for encoder := gob.NewEncoder(s.conn); ; {
		select {
		case event := <-s.outbox:
			_ = encoder.Encode(event) // a broken connection also ends the reader
		case <-ctx.Done():
			return
		}
	}
}

func (c *Consumer) receive(s *session, event plug.Event) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if event.Name == plug.Close {
		first := s.stream == 0
		s.stream, s.asked, c.sessions[s.node-1] = event.Stream, map[string]value.Value{}, s
		if first {
			return nil
		}
	}
	record, err := c.codec.Decode(event)
	if err != nil {
		return breach(fmt.Sprintf("node %d: %v; no consumer sent such bytes", s.node, err))
	}
	if err := value.Catch(func() { c.happen(s.node, record) }); err != nil {
		return breach(fmt.Sprintf("node %d: %v\n%s", s.node, err, c.journal.context(s.node, record)))
	}
	return nil
}

func (c *Consumer) happen(node int, event value.Value) {
	c.journal.add(node, event)
	c.state.Happen(node, event)
}

func (c *Consumer) step() {
	if c.settling != nil {
		c.settle()
		return
	}
	random := c.chooser.random
	for left := random.IntN(largestStep) + 1; left > 0 && len(c.kinds) > 0; left-- {
		s, kind := c.sessions[random.IntN(len(c.sessions))], c.kinds[random.IntN(len(c.kinds))]
		costly := slices.ContainsFunc(kind.Args, func(arg resource.Argument) bool { return arg.Type == "blob" })
		if s.hasRoom() && (!costly || random.IntN(blobOdds) == 0) {
			if event := c.chooser.choose(s.node, kind); !event.Absent() {
				c.send(s, event)
			}
		}
	}
}

func (s *session) hasRoom() bool { return s != nil && len(s.outbox) < cap(s.outbox) }

// send needs a session that has room.
func (c *Consumer) send(s *session, record value.Value) {
	c.happen(s.node, record)
	event := c.codec.Encode(record)
	event.Stream = s.stream
	s.outbox <- event
}

// Break ends a node's stand-in, so that its provider sees Close. It reports whether there was one.
func (c *Consumer) Break(node int) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.sessions[node-1]
	return s != nil && s.conn.Close() == nil
}

// Note writes a line among the events.
func (c *Consumer) Note(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.journal.write(text)
}

// Counts returns how often each of the contract's events has happened, by name, for each end. Close is the consumer's.
func (c *Consumer) Counts() (provider, consumer map[string]int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	provider, consumer = map[string]int{}, map[string]int{plug.Close: c.journal.counts[plug.Close]}
	for _, kind := range c.state.Events {
		if kind.ByProvider {
			provider[kind.Name] = c.journal.counts[kind.Name]
		} else {
			consumer[kind.Name] = c.journal.counts[kind.Name]
		}
	}
	return provider, consumer
}
