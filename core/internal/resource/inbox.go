package resource

import (
	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

type message struct {
	body value.Value
	cost int // against receiveQueue
}

// Inbox holds the messages of a link that have arrived at a node, and that steps can see.
type Inbox struct {
	name   string
	node   int
	queues []inputs[message] // by sender, from 0
	sender int
}

func newInbox(name string, node, count int) Inbox {
	return Inbox{name: name, node: node, queues: make([]inputs[message], count)}
}

// read takes the next message of any sender, and has link told how the step ends.
func (b *Inbox) read(s *machine.Step, at Index, link machine.Pending) (value.Value, bool) {
	mustBeOwn(at, b.node, b.name)
	ready := make([]int, 0, 16)
	for from := range b.queues {
		if len(b.queues[from].waiting()) > 0 {
			ready = append(ready, from)
		}
	}
	if len(ready) == 0 {
		return value.Value{}, false
	}
	s.Touch(link)
	b.sender = ready[s.Choose(len(ready))] + 1
	return b.queues[b.sender-1].take(1)[0].body, true
}

// Sender returns the node whose message the last read took.
func (b *Inbox) Sender() int { return b.sender }

// destination returns the node that a write is for, counted from 0.
func (b *Inbox) destination(at Index) int {
	to := at[0].Int()
	if to < 1 || to > int64(len(b.queues)) {
		value.Fail("cannot send to %s[%d]: the nodes are 1..%d", b.name, to, len(b.queues))
	}
	return int(to - 1)
}

// Length returns the resource that reads as the number of messages that wait.
func (b *Inbox) Length() Resource { return inboxLength{inbox: b} }

type inboxLength struct {
	readOnly
	inbox *Inbox
}

func (l inboxLength) Read(_ *machine.Step, at Index) (value.Value, bool) {
	mustBeOwn(at, l.inbox.node, l.inbox.name)
	count := 0
	for from := range l.inbox.queues {
		count += len(l.inbox.queues[from].waiting())
	}
	return value.Int(int64(count)), true
}
