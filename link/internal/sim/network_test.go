package sim

import (
	"fmt"
	"time"
)

// network loses and delays messages, but keeps each sender's order, as TCP connections that break and are made again do.
type network struct {
	cuts     map[route]cut
	arrivals map[channel]time.Duration // of the last message
}

type route struct{ from, to *node }

type channel struct {
	to   *slot
	from *node
	link string
}

type cut struct {
	until time.Duration
	holds bool // the connection outlasts it, and so messages are late and not lost
}

func (n *node) canCall(peer *node) bool {
	return n.now >= max(n.cuts[route{n, peer}].until, n.cuts[route{peer, n}].until)
}

func (s *slot) transmit(link string, to *slot, message []byte) {
	delay, cut := s.between(20*time.Microsecond, s.networkDelay), s.cuts[route{s.node, to.node}]
	if s.stormy() && s.chance(s.stalls) {
		delay = s.between(10*time.Millisecond, time.Second)
	}
	if s.now < cut.until && !cut.holds || s.stormy() && s.chance(s.loss) {
		s.noteBytes(s, message, func() string { return fmt.Sprintf("sends in vain to %d: %s", to.id, s.show(message)) })
		s.seen[sawLostMessage]++
		return
	}
	way, generation := channel{to, s.node, link}, s.generation
	s.arrivals[way] = max(s.arrivals[way], s.now+delay, cut.until)
	s.at(s.arrivals[way], func() {
		if l := to.life; l != nil {
			s.noteBytes(to, message, func() string { return fmt.Sprintf("gets from %d on %s: %s", s.id, link, s.show(message)) })
			l.input(func() error { return l.process.Receive(link, s.id, generation, message) })
		}
	})
}
