package store

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/dgraph-io/badger/v4"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// reader is the database as it is, or as it was.
type reader interface {
	// get returns nil for a key that is absent. No value is empty.
	get(key string) ([]byte, error)
	// scan visits the keys prefix+k with k in r, in order. The bytes that it passes last only for the call.
	scan(prefix string, r value.Range, withValues bool, visit func(k string, v []byte) bool) error
}

func (d *database) get(key string) ([]byte, error) {
	if contents, known := d.recent[key]; known {
		return contents, nil
	}
	return d.getStored(key)
}

func (d *database) getStored(key string) ([]byte, error) {
	now := d.table.now()
	defer now.release()
	return now.get(key)
}

func (d *database) scan(prefix string, r value.Range, withValues bool, visit func(k string, v []byte) bool) error {
	if err := d.settle(); err != nil {
		return err
	}
	return d.scanStored(prefix, r, withValues, visit)
}

func (d *database) scanStored(prefix string, r value.Range, withValues bool, visit func(k string, v []byte) bool) error {
	now := d.table.now()
	defer now.release()
	return now.scan(prefix, r, withValues, visit)
}

// moment is what the table held at one time. One goroutine may read it while another writes to the database.
type moment interface {
	reader
	// last returns what follows prefix in the greatest key that has it, for suffixes of up to 8 bytes.
	last(prefix string) []byte
	release()
}

type badgerMoment struct {
	txn    *badger.Txn
	upkeep *upkeep
}

func (d badgerTable) now() moment { return badgerMoment{d.badger.NewTransaction(false), d.upkeep} }

func (m badgerMoment) release() { m.txn.Discard() }

func (m badgerMoment) get(key string) ([]byte, error) {
	m.upkeep.read(lookupBytes)
	item, err := m.txn.Get([]byte(key))
	if errors.Is(err, badger.ErrKeyNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return contentsOf(item, nil)
}

func contentsOf(item *badger.Item, buffer []byte) ([]byte, error) {
	contents, err := item.ValueCopy(buffer)
	// Badger yields nothing, and no error, for a large value that it cannot read.
	if err == nil && len(contents) == 0 {
		err = fmt.Errorf("the store is damaged: it has lost the value of %q", item.Key())
	}
	return contents, err
}

// scan goes in stretches, since an iterator keeps all the tables of its time on disk and in memory.
func (m badgerMoment) scan(prefix string, r value.Range, withValues bool, visit func(k string, v []byte) bool) (err error) {
	m.upkeep.read(lookupBytes)
	for more := true; more && err == nil; {
		more, err = m.scanStretch(prefix, &r, withValues, visit)
	}
	return err
}

// scanStretch leaves in r what it has not come to.
func (m badgerMoment) scanStretch(prefix string, r *value.Range, withValues bool, visit func(k string, v []byte) bool) (more bool, err error) {
	// Left to skip deleted keys itself, Badger would go on through any number of them beyond r.
	items := m.txn.NewIterator(badger.IteratorOptions{Prefix: []byte(prefix), AllVersions: true})
	defer items.Close()
	var contents, previous []byte
	var passed int64
	defer func() { m.upkeep.read(passed) }()
	for items.Seek([]byte(prefix + r.Lo)); items.Valid(); items.Next() {
		item := items.Item()
		if bytes.Equal(item.Key(), previous) {
			continue
		}
		previous = item.KeyCopy(previous)
		key := string(previous[len(prefix):])
		if !r.Contains(key) {
			break
		}
		if passed > releaseBytes {
			r.Lo = key
			return true, nil
		}
		if passed += item.EstimatedSize(); item.IsDeletedOrExpired() {
			continue
		}
		if withValues {
			if contents, err = contentsOf(item, contents); err != nil {
				return false, err
			}
		}
		if !visit(key, contents) {
			break
		}
	}
	return false, nil
}

func (m badgerMoment) last(prefix string) []byte {
	items := m.txn.NewIterator(badger.IteratorOptions{Prefix: []byte(prefix), Reverse: true})
	defer items.Close()
	if items.Seek(append([]byte(prefix), bytes.Repeat([]byte{0xff}, 8)...)); items.Valid() {
		return items.Item().KeyCopy(nil)[len(prefix):]
	}
	return nil
}

// read returns the value at a key, if there is one.
func read(from reader, key string) (v value.Value, found bool) {
	encoded, err := from.get(key)
	if mustRead(err); encoded == nil {
		return v, false
	}
	return decode(encoded), true
}

func decode(encoded []byte) value.Value {
	v, err := value.Decode(encoded)
	mustRead(err)
	return v
}

func mustRead(err error) {
	if err != nil {
		value.Fail("cannot read the store: %v", err)
	}
}
