package etcdraft

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"sync"
	"time"

	"go.etcd.io/bbolt"
	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/raftpb"
)

const (
	storageFile   = "raft.db"
	storageFormat = 2

	// residentBytes is how much of the log is read before its pages are let go.
	residentBytes = 16 << 20
)

var (
	logBucket   = []byte("log")   // by slot: the term, the index, and the entry's data
	stateBucket = []byte("state") // the keys below, and the roster's
	formatKey   = []byte("format")
	votingKey   = []byte("voting") // the term, the vote and the committed slot
	baseKey     = []byte("base")   // its slot, term and index, and the blob's handle
	joinedKey   = []byte("joined") // the generation that has rejoined, and its floor

	castagnoli = crc32.MakeTable(crc32.Castagnoli)
)

// entry is a slot of the log. The contract numbers commands, while the log also holds each
// new leader's empty entry, so index counts the commands up to here.
type entry struct {
	slot, term, index uint64
	data              []byte
}

// storage is a raft.Storage that keeps the log on disk, and none of it in memory. After a failed write it must not be used.
type storage struct {
	db      *bbolt.DB
	voters  []uint64
	voting  *raftpb.HardState // its commit may be ahead of the disk's
	last    entry             // without its data
	base    base              // the log holds its slot too, and perhaps earlier ones that are yet to be swept
	joined  uint64
	floor   reach                   // the furthest that an earlier life's log may have mattered
	room    func(bytes int64) error // waits until the disk has it
	touched int64                   // bytes, since releaseMapped

	replacing sync.RWMutex // guards db, which the roster uses from other goroutines
}

func openFile(path string) (*bbolt.DB, error) {
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{Timeout: 5 * time.Second})
	if err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", path, err)
	}
	return db, nil
}

func openStorage(dir string, nodes int, room func(bytes int64) error) (*storage, error) {
	if err := room(0); err != nil {
		return nil, err
	}
	path := filepath.Join(dir, storageFile)
	db, err := openFile(path)
	if err != nil {
		return nil, err
	}
	s := &storage{db: db, room: room}
	for id := range uint64(nodes) {
		s.voters = append(s.voters, id+1)
	}
	loaded := false
	defer func() {
		if !loaded { // also on a panic, since the file's lock would outlive a fused module
			db.Close()
		}
	}()
	if err := errors.Join(db.Update(s.load), syncDir(dir)); err != nil {
		return nil, fmt.Errorf("cannot open %s: %w", path, err)
	}
	loaded = true
	return s, nil
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
}

func (s *storage) load(tx *bbolt.Tx) (err error) {
	if first, _ := tx.Cursor().First(); first == nil {
		if err := create(tx); err != nil {
			return err
		}
	}
	state := tx.Bucket(stateBucket)
	if state == nil {
		return errors.New("it is damaged, or is not a log of etcdraft")
	}
	var format, term, vote, commit uint64
	if _, err := get(state, formatKey, &format); err != nil {
		return err
	}
	if format != storageFormat {
		return fmt.Errorf("it has format %d, and this version reads format %d; use the version of mpcal-link that wrote it", format, storageFormat)
	}
	if err := errors.Join(s.loadBase(state), getAny(state, joinedKey, &s.joined, &s.floor.term, &s.floor.slot)); err != nil {
		return err
	}
	if _, err := get(state, votingKey, &term, &vote, &commit); err != nil {
		return err
	}
	s.voting = &raftpb.HardState{Term: &term, Vote: &vote, Commit: &commit}
	key, _ := tx.Bucket(logBucket).Cursor().Last()
	s.last, err = readEntry(tx, binary.BigEndian.Uint64(key))
	s.last.data = nil
	return err
}

// create starts the log with slot 0, so that every entry has one before it.
func create(tx *bbolt.Tx) error {
	state, err := tx.CreateBucket(stateBucket)
	if err != nil {
		return err
	}
	log, err := tx.CreateBucket(logBucket)
	if err != nil {
		return err
	}
	return errors.Join(put(state, formatKey, nil, storageFormat), put(state, votingKey, nil, 0, 0, 0), put(log, slotKey(0), nil, 0, 0))
}

// put stores numbers and data under a checksum, since bbolt has none for values.
func put(bucket *bbolt.Bucket, key, data []byte, numbers ...uint64) error {
	record := make([]byte, crc32.Size, crc32.Size+8*len(numbers)+len(data))
	for _, number := range numbers {
		record = binary.BigEndian.AppendUint64(record, number)
	}
	record = append(record, data...)
	binary.BigEndian.PutUint32(record, checksum(key, record[crc32.Size:]))
	return bucket.Put(key, record)
}

// get reads what put stored. The data lasts only as long as the transaction.
func get(bucket *bbolt.Bucket, key []byte, numbers ...*uint64) (data []byte, err error) {
	record := bucket.Get(key)
	if len(record) < crc32.Size+8*len(numbers) || binary.BigEndian.Uint32(record) != checksum(key, record[crc32.Size:]) {
		return nil, errors.New("a record is damaged: it is missing, or fails its checksum")
	}
	data = record[crc32.Size:]
	for _, number := range numbers {
		*number, data = binary.BigEndian.Uint64(data), data[8:]
	}
	return data, nil
}

// getAny leaves the numbers alone if nothing was stored.
func getAny(bucket *bbolt.Bucket, key []byte, numbers ...*uint64) (err error) {
	if bucket.Get(key) != nil {
		_, err = get(bucket, key, numbers...)
	}
	return err
}

func checksum(key, contents []byte) uint32 {
	return crc32.Update(crc32.Checksum(key, castagnoli), castagnoli, contents)
}

func slotKey(slot uint64) []byte { return binary.BigEndian.AppendUint64(nil, slot) }

func readEntry(tx *bbolt.Tx, slot uint64) (e entry, err error) {
	e.slot = slot
	if e.data, err = get(tx.Bucket(logBucket), slotKey(slot), &e.term, &e.index); err != nil {
		return e, fmt.Errorf("slot %d: %w", slot, err)
	}
	return e, nil
}

// save makes a Ready durable. A new commit alone is not written, since a leader will say it again.
func (s *storage) save(ready raft.Ready) error {
	if !raft.IsEmptyHardState(ready.HardState) {
		s.voting = ready.HardState
	}
	restores := !raft.IsEmptySnap(ready.Snapshot)
	if !ready.MustSync && !restores {
		return nil
	}
	var size int64
	for _, e := range ready.Entries {
		size += int64(len(e.Data))
	}
	return s.update(size, func(tx *bbolt.Tx) error {
		if restores {
			if err := s.install(tx, ready.Snapshot); err != nil {
				return err
			}
		}
		return errors.Join(s.append(tx, ready.Entries), s.putVoting(tx))
	})
}

func (s *storage) view(read func(*bbolt.Tx) error) error {
	s.replacing.RLock()
	defer s.replacing.RUnlock()
	return s.db.View(read)
}

// update waits until the disk has room for a write of about that size.
func (s *storage) update(size int64, write func(*bbolt.Tx) error) error {
	err := s.room(size)
	if err == nil {
		s.replacing.RLock()
		defer s.replacing.RUnlock()
		err = s.db.Update(write)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", storageFile, err)
	}
	return nil
}

func (s *storage) putVoting(tx *bbolt.Tx) error {
	return put(tx.Bucket(stateBucket), votingKey, nil, s.voting.GetTerm(), s.voting.GetVote(), s.voting.GetCommit())
}

// append replaces all of the log from the first of the entries on.
func (s *storage) append(tx *bbolt.Tx, entries []*raftpb.Entry) error {
	if len(entries) == 0 {
		return nil
	}
	log := tx.Bucket(logBucket)
	log.FillPercent = 1 // keys only rise
	last, err := readEntry(tx, entries[0].GetIndex()-1)
	if err != nil {
		return err
	}
	if err := errors.Join(s.dropAfter(log, last.slot), s.sweep(log, sweepSlots+2*len(entries))); err != nil {
		return err
	}
	for _, e := range entries {
		last = entry{slot: e.GetIndex(), term: e.GetTerm(), index: last.index}
		if len(e.Data) > 0 {
			last.index++
		}
		if err := put(log, slotKey(last.slot), e.Data, last.term, last.index); err != nil {
			return err
		}
	}
	s.last = last
	return nil
}

func (s *storage) dropAfter(log *bbolt.Bucket, last uint64) error {
	for slot := s.last.slot; slot > last; slot-- {
		if err := log.Delete(slotKey(slot)); err != nil {
			return err
		}
	}
	return nil
}

// read returns the slots from first to last, or as many as fit in size, but at least one.
func (s *storage) read(first, last, size uint64) (entries []entry, err error) {
	const overhead = 32 // of an entry in a message
	err = s.view(func(tx *bbolt.Tx) error {
		for slot, total := first, uint64(0); slot <= last; slot++ {
			e, err := readEntry(tx, slot)
			if total += overhead + uint64(len(e.data)); err != nil || total > size && slot > first {
				return err
			}
			e.data = bytes.Clone(e.data)
			entries = append(entries, e)
			if s.touched += overhead + int64(len(e.data)); s.touched > residentBytes {
				s.touched = 0
				releaseMapped(tx)
			}
		}
		return nil
	})
	return entries, err
}

func (s *storage) InitialState() (*raftpb.HardState, *raftpb.ConfState, error) {
	return s.voting, &raftpb.ConfState{Voters: s.voters}, nil
}

func (s *storage) Entries(lo, hi, maxSize uint64) (entries []*raftpb.Entry, err error) {
	if lo <= s.base.slot {
		return nil, raft.ErrCompacted
	}
	stored, err := s.read(lo, hi-1, maxSize)
	for _, e := range stored {
		entries = append(entries, &raftpb.Entry{Index: new(e.slot), Term: new(e.term), Data: e.data})
	}
	return entries, err
}

func (s *storage) Term(slot uint64) (term uint64, err error) {
	switch {
	case slot < s.base.slot:
		return 0, raft.ErrCompacted
	case slot > s.last.slot:
		return 0, raft.ErrUnavailable
	case slot == s.last.slot:
		return s.last.term, nil
	}
	err = s.view(func(tx *bbolt.Tx) error {
		e, err := readEntry(tx, slot)
		term = e.term
		return err
	})
	return term, err
}

func (s *storage) FirstIndex() (uint64, error) { return s.base.slot + 1, nil }

func (s *storage) LastIndex() (uint64, error) { return s.last.slot, nil }
