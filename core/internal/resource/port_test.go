package resource_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

var shop = resource.Contract{Name: "Shop", Version: 1, Events: []resource.Event{
	{Name: "Order", Args: []resource.Argument{{Name: "item", Type: "opaque"}}},
	{Name: "Ship", ByProvider: true, Args: []resource.Argument{
		{Name: "item", Type: "opaque"}, {Name: "count", Type: "integer"}, {Name: "note", Type: "value"}, {Name: "crate", Type: "blob"}}},
}}

func order(item value.Value) value.Value {
	return value.NewShape("event", "item").Record(value.String("Order"), item)
}

// counter is a port of Shop, and the link behind it.
type counter struct {
	*resource.Port
	*rig
	bell resource.Bell
	full bool
	sent []plug.Event
}

type counterLink struct{ *counter }

func (counterLink) FirstStream(int) uint64 { return 1 }
func (l counterLink) Full(int) bool        { return l.full }
func (l counterLink) Send(_ context.Context, events []plug.Event) error {
	l.sent = append(l.sent, events...)
	return nil
}

func newCounter(t *testing.T, provides bool) *counter {
	c := &counter{rig: newRig(t, 1), bell: resource.NewBell()}
	c.Port = resource.NewPort("shop", 1, 0, counterLink{c}, c.bell, shop, provides)
	return c
}

func (c *counter) pass(event value.Value, to *counter) value.Value {
	c.t.Helper()
	c.abandon(c.Port, at(1), at(1), event)
	c.write(c.Port, at(1), event)
	if len(c.sent) > 0 {
		c.t.Fatal("an event left before Flush")
	}
	if must(c.t, c.Flush()); len(c.sent) != 1 {
		c.t.Fatalf("%d events left, want 1", len(c.sent))
	}
	must(c.t, to.Deliver(c.sent[0]))
	c.sent = nil
	got, _ := to.read(to.Port, at(1))
	return got
}

func TestEventsCrossAPortUnchanged(t *testing.T) {
	consumer, provider := newCounter(t, false), newCounter(t, true)
	item := value.Tuple(value.Int(1), value.Booleans)
	opaque := value.Field(consumer.pass(order(item), provider), "item")
	if opaque.Kind() != value.KindString {
		t.Fatalf("the provider can look inside %s", opaque)
	}
	crate := value.NewShape("sha256", "size").Record(value.String(strings.Repeat("h", 32)), value.Int(9))
	ship := func(item value.Value) value.Value {
		return value.NewShape("event", "item", "count", "note", "crate").Record(value.String("Ship"), item, value.Int(-3), value.Interval(1, 2), crate)
	}
	if got := provider.pass(ship(opaque), consumer); !value.Equal(got, ship(item)) {
		t.Errorf("got %s, want %s", got, ship(item))
	}
}

func TestEventsBearTheStreamOfTheLastCloseThatAStepKept(t *testing.T) {
	c, event := newCounter(t, false), order(value.True)
	must(t, c.Deliver(plug.Event{Name: plug.Close, Stream: 2}))
	c.write(c.Port, at(1), event)
	c.abandon(c.Port, at(1), at(1), event)
	c.write(c.Port, at(1), event)
	c.step(func(s *machine.Step) bool {
		closed, ok := c.Read(s, at(1))
		return ok && closed.String() == `[event |-> "Close"]` && c.Write(s, at(1), event)
	})
	c.write(c.Port, at(1), event)
	must(t, c.Flush())
	var streams []uint64
	for _, sent := range c.sent {
		streams = append(streams, sent.Stream)
	}
	if !slices.Equal(streams, []uint64{1, 1, 2, 2}) {
		t.Errorf("they were sent on the streams %v", streams)
	}
}

func TestAPortIsBoundedBothWays(t *testing.T) {
	consumer, provider, large := newCounter(t, false), newCounter(t, true), order(value.String(strings.Repeat("x", 3<<20)))
	consumer.full = true
	if consumer.Poll(); consumer.write(consumer.Port, at(1), large) {
		t.Fatal("a full link took an event")
	}
	consumer.full = false
	consumer.Poll()
	thrice := func(s *machine.Step) bool {
		for range 3 {
			if !consumer.Write(s, at(1), large) {
				return false
			}
		}
		return true
	}
	if !consumer.step(thrice) || consumer.step(thrice) {
		t.Fatal("want one step of any size to get through, and the next to wait for a flush")
	}
	must(t, consumer.Flush())
	await(t, consumer.bell)
	if consumer.Poll(); !consumer.step(thrice) {
		t.Fatal("it stays blocked after a flush")
	}

	for _, event := range consumer.sent[:2] {
		must(t, provider.Deliver(event))
	}
	provider.step(func(s *machine.Step) bool { provider.Read(s, at(1)); return false })
	if !provider.Saturated() {
		t.Error("it asks for more with 6 MiB unread")
	}
	if provider.read(provider.Port, at(1)); provider.Saturated() {
		t.Error("it asks for no more with 3 MiB unread")
	}
}

func TestAPortRefusesWhatIsNotInItsContract(t *testing.T) {
	provider, consumer := newCounter(t, true), newCounter(t, false)
	provider.wantWriteToFail(provider.Port, at(1), order(value.String("")), `this side of Shop cannot send "Order", only ["Ship"]`)
	consumer.wantWriteToFail(consumer.Port, at(2), order(value.True), "node 1 cannot reach shop[2]")
	wantError(t, provider.Deliver(plug.Event{Name: "Order"}), `port shop: the partner sent "Order" with 0 arguments`)
	wantError(t, consumer.Deliver(plug.Event{Name: "Ship", Args: []plug.Arg{
		{Kind: plug.KindOpaque, Bytes: []byte{99}}, {}, {Kind: plug.KindValue}, {Kind: plug.KindBlob}}}), "an argument of Ship: not an encoded value")
}
