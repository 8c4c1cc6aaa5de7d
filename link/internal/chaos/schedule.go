// Package chaos runs a cluster on this machine and does harm to it, for `check --live` and `torture`.
//
// A seed gives the faults, their order and their timing. They come in rounds of one or two. After each round all is
// mended and the cluster must make progress again, so that every fault strikes a cluster that was working.
package chaos

import (
	"iter"
	"math/rand/v2"
	"slices"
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
	outage    kind = "outage"    // a crash, after which the node stays down
	suspend   kind = "pause"     // a node's host and plugins
	mute      kind = "mute"      // a minority hears the rest, and is not heard
	deafen    kind = "deafen"    // a minority is heard, and hears nothing
	bridge    kind = "bridge"    // two nodes from each other, while the rest reach both
)

// A Deck is the kinds of fault that a trial deals.
type Deck []kind

// The decks of the two commands.
var (
	LiveDeck    = Deck{kill, crash, blackout, restart, freeze, breakage, partition, cut}
	TortureDeck = Deck{kill, crash, blackout, restart, freeze, partition, cut, outage, suspend, mute, deafen, bridge}
)

// lasting kinds go on for long enough for an election, and too short for a host to give up on a plugin.
var lasting = []kind{partition, freeze, outage, suspend, mute, deafen, bridge}

// fault leaves nothing to chance but who the leader is.
type fault struct {
	kind     kind
	after    time.Duration // since the fault or the round before
	lasts    time.Duration
	nodes    []int // a minority, or one node; the first is the victim
	atLeader bool  // whoever is reported to lead takes the first's place
	choice   int   // settles the rest: which plugin, which other node, whether what was held back is lost
}

// schedule deals from one shuffle of the deck after another, so that no kind is left out for long.
func schedule(seed uint64, deck Deck, count, nodes int) iter.Seq[[]fault] {
	return func(yield func([]fault) bool) {
		random := rand.New(rand.NewPCG(seed, 1))
		between := func(least, most int) time.Duration {
			return time.Duration(least+random.IntN(most-least)) * time.Millisecond
		}
		var order []int
		var round []fault
		for i := range count {
			if i%len(deck) == 0 {
				order = random.Perm(len(deck))
			}
			f := fault{kind: deck[order[i%len(deck)]], after: between(100, 400), lasts: between(100, 400), atLeader: random.IntN(3) > 0, choice: random.Int()}
			if slices.Contains(lasting, f.kind) {
				f.lasts = between(1500, 2500)
			}
			for _, node := range random.Perm(nodes)[:1+random.IntN(max(1, (nodes-1)/2))] {
				f.nodes = append(f.nodes, node+1)
			}
			if joins := random.IntN(3) > 0 && len(round) == 1; !joins && round != nil {
				if !yield(round) {
					return
				}
				round = nil
			}
			round = append(round, f)
		}
		if round != nil {
			yield(round)
		}
	}
}
