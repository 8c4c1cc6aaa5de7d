package resource

import (
	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// maxSupplied is the limit that the contract ReliableLink states, so that a provider can use datagrams.
const maxSupplied = 60_000

var (
	sendShape = value.NewShape(EventField, "peer", "index", "msg")
	takeShape = value.NewShape(EventField, "peer", "index")
)

// portCourier leaves the carrying to the module that provides ReliableLink on a port.
type portCourier struct{ port *Port }

// NewSupplied makes a node's end of a reliable link among count nodes, behind which stands the partner of port.
// The link polls and flushes the port.
func NewSupplied(port *Port, count int, disk Disk) *Reliable {
	return newReliable(port.name, port.node, count, disk, portCourier{port}, maxSupplied)
}

func (c portCourier) poll(l *Reliable) bool {
	c.port.Poll()
	for event, ok := c.port.next(); ok; event, ok = c.port.next() {
		name := value.Field(event, EventField).Text()
		if name == plug.Close {
			l.restart()
			continue
		}
		// The host's monitor has refused any event for a peer that is not a node.
		peer, index := int(value.Field(event, "peer").Int())-1, value.Field(event, "index").Int()
		if name == "Deliver" {
			l.deliver(peer, index, value.Field(event, "msg"))
		} else {
			l.release(peer, index)
		}
	}
	c.port.Keep()
	return !c.port.full
}

func (c portCourier) send(to int, index int64, body value.Value) {
	c.port.post(sendShape.Record(value.Name("Send"), value.Int(int64(to+1)), value.Int(index), body))
}

func (c portCourier) take(from int, index int64) {
	c.port.post(takeShape.Record(value.Name("Take"), value.Int(int64(from+1)), value.Int(index)))
}

func (c portCourier) flush(*Reliable) error { return c.port.Flush() }
