package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/dgraph-io/badger/v4"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// journalChunk is above the value threshold, so a chunk counts only as a pointer in a transaction.
const journalChunk = 8 << 20

// The journal stores these numbers.
const (
	setKey = iota
	deleteKey
	deleteRange
)

// change sets or deletes key, or deletes the keys key+k with k in span.
type change struct {
	kind     int64
	key      string
	contents []byte
	span     value.Range
}

// batch is changes that happen together. No range in it covers a key that is set before it.
type batch []change

func (b *batch) set(key string, contents []byte) {
	*b = append(*b, change{kind: setKey, key: key, contents: contents})
}

func (b *batch) delete(key string) { *b = append(*b, change{kind: deleteKey, key: key}) }

func (b *batch) deleteRange(prefix string, span value.Range) {
	*b = append(*b, change{kind: deleteRange, key: prefix, span: span})
}

func (b batch) size() (bytes int64) {
	for _, c := range b {
		bytes += int64(len(c.key) + len(c.contents))
	}
	return bytes
}

// commit makes a batch durable. One that is too big for a transaction is first written whole to a
// journal, and then applied in pieces; doing that again after a crash gives the same result.
func (d *database) commit(changes batch) error {
	if err := d.checkRoom(2 * changes.size()); err != nil { // twice, for the journal
		return err
	}
	err := d.apply(changes, false)
	if errors.Is(err, badger.ErrTxnTooBig) {
		if err = d.writeJournal(changes); err == nil {
			err = d.replay(changes)
		}
	}
	return err
}

func (d *database) writeJournal(changes batch) error {
	var journal batch
	for chunk := range slices.Chunk(changes.encode(), journalChunk) {
		journal.set(string(binary.BigEndian.AppendUint64([]byte(journalPrefix), uint64(len(journal)))), chunk)
	}
	return d.apply(journal, false)
}

func (d *database) replay(changes batch) error {
	if err := d.apply(changes, true); err != nil {
		return err
	}
	return d.apply(batch{{kind: deleteRange, key: journalPrefix}}, false)
}

func (d *database) recover() error {
	var encoded []byte
	err := d.scan(journalPrefix, value.Range{}, true, func(_ string, chunk []byte) bool {
		encoded = append(encoded, chunk...)
		return true
	})
	if err != nil || encoded == nil {
		return err
	}
	changes, err := decodeBatch(encoded)
	if err != nil {
		return fmt.Errorf("its journal is damaged: %w", err)
	}
	return d.replay(changes)
}

// apply writes changes in one transaction or, if it may split them, in as many as they need.
func (d *database) apply(changes batch, maySplit bool) error {
	w := &writer{db: d, txn: d.badger.NewTransaction(true), maySplit: maySplit}
	defer func() { w.txn.Discard() }()
	for _, c := range changes {
		if c.kind != deleteRange {
			w.write(c)
		} else if err := d.scan(c.key, c.span, false, func(k string, _ []byte) bool {
			w.write(change{kind: deleteKey, key: c.key + k})
			return w.err == nil
		}); err != nil {
			return err
		}
		if w.err != nil {
			return w.err
		}
	}
	return w.commit()
}

type writer struct {
	db       *database
	txn      *badger.Txn
	maySplit bool
	err      error
}

func (w *writer) write(c change) {
	if w.err = w.add(c); w.maySplit && errors.Is(w.err, badger.ErrTxnTooBig) {
		if w.err = w.commit(); w.err == nil {
			w.txn = w.db.badger.NewTransaction(true)
			w.err = w.add(c)
		}
	}
}

func (w *writer) add(c change) error {
	if c.kind == deleteKey {
		return w.txn.Delete([]byte(c.key))
	}
	return w.txn.Set([]byte(c.key), c.contents)
}

func (w *writer) commit() error { return errors.Join(w.txn.Commit(), w.db.log.syncError()) }

func (b batch) encode() []byte {
	items := make([]value.Value, len(b))
	for i, c := range b {
		items[i] = value.Tuple(value.Int(c.kind), value.String(c.key), value.String(string(c.contents)),
			value.String(c.span.Lo), value.String(c.span.Hi))
	}
	return value.Encode(nil, value.Tuple(items...))
}

func decodeBatch(encoded []byte) (changes batch, err error) {
	err = value.Catch(func() {
		for _, item := range value.Items(decode(encoded)) {
			field := func(i int64) value.Value { return value.Apply(item, value.Int(i)) }
			changes = append(changes, change{kind: field(1).Int(), key: field(2).Text(), contents: []byte(field(3).Text()),
				span: value.Range{Lo: field(4).Text(), Hi: field(5).Text()}})
		}
	})
	return changes, err
}
