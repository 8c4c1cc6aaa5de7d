package eval

import "github.com/mpcal-link/mpcal-link/core/internal/value"

// worthKeeping is the cost from which a named term's values are remembered.
const worthKeeping = 32

// recall is one machine's view of a memo. A memo that seldom knows the answer is left alone for a while,
// and for longer each time.
type recall struct {
	hits, misses, asleep, strikes int

	// The value in the state of that epoch, and what it depends on.
	epoch uint64
	value value.Value
	asked []observation
}

const (
	trialMisses    = 2048
	maxStrikes     = 10
	wantedHits     = trialMisses / 3
	wantedOverArms = 3 * trialMisses // a hit saves only a few lookups
)

func (r *recall) awake() bool {
	if r.asleep > 0 {
		r.asleep--
		return false
	}
	return true
}

func (r *recall) count(mo *memo, hit bool) {
	if hit {
		r.hits++
	} else {
		r.miss(mo)
	}
}

func (r *recall) miss(mo *memo) {
	if r.misses++; r.misses < trialMisses {
		return
	}
	if r.hits < mo.wanted {
		r.asleep, r.strikes = trialMisses<<r.strikes, min(r.strikes+1, maxStrikes)
	} else {
		r.strikes = 0
	}
	r.hits, r.misses = 0, 0
}

// note logs an observation, unless the innermost recording has it already.
func (m *Machine) note(o observation) {
	if m.noted[o] < m.since {
		m.noted[o] = m.clock
		m.log = append(m.log, o)
	}
}

func (m *Machine) noteAll(asked []observation) {
	for _, o := range asked {
		m.note(o + observation(m.base)<<2)
	}
}

// recording is the part of the log that one memo will be told of. Those around it are told of it too.
type recording struct {
	start          int
	since, effects uint64
}

func (m *Machine) record() recording {
	r := recording{len(m.log), m.since, m.effects}
	m.clock++
	m.since = m.clock
	m.recordings++
	return r
}

// finish ends a recording, and reports whether the result depends on its observations alone.
func (m *Machine) finish(r recording) bool {
	m.since = r.since
	m.recordings--
	return m.effects == r.effects
}

// remembered wraps a term that depends on the state alone, or on the step if ofStep.
func remembered(mo *memo, ofStep bool, evaluate valueFn) valueFn {
	return func(m *Machine) value.Value {
		r := &m.recalls[mo.number]
		switch {
		case ofStep && !m.given:
			return evaluate(m)
		case r.epoch == m.epoch:
			m.noteAll(r.asked)
			return r.value
		}
		awake := r.awake()
		if awake {
			table := mo.table.Load()
			if result := m.lookUp(mo, table); result != nil {
				return table.valueOf(result)
			}
		}
		recording := m.record()
		v := evaluate(m)
		if !m.finish(recording) {
			return v
		}
		if awake {
			m.storeValue(mo, recording.start, v)
		}
		if !ofStep {
			r.epoch, r.value, r.asked = m.epoch, v, r.asked[:0]
			for _, o := range m.log[recording.start:] {
				r.asked = append(r.asked, o-observation(m.base)<<2)
			}
		}
		return v
	}
}

// Booleans are stored as themselves, and other results as an index after a word that says so.
const (
	storedFalse = iota
	storedTrue
	storedValue
)

func (m *Machine) storeValue(mo *memo, start int, v value.Value) {
	switch v {
	case value.False:
		m.store(mo, start, []uint32{storedFalse}, value.Value{})
	case value.True:
		m.store(mo, start, []uint32{storedTrue}, value.Value{})
	default:
		m.store(mo, start, []uint32{storedValue}, v)
	}
}

// lookUp returns the words of a result for the current state, or nil. The recordings under way learn what it depends on.
func (m *Machine) lookUp(mo *memo, t *memoTable) (result []uint32) {
	if m.recordings == 0 {
		result = t.find(m.ids[m.base:])
	} else if result, m.asked, _ = t.follow(m.ids[m.base:], m.asked[:0]); result != nil {
		m.noteAll(m.asked)
	}
	m.recalls[mo.number].count(mo, result != nil)
	return result
}

func (t *memoTable) valueOf(result []uint32) value.Value {
	if result[0] == storedValue {
		return t.values[result[1]]
	}
	return value.Bool(result[0] == storedTrue)
}
