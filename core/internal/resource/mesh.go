package resource

import (
	"context"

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
	Protocol         [8]byte
	Cluster          uint64
	From, To         uint32
	FromMark, ToMark uint64 // as the sender's Roster has them
}

var linkProtocol = [8]byte{'m', 'p', 'f', 'i', 'f', 'o', 0, 1}

func (p Peers) greet(to int) greeting {
	return greeting{linkProtocol, p.Cluster, uint32(p.Node), uint32(to), p.Roster.mark(p.Node), p.Roster.mark(to)}
}
