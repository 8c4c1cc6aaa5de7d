package search

const (
	shardBits = 5
	shards    = 1 << shardBits
)

// seenSet holds fingerprints in open-addressed tables, at 11 to 22 bytes each. It has no locks: the search either
// reads it from all workers, or gives each shard to one. Shards grow apart, so growth needs little spare memory.
type seenSet struct {
	shards   [shards]shard
	numbered bool // each fingerprint has a number, for liveness
}

type shard struct {
	slots   []fingerprint // a power of two of them; zero is empty
	numbers []uint32
	used    int
}

func newSeenSet(numbered bool) *seenSet {
	set := &seenSet{numbered: numbered}
	for i := range set.shards {
		set.shards[i].resize(16, numbered)
	}
	return set
}

func (f fingerprint) shard() int { return int(f >> (64 - shardBits)) }

// find returns the slot that holds f, or the empty one where it belongs.
func (s *shard) find(f fingerprint) int {
	mask := len(s.slots) - 1
	i := int(f) & mask
	for s.slots[i] != f && s.slots[i] != 0 {
		i = (i + 1) & mask
	}
	return i
}

func (s *shard) resize(size int, numbered bool) {
	old := *s
	s.slots = make([]fingerprint, size)
	preferHugePages(s.slots)
	if numbered {
		s.numbers = make([]uint32, size)
	}
	for i, f := range old.slots {
		if f != 0 {
			at := s.find(f)
			s.slots[at] = f
			if numbered {
				s.numbers[at] = old.numbers[i]
			}
		}
	}
}

// touch loads the first slot for f. Touching many in a row overlaps their cache misses, which lookups, being full of
// branches that depend on the load, do not.
func (set *seenSet) touch(f fingerprint) fingerprint {
	s := &set.shards[f.shard()]
	return s.slots[int(f)&(len(s.slots)-1)]
}

func (set *seenSet) has(f fingerprint) bool {
	s := &set.shards[f.shard()]
	return s.slots[s.find(f)] == f
}

// add reports whether f is new.
func (set *seenSet) add(f fingerprint) bool {
	s := &set.shards[f.shard()]
	i := s.find(f)
	if s.slots[i] == f {
		return false
	}
	s.slots[i] = f
	if s.used++; s.used > len(s.slots)/4*3 {
		s.resize(2*len(s.slots), set.numbered)
	}
	return true
}

// number is where the number of a member is kept.
func (set *seenSet) number(f fingerprint) *uint32 {
	s := &set.shards[f.shard()]
	return &s.numbers[s.find(f)]
}
