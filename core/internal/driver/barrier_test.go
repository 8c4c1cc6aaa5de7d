package driver

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/mpcal-link/mpcal-link/core/internal/plug"
)

// barrierWorld is a provider of TotalOrder, a spec and a backup, with a sharedBarrier and queues between them.
type barrierWorld struct {
	t       *testing.T
	shared  *sharedBarrier
	full    bool
	up      []plug.Event // on the way to the provider
	down    []plug.Event // on the way to the barrier
	unread  []plug.Event // by the spec
	decided int64

	provider, spec streamEnd
	backupNeeds    int64 // what was decided when it asked, or none
	reads, backups int
}

type streamEnd struct {
	stream          uint64
	open            bool
	cursor, barrier int64
}

const none = -1

func (w *barrierWorld) FirstStream(int) uint64 { return 1 }
func (w *barrierWorld) Full(int) bool          { return w.full }

func (w *barrierWorld) Send(_ context.Context, events []plug.Event) error {
	if w.full {
		w.t.Fatal("a send to a full link would hold up the node")
	}
	w.up = append(w.up, events...)
	return nil
}

func (e streamEnd) event(name string) plug.Event {
	return plug.Event{Stream: e.stream, Name: name, Args: []plug.Arg{{Int: e.cursor}}}
}

func shift(queue *[]plug.Event) (event plug.Event) {
	if len(*queue) > 0 {
		event, *queue = (*queue)[0], (*queue)[1:]
	}
	return event
}

func (w *barrierWorld) providerReads() {
	switch event, p := shift(&w.up), &w.provider; {
	case event.Stream != p.stream:
	case event.Name == "Resume":
		p.open, p.cursor = true, event.Args[0].Int
	case !p.open || p.barrier != none:
		w.t.Fatalf("the contract allows no Barrier in %+v", *p)
	default:
		p.barrier = w.decided
	}
}

func (w *barrierWorld) providerSends() {
	if p := &w.provider; p.barrier != none && p.barrier <= p.cursor {
		p.barrier, w.down = none, append(w.down, p.event("Reached"))
	} else if p.open && p.cursor < w.decided {
		p.cursor++
		w.down = append(w.down, p.event("Accept"))
	}
}

func (w *barrierWorld) providerDies() {
	w.provider = streamEnd{stream: w.provider.stream + 1, barrier: none}
	w.down = append(w.down, w.provider.event(plug.Close))
}

func (w *barrierWorld) arrive() {
	if event := shift(&w.down); event.Name != "" && !w.shared.hides(event) {
		w.unread = append(w.unread, event)
	}
}

func (w *barrierWorld) specReads() {
	switch event, s := shift(&w.unread), &w.spec; event.Name {
	case plug.Close:
		s.stream, s.open, s.barrier = event.Stream, false, none
	case "Accept":
		s.cursor = event.Args[0].Int
	case "Reached":
		if s.barrier == none || s.cursor < s.barrier {
			w.t.Fatalf("the contract allows no Reached in %+v", *s)
		}
		s.barrier = none
		w.reads++
	}
}

func (w *barrierWorld) specSends(mayRead bool) {
	switch s := &w.spec; {
	case w.full:
	case !s.open:
		s.open = true
		must(w.t, w.shared.Send(w.t.Context(), []plug.Event{s.event("Resume")}))
	case mayRead && s.barrier == none:
		s.barrier = w.decided
		must(w.t, w.shared.Send(w.t.Context(), []plug.Event{s.event("Barrier")}))
	}
}

func (w *barrierWorld) endTurn() {
	must(w.t, w.shared.flush(w.t.Context()))
	if w.backupNeeds != none && w.shared.reached {
		if w.shared.target < w.backupNeeds {
			w.t.Fatalf("a backup that needs index %d is taken at %d", w.backupNeeds, w.shared.target)
		}
		w.backupNeeds = none
		w.backups++
	}
}

func TestASpecAndABackupShareTheBarrier(t *testing.T) {
	var reads, backups int
	for seed := range uint64(500) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			r, start := rand.New(rand.NewPCG(seed, 0)), streamEnd{stream: 1, barrier: none}
			w := &barrierWorld{t: t, provider: start, spec: start, backupNeeds: none}
			w.shared = &sharedBarrier{Link: w, stream: 1}
			steps := []func(){w.providerReads, w.providerSends, w.arrive, w.specReads, w.endTurn, func() { w.specSends(r.IntN(4) == 0) }}
			for range 1000 {
				switch n := r.IntN(100); {
				case n == 0:
					w.providerDies()
				case n < 4:
					w.backupNeeds = w.decided
					w.shared.ask()
				case n < 8:
					w.decided++
				case n < 12:
					w.full = r.IntN(4) == 0
				default:
					steps[r.IntN(len(steps))]()
				}
			}
			// Once faults stop both are served, even if the spec sends a barrier whenever it may.
			w.full = false
			greedy, before := seed%2 == 0, w.reads
			for range 200 {
				w.providerReads()
				w.providerSends()
				w.arrive()
				w.specReads()
				w.specSends(greedy)
				w.endTurn()
			}
			if w.backupNeeds != none || greedy && w.reads == before || !greedy && w.spec.barrier != none {
				t.Fatalf("a barrier is never reached: %+v", *w.shared)
			}
			reads, backups = reads+w.reads, backups+w.backups
		})
	}
	if reads == 0 || backups == 0 {
		t.Errorf("the runs held %d reads and %d backups", reads, backups)
	}
}
