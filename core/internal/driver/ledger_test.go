package driver

import (
	"context"
	"fmt"
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/stock"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

func integerEvents(byProvider bool, names ...string) (events []resource.Event) {
	for _, name := range names {
		events = append(events, resource.Event{Name: name, ByProvider: byProvider, Args: []resource.Argument{{Name: "n", Type: "integer"}}})
	}
	return events
}

// ledgerProgram stands for a compiled spec. It has a durable log and a lazy note, and does as its port says.
var ledgerProgram = Program{
	Name:      "ledger",
	Constants: map[string]value.Value{"Step": value.Int(1), "Strict": value.True, "Motto": value.String("a b")},
	Bindings: []Binding{
		{Name: "log", Kind: stock.DurableLog},
		{Name: "note", Kind: stock.LazyVariable},
		{Name: "ringing", Kind: stock.SharedVariable},
		{Name: "alarm", Kind: stock.Timer, Period: time.Hour},
		{Name: "clients", Kind: stock.ClientRequests, Listener: "desk", Frontend: serveDesk},
		{Name: "visitors", Kind: stock.ClientRequests, Listener: "lobby", Frontend: serveLobby},
		{Name: "port", Kind: stock.Port, Provides: true, Contract: resource.Contract{Name: "Ledger", Version: 1,
			Events: append(integerEvents(false, "Add", "Note", "Recall", "Wake", "Fail"), integerEvents(true, "Length", "Noted", "Rang")...)}},
	},
	Configure: func(c *Cluster) func(*Node) {
		if c.Constant("Step").Int() < 1 {
			value.Fail("Step must be positive")
		}
		placement := c.Place("clerk", c.Nodes(), c.Nodes(), nil)
		return func(n *Node) {
			if self, here := placement.On(n); here {
				startClerk(n, self)
			}
		}
	},
}

func serveDesk(ctx context.Context, handle *Handle) error {
	clients := Unwrap(handle)
	clients.Started <- func(ctx context.Context) error {
		_, err := clients.Requests.Call(ctx, value.True)
		return err
	}
	<-ctx.Done()
	return ctx.Err()
}

// serveLobby has no probe.
func serveLobby(ctx context.Context, handle *Handle) error {
	Unwrap(handle).Started <- nil
	<-ctx.Done()
	return nil
}

func noteText(n int64) string { return fmt.Sprint("the note is ", n) }

func startClerk(node *Node, self value.Value) {
	var whole resource.Index
	port, alarm, clients := node.Device("port"), node.Device("alarm"), node.Device("clients")
	log, note, ringing := node.Variable("log", value.EmptySeq), node.Variable("note", value.Tuple(value.Int(0))), node.Variable("ringing", value.False)
	get := func(s *machine.Step, r resource.Resource) value.Value { v, _ := r.Read(s, whole); return v }
	say := func(s *machine.Step, name string, n int64) bool {
		return port.Write(s, whole, value.NewShape("event", "n").Record(value.String(name), value.Int(n)))
	}
	obey := func(s *machine.Step, event value.Value) bool {
		n, _ := value.Lookup(event, value.Name("n"))
		switch value.Field(event, "event").Text() {
		case "Add":
			log.Write(s, whole, value.Concat(get(s, log), value.Tuple(value.Elements(value.Interval(1, n.Int()))...)))
		case "Note":
			note.Write(s, whole, value.Tuple(n, value.String(noteText(n.Int()))))
			fallthrough
		case "Recall":
			return say(s, "Noted", value.Head(get(s, note)).Int())
		case "Wake":
			return ringing.Write(s, whole, value.True)
		case "Fail":
			value.Fail("assertion failed")
		}
		return say(s, "Length", value.Len(get(s, log)))
	}
	next := func(taken bool) machine.Label {
		if taken {
			return 1
		}
		return machine.Blocked
	}
	node.Report("length", func(s *machine.Step) value.Value { return value.Int(value.Len(get(s, log))) })
	node.Add("clerk", self, []machine.Code{
		{Run: func(s *machine.Step) machine.Label { return next(say(s, "Length", value.Len(get(s, log)))) }},
		{Label: "serve", Pos: "Ledger.tla:9:1", Run: func(s *machine.Step) machine.Label {
			switch s.Choose(3) {
			case 0:
				event, ok := port.Read(s, whole)
				return next(ok && obey(s, event))
			case 1:
				requests, ok := clients.Read(s, whole)
				return next(ok && clients.Write(s, whole, requests))
			}
			return next(get(s, ringing).Bool() && get(s, alarm).Bool() && ringing.Write(s, whole, value.False) && say(s, "Rang", 0))
		}},
	})
}
