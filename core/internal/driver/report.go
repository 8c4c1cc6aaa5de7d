package driver

import (
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// reportPeriod is the least time between two reports, since each wakes every process of the node.
const reportPeriod = 50 * time.Millisecond

type reported struct {
	name string
	read func(*machine.Step) value.Value
	last value.Value
}

// Report shows a variable in the module's status, whenever it changes.
func (n *Node) Report(name string, read func(*machine.Step) value.Value) {
	n.reported = append(n.reported, reported{name: name, read: read})
}

// publishReport returns when to call it again, or the zero time if the status is up to date.
func (n *Node) publishReport(now time.Time) (again time.Time, err error) {
	if due := n.lastTold.Add(reportPeriod); now.Before(due) {
		return due, nil
	}
	return time.Time{}, n.machine.Inspect(func(s *machine.Step) {
		if n.publishChanges(s) {
			n.lastTold = now
		}
	})
}

func (n *Node) publishChanges(s *machine.Step) (changed bool) {
	for i := range n.reported {
		r := &n.reported[i]
		if now := value.Own(r.read(s)); r.last.Absent() || !value.Equal(now, r.last) {
			r.last, changed = now, true
		}
	}
	if !changed {
		return false
	}
	fields := map[string]string{}
	for _, r := range n.reported {
		if fields[r.name] = r.last.Brief(); r.last.Kind() == value.KindString {
			fields[r.name] = r.last.Text()
		}
	}
	n.plug.Report(fields)
	return true
}
