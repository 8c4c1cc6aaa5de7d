package resource

import (
	"context"
	"fmt"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// A port takes no more from the link once this much is unread, and gathers no more than this for one flush.
const (
	portBytes = 4 << 20
	eventCost = 256
)

// Link is the part of a plug.Node that a port sends through.
type Link interface {
	FirstStream(port int) uint64
	Full(port int) bool
	Send(ctx context.Context, events []plug.Event) error
}

// Port carries a contract's events, each as a record of its name and arguments.
type Port struct {
	name        string
	node, index int
	link        Link
	bell        Bell
	codec       *EventCodec

	in         inputs[arrival]
	unread     int // bytes
	out        outputs[plug.Event]
	gathered   int // bytes
	full       bool
	stream     uint64 // of the last Close that the spec has read
	keptStream uint64
	latest     uint64 // of the last Close that has arrived
}

type arrival struct {
	event     value.Value
	stream    uint64
	size      int
	namesBlob bool
}

// NewPort makes the port with an index in its module.
func NewPort(name string, node, index int, link Link, bell Bell, contract Contract, provides bool) *Port {
	stream := link.FirstStream(index)
	return &Port{name: name, node: node, index: index, link: link, bell: bell, codec: NewEventCodec(contract, provides),
		stream: stream, keptStream: stream, latest: stream}
}

// Saturated reports whether the spec is too far behind to be given more events.
func (p *Port) Saturated() bool { return p.unread > portBytes }

// LatestStream returns the stream that follows all the events that have been delivered.
func (p *Port) LatestStream() uint64 { return p.latest }

// Deliver queues an event from the link, between runs of steps.
func (p *Port) Deliver(event plug.Event) error {
	v, err := p.codec.Decode(event)
	if err != nil {
		return fmt.Errorf("port %s: %w", p.name, err)
	}
	if event.Name == plug.Close {
		p.latest = event.Stream
		p.dropFromFirstBlob()
	}
	size := eventSize(event)
	namesBlob := slices.ContainsFunc(event.Args, func(arg plug.Arg) bool { return arg.Kind == plug.KindBlob })
	p.in.items = append(p.in.items, arrival{v, event.Stream, size, namesBlob})
	p.unread += size
	return nil
}

// dropFromFirstBlob cuts the unread events short, as any Close may. The blob may have gone with
// its owner, and a step that waited for it would never read the Close.
func (p *Port) dropFromFirstBlob() {
	if first := slices.IndexFunc(p.in.items, func(a arrival) bool { return a.namesBlob }); first >= 0 {
		for _, dropped := range p.in.items[first:] {
			p.unread -= dropped.size
		}
		p.in.items = slices.Delete(p.in.items, first, len(p.in.items))
	}
}

func eventSize(event plug.Event) int {
	size := eventCost
	for _, arg := range event.Args {
		size += len(arg.Bytes)
	}
	return size
}

func (p *Port) Poll() { p.full, p.gathered = p.link.Full(p.index), 0 }

func (p *Port) Read(s *machine.Step, at Index) (value.Value, bool) {
	mustBeOwn(at, p.node, p.name)
	event, ok := p.next()
	if ok {
		s.Touch(p)
	}
	return event, ok
}

func (p *Port) next() (value.Value, bool) {
	if len(p.in.waiting()) == 0 {
		return value.Value{}, false
	}
	next := p.in.take(1)[0]
	p.stream = max(p.stream, next.stream)
	return next.event, true
}

func (p *Port) Write(s *machine.Step, at Index, v value.Value) bool {
	mustBeOwn(at, p.node, p.name)
	// Only a step's first write can block, so that a step of any size gets through.
	if p.full || p.gathered > portBytes && len(p.out.items) == p.out.kept {
		return false
	}
	s.Touch(p)
	p.post(v)
	return true
}

func (p *Port) post(v value.Value) {
	event := p.codec.Encode(v)
	event.Port, event.Stream = p.index, p.stream
	p.out.items = append(p.out.items, event)
}

func (p *Port) Keep() {
	for _, read := range p.in.items[:p.in.taken] {
		p.unread -= read.size
	}
	for _, written := range p.out.items[p.out.kept:] {
		p.gathered += eventSize(written)
	}
	p.in.keep()
	p.out.keep()
	p.keptStream = p.stream
}

func (p *Port) Discard() {
	p.in.discard()
	p.out.discard()
	p.stream = p.keptStream
}

func (p *Port) Flush() error {
	if len(p.out.items) == 0 {
		return nil
	}
	defer p.out.reset()
	if p.gathered > portBytes {
		p.bell.Ring()
	}
	// The link was not full at Poll, and only this port fills it, so Send does not wait.
	return p.link.Send(context.Background(), p.out.items)
}
