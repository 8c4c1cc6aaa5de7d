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

type entryLog struct {
	store    *Store
	prefix   string
	length   int
	onDisk   int // entries in the database
	intact   int // how many of those are still the log's own
	tail     []logEntry
	tailSize int
	older    map[int]value.Value // a few entries before the tail, since a step reads one many times
	view     value.Value
}

// Log returns the cell that holds a sequence, which is cheap to index, extend and cut short.
func (s *Store) Log(name string) Cell {
	l := &entryLog{store: s, older: map[int]value.Value{}}
	l.prefix = s.claim(name, "log", l)
	last, err := s.db.last(l.prefix)
	mustRead(err)
	if last != nil {
		l.length = int(binary.BigEndian.Uint64(last))
	}
	l.onDisk, l.intact, l.view = l.length, l.length, value.StoredSeq(l, l.length)
	return l
}

// slotKey names the entry that has i before it, by its index in the spec.
func slotKey(i int) string { return string(binary.BigEndian.AppendUint64(nil, uint64(i+1))) }

func (l *entryLog) tailStart() int { return l.length - len(l.tail) }

func (l *entryLog) At(i int) value.Value {
	const olderEntries = 8
	if start := l.tailStart(); i >= start {
		return l.tail[i-start].value
	}
	entry, found := l.older[i]
	if !found {
		if entry, found = l.store.read(l.prefix + slotKey(i)); !found {
			value.Fail("the stored log is damaged: entry %d of %d is missing", i+1, l.length)
		}
		if len(l.older) == olderEntries {
			clear(l.older)
		}
		l.older[i] = entry
	}
	return entry
}

func (l *entryLog) Value() value.Value { return l.view }

func (l *entryLog) Prepare(next value.Value) value.Value {
	next = value.OwnSeq(next, l)
	_, added := value.SeqChange(next, l)
	for _, entry := range added {
		checkSize(entry)
	}
	return next
}

func (l *entryLog) Set(next value.Value) {
	kept, added := value.SeqChange(next, l)
	if kept < l.length {
		keptInTail := max(kept-l.tailStart(), 0)
		l.release(l.tail[keptInTail:])
		l.tail, l.length, l.intact = l.tail[:keptInTail], kept, min(l.intact, kept)
		clear(l.older)
		l.store.unsaved++
	}
	for _, entry := range added {
		size := value.Size(entry)
		l.tail = append(l.tail, logEntry{entry, size})
		l.tailSize += size
		l.store.unsaved += size
	}
	l.length += len(added)
	l.view = value.StoredSeq(l, l.length)
}

func (l *entryLog) release(entries []logEntry) {
	for _, entry := range entries {
		l.tailSize -= entry.size
	}
	clear(entries)
}

func (l *entryLog) drain(changes *batch) {
	if l.length < l.onDisk {
		changes.deleteRange(l.prefix, value.Range{Lo: slotKey(l.length)})
	}
	for i := l.intact; i < l.length; i++ {
		entry := l.tail[i-l.tailStart()]
		changes.set(l.prefix+slotKey(i), value.Encode(make([]byte, 0, entry.size), entry.value))
	}
	l.onDisk, l.intact = l.length, l.length
	for len(l.tail) > tailEntries || l.tailSize > tailBytes {
		l.release(l.tail[:1])
		l.tail = l.tail[1:]
	}
}
