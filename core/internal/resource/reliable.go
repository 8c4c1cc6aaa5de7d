package resource

import (
	"fmt"

	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/store"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// courier gets a reliable link's numbered messages across. Its methods mirror the contract ReliableLink,
// and count nodes from 0.
type courier interface {
	// poll tells the link what has come, and reports whether the courier can take more.
	poll(*Reliable) (ready bool)
	send(to int, index int64, body value.Value)
	take(from int, index int64)
	flush(*Reliable) error
}

// Reliable is a link on which each message is read exactly once, in its sender's order, whatever crashes.
//
// A send is stored in the same commit as the rest of its step, and so is the count of what a step has read.
// The sender forgets a message only when it hears of that count.
type Reliable struct {
	Inbox
	courier  courier
	limit    int // on the bytes of a message
	mustSync func()
	routes   []*route // by node, from 0
	ready    bool
	failure  error
}

// route is the traffic to and from one node. Each direction numbers its messages from 1.
type route struct {
	outbox   window
	log      store.Cell // the outbox on disk
	released counter    // the messages before the outbox
	handed   int64      // the last that the courier was given

	taken   counter // by steps
	told    int64   // the value of taken that the courier last heard, or untold
	arrived int64   // the last in the inbox
}

const untold = -1

func newReliable(name string, node, count int, disk Disk, c courier, limit int) *Reliable {
	link := &Reliable{Inbox: newInbox(name, node, count), courier: c, limit: limit, mustSync: disk.MustSync}
	for peer := 1; peer <= count; peer++ {
		part := func(role string) string { return fmt.Sprintf("%s/%d/%s", name, peer, role) }
		r := &route{log: disk.Log(part("outbox")), released: disk.counter(part("released")), taken: disk.counter(part("taken"))}
		for _, body := range value.Items(r.log.Value()) {
			r.outbox.add(body)
		}
		r.outbox.keep()
		link.routes = append(link.routes, r)
	}
	link.restart()
	return link
}

// restart forgets all that the courier was told, and all that it brought and no step has read.
func (l *Reliable) restart() {
	for peer, r := range l.routes {
		r.handed, r.told, r.arrived, l.queues[peer].items = 0, untold, r.taken.get(), nil
	}
}

// deliver ignores any message but the next.
func (l *Reliable) deliver(from int, index int64, body value.Value) {
	if r := l.routes[from]; index == r.arrived+1 {
		r.arrived, l.queues[from].items = index, append(l.queues[from].items, message{body: body})
	}
}

// release forgets the messages up to index, which their receiver has read. A crash may bring them back, and it then says so again.
func (l *Reliable) release(to int, index int64) {
	r := l.routes[to]
	switch count, held := index-r.released.get(), int64(len(r.outbox.items)); {
	case count > held:
		l.failure = fmt.Errorf("node %d has read %d messages of %s, and this node has sent it only %d: %w",
			to+1, index, l.name, r.released.get()+held, ErrAmnesia)
	case count > 0:
		r.outbox.take(int(count))
		r.outbox.keep()
		r.log.Set(r.log.Prepare(value.SubSeq(r.log.Value(), count+1, held)))
		r.released.set(index)
	}
}

func (l *Reliable) Poll() { l.ready = l.courier.poll(l) }

func (l *Reliable) Read(s *machine.Step, at Index) (value.Value, bool) { return l.read(s, at, l) }

func (l *Reliable) Write(s *machine.Step, at Index, body value.Value) bool {
	r := l.routes[l.destination(at)]
	mustFit(value.Size(body), l.limit)
	s.Touch(l)
	return r.outbox.add(body)
}

func (l *Reliable) Keep() {
	for peer, r := range l.routes {
		if count := l.queues[peer].taken; count > 0 {
			r.taken.set(r.taken.get() + int64(count))
			l.queues[peer].keep()
			l.mustSync()
		}
		if r.outbox.added > 0 {
			added := append([]value.Value(nil), r.outbox.items[len(r.outbox.items)-r.outbox.added:]...)
			r.log.Set(r.log.Prepare(value.Concat(r.log.Value(), value.Tuple(added...))))
			r.outbox.keep()
			l.mustSync()
		}
	}
}

func (l *Reliable) Discard() {
	for peer, r := range l.routes {
		l.queues[peer].discard()
		r.outbox.discard()
	}
}

func (l *Reliable) Flush() error {
	if l.failure != nil || !l.ready {
		return l.failure
	}
	for peer, r := range l.routes {
		if r.told != r.taken.get() {
			r.told = r.taken.get()
			l.courier.take(peer, r.told)
		}
		released := r.released.get()
		r.handed = max(r.handed, released)
		for _, body := range r.outbox.items[r.handed-released:] {
			r.handed++
			l.courier.send(peer, r.handed, body)
		}
	}
	return l.courier.flush(l)
}

// Counts returns how many messages steps have ever written to a node, and read from it.
func (l *Reliable) Counts(peer int) (sent, taken int64) {
	r := l.routes[peer-1]
	return r.released.get() + int64(len(r.outbox.items)), r.taken.get()
}
