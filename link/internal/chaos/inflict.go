package chaos

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"syscall"

	"github.com/dustin/go-humanize/english"
)

// victims returns the nodes that the fault strikes, in a cluster of this size.
func (f fault) victims(size int) (nodes []int) {
	switch first := f.nodes[0]; {
	case f.kind == partition, f.kind == mute, f.kind == deafen:
		return f.nodes
	case f.kind == bridge && size > 1:
		return []int{first, (first+f.choice%(size-1))%size + 1}
	case f.kind == blackout, f.kind == cut:
		for node := range size {
			nodes = append(nodes, node+1)
		}
		return nodes
	}
	return f.nodes[:1]
}

// inflict returns "" for a fault that finds nothing to harm, as when the one before has killed its victim.
func (t *Trial) inflict(ctx context.Context, f fault) (what string, mend func()) {
	id, n := f.nodes[0], t.nodes[f.nodes[0]-1]
	victim := n.plugins[f.choice%len(n.plugins)]
	keepDown := func() (mend func()) {
		n.stop()
		n.stop = nil
		return func() { t.start(ctx, n) }
	}
	switch {
	case f.kind == kill && victim.process.Kill() == nil:
		return fmt.Sprintf("kill %s on node %d", victim.name, id), nil
	case f.kind == crash && n.process.Kill() == nil:
		return fmt.Sprintf("crash node %d", id), nil
	case f.kind == blackout:
		// All are stopped first, so that none sees another die.
		signal(syscall.SIGSTOP, t.nodes...)
		signal(syscall.SIGKILL, t.nodes...)
		return "crash every node", nil
	case f.kind == restart && n.stop != nil:
		return fmt.Sprintf("stop node %d, and start it again", id), keepDown()
	case f.kind == outage && n.stop != nil && n.process.Kill() == nil:
		return fmt.Sprintf("crash node %d, and keep it down", id), keepDown()
	case f.kind == freeze && victim.process.Signal(syscall.SIGSTOP) == nil:
		return fmt.Sprintf("freeze %s on node %d", victim.name, id), func() { _ = victim.process.Signal(syscall.SIGCONT) }
	case f.kind == suspend && n.process.Signal(syscall.SIGSTOP) == nil:
		signal(syscall.SIGSTOP, n)
		return fmt.Sprintf("freeze all of node %d", id), func() { signal(syscall.SIGCONT, n) }
	case f.kind == breakage && t.Break(id):
		return fmt.Sprintf("break the stream on node %d", id), nil
	case len(t.nodes) > 1:
		return t.network.inflict(f)
	}
	return "", nil
}

// signal reaches the nodes' hosts and plugins, of those that still live.
func signal(signal os.Signal, nodes ...*node) {
	for _, n := range nodes {
		_ = n.process.Signal(signal)
		for _, p := range n.plugins {
			_ = p.process.Signal(signal)
		}
	}
}

func (n *network) inflict(f fault) (what string, mend func()) {
	among := func(node int) bool { return slices.Contains(f.nodes, node) }
	var stops func(from, to int) bool
	switch f.kind {
	case cut:
		n.cut()
		return "cut every connection between nodes", nil
	case partition:
		what, stops = "partition %s from the rest", func(from, to int) bool { return among(from) != among(to) }
	case mute:
		what, stops = "block traffic from %s to the rest", func(from, to int) bool { return among(from) && !among(to) }
	case deafen:
		what, stops = "block traffic from the rest to %s", func(from, to int) bool { return !among(from) && among(to) }
	case bridge:
		what, stops = "part %s from each other only", func(from, to int) bool { return among(from) && among(to) }
	default:
		return "", nil
	}
	var ids []string
	for _, node := range slices.Sorted(slices.Values(f.nodes)) {
		ids = append(ids, strconv.Itoa(node))
	}
	what, heal := fmt.Sprintf(what, english.PluralWord(len(ids), "node", "")+" "+english.WordSeries(ids, "and")), n.block(stops)
	if f.choice>>8&1 == 0 { // a bit that has no part in choosing the nodes
		return what, heal
	}
	return what + ", and lose what was held back", func() { n.cut(); heal() }
}
