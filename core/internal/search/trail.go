package search

import (
	"encoding/binary"
	"errors"
	"slices"
)

// trail records, by state number, each state's fingerprint and parent. A trace is rebuilt from it by taking the steps again.
type trail struct{ spool }

const trailEntry = 12

func appendTrail(entries []byte, c candidate) []byte {
	return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(entries, uint64(c.fingerprint)), c.parent)
}

func (t *trail) entry(state uint32) (f fingerprint, parent uint32, err error) {
	var entry [trailEntry]byte
	err = t.readAt(entry[:], int64(state)*trailEntry)
	return fingerprint(binary.LittleEndian.Uint64(entry[:])), binary.LittleEndian.Uint32(entry[8:]), err
}

// withPath puts the path to a state before the moves that a finding already has.
func (b *breadthFirst) withPath(found *Finding, state uint32) *Finding {
	var path []fingerprint
	for state != noParent {
		f, parent, err := b.trail.entry(state)
		if err != nil {
			return found.withoutTrace(err)
		}
		path, state = append(path, f), parent
	}
	slices.Reverse(path)
	moves, err := b.retrace(path)
	if err != nil {
		return found.withoutTrace(err)
	}
	found.Trace = append(moves, found.Trace...)
	return found
}

// withoutTrace keeps a finding whose trace was lost, and says why it was.
func (f *Finding) withoutTrace(err error) *Finding {
	if f.Message != "" {
		f.Message += "\n"
	}
	f.Trace, f.Message = nil, f.Message+"no trace can be shown: "+err.Error()
	return f
}

var errDiverged = errors.New("a state has other successors than it had during the search; " +
	"either the model is not deterministic, or its view or symmetry joins states that behave differently")

// retrace finds the states that have these fingerprints, each a successor of the one before.
func (r *run) retrace(path []fingerprint) ([]Move, error) {
	if len(path) == 0 {
		return nil, nil
	}
	c := r.newChecker()
	var moves []Move
	try := func(a Action, s, t State) bool {
		if f, err := c.fingerprint(t); err != nil || f != path[len(moves)] {
			return false
		}
		within, _ := c.within(s, t, false)
		if within {
			moves = append(moves, Move{a, slices.Clone(t)})
		}
		return within
	}
	if err := r.newChecker().Init(func(s State) bool { return !try(0, nil, s) }); err != nil {
		return nil, err
	}
	for n := 1; n == len(moves) && n < len(path); n++ {
		s := moves[n-1].State
		c.level = n
		if err := c.next(s); err != nil {
			return nil, err
		}
		for i := range c.successors.Len() {
			if action, t := c.successors.At(i); try(action, s, t) {
				break
			}
		}
	}
	if len(moves) < len(path) {
		return nil, errDiverged
	}
	return moves, nil
}
