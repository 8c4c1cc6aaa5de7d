package etcdraft

import (
	"bytes"
	"crypto/rand"
	"fmt"

	"go.etcd.io/raft/v3"

	"github.com/mpcal-link/mpcal-link/core/handwritten"
)

// commandMark goes before a command, so that even an empty one differs from a new leader's entry.
const commandMark = 1

func wrap(command []byte) []byte { return append([]byte{commandMark}, command...) }

// stream is what the consumer is owed. It reads from the disk, so it may start anywhere and lag by any amount.
type stream struct {
	number  uint64 // 0 while it is closed
	cursor  uint64 // the last index that the consumer has, or that is in due
	scanned uint64 // the last slot looked at
	barrier barrier
	due     []handwritten.Event
}

// resume starts looking at the slot of that number, since no command sits in a slot lower than its index.
func resume(number, index uint64) stream {
	return stream{number: number, cursor: index, scanned: index}
}

// fill makes the next batch of events, once the last has left.
func (s *stream) fill(disk *storage) error {
	if s.number == 0 || len(s.due) > 0 {
		return nil
	}
	if base := disk.base; s.cursor < base.index {
		s.cursor = base.index
		s.due = append(s.due, handwritten.Event{Stream: s.number, Name: "Restore", Args: []handwritten.Arg{
			{Kind: handwritten.Integer, Int: int64(base.index)}, {Kind: handwritten.Blob, Blob: base.blob},
		}})
	}
	s.scanned = max(s.scanned, disk.base.slot)
	for committed := disk.voting.GetCommit(); s.scanned < committed && len(s.due) == 0; {
		entries, err := disk.read(s.scanned+1, committed, batchBytes)
		if err != nil {
			return fmt.Errorf("cannot read %s: %w", storageFile, err)
		}
		for _, e := range entries {
			if s.scanned = e.slot; e.index > s.cursor {
				s.cursor = e.index
				s.due = append(s.due, handwritten.Event{Stream: s.number, Name: "Accept", Args: []handwritten.Arg{
					{Kind: handwritten.Integer, Int: int64(e.index)}, {Kind: handwritten.Opaque, Bytes: e.data[1:]},
				}})
			}
		}
	}
	if s.barrier.slot != 0 && s.barrier.slot <= s.scanned {
		s.barrier = barrier{}
		s.due = append(s.due, handwritten.Event{Stream: s.number, Name: "Reached"})
	}
	return nil
}

// barrier is a ReadIndex request, which writes nothing.
type barrier struct {
	token []byte // random, so that no answer to an earlier barrier or life matches; nil if none is awaited
	ticks int
	slot  uint64 // the answer, or 0
}

func (b *barrier) begin() (token []byte) {
	*b = barrier{token: []byte(rand.Text())}
	return b.token
}

// overdue counts a tick, and returns the token if it is time to ask again. The library does not, if a request is lost.
func (b *barrier) overdue() (token []byte) {
	if b.ticks++; b.ticks%(2*heartbeatTicks) != 0 {
		return nil
	}
	return b.token
}

func (b *barrier) answer(state raft.ReadState) {
	if b.token != nil && bytes.Equal(b.token, state.RequestCtx) {
		*b = barrier{slot: state.Index}
	}
}
