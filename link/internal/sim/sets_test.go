package sim

import (
	"fmt"
	"slices"
	"time"

	"github.com/mpcal-link/mpcal-link/core"
)

var (
	setsRequest = core.NewShape("writes", "size", "commands")
	setsCommand = core.NewShape("type", "counter", "lo", "hi", "keys", "amount")
)

// setsClients add to one set and remove from it, and count in one counter. Each member is added once.
type setsClients struct {
	*run
	writes  []*setsWrite
	members []string
	lacking string // why the nodes are not yet as they should be
}

type setsWrite struct {
	verb, member string
	at           *node
	generation   int64
	effective    bool // its reply says so
}

// certain is false for a write that may have been lost with the one disk that had it.
func (w *setsWrite) certain() bool { return w.effective && w.generation == w.at.generation }

func setsWorkload(r *run) workload {
	s := &setsClients{run: r, lacking: "a node has not served its final requests"}
	r.startClients(150*time.Millisecond, func(n *node, next func()) { s.write(n, pick(r, "sadd", "sadd", "srem", "incrby"), next) })
	return s
}

func setsCall(verb string, keys ...core.Value) core.Value {
	name := "set"
	if verb == "incrby" || verb == "get" {
		name = "counter"
	}
	return setsCommand.Record(core.String(verb), core.String("c"+name), core.String(name+"/"), core.String(name+"0"), core.Tuple(keys...), core.Int(1))
}

func (s *setsClients) write(n *node, verb string, next func()) {
	w := &setsWrite{verb: verb, at: n, generation: n.generation}
	if verb == "sadd" || len(s.members) == 0 {
		w.verb, w.member = "sadd", fmt.Sprint("set/", len(s.members))
		s.members = append(s.members, w.member)
	} else if verb == "srem" {
		w.member = pick(s.run, s.members...)
	}
	s.writes = append(s.writes, w)
	n.ask(setsRequest.Record(core.Bool(true), core.Int(32), core.Tuple(setsCall(w.verb, core.String(w.member)))), func(reply core.Value) {
		w.effective = reply.At(0).Field("value").Int() > 0
		next()
	}, next)
}

type setsView struct {
	members []string
	count   int64
}

func (s *setsClients) conclude() {
	waiting := len(s.nodes)
	for _, n := range s.nodes {
		s.write(n, "incrby", func() {
			if waiting--; waiting == 0 {
				s.compare(nil)
			}
		})
	}
}

// compare reads the nodes that it has no view of, and begins again until all are the same and right.
func (s *setsClients) compare(views []setsView) {
	if len(views) == len(s.nodes) {
		if s.lacking = s.judge(views); s.lacking == "" {
			s.done = true
		}
		s.after(500*time.Millisecond, func() { s.compare(nil) })
		return
	}
	request := setsRequest.Record(core.Bool(false), core.Int(32), core.Tuple(setsCall("smembers"), setsCall("get")))
	s.nodes[len(views)].ask(request, func(reply core.Value) {
		view, members := setsView{count: reply.At(1).Field("value").Int()}, reply.At(0).Field("value")
		for i := range members.Len() {
			view.members = append(view.members, members.At(i).At(0).Text())
		}
		s.compare(append(views, view))
	}, nil)
}

func (s *setsClients) judge(views []setsView) (lacking string) {
	first := views[0]
	for i, view := range views {
		if view.count != first.count || !slices.Equal(view.members, first.members) {
			return fmt.Sprintf("node 1 has %v, and node %d has %v", first, i+1, view)
		}
	}
	var least, most int64
	for _, w := range s.writes {
		present := slices.Contains(first.members, w.member)
		removes := func(other *setsWrite) bool { return other.verb == "srem" && other.member == w.member }
		switch {
		case w.verb == "incrby":
			if most++; w.certain() {
				least++
			}
		case !w.certain():
		case w.verb == "srem" && present, w.verb == "sadd" && !present && !slices.ContainsFunc(s.writes, removes):
			return fmt.Sprintf("%s %s at node %s is lost", w.verb, w.member, w.at)
		}
	}
	if first.count < least || first.count > most {
		return fmt.Sprintf("the counter is %d, after %d to %d increments", first.count, least, most)
	}
	return ""
}

func (s *setsClients) awaited() string { return s.lacking }

// verify has nothing to add, since conclude waits for all that is promised.
func (*setsClients) verify() error { return nil }
