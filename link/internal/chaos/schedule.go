// Package chaos runs a cluster on this machine and does harm to it, for `check --live`.
//
// A seed gives the faults, their order and their timing. They come in rounds of one or two. After each round all is
// mended and the cluster must make progress again, so that every fault strikes a cluster that was working.
package chaos

import (
	"math/rand/v2"
	"time"
)

type kind string

const (
	kill      kind = "kill"      // a plugin
	crash     kind = "crash"     // a node's host, and so its plugins
	blackout  kind = "blackout"  // every node
	restart   kind = "restart"   // a node, cleanly
	freeze    kind = "freeze"    // a plugin
	breakage  kind = "break"     // a node's stream
	partition kind = "partition" // a minority from the rest
	cut       kind = "cut"       // every connection between nodes
)

var kinds = []kind{kill, crash, blackout, restart, freeze, breakage, partition, cut}

// fault leaves nothing to chance but who the leader is.
type fault struct {
	kind     kind
	after    time.Duration // since the fault or the round before
	lasts    time.Duration
	nodes    []int // a minority, or one node; the first is the victim
	atLeader bool  // whoever is reported to lead takes the first's place
	plugin   int   // modulo their number
}

// schedule deals the kinds from one shuffled deck after another, so that each comes once in every eight faults.
func schedule(seed uint64, count, nodes int) (rounds [][]fault) {
	random := rand.New(rand.NewPCG(seed, 1))
	between := func(least, most int) time.Duration {
		return time.Duration(least+random.IntN(most-least)) * time.Millisecond
	}
	var deck []int
	for i := range count {
		if i%len(kinds) == 0 {
			deck = random.Perm(len(kinds))
		}
		f := fault{kind: kinds[deck[i%len(kinds)]], after: between(100, 400), lasts: between(100, 400), atLeader: random.IntN(3) > 0, plugin: random.Int()}
		if f.kind == partition || f.kind == freeze {
			f.lasts = between(1500, 2500) // long enough for an election, and too short for a host to give up on a plugin
		}
		for _, node := range random.Perm(nodes)[:1+random.IntN(max(1, (nodes-1)/2))] {
			f.nodes = append(f.nodes, node+1)
		}
		if last := len(rounds) - 1; random.IntN(3) > 0 && last >= 0 && len(rounds[last]) == 1 {
			rounds[last] = append(rounds[last], f)
		} else {
			rounds = append(rounds, []fault{f})
		}
	}
	return rounds
}
