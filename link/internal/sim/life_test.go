package sim

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/core/rtv1"
	"github.com/mpcal-link/mpcal-link/internal/world"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// epoch is the start of a run, on a module's clock.
var epoch = time.Unix(1<<30, 0)

// life is one process of a module. It is that module's world.Host.
type life struct {
	*slot
	process world.Process[rtv1.Value]
	own     folder // the disk with all that this life has done to it, even what is still to happen

	clock    time.Duration // how far it has run ahead; it does nothing else until then
	nextTurn time.Duration // or 0 for none
	inputs   []func() error
	calls    []call
	doing    chore // what the disk is busy with
	owesSync bool
}

type call struct {
	reply    <-chan rtv1.Value
	answered func(core.Value)
}

func (s *slot) start() {
	if s.life != nil || s.relay == nil {
		return
	}
	s.note(s, "starts")
	l := &life{slot: s, own: s.disk.clone(), clock: s.now}
	s.life = l
	var err error
	l.process, err = s.code[s.index].Simulate(&pluginv1.Start{
		Node: uint32(s.id), Nodes: make([]*pluginv1.Addresses, len(s.nodes)), Cluster: 1,
		Generation: s.generation, Settings: s.Settings, Streams: s.link().Attach(),
	}, l)
	if err != nil {
		s.fail("%s cannot start: %w", s, err)
	}
	l.wake(s.now)
}

func (l *life) alive() bool { return l.life == l }

// effect has something happen when the life gets that far, if it does.
func (l *life) effect(happen func()) {
	l.at(l.clock, func() {
		if l.alive() {
			happen()
		}
	})
}

// input waits for the life's next turn.
func (l *life) input(take func() error) {
	l.inputs = append(l.inputs, take)
	l.wake(l.now)
}

func (l *life) wake(when time.Duration) {
	when = max(when, l.clock) + l.between(5*time.Microsecond, l.sluggishness)
	if l.nextTurn != 0 && l.nextTurn <= when {
		return
	}
	l.nextTurn = when
	l.at(when, func() {
		if !l.alive() || l.nextTurn != when {
			return
		}
		if l.nextTurn = 0; l.clock > when {
			l.wake(when)
		} else if err := l.turn(); err != nil {
			l.fail("%s has failed: %w", l, err)
		}
	})
}

func (l *life) turn() error {
	l.clock = l.now
	inputs := l.inputs
	l.inputs = nil
	for _, take := range inputs {
		if err := take(); err != nil {
			return err
		}
	}
	for len(l.link().Waiting()) > 0 {
		<-l.link().Waiting()
		if frame := l.link().Next(); frame != nil {
			if err := l.process.Hear(frame); err != nil {
				return err
			}
		}
	}
	again, err := l.process.Turn(epoch.Add(l.clock))
	if l.collectReplies(); l.owesSync {
		l.sync()
	}
	if !again.IsZero() {
		l.wake(again.Sub(epoch))
	}
	return err
}

// collectReplies comes before each move of the clock, so that a reply leaves when the module gave it.
func (l *life) collectReplies() {
	l.calls = slices.DeleteFunc(l.calls, func(c call) bool {
		select {
		case reply := <-c.reply:
			l.effect(func() { c.answered(core.Value(reply)) })
			return true
		default:
			return false
		}
	})
}

func (l *life) Random() *rand.Rand { return l.random }

func (l *life) Period(resource string) time.Duration {
	if l.plant == shortLeases {
		return l.periods[resource] / 2
	}
	return l.periods[resource]
}

func (l *life) Tell(frame *pluginv1.PluginFrame) { l.effect(func() { l.relayFrame(frame) }) }

func (l *life) Send(link string, to int, message []byte) {
	l.effect(func() { l.transmit(link, l.nodes[to-1].slots[l.index], message) })
}

func (l *life) Later(pause time.Duration, job func()) {
	l.at(l.clock+pause+l.between(100*time.Microsecond, l.jobDelay), func() {
		if l.alive() {
			l.input(func() error { job(); return nil })
		}
	})
}
