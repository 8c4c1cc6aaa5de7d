package resource

import (
	"context"
	"encoding/binary"
	"fmt"
	"net"
	"net/netip"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

const (
	maxDatagram = 65_000 // of a message, which leaves room for the greeting and the headers
	// resolvePeriod is how long the address behind a host's name is believed.
	resolvePeriod = 10 * time.Second
)

// datagrams carries each message in one UDP packet.
type datagrams struct {
	receiver *receiver
	conn     *net.UDPConn
	queues   []*backlog
}

// NewLossy makes a node's end of a link that may lose, repeat and reorder messages. It is idle until Serve.
// It binds the UDP port with the number of peers.Listener, since a host binds only TCP.
func NewLossy(lifetime context.Context, name string, peers Peers, bell Bell) (*Network, error) {
	conn, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(peers.Listener.Addr().(*net.TCPAddr).AddrPort()))
	if err != nil {
		return nil, fmt.Errorf("the lossy link %s needs the UDP port of its address too: %w", name, err)
	}
	context.AfterFunc(lifetime, func() { conn.Close() }) // for a start that fails before Serve
	_ = conn.SetReadBuffer(receiveQueue)                 // a smaller one only loses more of a burst
	d := &datagrams{receiver: newReceiver(peers, bell), conn: conn}
	for range peers.Addresses {
		d.queues = append(d.queues, &backlog{bell: NewBell()})
	}
	return newNetwork(name, d, d.receiver, maxDatagram), nil
}

func (d *datagrams) offer(to int, frames []byte) { d.queues[to].offer(frames) }

func (d *datagrams) Serve(ctx context.Context) error {
	defer d.receiver.close()
	group, ctx := errgroup.WithContext(ctx)
	// In the group, so that the port is free for a restart once Serve has returned.
	group.Go(func() error {
		<-ctx.Done()
		d.conn.Close()
		return nil
	})
	for to := range d.queues {
		group.Go(func() error { d.send(ctx, to+1); return nil })
	}
	group.Go(func() error { return d.receive(ctx) })
	return group.Wait()
}

func (d *datagrams) send(ctx context.Context, to int) {
	var address netip.AddrPort
	var resolved time.Time
	for frames := range d.queues[to-1].batches(ctx) {
		if time.Since(resolved) > resolvePeriod {
			found, err := net.ResolveUDPAddr("udp", d.receiver.peers.Addresses[to-1])
			if err != nil {
				d.receiver.warnings.Warn().Err(err).Msgf("cannot find node %d", to)
				continue
			}
			address, resolved = netip.AddrPortFrom(found.AddrPort().Addr().Unmap(), uint16(found.Port)), time.Now()
		}
		header, _ := binary.Append(nil, binary.BigEndian, d.receiver.peers.greet(to)) // which has a fixed size
		for packet := header; len(frames) > 0; {
			var encoded []byte
			encoded, frames = cutFrame(frames)
			packet = append(packet[:len(header)], encoded...)
			if _, err := d.conn.WriteToUDPAddrPort(packet, address); err != nil && ctx.Err() == nil {
				d.receiver.warnings.Warn().Err(err).Msgf("cannot send to node %d", to)
			}
		}
	}
}

func (d *datagrams) receive(ctx context.Context) error {
	for packet := make([]byte, 1<<16); ctx.Err() == nil; {
		size, from, err := d.conn.ReadFromUDPAddrPort(packet)
		if err != nil {
			continue // it is closed, or reports a packet that did not arrive
		}
		fault, err := d.receiver.takePacket(packet[:size])
		if err != nil {
			return err
		}
		if fault != nil {
			d.receiver.warnings.Warn().Err(fault).Stringer("from", from).Msg("dropped a packet")
		}
	}
	return nil
}

// takePacket returns a fault if the packet is dropped for what it says, and an error if this node must stop.
func (r *receiver) takePacket(packet []byte) (fault, err error) {
	var hello greeting
	start, fault := binary.Decode(packet, binary.BigEndian, &hello)
	if fault != nil {
		return fault, nil
	}
	if fault, err = r.admit(hello); fault != nil || err != nil {
		return fault, err
	}
	body, fault := value.Decode(packet[start:])
	if fault == nil {
		r.deliverOrDrop(hello, body, len(packet))
	}
	return fault, nil
}
