package resource_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

var (
	position     = []resource.Argument{{Name: "peer", Type: "integer"}, {Name: "index", Type: "integer"}}
	numbered     = []resource.Argument{position[0], position[1], {Name: "msg", Type: "opaque"}}
	reliableLink = resource.Contract{Name: "ReliableLink", Version: 1, Events: []resource.Event{
		{Name: "Send", Args: numbered}, {Name: "Take", Args: position},
		{Name: "Deliver", ByProvider: true, Args: numbered}, {Name: "Release", ByProvider: true, Args: position}}}
)

// provider does at random whatever the contract ReliableLink allows. Its keys are a node and a peer.
type provider struct {
	sent   map[[2]int64][]plug.Arg
	taken  map[[2]int64]int64
	events []value.Value // of both sides, in the form that Events.tla reads
}

// supplied is a node's reliable link, and the provider's end of its stream.
type supplied struct {
	*resource.Reliable
	*provider
	life             *life
	port             *resource.Port
	stream           uint64
	cursor, released map[int64]int64 // by peer
}

func (p *provider) open(l *life) {
	s := &supplied{provider: p, life: l}
	s.close()
	s.port = resource.NewPort("reliable", l.node, 0, s, l.bell, reliableLink, false)
	s.Reliable = resource.NewSupplied(s.port, 2, l.disk())
	l.resources["reliable"] = s
}

func (s *supplied) note(e plug.Event) plug.Event {
	fields := []value.Value{value.String(e.Name), value.Int(int64(s.life.node))}
	for _, arg := range e.Args {
		if arg.Kind == plug.KindInt {
			fields = append(fields, value.Int(arg.Int))
		} else {
			fields = append(fields, value.String(fmt.Sprintf("%x", arg.Bytes)))
		}
	}
	s.events, e.Stream = append(s.events, value.Tuple(fields...)), s.stream
	return e
}

func (s *supplied) close() plug.Event {
	s.stream, s.cursor, s.released = s.stream+1, map[int64]int64{}, map[int64]int64{}
	return s.note(plug.Event{Name: plug.Close})
}

func (s *supplied) FirstStream(int) uint64 { return s.stream }
func (s *supplied) Full(int) bool          { return s.life.world.IntN(5) == 0 }

func (s *supplied) Send(_ context.Context, events []plug.Event) error {
	for _, e := range events {
		if e.Stream != s.stream {
			return fmt.Errorf("%s is for stream %d, not %d", e.Name, e.Stream, s.stream)
		}
		s.note(e)
		peer, index := e.Args[0].Int, e.Args[1].Int
		if key := [2]int64{int64(s.life.node), peer}; e.Name == "Take" {
			s.taken[key], s.cursor[peer] = index, max(s.cursor[peer], index)
		} else if index > int64(len(s.sent[key])) {
			s.sent[key] = append(s.sent[key], e.Args[2])
		}
	}
	return nil
}

func (s *supplied) Poll() {
	r, node := s.life.world, int64(s.life.node)
	tell := func(name string, peer, index int64, msg ...plug.Arg) {
		args := append([]plug.Arg{{Kind: plug.KindInt, Int: peer}, {Kind: plug.KindInt, Int: index}}, msg...)
		must(s.life.t, s.port.Deliver(s.note(plug.Event{Name: name, Args: args})))
	}
	for range r.IntN(6) {
		peer := 1 + r.Int64N(2)
		cursor, open := s.cursor[peer]
		from, unreleased := s.sent[[2]int64{peer, node}], s.taken[[2]int64{peer, node}]-s.released[peer]
		switch fate := r.IntN(25); {
		case fate == 0:
			must(s.life.t, s.port.Deliver(s.close()))
		case fate < 8 && unreleased > 0:
			s.released[peer] += 1 + r.Int64N(unreleased)
			tell("Release", peer, s.released[peer])
		case open && cursor < int64(len(from)):
			s.cursor[peer]++
			tell("Deliver", peer, cursor+1, from[cursor])
		}
	}
	s.Reliable.Poll()
}

func (p *provider) keptTheContract(t *testing.T) bool {
	return replays(t, "events", "Events.tla", fmt.Sprint("Trace == ", value.Tuple(p.events...)))
}

// Whatever a provider does within the contract, the link keeps its own side of it, and acts as the macro says.
func TestAReliableLinkOverAnyProviderDoesOnlyWhatItsMacroAllows(t *testing.T) {
	for seed := range uint64(3) {
		p := &provider{sent: map[[2]int64][]plug.Arg{}, taken: map[[2]int64]int64{}}
		w := subject{open: p.open, draw: traffic("reliable", 2), turns: 80}.exercise(t, seed)
		for node, l := range w.lives {
			for unread(w, node+1) > 0 {
				l.await(access{name: "reliable", at: l.node})
			}
		}
		if !w.allowed(t) {
			t.Errorf("seed %d: the macro does not allow %v", seed, w.trace)
		}
		if !p.keptTheContract(t) {
			t.Errorf("seed %d: the contract does not allow %v", seed, p.events)
		}
		p.events = append(p.events, value.Tuple(value.String("Take"), value.Int(1), value.Int(2), value.Int(1000)))
		if p.keptTheContract(t) {
			t.Errorf("seed %d: the contract lets a node take what was never sent", seed)
		}
	}
}

// unread counts the messages for a node that it has yet to read.
func unread(w *world, node int) (count int) {
	for _, action := range w.trace {
		switch did := value.Field(action, "did").Text(); {
		case value.Field(action, "at") != value.Int(int64(node)):
		case did == "write reliable":
			count++
		case did == "read reliable":
			count--
		}
	}
	return count
}
