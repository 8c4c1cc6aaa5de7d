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
	reader   reader
	name     string
	edition  uint64
	prefix   string
	stored   place // as of the last commit
	onDisk   int   // the end of the database's entries
	intact   int   // the slot from which those are no longer the log's own
	tail     []logEntry
	tailSize int
	older    map[int]value.Value // a few entries before the tail, by slot, since a step reads one many times
	view     value.Value
	draft    *entryLog // what may be set in its place
}

func newLog(s *Store, at place, end int) *entryLog {
	l := &entryLog{slots: slots{at.start, end}, store: s, reader: s.db, name: at.name, edition: at.edition, prefix: at.prefix(),
		stored: at, onDisk: end, intact: end, older: map[int]value.Value{}}
	l.view = value.StoredSeq(l, l.end-l.start)
	return l
}

// Log returns the cell that holds a sequence, which is cheap to index, to extend, and to cut at either end.
func (s *Store) Log(name string) Bulk {
	at, now := s.findPlace(name), s.db.table.now()
	defer now.release()
	end := at.start
	if last := now.last(at.prefix()); last != nil {
		end = max(end, int(binary.BigEndian.Uint64(last)))
	}
	l := newLog(s, at, end)
	s.claim(name, "log", l)
	return l
}

// behind returns the log that v is a view of.
func (l *entryLog) behind(v value.Value) *entryLog {
	if l.draft != nil && value.IsViewOfSeq(v, l.draft) {
		return l.draft
	}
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
		if entry, found = read(l.reader, l.prefix+slotKey(slot)); !found {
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
	next = value.OwnSeq(next, l.behind(next))
	_, _, added := value.SeqChange(next, l.behind(next))
	for _, entry := range added {
		checkSize(entry)
	}
	return next
}

func (l *entryLog) Set(next value.Value) {
	source := l.behind(next)
	dropped, kept, added := value.SeqChange(next, source)
	if source != l {
		l.store.leave(l.stored, place{name: l.name, edition: l.edition})
		source.stored = l.stored
		*l = *source
		l.store.unsaved++
	}
	if kept == 0 {
		dropped = l.end - l.start // which costs less than to truncate
	}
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
	now := place{l.name, l.edition, l.start}
	l.store.move(changes, l.stored, now)
	l.erase(changes, slots{l.end, l.onDisk})
	for slot := max(l.intact, l.start); slot < l.end; slot++ {
		entry := l.tail[slot-l.tailStart()]
		changes.set(l.prefix+slotKey(slot), value.Encode(make([]byte, 0, entry.size), entry.value))
	}
	l.stored, l.onDisk, l.intact = now, l.end, l.end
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
