package resource

import (
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/core/internal/store"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Pace spaces a module's saves by what its partners have sent, which is what a provider's log holds.
// Each waits for half the size of the last, so that saving takes a fixed share of the work at any size.
// With a nil Pace a save is always due.
type Pace struct {
	least   int64
	cell    store.Cell // the bytes received since the last snapshot, and its size
	overdue time.Time
}

// NewPace makes a Pace that outlasts restarts, and that waits for at least so many bytes.
func NewPace(name string, least int64, disk Disk) *Pace {
	return &Pace{least: least, cell: disk.Variable(name+"/pace", value.Tuple(value.Int(0), value.Int(0)))}
}

func (p *Pace) received() int64 {
	if p == nil {
		return 0
	}
	return value.Head(p.cell.Value()).Int()
}

func (p *Pace) lastSize() int64 { return p.cell.Value().At(value.Int(2)).Int() }

// nextSize is about the most that the next snapshot can hold.
func (p *Pace) nextSize() int64 {
	if p == nil {
		return 0
	}
	return p.lastSize() + p.received()
}

// A few bytes can delete much, so any change to large data is saved in time: after a second for each MiB of it.
const (
	largeSnapshot  = 8 << 20
	bytesPerSecond = 1 << 20
)

func (p *Pace) due(s *machine.Step) bool {
	if p == nil || p.received() >= max(p.least, p.lastSize()/2) {
		return true
	}
	if p.received() == 0 || p.lastSize() < largeSnapshot {
		return false
	}
	if p.overdue.IsZero() {
		p.overdue = s.After(time.Duration(p.lastSize()/bytesPerSecond)*time.Second, 0)
	}
	return s.Reached(p.overdue)
}

func (p *Pace) restart(covered, size int64) {
	if p != nil {
		p.overdue = time.Time{}
		p.set(max(p.received()-covered, 0), size)
	}
}

func (p *Pace) set(received, size int64) {
	p.cell.Set(value.Tuple(value.Int(received), value.Int(size)))
}

// Count notes the events that carry data.
func (p *Pace) Count(events []plug.Event) {
	if p == nil {
		return
	}
	var bytes int64
	for _, event := range events {
		if size := eventSize(event); size > eventCost {
			bytes += int64(size)
		}
	}
	if bytes > 0 {
		p.set(p.received()+bytes, p.lastSize())
	}
}
