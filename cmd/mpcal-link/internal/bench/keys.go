package bench

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"

	"github.com/cespare/xxhash/v2"
)

// YCSB's figures, with one field to a record.
const (
	keyCount   = 1000
	valueBytes = 100
	zipfSkew   = 0.99
)

// keyName scatters the records over the order of keys, as YCSB does.
func keyName(record int) string {
	return "user" + strconv.FormatUint(xxhash.Sum64String(strconv.Itoa(record)), 10)
}

func newValue(random *rand.Rand) string {
	var value [valueBytes]byte
	for i := range value {
		value[i] = byte('!' + random.Uint32N('~'-'!'+1))
	}
	return string(value[:])
}

// A keyspace knows which records one cluster holds. They are numbered from 0, oldest first.
type keyspace struct {
	mu sync.RWMutex
	// cumulative[i] is the weight of the ranks up to i, as rand.Zipf takes no skew below 1. Its
	// length is the number of the first record that may be missing, so that no read asks for one.
	cumulative []float64
	next       int
	early      map[int]bool // acknowledged before an older record was
	failed     []int        // to be inserted again
}

func newKeyspace() *keyspace {
	k := &keyspace{cumulative: []float64{1}, next: keyCount, early: map[int]bool{}}
	for len(k.cumulative) < keyCount {
		k.grow()
	}
	return k
}

func (k *keyspace) grow() {
	held := len(k.cumulative)
	k.cumulative = append(k.cumulative, k.cumulative[held-1]+math.Pow(float64(held+1), -zipfSkew))
}

func (k *keyspace) rank(random *rand.Rand, among int) int {
	rank, _ := slices.BinarySearch(k.cumulative, random.Float64()*k.cumulative[among-1])
	return rank
}

// popular draws one of the first keyCount records, the oldest most often.
func (k *keyspace) popular(random *rand.Rand) int {
	k.mu.RLock()
	defer k.mu.RUnlock()
	return k.rank(random, keyCount)
}

// latest draws any record, the newest most often.
func (k *keyspace) latest(random *rand.Rand) int {
	k.mu.RLock()
	defer k.mu.RUnlock()
	held := len(k.cumulative)
	return held - 1 - k.rank(random, held)
}

// reserve returns a record to insert. The caller reports the outcome to settle.
func (k *keyspace) reserve() (record int) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(k.failed) > 0 {
		record, k.failed = k.failed[0], k.failed[1:]
		return record
	}
	k.next++
	return k.next - 1
}

func (k *keyspace) settle(record int, inserted bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if !inserted {
		k.failed = append(k.failed, record)
		return
	}
	k.early[record] = true
	for k.early[len(k.cumulative)] {
		delete(k.early, len(k.cumulative))
		k.grow()
	}
}
