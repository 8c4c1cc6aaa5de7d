package monitor

import "github.com/mpcal-link/mpcal-link/core/internal/value"

// cursorField is the field of a Local that says how far a stream has got.
const cursorField = "cursor"

// Counts returns how many of each event the monitor has been shown, on all streams.
func (m *Monitor) Counts() map[string]uint64 {
	counts := map[string]uint64{}
	for i := range m.rules {
		counts[m.rules[i].Name] += m.rules[i].seen
	}
	return counts
}

// Cursor returns the integer in that field of the state, if the contract has one.
func (m *Monitor) Cursor() (index int64, ok bool) {
	if m.state == nil {
		return 0, false
	}
	failure := value.Catch(func() { index = value.Apply(m.state(&m.frame), value.Name(cursorField)).Int() })
	return index, failure == nil
}
