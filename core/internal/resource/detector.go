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

// Detector says what this node believes of each node, from their heartbeats. These come and go beside
// the machine, which is woken only when a belief changes.
type Detector struct {
	readOnly
	name        string
	node        int
	mesh        *mesh
	heard, bell Bell
	period      time.Duration
	judge       func(p pulse, now time.Time) value.Value
	deaths      int64 // of this node, which its heartbeats tell
	synced      Bell  // a life is not announced until it is counted on disk
	visible     []value.Value

	mu      sync.Mutex
	beliefs []value.Value // by node, from 0; replaced, never changed
}

// pulse is what is known of one node.
type pulse struct {
	last   time.Time
	deaths int64
}

// NewDetector makes a detector that reads as TRUE for a node that has been silent for timeout. It is idle until Serve.
func NewDetector(name string, peers Peers, bell Bell, period, timeout time.Duration) *Detector {
	return newDetector(name, peers, bell, period, 0,
		func(p pulse, now time.Time) value.Value { return value.Bool(now.Sub(p.last) > timeout) })
}

// NewPerfectDetector makes a detector that reads as the number of times that a node is known to have died.
// Silence proves nothing, so the only evidence that it takes is a heartbeat from a later life.
func NewPerfectDetector(name string, peers Peers, bell Bell, period time.Duration, disk Disk) *Detector {
	lives := disk.counter(name + "/lives")
	lives.set(lives.get() + 1)
	disk.MustSync()
	return newDetector(name, peers, bell, period, lives.get()-1, func(p pulse, _ time.Time) value.Value { return value.Int(p.deaths) })
}

func newDetector(name string, peers Peers, bell Bell, period time.Duration, deaths int64, judge func(pulse, time.Time) value.Value) *Detector {
	d := &Detector{name: name, node: peers.Node, heard: NewBell(), bell: bell, period: period, judge: judge, deaths: deaths, synced: NewBell()}
	d.mesh = newMesh(peers, d.heard)
	d.believe(d.firstPulses())
	d.Poll()
	return d
}

func (d *Detector) firstPulses() []pulse {
	return slices.Repeat([]pulse{{last: time.Now()}}, len(d.mesh.senders))
}

// Serve exchanges heartbeats, from the first Flush until ctx ends or the Roster fails.
func (d *Detector) Serve(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return d.mesh.Serve(ctx) })
	select {
	case <-d.synced:
		d.watch(ctx)
	case <-ctx.Done():
	}
	return group.Wait()
}

func (d *Detector) watch(ctx context.Context) {
	pulses, heartbeat := d.firstPulses(), appendFrame(nil, value.Int(d.deaths))
	for next := time.After(0); ; d.believe(pulses) {
		select {
		case <-ctx.Done():
			return
		case <-d.heard:
		case <-next:
			next = time.After(d.period)
			for to := range pulses {
				if to != d.node-1 {
					d.mesh.offer(to, heartbeat)
				}
			}
		}
		d.mesh.receiver.drain(func(from int, deaths value.Value) {
			pulses[from] = pulse{time.Now(), max(pulses[from].deaths, deaths.Int())}
		})
	}
}

func (d *Detector) believe(pulses []pulse) {
	now, beliefs := time.Now(), make([]value.Value, len(pulses))
	pulses[d.node-1] = pulse{now, d.deaths}
	for node, p := range pulses {
		beliefs[node] = d.judge(p, now)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if !slices.Equal(beliefs, d.beliefs) {
		d.beliefs = beliefs
		d.bell.Ring()
	}
}

func (d *Detector) Poll() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.visible = d.beliefs
}

func (d *Detector) Read(_ *machine.Step, at Index) (value.Value, bool) {
	node := at[0].Int()
	if node < 1 || node > int64(len(d.visible)) {
		value.Fail("cannot read %s[%d]: the nodes are 1..%d", d.name, node, len(d.visible))
	}
	return d.visible[node-1], true
}

func (d *Detector) Flush() error {
	d.synced.Ring()
	return nil
}
