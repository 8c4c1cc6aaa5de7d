package sim

import (
	"time"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/core/rtv1"
)

// workload is the clients of a run, which make requests from its start until the storm ends.
type workload interface {
	// conclude makes the final requests. It ends the run once every node has served them.
	conclude()
	// awaited says what conclude still waits for.
	awaited() string
	// verify judges all that the clients saw.
	verify() error
}

const (
	clientCount = 4
	patience    = 700 * time.Millisecond
)

// startClients has each client take a step, and another a while after that calls next.
// In the busiest runs they pause for up to brief.
func (r *run) startClients(brief time.Duration, step func(n *node, next func())) {
	pause := pick(r, brief, 200*time.Millisecond, 400*time.Millisecond)
	var next func()
	next = func() {
		r.after(r.between(pause/16, pause), func() {
			switch n := pick(r, r.nodes...); {
			case !r.stormy():
			case n.slots[consumer].life == nil:
				next()
			default:
				step(n, next)
			}
		})
	}
	for range clientCount {
		next()
	}
}

// ask calls answered or abandoned. Once the storm is over a client waits for as long as it takes.
func (n *node) ask(request core.Value, answered func(reply core.Value), abandoned func()) {
	s, open := n.slots[consumer], true
	if n.stormy() {
		n.after(patience, func() {
			if open {
				open = false
				n.seen[sawUnansweredCall]++
				abandoned()
			}
		})
	}
	l := s.life
	if l == nil {
		return
	}
	n.noteBytes(s, nil, func() string { return "is asked " + request.String() })
	l.input(func() error {
		l.calls = append(l.calls, call{l.process.Call(rtv1.Value(request)), func(reply core.Value) {
			if n.note(s, "answers %s", reply); open {
				open = false
				n.seen[sawAnswer]++
				n.hasServed()
				answered(reply)
			}
		}})
		return nil
	})
}

// tour visits each node in turn, and then ends the run.
type tour struct {
	*run
	at *node
}

func (t *tour) visit(nodes []*node, serve func(n *node, next func())) {
	if t.done = t.done || len(nodes) == 0; !t.done {
		t.at = nodes[0]
		serve(t.at, func() { t.visit(nodes[1:], serve) })
	}
}

func (t *tour) awaited() string {
	return "node " + t.at.String() + " has not served its final requests"
}
