package driver

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
)

// liveBackups takes backups between a node's turns, each once the spec has applied all that a barrier covers.
// A module with no Backup has a nil one.
type liveBackups struct {
	*Backup
	node    *Node
	barrier *sharedBarrier
	asked   chan *saveCall
	waiting []*saveCall
}

type saveCall struct {
	abandoned <-chan struct{}
	dump      chan plug.Dump // unbuffered, so that exactly one side owns the dump
	failure   chan error
}

// portLink returns what the next port sends through.
func (n *Node) portLink(b Binding) resource.Link {
	if n.backup == nil || n.backup.Port != b.Name {
		return n.plug
	}
	port := len(n.ports)
	n.saves = &liveBackups{Backup: n.backup, node: n, asked: make(chan *saveCall, 1),
		barrier: &sharedBarrier{Link: n.plug, port: port, stream: n.plug.FirstStream(port)}}
	n.plug.OfferBackups(n.saves.save)
	return n.saves.barrier
}

func (l *liveBackups) save(ctx context.Context) (plug.Dump, error) {
	if l.node.plug.Record != "" {
		return plug.Dump{}, errors.New("it runs under --record, and trace check would find a barrier that its spec did not send")
	}
	call := &saveCall{abandoned: ctx.Done(), dump: make(chan plug.Dump), failure: make(chan error, 1)}
	for asked := l.asked; ; {
		select {
		case asked <- call:
			asked = nil
			l.node.bell.Ring()
		case dump := <-call.dump:
			return dump, nil
		case err := <-call.failure:
			return plug.Dump{}, err
		case <-ctx.Done():
			return plug.Dump{}, ctx.Err()
		case <-l.node.lifetime.Done():
			return plug.Dump{}, errors.New("the module has stopped")
		}
	}
}

// visible returns those of the events that are for the spec.
func (l *liveBackups) visible(arrived []plug.Event) []plug.Event {
	if l == nil {
		return arrived
	}
	return slices.DeleteFunc(arrived, l.barrier.hides)
}

// serve ends a turn. It fails only if the module must.
func (l *liveBackups) serve() error {
	if l == nil {
		return nil
	}
	if len(l.asked) > 0 {
		l.waiting = append(slices.DeleteFunc(l.waiting, (*saveCall).isAbandoned), <-l.asked)
		l.barrier.ask()
	}
	if err := l.barrier.flush(context.Background()); err != nil || len(l.waiting) == 0 || !l.barrier.reached {
		return err
	}
	index, refusal := l.index()
	if refusal == nil && index < l.barrier.target {
		return nil
	}
	if err := l.node.commit(); err != nil {
		return err
	}
	for _, call := range l.waiting {
		if refusal != nil {
			call.failure <- refusal
		} else if err := l.answer(call, index); err != nil {
			return err
		}
	}
	l.waiting = nil
	return nil
}

func (c *saveCall) isAbandoned() bool {
	select {
	case <-c.abandoned:
		return true
	default:
		return false
	}
}

func (l *liveBackups) index() (index int64, err error) {
	variable := l.node.resources[l.Index]
	if variable == nil {
		return 0, fmt.Errorf("no process on this node has %s", l.Index)
	}
	err = l.node.machine.Inspect(func(s *machine.Step) {
		contents, _ := variable.Read(s, resource.Index{})
		index = contents.Int()
	})
	if err != nil {
		return 0, fmt.Errorf("%s is not an index: %w", l.Index, err)
	}
	return index, nil
}

func (l *liveBackups) answer(call *saveCall, index int64) error {
	data, err := l.node.store.Dump(l.holds)
	if err != nil {
		return err
	}
	select {
	case call.dump <- plug.Dump{Index: index, ReadCloser: data}:
	case <-call.abandoned:
		return data.Close()
	case <-l.node.lifetime.Done(): // the store is about to close it
	}
	return nil
}
