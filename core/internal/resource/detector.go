package resource

import (
	"context"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// detector shows what this node believes of each node. Heartbeats come and go beside
// the machine, which is woken only when a belief changes.
type detector struct {
	readOnly
	name        string
	node        int
	mesh        *mesh
	heard, bell Bell
	period      time.Duration
	visible     []value.Value

	mu      sync.Mutex
	beliefs []value.Value // by node, from 0; replaced, never changed
}

func newDetector(name string, peers Peers, bell Bell, period time.Duration) *detector {
	heard := NewBell()
	return &detector{name: name, node: peers.Node, mesh: newMesh(peers, heard), heard: heard, bell: bell, period: period}
}

// serve sends a heartbeat to each other node every period. It calls listen after each, and whenever one has arrived.
func (d *detector) serve(ctx context.Context, heartbeat func() value.Value, listen func() error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return d.mesh.Serve(ctx) })
	group.Go(func() (err error) {
		for next := time.After(0); err == nil; err = listen() {
			select {
			case <-ctx.Done():
				return nil
			case <-d.heard:
			case <-next:
				next = time.After(d.period)
				d.broadcast(heartbeat())
			}
		}
		return err
	})
	return group.Wait()
}

func (d *detector) broadcast(heartbeat value.Value) {
	frame := appendFrame(nil, heartbeat)
	for to := range d.mesh.senders {
		if to != d.node-1 {
			d.mesh.offer(to, frame)
		}
	}
}

func (d *detector) believe(judge func(node int) value.Value) {
	beliefs := make([]value.Value, len(d.mesh.senders))
	for i := range beliefs {
		beliefs[i] = judge(i + 1)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if !slices.Equal(beliefs, d.beliefs) {
		d.beliefs = beliefs
		d.bell.Ring()
	}
}

func (d *detector) Poll() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.visible = d.beliefs
}

func (d *detector) Read(_ *machine.Step, at Index) (value.Value, bool) {
	node := at[0].Int()
	if node < 1 || node > int64(len(d.visible)) {
		value.Fail("cannot read %s[%d]: the nodes are 1..%d", d.name, node, len(d.visible))
	}
	return d.visible[node-1], true
}

func (d *detector) Flush() error { return nil }

// Detector reads as TRUE for a node that has been silent for a while.
type Detector struct {
	*detector
	timeout time.Duration
}

// NewDetector makes a detector that suspects no one. It is idle until Serve.
func NewDetector(name string, peers Peers, bell Bell, period, timeout time.Duration) *Detector {
	d := &Detector{newDetector(name, peers, bell, period), timeout}
	d.believe(func(int) value.Value { return value.False })
	d.Poll()
	return d
}

// Serve exchanges heartbeats until ctx ends or the Roster fails.
func (d *Detector) Serve(ctx context.Context) error {
	last := slices.Repeat([]time.Time{time.Now()}, len(d.mesh.senders))
	return d.serve(ctx, func() value.Value { return value.Int(0) }, func() error {
		d.mesh.receiver.drain(func(from int, _ value.Value) { last[from] = time.Now() })
		d.believe(func(node int) value.Value { return value.Bool(node != d.node && time.Since(last[node-1]) > d.timeout) })
		return nil
	})
}
