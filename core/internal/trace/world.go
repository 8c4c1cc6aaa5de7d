package trace

import (
	"fmt"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/record"
	"github.com/mpcal-link/mpcal-link/core/internal/stock"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

type routeKey struct {
	link     string
	from, to int
}

// route holds the hashes of the messages that one node wrote to another, and that may yet be read.
type route struct {
	queue []uint64
	ahead int             // of a reliable link: how many were read by steps that a crash undoes
	ever  map[uint64]bool // in place of the queue, for a link that reorders and repeats
}

type fileKey struct{ resource, index string }

func (m *module) route(link string, from, to int) *route {
	key := routeKey{link, from, to}
	if m.routes[key] == nil {
		m.routes[key] = &route{ever: map[uint64]bool{}}
	}
	return m.routes[key]
}

func destination(write record.Access) int { return int(value.Head(value.Tuple(write.Index...)).Int()) }

// reconnect does to the resources what a crash does.
func (n *node) reconnect(start *record.Start) {
	n.streams, n.channels, n.files = map[string]*streams{}, map[string][]value.Value{}, map[fileKey]value.Value{}
	for key, r := range n.routes {
		if key.to == n.id {
			r.ahead = 0
		}
	}
	for name := range n.ports {
		n.streams[name] = &streams{current: find(start.Streams, name, value.Int(0)).Int()}
	}
}

// receive finds the write behind each read of the next entry. It returns false if one has yet to be replayed.
func (n *node) receive() (ready bool) {
	step, _ := n.entry.(*record.Step)
	if ready = true; step != nil {
		n.refused = value.Catch(func() {
			for ; n.received < len(step.Accesses); n.received++ {
				if access := step.Accesses[n.received]; !access.Write && !n.arrived(access) {
					ready = false
					return
				}
			}
		})
	}
	return ready
}

func (n *node) arrived(read record.Access) (found bool) {
	kind := n.resources[read.Resource].Kind
	if kind == stock.Port {
		return n.ports[read.Resource].arrived(n.id, n.streams[read.Resource], read.Value)
	}
	if kind != stock.LossyLink && kind != stock.FIFOLink && kind != stock.ReliableLink {
		return true
	}
	switch r, hash := n.route(read.Resource, read.Sender, n.id), value.Hash(read.Value); {
	case kind == stock.LossyLink:
		found = r.ever[hash]
	case kind == stock.FIFOLink:
		// All before it were lost, and so were all so far if it is still to be written.
		i := slices.Index(r.queue, hash)
		if found = i >= 0; !found {
			i = len(r.queue) - 1
		}
		r.queue = r.queue[i+1:]
	case r.ahead == len(r.queue):
	case r.queue[r.ahead] != hash:
		value.Fail("it reads %s, which is not the next message that node %d sent it on this reliable link", shown(read), read.Sender)
	case n.lasting():
		found, r.queue = true, r.queue[1:]
	default:
		found, r.ahead = true, r.ahead+1
	}
	if found {
		n.messages++
	}
	return found
}

// unwritten describes the read that the next step waits for.
func (n *node) unwritten() error {
	read := n.entry.(*record.Step).Accesses[n.received]
	if p := n.ports[read.Resource]; p != nil {
		return fmt.Errorf("it reads %s, which its partner had not sent on that stream", shown(read))
	}
	return fmt.Errorf("it reads %s, which node %d had not sent it, or not in that order", shown(read), read.Sender)
}

// send lets others read what a step wrote.
func (n *node) send(step *record.Step) {
	for _, access := range step.Accesses {
		if !access.Write || !n.lasting() {
			continue
		}
		switch n.resources[access.Resource].Kind {
		case stock.Port:
			n.ports[access.Resource].send(n.id, n.streams[access.Resource], access.Value)
		case stock.LossyLink:
			n.route(access.Resource, n.id, destination(access)).ever[value.Hash(access.Value)] = true
		case stock.FIFOLink, stock.ReliableLink:
			r := n.route(access.Resource, n.id, destination(access))
			r.queue = append(r.queue, value.Hash(access.Value))
		}
	}
}

// useLocally follows the resources that only this node uses.
func (n *node) useLocally(access record.Access) {
	switch name := access.Resource; n.resources[name].Kind {
	case stock.Channel:
		switch queue := n.channels[name]; {
		case access.Write:
			n.channels[name] = append(queue, access.Value)
		case len(queue) == 0 || !value.Equal(queue[0], access.Value):
			value.Fail("it reads %s, which is not the next value in that channel", shown(access))
		default:
			n.channels[name] = queue[1:]
		}
	case stock.File:
		key := fileKey{name, value.Tuple(access.Index...).String()}
		if held, known := n.files[key]; known && !access.Write && !value.Equal(held, access.Value) {
			value.Fail("it reads %s, but that file holds %s", shown(access), held.Brief())
		}
		n.files[key] = access.Value
	}
}
