package sim

import (
	"maps"
	"slices"
	"time"

	"github.com/mpcal-link/mpcal-link/internal/ledger"
	"github.com/mpcal-link/mpcal-link/internal/world"
)

// folder is what a module keeps, but for its journal.
type folder struct {
	table   []world.Pair
	tallies map[string]ledger.Tally
	blobs   map[string][]byte
}

func (f folder) clone() folder { return folder{f.table, maps.Clone(f.tallies), maps.Clone(f.blobs)} }

type disk struct {
	folder
	journal  []byte
	unsynced []write // these outlast a process, but not a power cut
}

type write struct {
	offset int
	data   []byte
}

func newDisk() *disk {
	return &disk{folder: folder{tallies: map[string]ledger.Tally{}, blobs: map[string][]byte{}}}
}

func overwrite(file []byte, writes ...write) []byte {
	for _, w := range writes {
		file = append(file, make([]byte, max(w.offset+len(w.data)-len(file), 0))...)
		copy(file[w.offset:], w.data)
	}
	return file
}

// losePower keeps all, none, the start or the end of each unsynced write.
func (s *slot) losePower() {
	for _, w := range s.disk.unsynced {
		cut := s.random.IntN(len(w.data))
		kept := pick(s.run, w, write{}, write{}, write{w.offset, w.data[:cut]}, write{w.offset + cut, w.data[cut:]})
		s.disk.journal = overwrite(s.disk.journal, kept)
		s.note(s, "keeps %d of %d unsynced bytes", len(kept.data), len(w.data))
		if len(kept.data) == 0 {
			s.seen[sawLostWrite]++
		} else if len(kept.data) < len(w.data) {
			s.seen[sawTornWrite]++
		}
	}
	s.disk.unsynced = nil
}

// chore is a use of the disk that takes time.
type chore string

const (
	syncing      chore = "a sync"
	writingTable chore = "a write to the table"
	writingTally chore = "a write to the ledger"
	writingBlob  chore = "a write of a snapshot"
)

// spend moves the life's clock on, and then has a change reach the disk.
func (l *life) spend(c chore, change func()) {
	l.collectReplies()
	length := l.between(50*time.Microsecond, l.diskDelay)
	l.effect(func() {
		l.doing = c
		l.spring(c, length)
	})
	l.clock += length
	l.effect(func() {
		l.noteBytes(l, []byte(c), func() string { return "ends " + string(c) })
		l.doing = ""
		change()
	})
}

func (l *life) keep(c chore, change func(*folder)) {
	change(&l.own)
	l.spend(c, func() { change(&l.disk.folder) })
}

func (l *life) Journal() (world.File, []byte) {
	return l, overwrite(slices.Clone(l.disk.journal), l.disk.unsynced...)
}

func (l *life) WriteAt(data []byte, offset int64) (int, error) {
	w := write{int(offset), slices.Clone(data)}
	l.effect(func() {
		l.noteBytes(l, w.data, func() string { return "writes to its journal" })
		l.disk.unsynced = append(l.disk.unsynced, w)
	})
	return len(data), nil
}

func (l *life) Sync() error {
	switch l.plant {
	case noSync:
	case lateSync:
		l.owesSync = true
	default:
		l.sync()
	}
	return nil
}

func (l *life) sync() {
	l.owesSync = false
	l.spend(syncing, func() { l.disk.journal, l.disk.unsynced = overwrite(l.disk.journal, l.disk.unsynced...), nil })
}

// Truncate is not synced, so it may as well be lost.
func (*life) Truncate(int64) error { return nil }

func (*life) Close() error { return nil }

func (l *life) Table() []world.Pair { return l.own.table }

func (l *life) KeepTable(table []world.Pair) {
	l.keep(writingTable, func(f *folder) { f.table = table })
}

func (l *life) Tally(detector string) ledger.Tally { return l.own.tallies[detector] }

func (l *life) KeepTally(detector string, tally ledger.Tally) {
	l.keep(writingTally, func(f *folder) { f.tallies[detector] = tally })
}

func (l *life) Blob(name string) ([]byte, bool) {
	contents, found := l.own.blobs[name]
	return contents, found
}

func (l *life) KeepBlob(name string, contents []byte) {
	l.note(l, "writes blob %.8s", name)
	l.keep(writingBlob, func(f *folder) { f.blobs[name] = contents })
}

func (l *life) FetchBlob(name string) bool {
	if _, found := l.Blob(name); found {
		return true
	}
	sources := slices.Clone(l.slots)
	for _, peer := range l.nodes {
		if l.index == provider && l.canCall(peer) {
			sources = append(sources, peer.slots[provider])
		}
	}
	for _, source := range sources {
		if contents, found := source.disk.blobs[name]; found && source.life != nil && source != l.slot {
			if l.KeepBlob(name, contents); source.node != l.node {
				l.seen[sawDownload]++
			}
			return true
		}
	}
	l.note(l, "cannot find blob %.8s", name)
	return false
}

func (l *life) PruneBlobs(keep []string) {
	unwanted := func(name string, _ []byte) bool { return !slices.Contains(keep, name) }
	maps.DeleteFunc(l.own.blobs, unwanted)
	l.effect(func() { maps.DeleteFunc(l.disk.blobs, unwanted) })
}
