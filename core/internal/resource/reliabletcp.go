package resource

import (
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

const (
	maxReliable = 32 << 20
	probePeriod = 100 * time.Millisecond
)

// A packet is a tuple of one of these kinds, an index, and for packetData a message.
const (
	packetData   = iota
	packetTaken  // the receiver has read up to index, and synced that
	packetProbe  // the sender has sent up to index
	packetResend // a probe overtook the message after index, which was therefore lost
)

// tcpCourier resends only what a probe shows to be lost, so a receiver that is slow to read costs next to nothing.
type tcpCourier struct {
	*mesh
	out     []outputs[byte]
	probeAt time.Time
	alarm   *time.Timer
}

// ReliableTCP is a reliable link that needs no other module.
type ReliableTCP struct {
	*Reliable
	carrier
}

// NewReliable makes a node's end of a reliable link over TCP. It is idle until Serve.
func NewReliable(name string, peers Peers, bell Bell, disk Disk) ReliableTCP {
	count := len(peers.Addresses)
	c := &tcpCourier{mesh: newMesh(peers, bell), out: make([]outputs[byte], count), alarm: time.AfterFunc(0, bell.Ring)}
	return ReliableTCP{newReliable(name, peers.Node, count, disk, c, maxReliable), c.mesh}
}

func (c *tcpCourier) poll(l *Reliable) bool {
	c.receiver.drain(func(from int, packet value.Value) {
		r, index := l.routes[from], packet.At(value.Int(2)).Int()
		switch value.Head(packet).Int() {
		case packetData:
			l.deliver(from, index, packet.At(value.Int(3)))
		case packetTaken:
			l.release(from, index)
		case packetProbe:
			if r.told = untold; r.arrived < index {
				c.post(from, value.Int(packetResend), value.Int(r.arrived))
			}
		case packetResend:
			r.handed = min(r.handed, index)
		}
	})
	return true
}

func (c *tcpCourier) post(to int, packet ...value.Value) {
	c.out[to].items = appendFrame(c.out[to].items, value.Tuple(packet...))
}

func (c *tcpCourier) send(to int, index int64, body value.Value) {
	c.post(to, value.Int(packetData), value.Int(index), body)
}

func (c *tcpCourier) take(from int, index int64) {
	c.post(from, value.Int(packetTaken), value.Int(index))
}

func (c *tcpCourier) flush(l *Reliable) error {
	now := time.Now()
	due := !now.Before(c.probeAt)
	for to, r := range l.routes {
		if due && len(r.outbox.items) > 0 {
			c.post(to, value.Int(packetProbe), value.Int(r.handed))
			c.probeAt = now.Add(probePeriod)
			c.alarm.Reset(probePeriod)
		}
		if out := &c.out[to]; len(out.items) > 0 {
			c.offer(to, out.items)
			out.reset()
		}
	}
	return nil
}
