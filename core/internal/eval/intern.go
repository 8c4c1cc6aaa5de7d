package eval

import (
	"sync"
	"sync/atomic"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// interner numbers the values that states hold. Reading takes no lock: a table never changes what it has
// published, and is replaced by a larger copy when full.
type interner struct {
	table atomic.Pointer[internTable]
	mu    sync.Mutex
	count uint32
}

type internTable struct {
	index  []atomic.Uint64 // the high half of a value's hash, then its id plus one
	values []value.Value
}

const firstInternTable = 256

func newInterner() *interner {
	in := &interner{}
	in.table.Store(newInternTable(firstInternTable))
	return in
}

func newInternTable(size int) *internTable {
	return &internTable{index: make([]atomic.Uint64, 2*size), values: make([]value.Value, size)}
}

func (in *interner) value(id uint32) value.Value { return in.table.Load().values[id] }

func (in *interner) id(v value.Value) uint32 {
	tag := value.Hash(v) >> 32
	if id, found := in.table.Load().find(tag, v); found {
		return id
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	t := in.table.Load()
	if id, found := t.find(tag, v); found {
		return id
	}
	if int(in.count) == len(t.values) {
		t = t.doubled()
		in.table.Store(t)
	}
	t.values[in.count] = v
	in.count++
	t.place(tag<<32 | uint64(in.count))
	return in.count - 1
}

func (t *internTable) find(tag uint64, v value.Value) (uint32, bool) {
	mask := uint64(len(t.index) - 1)
	for i := tag; ; i++ {
		entry := t.index[i&mask].Load()
		if entry == 0 {
			return 0, false
		}
		if id := uint32(entry) - 1; entry>>32 == tag && value.Equal(t.values[id], v) {
			return id, true
		}
	}
}

func (t *internTable) place(entry uint64) {
	mask := uint64(len(t.index) - 1)
	i := entry >> 32
	for t.index[i&mask].Load() != 0 {
		i++
	}
	t.index[i&mask].Store(entry)
}

func (t *internTable) doubled() *internTable {
	if 2*len(t.values) >= irregular {
		value.Fail("the states hold more than %d distinct values", len(t.values))
	}
	larger := newInternTable(2 * len(t.values))
	copy(larger.values, t.values)
	for i := range t.index {
		if entry := t.index[i].Load(); entry != 0 {
			larger.place(entry)
		}
	}
	return larger
}

// truncate forgets the values with ids from count on. Nothing else may be using the interner.
func (in *interner) truncate(count uint32) {
	kept := in.table.Load().values[:count]
	in.table.Store(newInternTable(firstInternTable))
	in.count = 0
	for _, v := range kept {
		in.id(v)
	}
}
