package liveness

import (
	"encoding/binary"
	"slices"
)

// bits is a set of small numbers. Sets that meet in one operation have the same length.
type bits []uint64

func newBits(size int) bits { return make(bits, (size+63)/64) }

func (b bits) add(n int) { b[n/64] |= 1 << (n % 64) }

func (b bits) has(n int) bool { return b[n/64]>>(n%64)&1 != 0 }

func (b bits) addAll(c bits) {
	for i, word := range c {
		b[i] |= word
	}
}

func (b bits) removeAll(c bits) {
	for i, word := range c {
		b[i] &^= word
	}
}

func (b bits) union(c bits) bits {
	both := slices.Clone(b)
	both.addAll(c)
	return both
}

func (b bits) meets(c bits) bool {
	for i, word := range c {
		if b[i]&word != 0 {
			return true
		}
	}
	return false
}

func (b bits) within(c bits) bool {
	for i, word := range c {
		if b[i]&^word != 0 {
			return false
		}
	}
	return true
}

func (b bits) empty() bool { return !b.meets(b) }

func (b bits) key() string {
	var key []byte
	for _, word := range b {
		key = binary.LittleEndian.AppendUint64(key, word)
	}
	return string(key)
}
