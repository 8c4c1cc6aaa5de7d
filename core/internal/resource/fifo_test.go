package resource_test

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// end is one life of a node.
type end struct {
	*resource.Network
	*rig
	node  int
	bell  resource.Bell
	crash func()
	ended chan error
}

func (n *network) start(node int) *end {
	e := &end{rig: newRig(n.t, uint64(node)), node: node, bell: resource.NewBell()}
	e.Network = resource.NewFIFO("link", n.peers(node), e.bell)
	e.crash, e.ended = background(n.t, e.Serve)
	return e
}

func (e *end) send(to int, message value.Value) {
	e.t.Helper()
	if !e.write(e.Network, at(to), message) {
		e.t.Fatal("a send blocked")
	}
	must(e.t, e.Flush())
}

// receive waits for a message as the driver does: it polls only when the bell has rung.
func (e *end) receive() value.Value {
	e.t.Helper()
	for {
		if message, ok := e.read(e.Network, at(e.node)); ok {
			return message
		}
		must(e.t, e.Flush())
		await(e.t, e.bell)
		e.Poll()
	}
}

func TestAHealthyLinkLosesNothingAndSendsOnlyOnFlush(t *testing.T) {
	const count = 20_000 // more than a receiver queues
	n := newNetwork(t)
	one, two, three := n.start(1), n.start(2), n.start(3)
	three.write(three.Network, at(2), value.String("held back"))
	for i := range int64(count) {
		one.send(2, value.Int(i))
	}
	for i := range int64(count) {
		if got := two.receive(); got != value.Int(i) {
			t.Fatalf("message %d is %s", i, got)
		}
	}
	must(t, three.Flush())
	if got := two.receive().String(); got != `"held back"` {
		t.Errorf("got %s", got)
	}
}

func TestAStepFindsTheSenderThatItCanTake(t *testing.T) {
	n := newNetwork(t)
	one, two, three := n.start(1), n.start(2), n.start(3)
	one.send(3, value.False)
	two.send(3, value.True)
	eventually(t, "the wanted message is read", func() bool {
		three.Poll()
		return three.step(func(s *machine.Step) bool { m, ok := three.Read(s, at(3)); return ok && m.Bool() })
	})
	if got := three.receive(); got != value.False {
		t.Errorf("got %s", got)
	}
}

func TestAPeerThatDoesNotReadBlocksNoOneAndCostsBoundedMemory(t *testing.T) {
	for name, fault := range map[string]func(*network){
		"gone":   func(n *network) { n.sockets[2].Close() },
		"frozen": func(*network) {},
		"deaf":   func(n *network) { n.start(3) },
	} {
		t.Run(name, func(t *testing.T) {
			n := newNetwork(t)
			fault(n)
			one, two, bulk := n.start(1), n.start(2), value.String(strings.Repeat("x", 1<<20))
			for i := range int64(250) {
				one.send(3, bulk)
				one.send(2, value.Int(i))
				if got := two.receive(); got != value.Int(i) {
					t.Fatalf("message %d is %s", i, got)
				}
			}
			var memory runtime.MemStats
			runtime.GC()
			if runtime.ReadMemStats(&memory); memory.HeapAlloc > 128<<20 {
				t.Errorf("%d MiB are held", memory.HeapAlloc>>20)
			}
		})
	}
}

func TestALinkRecoversWhenEitherEndRestarts(t *testing.T) {
	n := newNetwork(t)
	ends := []*end{n.start(1), n.start(2)}
	for round := range int64(6) {
		eventually(t, "a message gets through", func() bool {
			ends[0].send(2, value.Int(round))
			ends[1].Poll()
			message, ok := ends[1].read(ends[1].Network, at(2))
			for ok && message != value.Int(round) {
				message, ok = ends[1].read(ends[1].Network, at(2))
			}
			return ok
		})
		ends[round%2].crash()
		ends[round%2] = n.start(int(round%2) + 1)
	}
}

func TestANodeThatLostItsDataIsNotHeardAndStopsForGood(t *testing.T) {
	n := newNetwork(t)
	one, two, original := n.start(1), n.start(2), n.dirs[1]
	two.send(1, value.String("a promise"))
	one.receive()
	two.crash()
	one.crash()

	n.dirs[1] = t.TempDir()
	one, two = n.start(1), n.start(2)
	two.send(1, value.String("another promise"))
	eventually(t, "the node stops", func() bool { one.send(2, value.True); return len(two.ended) > 0 })
	_, again := n.roster(2)
	if first := <-two.ended; !errors.Is(first, resource.ErrAmnesia) || !errors.Is(again, resource.ErrAmnesia) {
		t.Errorf("it ended with %v, and starts again with %v", first, again)
	}

	n.dirs[1] = original
	n.start(2).send(1, value.String("as before"))
	if got := one.receive().String(); got != `"as before"` {
		t.Errorf("got %s", got)
	}
}

func TestStrangersAndDamageAreDropped(t *testing.T) {
	const zero = "\x00\x00\x00\x00\x00\x00\x00\x00"
	const greeting = "mpfifo\x00%c\x00\x00\x00\x00\x00\x00\x00%c\x00\x00\x00%c\x00\x00\x00%c" + "its mark" + zero + zero + zero
	const sayFalse, sayTrue = "\x00\x00\x00\x01\x00", "\x00\x00\x00\x01\x01"
	n := newNetwork(t)
	one, friend := n.start(1), fmt.Sprintf(greeting, 2, 7, 2, 1)
	for name, text := range map[string]string{
		"another protocol":   "GET / HTTP/1.1\r\nHost: localhost\r\nAccept: text/html\r\nConnection: close\r\n\r\n",
		"a newer version":    fmt.Sprintf(greeting, 3, 7, 2, 1),
		"another cluster":    fmt.Sprintf(greeting, 2, 8, 2, 1),
		"an unknown node":    fmt.Sprintf(greeting, 2, 7, 4, 1),
		"a wrong address":    fmt.Sprintf(greeting, 2, 7, 2, 3),
		"too long a message": friend + "\xff\xff\xff\xff",
		"a damaged message":  friend + "\x00\x00\x00\x01\x63",
	} {
		wantDropped(t, name, n.say([]byte(text+sayFalse)))
	}
	n.say([]byte(friend + sayTrue))
	if got := one.receive(); got != value.True {
		t.Errorf("got %s", got)
	}
}

func TestALinkRefusesNodesThatItCannotReach(t *testing.T) {
	one := newNetwork(t).start(1)
	one.wantWriteToFail(one.Network, at(4), value.True, "cannot send to link[4]: the nodes are 1..3")
	_, err := one.try(func(s *machine.Step) bool { _, ok := one.Read(s, at(2)); return ok })
	wantError(t, err, "node 1 cannot reach link[2], which is on another node")
}
