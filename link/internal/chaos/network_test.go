package chaos

import (
	"errors"
	"net"
	"net/netip"
	"os"
	"testing"
	"time"
)

func TestPartitionsStopTheirDirectionsOnly(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	// A byte that is expected may take long, and one that is not gets a moment.
	arrives := func(at net.Conn, expected bool) bool {
		must(at.SetReadDeadline(time.Now().Add(map[bool]time.Duration{true: time.Minute, false: 30 * time.Millisecond}[expected])))
		_, err := at.Read(make([]byte, 1))
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			must(err)
		}
		return err == nil
	}
	for _, c := range []struct {
		fault       fault
		forth, back bool // between nodes 1 and 2
	}{
		{fault{kind: partition, nodes: []int{1}}, false, false},
		{fault{kind: partition, nodes: []int{3}}, true, true},
		{fault{kind: mute, nodes: []int{1}}, false, true},
		{fault{kind: deafen, nodes: []int{1}}, true, false},
		{fault{kind: bridge, nodes: []int{2, 1}}, false, false},
		{fault{kind: bridge, nodes: []int{1, 3}}, true, true},
	} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(err)
		defer listener.Close()
		n := newNetwork(t.Context())
		proxy, err := n.proxy(route{1, 2, netip.MustParseAddrPort(listener.Addr().String())})
		must(err)
		one, err := net.Dial("tcp", proxy)
		must(err)
		defer one.Close()
		two, err := listener.Accept()
		must(err)
		defer two.Close()

		what, heal := n.inflict(c.fault)
		if forth, back := n.blocked(route{from: 1, to: 2}) == nil, n.blocked(route{from: 2, to: 1}) == nil; forth != c.forth || back != c.back {
			t.Fatalf("%s: the way to node 2 is open: %t; the way to node 1: %t", what, forth, back)
		}
		for _, end := range []net.Conn{one, two} {
			_, err = end.Write([]byte{1})
			must(err)
		}
		if forth, back := arrives(two, c.forth), arrives(one, c.back); forth != c.forth || back != c.back {
			t.Fatalf("%s: node 2 hears node 1: %t; node 1 hears node 2: %t", what, forth, back)
		}
		if heal(); !c.forth && !arrives(two, true) || !c.back && !arrives(one, true) {
			t.Errorf("%s: what was held back never arrives", what)
		}
	}
}
