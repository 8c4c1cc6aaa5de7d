package store

import (
	"encoding/binary"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// A log keeps its newest entries in memory, up to these limits, and all that are not yet committed.
const (
	tailEntries = 1024
	tailBytes   = 16 << 20
)

type logEntry struct {
	value value.Value
	size  int
}

// slots are those from start up to but not including end. An entry keeps its slot when earlier ones are dropped.
type slots struct{ start, end int }

type entryLog struct {
	slots
	store    *Store
	prefix   string
	onDisk   slots
	intact   int // the slot from which the database's entries are no longer the log's own
	tail     []logEntry
	tailSize int
	older    map[int]value.Value // a few entries before the tail, by slot, since a step reads one many times
	view     value.Value
}

// Log returns the cell that holds a sequence, which is cheap to index, to extend, and to cut at either end.
func (s *Store) Log(name string) Cell {
	l := &entryLog{store: s, older: map[int]value.Value{}}
	l.prefix = s.claim(name, "log", l)
	last, err := s.db.last(l.prefix)
	if mustRead(err); last != nil {
		l.end = int(binary.BigEndian.Uint64(last))
		mustRead(s.db.scan(l.prefix, value.Range{}, false, func(first string, _ []byte) bool {
			l.start = int(binary.BigEndian.Uint64([]byte(first))) - 1
			return false
		}))
	}
	l.onDisk, l.intact, l.view = l.slots, l.end, value.StoredSeq(l, l.end-l.start)
	return l
}

func slotKey(slot int) string { return string(binary.BigEndian.AppendUint64(nil, uint64(slot+1))) }

func (l *entryLog) tailStart() int { return l.end - len(l.tail) }

func (l *entryLog) At(i int) value.Value {
	const olderEntries = 8
	slot := l.start + i
	if start := l.tailStart(); slot >= start {
		return l.tail[slot-start].value
	}
	entry, found := l.older[slot]
	if !found {
		if entry, found = l.store.read(l.prefix + slotKey(slot)); !found {
			value.Fail("the stored log is damaged: entry %d of %d is missing", i+1, l.end-l.start)
		}
		if len(l.older) == olderEntries {
			clear(l.older)
		}
		l.older[slot] = entry
	}
	return entry
}

func (l *entryLog) Value() value.Value { return l.view }

func (l *entryLog) Prepare(next value.Value) value.Value {
	next = value.OwnSeq(next, l)
	_, _, added := value.SeqChange(next, l)
	for _, entry := range added {
		checkSize(entry)
	}
	return next
}

func (l *entryLog) Set(next value.Value) {
	dropped, kept, added := value.SeqChange(next, l)
	if end := l.start + dropped + kept; end < l.end {
		keptInTail := max(end-l.tailStart(), 0)
		l.release(l.tail[keptInTail:])
		l.tail, l.end, l.intact = l.tail[:keptInTail], end, min(l.intact, end)
		clear(l.older)
		l.store.unsaved++
	}
	if dropped > 0 {
		l.start += dropped
		l.forget(max(l.start-l.tailStart(), 0))
		l.store.unsaved++
	}
	for _, entry := range added {
		size := value.Size(entry)
		l.tail = append(l.tail, logEntry{entry, size})
		l.tailSize += size
		l.store.unsaved += size
	}
	l.end += len(added)
	l.view = value.StoredSeq(l, l.end-l.start)
}

func (l *entryLog) release(entries []logEntry) {
	for _, entry := range entries {
		l.tailSize -= entry.size
	}
	clear(entries)
}

// forget takes the oldest entries out of the tail.
func (l *entryLog) forget(count int) {
	l.release(l.tail[:count])
	l.tail = l.tail[count:]
}

func (l *entryLog) drain(changes *batch) {
	l.erase(changes, slots{l.onDisk.start, min(l.start, l.onDisk.end)})
	l.erase(changes, slots{l.end, l.onDisk.end})
	for slot := max(l.intact, l.start); slot < l.end; slot++ {
		entry := l.tail[slot-l.tailStart()]
		changes.set(l.prefix+slotKey(slot), value.Encode(make([]byte, 0, entry.size), entry.value))
	}
	l.onDisk, l.intact = l.slots, l.end
	for len(l.tail) > tailEntries || l.tailSize > tailBytes {
		l.forget(1)
	}
}

// erase deletes a few slots one by one, since a range costs a checkpoint.
func (l *entryLog) erase(changes *batch, gone slots) {
	if gone.end-gone.start > checkpointChanges/2 {
		changes.deleteRange(l.prefix, value.Range{Lo: slotKey(gone.start), Hi: slotKey(gone.end)})
		return
	}
	for slot := gone.start; slot < gone.end; slot++ {
		changes.delete(l.prefix + slotKey(slot))
	}
}
