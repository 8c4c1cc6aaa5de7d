package driver

import (
	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

type reported struct {
	name string
	read func(*machine.Step) value.Value
	last value.Value
}

// Report shows a variable in the module's status, whenever it changes.
func (n *Node) Report(name string, read func(*machine.Step) value.Value) {
	n.reported = append(n.reported, reported{name: name, read: read})
}

func (n *Node) publishReport(s *machine.Step) {
	changed := false
	for i := range n.reported {
		r := &n.reported[i]
		if now := value.Own(r.read(s)); r.last.Absent() || !value.Equal(now, r.last) {
			r.last, changed = now, true
		}
	}
	if !changed {
		return
	}
	fields := map[string]string{}
	for _, r := range n.reported {
		if fields[r.name] = r.last.Brief(); r.last.Kind() == value.KindString {
			fields[r.name] = r.last.Text()
		}
	}
	n.plug.Report(fields)
}
