package resource

import (
	"context"
	"slices"
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
	"github.com/mpcal-link/mpcal-link/internal/ledger"
	"github.com/mpcal-link/mpcal-link/internal/world"
)

// simulatedCarrier stands in for a mesh's sockets.
type simulatedCarrier struct {
	link string
	host world.Host
}

func (c simulatedCarrier) offer(to int, frames []byte) {
	for frames = slices.Clone(frames); len(frames) > 0; {
		var message []byte
		message, frames = cutFrame(frames)
		c.host.Send(c.link, to+1, message)
	}
}

func (simulatedCarrier) Serve(context.Context) error { return nil }

// Arrival takes a message from a simulated network.
type Arrival func(from int, generation int64, message []byte) error

func (r *receiver) arrive(from int, generation int64, message []byte) error {
	body, err := value.Decode(message)
	if err == nil {
		r.deliverOrDrop(greeting{From: uint32(from), FromGeneration: generation}, body, len(message))
	}
	return err
}

// SimulateFIFO is NewFIFO on a simulated network.
func SimulateFIFO(name string, peers Peers, bell Bell, host world.Host) (*Network, Arrival) {
	r := newReceiver(peers, bell)
	return newNetwork(name, simulatedCarrier{name, host}, r, maxMessage), r.arrive
}

// SimulatedDetector is a PerfectDetector whose Serve is done a piece at a time.
type SimulatedDetector struct {
	*PerfectDetector
	carrier  simulatedCarrier
	nextBeat time.Time
}

// SimulatePerfectDetector is OpenPerfectDetector on a simulated network and disk.
func SimulatePerfectDetector(name string, peers Peers, bell Bell, period time.Duration, disk Disk, host world.Host) (*SimulatedDetector, Arrival, error) {
	found := host.Tally(name)
	if found == nil {
		found = make(ledger.Tally, len(peers.Addresses))
	}
	keep := func(tally ledger.Tally) error { host.KeepTally(name, tally); return nil }
	d, err := newPerfectDetector(name, peers, bell, period, found, keep, disk)
	if err != nil {
		return nil, nil, err
	}
	return &SimulatedDetector{PerfectDetector: d, carrier: simulatedCarrier{name, host}}, d.mesh.receiver.arrive, nil
}

// Beat hears the heartbeats that have come, and sends one if that is due. It returns when the next is.
func (d *SimulatedDetector) Beat(now time.Time) (next time.Time, err error) {
	d.mesh.receiver.drain(d.hear)
	if _, err := d.Learn(nil); err != nil || now.Before(d.nextBeat) {
		return d.nextBeat, err
	}
	d.broadcast(d.heartbeat())
	for to, s := range d.mesh.senders {
		d.carrier.offer(to, s.frames)
		s.frames = nil
	}
	d.nextBeat = now.Add(d.period)
	return d.nextBeat, nil
}

// Simulate has a simulator say when each job is done.
func (b *Blobs) Simulate(host world.Host) {
	b.run = func(ctx context.Context, work func(context.Context) error, end func(error)) {
		host.Later(0, func() {
			err, wait := work(ctx), time.Duration(0)
			if err != nil && ctx.Err() == nil {
				wait = blobRetry
			}
			host.Later(wait, func() { end(err) })
		})
	}
}

// Post is Call without the waiting, and so without the budget.
func (r *Requests) Post(body value.Value) <-chan value.Value { return r.post(body, 0) }
