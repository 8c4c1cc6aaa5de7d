package link_test

import (
	"strings"
	"syscall"
	"testing"
)

// wantBreach gives an order that breaks a contract, and expects compose to end without the partner getting any event.
func wantBreach(t *testing.T, c *process, culprit, order, partner string, wanted ...string) {
	t.Helper()
	pids := c.status().pids()
	taken := tellLater(partner, "/take?count=1")
	awaitAnswer(t, partner, "/taking", "true")
	tell(culprit, order)
	equal(t, c.wait(), 1)
	awaitGone(t, pids...)
	if got := <-taken; !strings.HasPrefix(got, "error: ") && !strings.HasSuffix(got, " Close\n") {
		t.Errorf("the partner got %s", got)
	}
	lines := strings.Split(strings.TrimSpace(c.log()), "\n")
	contains(t, lines[len(lines)-1], wanted...)
}

const unlucky = `the clause at Wire.tla:28:8: e.event \in {"Ask", "Tell"} => e.number # Unlucky`

func TestBreachOfAUsersContractStopsEitherEnd(t *testing.T) {
	t.Parallel()
	c := compose(t, t.TempDir(), "up+down")
	node := c.status().Nodes[0]
	wantBreach(t, c, node.Up, "/send?from=-13", node.Down, "node 1: up.out broke the contract Wire", "Tell(number = -13,", unlucky)

	c = compose(t, c.dir, "up+down")
	node = c.status().Nodes[0]
	wantBreach(t, c, node.Down, "/send?name=Tell", node.Up, "node 1: down.in broke the contract Wire", "not among the ConsumerEvents at Wire.tla:12:")
}

func TestMonitorForgetsAtClose(t *testing.T) {
	t.Parallel()
	c := compose(t, t.TempDir(), "up+down")
	node := c.status().Nodes[0]
	equal(t, tell(node.Up, "/offer?size=0"), "")
	contains(t, tell(node.Down, "/take?count=1"), "0.1 Offer")
	signal(t, node.Modules[0].PID, syscall.SIGKILL)
	equal(t, tell(node.Down, "/take?count=1"), "0.2 Close\n")

	equal(t, tell(node.Up, "/offer?size=0"), "")
	contains(t, tell(node.Down, "/take?count=1"), "0.2 Offer")
	wantBreach(t, c, node.Up, "/offer?size=0", node.Down, "when s = [empty |-> TRUE]", "~(s.empty /\\ IsEmpty(e))")
}

func TestBreachEndsOnlyItsOwnNode(t *testing.T) {
	t.Parallel()
	c := compose(t, t.TempDir(), "up+down", "--nodes", "2")
	nodes := c.status().Nodes
	tell(nodes[0].Down, "/send?from=-13")
	c.awaitLog("a node has stopped for good")
	contains(t, c.log(), "node 1: down.in broke the contract Wire")
	equal(t, tell(nodes[1].Down, "/send"), "")
	equal(t, tell(nodes[1].Up, "/take?count=1"), taken("0.1 Ask", 1, 0))
}

// Other forbids -7, and Wire forbids -13.
func TestLinkOfTwoContractsIsHeldToTheRequiredOne(t *testing.T) {
	t.Parallel()
	c := compose(t, t.TempDir(), "other+down", "--unchecked")
	node := c.status().Nodes[0]
	equal(t, tell(node.Down, "/send?from=-7"), "")
	contains(t, tell(node.Other, "/take?count=1"), "0.1 Ask -7 ")
	wantBreach(t, c, node.Other, "/send?from=-13", node.Down, "other.out broke the contract Wire", unlucky)
}

// Even is Wire, with a provider that tells only even numbers.
func TestContractsThatFitAreCheckedAndThenRun(t *testing.T) {
	t.Parallel()
	c := compose(t, t.TempDir(), "even+easy")
	contains(t, c.out(), "checked even.out=easy.in")
	node := c.status().Nodes[0]
	equal(t, tell(node.Easy, "/send?from=1"), "")
	equal(t, tell(node.Even, "/take?count=1"), "0.1 Ask 1 opaque(0) value(1)\n")
	equal(t, tell(node.Even, "/send?from=2"), "")
	equal(t, tell(node.Easy, "/take?count=1"), "0.1 Tell 2 opaque(0) value(1)\n")
}

func TestEachPortOfAModuleHasItsOwnLinkAndMonitor(t *testing.T) {
	t.Parallel()
	c := compose(t, t.TempDir(), "twins+both")
	node := c.status().Nodes[0]
	// The two list their ports in opposite orders.
	equal(t, tell(node.Twins, "/offer?port=0&size=0"), "")
	contains(t, tell(node.Both, "/take?count=1"), "1.1 Offer")
	equal(t, tell(node.Twins, "/offer?port=1&size=0"), "")
	contains(t, tell(node.Both, "/take?count=1"), "0.1 Offer")
	wantBreach(t, c, node.Both, "/send?port=0&from=-13", node.Twins, "both.right broke the contract Tail", "Tail.tla:28:")
}

func TestDeathInAChainClosesOnlyItsOwnLinks(t *testing.T) {
	t.Parallel()
	node := compose(t, t.TempDir(), "up+middle+end").status().Nodes[0]
	signal(t, node.Modules[0].PID, syscall.SIGKILL)
	equal(t, tell(node.Middle, "/take?count=1"), "0.2 Close\n")
	equal(t, tell(node.Middle, "/send?port=1"), "")
	equal(t, tell(node.End, "/take?count=1"), taken("0.1 Tell", 1, 0))

	signal(t, node.Modules[1].PID, syscall.SIGKILL)
	equal(t, tell(node.End, "/take?count=1"), "0.2 Close\n")
	awaitAnswer(t, node.Up, "/stream", "3")
}
