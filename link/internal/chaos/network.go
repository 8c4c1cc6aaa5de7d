package chaos

import (
	"context"
	"io"
	"maps"
	"net"
	"net/netip"
	"slices"
	"sync"

	"github.com/mpcal-link/mpcal-link/link/internal/layout"
)

// network stands between the nodes: each is told a proxy's address for every listener of every other.
// It carries UDP on the same port too, as the lossy link needs.
type network struct {
	ctx context.Context // ends every proxy

	mu      sync.Mutex
	walls   []*wall
	current context.Context // of the open connections
	hangUp  context.CancelFunc
}

func newNetwork(ctx context.Context) *network {
	n := &network{ctx: ctx}
	n.current, n.hangUp = context.WithCancel(ctx)
	return n
}

// seenFrom returns the addresses to give one node.
func (n *network) seenFrom(from int, nodes []layout.Addresses) (seen []layout.Addresses, err error) {
	for i, addresses := range nodes {
		seen = append(seen, maps.Clone(addresses))
		for key, address := range addresses {
			if i+1 == from {
				break
			}
			if seen[i][key], err = n.proxy(route{from, i + 1, netip.MustParseAddrPort(address)}); err != nil {
				return nil, err
			}
		}
	}
	return seen, nil
}

type route struct {
	from, to int
	target   netip.AddrPort
}

func (r route) back() route { return route{from: r.to, to: r.from} }

// A wall stops what some nodes send to some others, until it is healed.
type wall struct {
	stops  func(from, to int) bool
	healed chan struct{}
}

func (n *network) proxy(r route) (address string, err error) {
	const tries = 10 // a port that is free for TCP may be taken for UDP
	for range tries {
		var listener net.Listener
		var packets *net.UDPConn
		if listener, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
			return "", err
		}
		if packets, err = net.ListenUDP("udp", net.UDPAddrFromAddrPort(listener.Addr().(*net.TCPAddr).AddrPort())); err != nil {
			listener.Close()
			continue
		}
		context.AfterFunc(n.ctx, func() { listener.Close(); packets.Close() })
		go n.carryConnections(r, listener)
		go n.carryPackets(r, packets)
		return listener.Addr().String(), nil
	}
	return "", err
}

// carryConnections dials one at a time, so that connections arrive in the order that they were made.
func (n *network) carryConnections(r route, listener net.Listener) {
	for {
		near, err := listener.Accept()
		if err != nil {
			return
		}
		n.await(r)
		far, err := net.Dial("tcp", r.target.String())
		if err != nil {
			near.Close()
			continue
		}
		n.mu.Lock()
		ctx, done := context.WithCancel(n.current)
		n.mu.Unlock()
		context.AfterFunc(ctx, func() { near.Close(); far.Close() })
		go func() {
			defer done()
			var halves sync.WaitGroup
			halves.Go(func() { n.pump(r, far, near) })
			n.pump(r.back(), near, far)
			halves.Wait()
		}()
	}
}

// pump holds bytes back during a partition, as TCP does, and so they arrive late.
func (n *network) pump(r route, to, from net.Conn) {
	_, _ = io.Copy(gate{n, r, to}, from)
	n.await(r)
	_ = to.(*net.TCPConn).CloseWrite()
}

type gate struct {
	*network
	route route
	to    net.Conn
}

func (g gate) Write(data []byte) (int, error) {
	g.await(g.route)
	return g.to.Write(data)
}

func (n *network) carryPackets(r route, packets *net.UDPConn) {
	var sender netip.AddrPort
	for packet := make([]byte, 1<<16); n.ctx.Err() == nil; {
		size, source, err := packets.ReadFromUDPAddrPort(packet)
		if err != nil {
			continue
		}
		way, destination := r.back(), sender
		if source != r.target {
			way, sender, destination = r, source, r.target
		}
		if n.blocked(way) == nil {
			_, _ = packets.WriteToUDPAddrPort(packet[:size], destination)
		}
	}
}

// blocked returns what to wait for, or nil if the route is open.
func (n *network) blocked(r route) <-chan struct{} {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, w := range n.walls {
		if w.stops(r.from, r.to) {
			return w.healed
		}
	}
	return nil
}

func (n *network) await(r route) {
	for healed := n.blocked(r); healed != nil; healed = n.blocked(r) {
		select {
		case <-healed:
		case <-n.ctx.Done():
			return
		}
	}
}

// block adds to any earlier partition.
func (n *network) block(stops func(from, to int) bool) (heal func()) {
	w := &wall{stops, make(chan struct{})}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.walls = append(n.walls, w)
	return func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.walls = slices.DeleteFunc(n.walls, func(other *wall) bool { return other == w })
		close(w.healed)
	}
}

// cut closes every connection, and what it held is lost.
func (n *network) cut() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.hangUp()
	n.current, n.hangUp = context.WithCancel(n.ctx)
}
