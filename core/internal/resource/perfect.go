package resource

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
	"github.com/mpcal-link/mpcal-link/internal/ledger"
)

// ErrDeclaredDead ends a life that the others take for dead, which makes them right.
var ErrDeclaredDead = errors.New("this node was declared dead while it ran, as by `mpcal-link failover`; it stops, to rejoin in a new life")

// PerfectDetector reads as the number of times that a node is known to have died. Silence proves nothing,
// so it believes only a later life, or what Learn is told by a dead process's parent or an operator.
//
// A replaced node skips ahead, so that its life is later than any that it has forgotten.
//
// It stores all that it knows before a step can read it, and always tells all of it. So a node that was
// declared dead by mistake hears of that no later than of the death of anyone who acted on it.
type PerfectDetector struct {
	*detector
	ledger *ledger.Ledger
	keep   func(ledger.Tally) error

	learning sync.Mutex
	tally    ledger.Tally // replaced, never changed
	ended    error        // why it learns no more
}

// OpenPerfectDetector counts a new life of this node in dir, which lasts until Close. It is idle until Serve.
func OpenPerfectDetector(name string, peers Peers, bell Bell, period time.Duration, dir string, disk Disk) (*PerfectDetector, error) {
	file, err := ledger.Open(dir, name, len(peers.Addresses))
	if err != nil {
		return nil, err
	}
	d, err := newPerfectDetector(name, peers, bell, period, file.Tally, func(tally ledger.Tally) error {
		text, err := tally.Encode()
		if err != nil {
			return err
		}
		return replaceFile(file.Path, file.Path+".new", text)
	}, disk)
	if err != nil {
		file.Close()
		return nil, err
	}
	d.ledger = file
	return d, nil
}

// newPerfectDetector counts a new life after the tally that was found. keep stores each later one.
func newPerfectDetector(name string, peers Peers, bell Bell, period time.Duration, found ledger.Tally, keep func(ledger.Tally) error, disk Disk) (*PerfectDetector, error) {
	d := &PerfectDetector{detector: newDetector(name, peers, bell, period), keep: keep}
	// The store counts lives too, so that no number is used again with its data if the ledger is missing.
	lives := disk.counter(name + "/lives")
	past, err := found.Outlived(d.node, lives.get()).Replaced(d.node, peers.Generation)
	if err != nil {
		return nil, err
	}
	if err := d.adopt(past.Born(d.node)); err != nil {
		return nil, err
	}
	lives.set(d.tally.Deaths(d.node) + 1)
	disk.MustSync()
	d.Poll()
	return d, nil
}

func (d *PerfectDetector) adopt(tally ledger.Tally) error {
	if err := d.keep(tally); err != nil {
		return err
	}
	outlived := d.tally != nil && tally[d.node-1] != d.tally[d.node-1]
	if d.tally = tally; outlived {
		return ErrDeclaredDead
	}
	d.believe(func(node int) value.Value { return value.Int(tally.Deaths(node)) })
	return nil
}

// Learn adds what another knows, which may be nil, and returns all that is known. It is safe for concurrent use.
func (d *PerfectDetector) Learn(news ledger.Tally) (ledger.Tally, error) {
	d.learning.Lock()
	defer d.learning.Unlock()
	if d.ended != nil || news == nil {
		return d.tally, d.ended
	}
	both, err := d.tally.Merge(news)
	if err != nil || slices.Equal(both, d.tally) {
		return both, err
	}
	if d.ended = d.adopt(both); d.ended != nil {
		d.heard.Ring()
	}
	if errors.Is(d.ended, ErrDeclaredDead) {
		return both, nil
	}
	return both, d.ended
}

// Serve exchanges heartbeats until ctx ends, the Roster or the disk fails, or this life is declared dead.
func (d *PerfectDetector) Serve(ctx context.Context) error {
	return d.serve(ctx, d.heartbeat, func() error {
		d.mesh.receiver.drain(d.hear)
		_, err := d.Learn(nil)
		return err
	})
}

func (d *PerfectDetector) heartbeat() value.Value {
	tally, _ := d.Learn(nil)
	counts := make([]value.Value, len(tally))
	for i, count := range tally {
		counts[i] = value.Int(count)
	}
	return value.Tuple(counts...)
}

func (d *PerfectDetector) hear(_ int, heartbeat value.Value) {
	news := make(ledger.Tally, len(d.mesh.senders))
	for i := range news {
		news[i] = value.Apply(heartbeat, value.Int(int64(i+1))).Int()
	}
	_, _ = d.Learn(news) // Serve asks next whether that was the end
}

// Close ends this life. No step may follow, since others may now be told that it is dead.
func (d *PerfectDetector) Close() {
	d.learning.Lock()
	defer d.learning.Unlock()
	d.ended = errors.New("it has stopped")
	d.ledger.Close()
}
