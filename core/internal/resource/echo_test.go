package resource_test

import (
	"context"

	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

var (
	number = []resource.Argument{{Name: "number", Type: "integer"}}
	echo   = resource.Contract{Name: "Echo", Version: 1, Events: []resource.Event{
		{Name: "Ask", Args: number}, {Name: "Answer", ByProvider: true, Args: number}}}
)

// echoEvent makes an event of Echo.tla, or for 0 a Close.
func echoEvent(byProvider bool, n int64) value.Value {
	name := "Ask"
	switch {
	case n == 0:
		return value.NewShape("event").Record(value.String(plug.Close))
	case byProvider:
		name = "Answer"
	}
	return value.NewShape("event", "number").Record(value.String(name), value.Int(n))
}

// echoed is a port, and behind it a provider of Echo that is slow, and dies now and then.
type echoed struct {
	*resource.Port
	life   *life
	stream uint64
	asked  []plug.Event
}

func openEcho(l *life) {
	e := &echoed{life: l, stream: 1}
	e.Port = resource.NewPort("port", l.node, 0, e, l.bell, echo, false)
	l.resources["port"] = e
}

func (e *echoed) FirstStream(int) uint64 { return e.stream }
func (e *echoed) Full(int) bool          { return e.life.world.IntN(8) == 0 }

// Send drops the events of a closed stream, as the host does.
func (e *echoed) Send(_ context.Context, events []plug.Event) error {
	for _, event := range events {
		if event.Stream == e.stream {
			e.asked = append(e.asked, event)
		}
	}
	return nil
}

func (e *echoed) Poll() {
	switch fate := e.life.world.IntN(12); {
	case fate == 0:
		e.stream, e.asked = e.stream+1, nil
		must(e.life.t, e.Deliver(plug.Event{Name: plug.Close, Stream: e.stream}))
	case fate < 9 && len(e.asked) > 0:
		must(e.life.t, e.Deliver(plug.Event{Name: "Answer", Stream: e.stream, Args: e.asked[0].Args}))
		e.asked = e.asked[1:]
	}
	e.Port.Poll()
}
