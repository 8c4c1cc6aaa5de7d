package store

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/dgraph-io/badger/v4"

	"github.com/mpcal-link/mpcal-link/internal/disk"
)

// A checkpoint holds up the module, so it is made while it is small.
const (
	checkpointBytes   = journalBytes / 2
	checkpointChanges = 2048
)

// commit makes a batch durable, with one write to the journal. Badger is given it at a later checkpoint:
// its own commits cost several times as much, and hold only so many changes.
func (d *database) commit(changes batch) error {
	if d.broken != nil {
		return d.broken
	}
	if err := d.journal.append(changes); err != nil {
		return err
	}
	d.pending = append(d.pending, changes...)
	if d.journal.end >= checkpointBytes || len(d.pending) >= checkpointChanges {
		return d.checkpoint()
	}
	for _, c := range changes {
		if c.kind == deleteRange {
			return d.checkpoint()
		}
		d.recent[c.key] = c.contents
	}
	return nil
}

// checkpoint moves the journal's changes to Badger. It may take many transactions. The last ends
// the epoch, so after a crash before that, recover makes them all again.
func (d *database) checkpoint() error {
	if d.broken == nil {
		d.broken = d.endEpoch()
	}
	return d.broken
}

// settle makes a checkpoint unless Badger has everything.
func (d *database) settle() error {
	if len(d.pending) == 0 {
		return nil
	}
	return d.checkpoint()
}

func (d badgerTable) write(changes batch) error {
	if err := d.awaitRoom(changes.size()); err != nil {
		return err
	}
	if err := d.upkeep.write(func() error { return d.apply(changes) }); err != nil {
		return err
	}
	return disk.Sync(d.dir) // Badger does not sync the names of its new files
}

func (d *database) endEpoch() error {
	d.pending.set(epochKey, binary.BigEndian.AppendUint64(nil, d.journal.epoch+1))
	if err := d.table.write(d.pending); err != nil {
		return err
	}
	d.pending = nil
	clear(d.recent)
	return d.journal.restart()
}

// recover starts a new epoch even if the last was empty, so that no record follows a torn one.
func (d *database) recover(openJournal func(epoch uint64) (*journal, batch, error)) error {
	found, err := d.getStored(formatKey)
	if err != nil {
		return err
	}
	if found != nil && string(found) != format {
		return fmt.Errorf("it has format %q, and this version reads format %s; use the version of mpcal-link that wrote it", found, format)
	}
	var epoch uint64
	if stored, err := d.getStored(epochKey); err != nil {
		return err
	} else if len(stored) == 8 {
		epoch = binary.BigEndian.Uint64(stored)
	}
	if d.journal, d.pending, err = openJournal(epoch); err != nil {
		return err
	}
	// A process that died before its sync leaves a record that can be read, and still lost. A power cut
	// in this checkpoint would then keep part of that commit, and nothing to finish it from.
	if err := d.journal.file.Sync(); err != nil {
		return err
	}
	d.pending.set(formatKey, []byte(format))
	return d.checkpoint()
}

// Badger learns that a large value is dead only when it compacts its tables, and it does that only as
// they fill. A large value takes next to no room in them, so ballast takes some in its place.
const ballastKey = "z/ballast"

var ballast = make([]byte, largeValue/2)

func (d *database) apply(changes batch) error {
	w := &writer{db: d, txn: d.badger.NewTransaction(true)}
	defer func() { w.txn.Discard() }()
	for _, c := range changes {
		if len(c.contents) >= largeValue {
			w.write(change{kind: setKey, key: ballastKey, contents: ballast[:min(len(c.contents)/8, len(ballast))]})
		}
		if c.kind == deleteRange {
			w.deleteRange(c)
		} else {
			w.write(c)
		}
	}
	w.commit()
	return w.err
}

// writer starts a new transaction whenever one is full. It does nothing after its first error.
type writer struct {
	db   *database
	txn  *badger.Txn
	used bool
	err  error
}

func (w *writer) write(c change) {
	if w.err != nil {
		return
	}
	if c.kind == deleteKey {
		w.err = w.txn.Delete([]byte(c.key))
	} else {
		w.err = w.txn.Set([]byte(c.key), c.contents)
	}
	if errors.Is(w.err, badger.ErrTxnTooBig) && w.used {
		w.err = nil
		w.commit()
		w.write(c)
	}
	w.used = true
}

func (w *writer) deleteRange(c change) {
	w.commit() // so that the scan sees the keys that were just set
	err := w.db.scanStored(c.key, c.span, false, func(k string, _ []byte) bool {
		w.write(change{kind: deleteKey, key: c.key + k})
		return w.err == nil
	})
	w.err = errors.Join(w.err, err)
}

func (w *writer) commit() {
	if w.err == nil {
		w.err = errors.Join(w.txn.Commit(), w.db.log.syncError())
		w.txn, w.used = w.db.badger.NewTransaction(true), false
	}
}
