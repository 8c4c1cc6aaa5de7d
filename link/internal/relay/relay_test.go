package relay

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/mpcal-link/mpcal-link/link/internal/plan"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// picky objects to the byte 255.
type picky struct{}

func (picky) Reset() {}

func (picky) Check(_ bool, events []byte) error {
	if slices.Contains(events, 255) {
		return errors.New("255 is too much")
	}
	return nil
}

func pair() *Relay {
	module := plan.Module{Description: &pluginv1.Description{Ports: []*pluginv1.Port{{}}}}
	return New(&plan.Plan{Modules: []plan.Module{module, module}, Links: []plan.Link{{Consumer: plan.End{Module: 1}}}}, []Monitor{picky{}}, 1)
}

func events(stream uint64, content []byte) *pluginv1.Parcel {
	return &pluginv1.Parcel{Stream: stream, Content: &pluginv1.Parcel_Events{Events: content}}
}

func frame(parcels ...*pluginv1.Parcel) *pluginv1.PluginFrame {
	return &pluginv1.PluginFrame{Parcels: parcels}
}

// end is a plugin as the plainest model has it. Each byte stands for an event.
type end struct {
	up             bool
	stream         uint64 // the newest that it has been told of
	sent, received map[uint64][]byte
}

func (e *end) drain(t *testing.T, module *Module) {
	for next := module.Next(); next != nil; next = module.Next() {
		for _, parcel := range next.Parcels {
			switch {
			case parcel.GetClose() != nil && parcel.Stream > e.stream:
				e.stream = parcel.Stream
			case parcel.GetClose() == nil && parcel.Stream == e.stream:
				e.received[e.stream] = append(e.received[e.stream], parcel.GetEvents()...)
			default:
				t.Fatalf("on stream %d, got %v", e.stream, parcel)
			}
		}
	}
}

// Whatever the order of deaths, each stream delivers a prefix of what was sent on it, and the last one all of it.
func TestStreamsUnderRandomDeaths(t *testing.T) {
	closed, delivered := 0, 0
	for seed := range uint64(500) {
		random, relay := rand.New(rand.NewPCG(seed, 0)), pair()
		var ends [2]end
		for i := range ends {
			ends[i] = end{sent: map[uint64][]byte{}, received: map[uint64][]byte{}}
		}
		for step := range 100 {
			i := random.IntN(2)
			e, module := &ends[i], relay.Module(i)
			switch choice := random.IntN(20); {
			case !e.up:
				e.up, e.stream = true, module.Attach()[0]
			case choice == 0:
				e.up = false
				module.Detach()
				closed++
			case choice < 6:
				e.drain(t, module)
			default:
				e.sent[e.stream] = append(e.sent[e.stream], byte(step))
				if err := module.Accept(frame(events(e.stream, []byte{byte(step)}))); err != nil {
					t.Fatal(err)
				}
			}
		}
		for i := range ends {
			if !ends[i].up {
				ends[i].stream = relay.Module(i).Attach()[0]
			}
			ends[i].drain(t, relay.Module(i))
		}
		for i, e := range ends {
			partner := ends[1-i]
			for stream, got := range e.received {
				if delivered += len(got); !strings.HasPrefix(string(partner.sent[stream]), string(got)) {
					t.Fatalf("seed %d: stream %d delivered %v of %v", seed, stream, got, partner.sent[stream])
				}
			}
			if e.stream != partner.stream || !slices.Equal(e.received[e.stream], partner.sent[e.stream]) {
				t.Fatalf("seed %d: the open stream lost events: %+v", seed, ends)
			}
			if held := relay.Module(i).ports[0].held; held != 0 {
				t.Fatalf("seed %d: an empty queue weighs %d", seed, held)
			}
		}
	}
	if closed == 0 || delivered == 0 {
		t.Fatalf("the runs had %d deaths and %d deliveries", closed, delivered)
	}
}

func TestWaitingEventsLeaveInFewBoundedFrames(t *testing.T) {
	relay := pair()
	for range 3 * pluginv1.MaxBatch / 1024 {
		if err := relay.Module(0).Accept(frame(events(1, make([]byte, 1024)))); err != nil {
			t.Fatal(err)
		}
	}
	for range 3 {
		<-relay.Module(1).Waiting()
		if parcels := relay.Module(1).Next().Parcels; len(parcels) != 1 || len(parcels[0].GetEvents()) != pluginv1.MaxBatch {
			t.Fatalf("a frame has %d parcels, the first of %d bytes", len(parcels), len(parcels[0].GetEvents()))
		}
	}
	if relay.Module(1).Next() != nil {
		t.Fatal("more left than came")
	}
}

func TestBreachesAreRefused(t *testing.T) {
	largest := make([]byte, pluginv1.MaxEvent)
	for want, sent := range map[string]*pluginv1.PluginFrame{
		"sent on port 1":   frame(&pluginv1.Parcel{Port: 1, Stream: 1}),
		"sent on stream 2": frame(events(2, nil)),
		"sent Close":       frame(&pluginv1.Parcel{Stream: 1, Content: &pluginv1.Parcel_Close{Close: &pluginv1.Close{}}}),
		"past its window":  frame(events(1, largest), events(1, largest)),
		"sent a parcel of": frame(events(1, make([]byte, pluginv1.MaxFrame))),
	} {
		if err := pair().Module(0).Accept(sent); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestNothingPassesAfterABreachAndOnlyItsSenderIsBlamed(t *testing.T) {
	relay := pair()
	culprit, partner := relay.Module(0), relay.Module(1)
	if err := culprit.Accept(frame(events(1, []byte{1}), events(1, []byte{255}), events(1, []byte{2}))); !errors.As(err, new(*Breach)) {
		t.Fatalf("got %v, want a breach", err)
	}
	if parcels := partner.Next().Parcels; len(parcels) != 1 || !slices.Equal(parcels[0].GetEvents(), []byte{1}) {
		t.Fatalf("the partner got %v", parcels)
	}
	if err := partner.Accept(frame(events(1, []byte{255}))); err != nil || culprit.Next() != nil {
		t.Fatalf("the broken stream is still in use: %v", err)
	}
	culprit.Detach()
	if partner.Accept(frame(events(2, []byte{255}))) == nil {
		t.Fatal("the next stream is not watched")
	}
}
