package etcdraft

import (
	"encoding/binary"
	"fmt"

	"go.etcd.io/bbolt"
	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/raftpb"

	"github.com/mpcal-link/mpcal-link/core/handwritten"
)

// sweepSlots is how many cut slots a write deletes, beyond twice as many as it adds. All at once would outlast an election timeout.
const sweepSlots = 256

// base is a snapshot, which stands for the log up to a slot. It is zero while the log is whole.
type base struct {
	slot, term, index uint64
	blob              handwritten.Handle
}

// snapshotData is all that the library carries of a snapshot. The blob's bytes go apart.
type snapshotData struct {
	Index uint64
	Blob  handwritten.Handle
}

func baseOf(snapshot *raftpb.Snapshot) (base, error) {
	var data snapshotData
	if _, err := binary.Decode(snapshot.GetData(), binary.BigEndian, &data); err != nil {
		return base{}, fmt.Errorf("a snapshot's handle is malformed: %w", err)
	}
	return base{snapshot.GetMetadata().GetIndex(), snapshot.GetMetadata().GetTerm(), data.Index, data.Blob}, nil
}

func (s *storage) Snapshot() (*raftpb.Snapshot, error) {
	if s.base.slot == 0 {
		return nil, raft.ErrSnapshotTemporarilyUnavailable
	}
	data, err := binary.Append(nil, binary.BigEndian, snapshotData{s.base.index, s.base.blob})
	return &raftpb.Snapshot{Data: data, Metadata: &raftpb.SnapshotMetadata{
		Index: new(s.base.slot), Term: new(s.base.term), ConfState: &raftpb.ConfState{Voters: s.voters},
	}}, err
}

func (s *storage) loadBase(state *bbolt.Bucket) error {
	if state.Get(baseKey) == nil {
		return nil
	}
	handle, err := get(state, baseKey, &s.base.slot, &s.base.term, &s.base.index)
	if err == nil {
		_, err = binary.Decode(handle, binary.BigEndian, &s.base.blob)
	}
	return err
}

func (s *storage) putBase(tx *bbolt.Tx, b base) error {
	handle, err := binary.Append(nil, binary.BigEndian, b.blob)
	if err != nil {
		return err
	}
	s.base = b
	return put(tx.Bucket(stateBucket), baseKey, handle, b.slot, b.term, b.index)
}

// baseFor finds the slot of the command with an index. It returns zero unless that is committed, and beyond the base.
func (s *storage) baseFor(index uint64, blob handwritten.Handle) (found base, err error) {
	if index <= s.base.index {
		return base{}, nil
	}
	err = s.view(func(tx *bbolt.Tx) error {
		// A slot holds at most one command, so no step goes past it.
		for e := (entry{slot: s.base.slot, index: s.base.index}); index-e.index <= s.voting.GetCommit()-e.slot; {
			if e, err = readEntry(tx, e.slot+index-e.index); err != nil || e.index == index {
				found = base{e.slot, e.term, index, blob}
				return err
			}
		}
		return nil
	})
	return found, err
}

// cut forgets the log up to a committed slot. The blob must be durable on this node.
func (s *storage) cut(b base) error {
	oversized := s.oversized()
	err := s.update(0, func(tx *bbolt.Tx) error {
		if err := s.putBase(tx, b); err != nil {
			return err
		}
		return s.putVoting(tx)
	})
	if err != nil || !oversized {
		return err
	}
	return s.shrink()
}

// install replaces the whole log by a leader's snapshot.
func (s *storage) install(tx *bbolt.Tx, snapshot *raftpb.Snapshot) error {
	b, err := baseOf(snapshot)
	if err != nil {
		return err
	}
	log := tx.Bucket(logBucket)
	if err := s.dropAfter(log, b.slot); err != nil {
		return err
	}
	if err := put(log, slotKey(b.slot), nil, b.term, b.index); err != nil {
		return err
	}
	s.last = entry{slot: b.slot, term: b.term, index: b.index}
	return s.putBase(tx, b)
}

// sweep deletes some of the slots before the base, whose room new entries then take.
func (s *storage) sweep(log *bbolt.Bucket, count int) error {
	cursor := log.Cursor()
	for key, _ := cursor.First(); count > 0 && binary.BigEndian.Uint64(key) < s.base.slot; count-- {
		next := slotKey(binary.BigEndian.Uint64(key) + 1)
		if err := cursor.Delete(); err != nil {
			return err
		}
		key, _ = cursor.Seek(next)
	}
	return nil
}
