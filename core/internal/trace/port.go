package trace

import (
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/contract"
	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
	"github.com/mpcal-link/mpcal-link/core/internal/wiring"
)

// port is one end of a link, on all nodes.
type port struct {
	*wiring.Resource
	partner *port // nil if its events are not logged
	sent    map[stream][]sentEvent
	view    *contract.State
	events  int
}

type stream struct {
	node   int
	number int64
}

type sentEvent struct {
	event value.Value
	wire  uint64
}

// streams is where one node's port stands.
type streams struct {
	current int64
	coming  []int64 // one for each Close that waits
}

func newPort(r *wiring.Resource) *port { return &port{Resource: r, sent: map[stream][]sentEvent{}} }

func join(provider, consumer *port) {
	if provider != nil && consumer != nil {
		provider.partner, consumer.partner = consumer, provider
	}
}

func eventName(event value.Value) string { return value.Field(event, resource.EventField).Text() }

// wire hashes an event so that both ends agree, though only the consumer sees into an opaque argument.
func (p *port) wire(event value.Value, byProvider bool) uint64 {
	name, events := eventName(event), p.Contract.SentBy(byProvider)
	i := slices.IndexFunc(events, func(e resource.Event) bool { return e.Name == name })
	if i < 0 {
		value.Fail("%s is not an event that %s lets that end send", name, p.Contract.Name)
	}
	parts := []value.Value{value.String(name)}
	for _, arg := range events[i].Args {
		v := value.Field(event, arg.Name)
		if arg.Type == "opaque" && !p.Provides() {
			v = value.String(string(value.Encode(nil, v)))
		}
		parts = append(parts, v)
	}
	return value.Hash(value.Tuple(parts...))
}

func (p *port) send(node int, s *streams, event value.Value) {
	if key, wire := (stream{node, s.current}), p.wire(event, p.Provides()); p.partner != nil {
		p.sent[key] = append(p.sent[key], sentEvent{event, wire})
	}
}

// arrived reports whether the partner has sent an event. A stream loses nothing but its end.
func (p *port) arrived(node int, s *streams, event value.Value) bool {
	if eventName(event) == plug.Close {
		if len(s.coming) == 0 {
			value.Fail("it reads a Close from %s, which the host had not sent", p.Name)
		}
		s.current, s.coming = s.coming[0], s.coming[1:]
		return true
	}
	key, wire := stream{node, s.current}, p.wire(event, !p.Provides())
	if p.partner == nil {
		return true
	}
	queue := p.partner.sent[key]
	if len(queue) == 0 {
		return false
	}
	if p.partner.sent[key] = queue[1:]; queue[0].wire != wire {
		value.Fail("it reads %s from %s, but the next event that its partner sent is %s", event.Brief(), p.Name, queue[0].event.Brief())
	}
	return true
}
