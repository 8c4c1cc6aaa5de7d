package resource

import (
	"context"
	"errors"
	"io"
	"net"
	"slices"

	"golang.org/x/sync/errgroup"
)

const maxMessage = 64 << 20

// mesh is a TCP connection from this node to each, itself included. It keeps each sender's order, and may lose messages.
type mesh struct {
	receiver *receiver
	senders  []*sender
}

func newMesh(peers Peers, bell Bell) *mesh {
	m := &mesh{receiver: newReceiver(peers, bell)}
	for to := range peers.Addresses {
		m.senders = append(m.senders, newSender(peers, to+1))
	}
	return m
}

func (m *mesh) offer(to int, frames []byte) { m.senders[to].offer(frames) }

func (m *mesh) Serve(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, s := range m.senders {
		group.Go(func() error { s.run(ctx); return nil })
	}
	group.Go(func() error { return m.receiver.serve(ctx) })
	return group.Wait()
}

// greeting opens a connection or a datagram, so that a node of another cluster, or at a wrong address, is not believed.
type greeting struct {
	Protocol                     [8]byte
	Cluster                      uint64
	From, To                     uint32
	FromMark, ToMark             uint64 // as the sender's Roster has them
	FromGeneration, ToGeneration int64
}

var linkProtocol = [8]byte{'m', 'p', 'f', 'i', 'f', 'o', 0, 2}

func (p Peers) greet(to int) greeting {
	hello := greeting{Protocol: linkProtocol, Cluster: p.Cluster, From: uint32(p.Node), To: uint32(to), FromGeneration: p.Generation}
	hello.FromMark, _ = p.Roster.recall(p.Node)
	hello.ToMark, hello.ToGeneration = p.Roster.recall(to)
	return hello
}

// isRefusal tells a failed TLS handshake, which an operator must mend, from a peer that is down or has hung up.
func isRefusal(err error) bool {
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return failure.Op == "remote error" // a TLS alert
	}
	passing := []error{io.EOF, io.ErrUnexpectedEOF, context.Canceled, context.DeadlineExceeded}
	return !slices.ContainsFunc(passing, func(other error) bool { return errors.Is(err, other) })
}
