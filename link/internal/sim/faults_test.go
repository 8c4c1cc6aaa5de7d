package sim

import (
	"fmt"
	"slices"
	"time"

	"github.com/mpcal-link/mpcal-link/internal/ledger"
)

// weather is drawn anew for each run, and leaves some kinds of fault out, since one kind can hide what another would show.
type weather struct {
	// The longest that each of these takes.
	networkDelay, diskDelay, jobDelay, sluggishness time.Duration
	// The share of messages that are lost, and that are very late.
	loss, stalls float64
	faultEvery   time.Duration

	trap   chore // a crash awaits the next of these
	wiped  *node // until it serves again, since a cluster can replace only one node at a time
	spared *node // from crashes, meanwhile
}

func (r *run) forecast() {
	const ms = time.Millisecond
	r.weather = weather{
		networkDelay: pick(r, ms/5, 2*ms, 20*ms), diskDelay: pick(r, ms/2, 4*ms, 16*ms),
		jobDelay: pick(r, ms, 30*ms, 300*ms), sluggishness: pick(r, ms/50, ms/5, 2*ms),
		loss: pick(r, 0, 0, 0.01, 0.1), stalls: pick(r, 0, 0, 0.002, 0.01), faultEvery: pick(r, 150*ms, 400*ms, 1000*ms),
	}
	r.note(r, "delays of up to %v on the network, %v on the disk, %v for jobs and %v for turns; %v of messages lost and %v stalled",
		r.networkDelay, r.diskDelay, r.jobDelay, r.sluggishness, r.loss, r.stalls)
}

func (r *run) storm() {
	faults := []func(){r.setTrap}
	for _, fault := range []func(){r.setTrap, r.crashAny, r.partition, r.partition, r.pause, r.wipe} {
		if r.chance(0.6) {
			faults = append(faults, fault)
		}
	}
	for when := r.faultEvery; when < stormLength; when += 1 + time.Duration(r.random.Int64N(int64(2*r.faultEvery))) {
		r.at(when, pick(r, faults...))
	}
}

// calm needs only to start what is down, since no partition or pause outlasts the storm.
func (r *run) calm() {
	r.note(r, "faults stop")
	r.trap = ""
	for _, n := range r.nodes {
		n.boot()
	}
}

// victim favours the leader.
func (r *run) victim() *node {
	if i := slices.IndexFunc(r.nodes, func(n *node) bool { return n.String() == r.leader }); i >= 0 && r.chance(0.4) {
		return r.nodes[i]
	}
	return pick(r, r.nodes...)
}

func (r *run) faultEnd() time.Duration {
	return min(r.now+r.between(100*time.Millisecond, 3*time.Second), stormLength)
}

func (r *run) partition() {
	apart := []*node{r.victim()}
	if r.chance(0.3) {
		apart = append(apart, r.victim())
	}
	c, way := cut{until: r.faultEnd(), holds: r.chance(0.3)}, pick(r, "to and from", "to and from", "to", "from")
	others := slices.DeleteFunc(slices.Clone(r.nodes), func(n *node) bool { return slices.Contains(apart, n) || r.chance(0.15) })
	r.note(r, "nodes %v are cut off %s %v until %v", apart, way, others, c.until)
	for _, a := range apart {
		for _, b := range others {
			if way != "from" {
				r.cuts[route{a, b}] = c
			}
			if way != "to" {
				r.cuts[route{b, a}] = c
			}
		}
	}
}

// pause is SIGSTOP, of one plugin or of all on a node.
func (r *run) pause() {
	n, until := r.victim(), r.faultEnd()
	for _, s := range pick(r, n.slots, n.slots[:1], n.slots[1:]) {
		if s.life != nil {
			r.note(s, "is paused until %v", until)
			s.life.clock = max(s.life.clock, until)
			r.seen[sawPause]++
		}
	}
}

// setTrap aims a crash at moments that are too short for chance to find.
func (r *run) setTrap() { r.trap = pick(r, syncing, syncing, syncing, writingTable, writingBlob) }

func (l *life) spring(c chore, length time.Duration) {
	// Syncs come in a fixed order, from the leader's to the followers', so the first is not always the one.
	if l.trap != c || c == syncing && l.chance(0.7) {
		return
	}
	l.trap = ""
	l.after(time.Duration(l.random.Int64N(int64(length+length/4))), l.crash)
}

func (r *run) crashAny() { pick(r, r.victim().slots...).crash() }

// crash ends a module's life, and perhaps others with it.
func (s *slot) crash() {
	if !s.stormy() || s.life == nil || s.node == s.spared {
		return
	}
	switch kind := s.random.IntN(10); {
	case kind < 3:
		s.die("is killed")
		s.link().Detach()
		s.wakeReaders()
		s.confirmDeath()
		s.seen[sawClose]++
		s.after(s.downTime(), s.start)
	case kind < 4:
		s.halt("dies with its host")
		for _, sibling := range s.slots {
			sibling.confirmDeath()
		}
	case kind < 9:
		s.cutPower()
	default:
		for _, n := range s.nodes {
			if n != s.spared {
				n.cutPower()
			}
		}
	}
}

func (r *run) downTime() time.Duration { return r.between(10*time.Millisecond, 2*time.Second) }

func (s *slot) die(how string) {
	if s.life == nil {
		return
	}
	switch s.life.doing {
	case writingBlob:
		s.seen[sawSnapshotCrash]++
	case writingTable:
		s.seen[sawTableCrash]++
	}
	if s.life.doing != "" {
		how = fmt.Sprintf("%s during %s", how, s.life.doing)
	}
	s.note(s, "%s", how)
	s.life = nil
}

func (n *node) halt(how string) {
	for _, s := range n.slots {
		s.die(how)
	}
	n.relay = nil
	n.after(n.downTime(), n.boot)
}

// cutPower leaves no one to confirm the deaths.
func (n *node) cutPower() {
	n.halt("loses power")
	for _, s := range n.slots {
		s.losePower()
	}
}

func (r *run) wipe() {
	n := r.victim()
	if r.wiped != nil || len(r.nodes) == 1 || !r.replaceable() {
		return
	}
	if r.inSync != nil {
		i := slices.IndexFunc(r.nodes, func(other *node) bool { return other != n && r.inSync(other) })
		if i < 0 {
			return
		}
		r.spared = r.nodes[i]
	}
	n.halt("is wiped, to be replaced")
	for _, s := range n.slots {
		s.disk = newDisk()
	}
	r.wiped, n.generation = n, max(epoch.Add(r.now).Unix(), n.generation+1)
	r.seen[sawWipe]++
}

func (n *node) hasServed() {
	if n == n.wiped && (n.inSync == nil || n.inSync(n)) {
		n.wiped, n.spared = nil, nil
	}
}

// confirmDeath is what a dead process's parent does for perfect failure detectors.
func (s *slot) confirmDeath() {
	for _, detector := range s.Description.PerfectDetectors {
		for _, peer := range s.nodes {
			if tally := s.disk.tallies[detector]; tally != nil && peer != s.node {
				s.tellDeaths(peer.slots[s.index], detector, tally.Died(s.id))
			}
		}
	}
}

func (s *slot) tellDeaths(to *slot, detector string, news ledger.Tally) {
	s.after(s.between(time.Millisecond, 250*time.Millisecond), func() {
		if l := to.life; l == nil || !s.canCall(to.node) {
			s.tellDeaths(to, detector, news)
		} else {
			l.input(func() error { return l.process.Learn(detector, news) })
		}
	})
}
