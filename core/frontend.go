package core

import (
	"context"
	"maps"
	"net"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/driver"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
)

// Clients joins a front end to its spec. A front end is the hand-written function, named in
// module.toml, that turns a wire protocol into values and back:
//
//	func serve(ctx context.Context, clients *core.Clients) error
//
// It calls Ready, and then serves Listener until ctx ends. The methods are safe for concurrent use.
type Clients driver.Handle

func (c *Clients) inner() *driver.Clients { return driver.Unwrap((*driver.Handle)(c)) }

// Listener returns the socket that the host assigned to this front end.
// While 4,096 of its connections are open, it closes any more that come.
func (c *Clients) Listener() net.Listener { return c.inner().Door }

// TLS reports whether Listener speaks TLS, for a front end that gives out its own URLs.
func (c *Clients) TLS() bool { return c.inner().Host.ClientTLS }

// RefuseWith sets the bytes that Listener sends on a connection too many, before it closes it.
func (c *Clients) RefuseWith(message string) { c.inner().Door.Refusal.Store(&message) }

// DiskFull reports whether this module's disk has under 256 MiB free. A front end should then refuse
// requests that add data, and let reads and deletes go on. It is cheap enough to call for each request.
func (c *Clients) DiskFull() bool { return c.inner().Disk.Full() }

// Ready declares that the front end has started. Its probe shows whether requests are being served:
// it should make one, and wait for the reply until its context ends. With a nil probe, having started counts as serving.
func (c *Clients) Ready(probe func(context.Context) error) {
	select {
	case c.inner().Started <- probe:
	default:
	}
}

// ErrBusy refuses a Call at once, because 64 MiB of others wait their turn. The request has no effect.
var ErrBusy = resource.ErrBusy

// Call hands a request to the spec and waits for its reply. While 64 MiB of requests are unanswered, it waits its turn.
// It fails with ErrBusy, or else when ctx ends, and the request may then still take effect.
func (c *Clients) Call(ctx context.Context, request Value) (Value, error) {
	reply, err := c.inner().Requests.Call(ctx, request.inner())
	return Value(reply), err
}

// Node returns the number of this node, from 1 to Nodes.
func (c *Clients) Node() int { return c.inner().Host.ID }

// Nodes returns how many nodes the cluster has.
func (c *Clients) Nodes() int { return c.inner().Host.Count }

// Cluster returns a number that tells this cluster from others.
func (c *Clients) Cluster() uint64 { return c.inner().Host.Cluster }

// Address returns HOST:PORT of this front end on a node.
func (c *Clients) Address(node int) string { return c.inner().Host.Address(node, c.inner().Listener) }

// Dir returns the folder that holds this module's data on this node. A front end must not write there.
func (c *Clients) Dir() string { return c.inner().Host.Dir }

// Status returns a field, such as "leader", that some module on this node reports, or "".
// It is advisory, and may be out of date.
func (c *Clients) Status(field string) string {
	reports := c.inner().Host.Reports()
	for _, module := range slices.Sorted(maps.Keys(reports)) {
		if text, found := reports[module][field]; found {
			return text
		}
	}
	return ""
}
