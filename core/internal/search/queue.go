package search

import (
	"encoding/binary"
	"slices"
)

// level is the states at one depth, packed in the order in which they were found.
//
// A state is a count of bytes and then a varint for each id. The count lets one goroutine deal out runs of states
// without unpacking them.
type level struct {
	spool
	states int    // appended and not yet taken
	read   int64  // how much of the spool has come through window
	window []byte // read and not yet taken
	buffer []byte
}

const readAhead = 256 << 10

func packState(packed []byte, s State) []byte {
	start := len(packed)
	packed = append(packed, 0, 0, 0, 0)
	for _, id := range s {
		packed = binary.AppendUvarint(packed, uint64(id))
	}
	binary.LittleEndian.PutUint32(packed[start:], uint32(len(packed)-start))
	return packed
}

// unpackState fills s from the first state in packed, and returns the others.
func unpackState(packed []byte, s State) []byte {
	packed = packed[4:]
	for i := range s {
		id, n := binary.Uvarint(packed)
		s[i], packed = uint32(id), packed[n:]
	}
	return packed
}

// take appends the next n states to packed.
func (l *level) take(n int, packed []byte) ([]byte, error) {
	l.states -= n
	for n > 0 {
		end := 0
		for ; n > 0 && end+4 <= len(l.window); n-- {
			next := end + int(binary.LittleEndian.Uint32(l.window[end:]))
			if next > len(l.window) {
				break
			}
			end = next
		}
		packed, l.window = append(packed, l.window[:end]...), l.window[end:]
		if n > 0 {
			if err := l.refill(); err != nil {
				return nil, err
			}
		}
	}
	return packed, nil
}

func (l *level) refill() error {
	kept, more := len(l.window), int(min(readAhead, l.size()-l.read))
	l.buffer = slices.Grow(append(l.buffer[:0], l.window...), more)
	l.window = l.buffer[:kept+more]
	l.read += int64(more)
	return l.readAt(l.window[kept:], l.read-int64(more))
}

func (l *level) reset() {
	l.spool.reset()
	l.read, l.window = 0, nil
}
