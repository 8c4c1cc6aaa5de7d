package etcdraft

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"go.etcd.io/bbolt"
)

const (
	draftSuffix = ".new"
	// A copy holds up Raft, so a longer log waits for the next cut.
	maxCopyBytes = 4 << 20
)

var errLongLog = errors.New("the log is too long to copy")

// oversized reports whether over a quarter of the file is unused. It is asked just before a cut, when the log is longest.
func (s *storage) oversized() bool {
	var size int64
	_ = s.view(func(tx *bbolt.Tx) error { size = tx.Size(); return nil }) // a failure shows in the cut's own write
	return 4*int64(s.db.Stats().FreeAlloc) > size
}

// shrink replaces the file by a copy without the slots before the base. bbolt never gives room back,
// so after one burst, or one follower's long delay, the file would stay large for good.
func (s *storage) shrink() error {
	if err := s.room(maxCopyBytes); err != nil {
		return err
	}
	s.replacing.Lock()
	defer s.replacing.Unlock()
	path := s.db.Path()
	if err := s.copyTo(path + draftSuffix); errors.Is(err, errLongLog) {
		return os.Remove(path + draftSuffix)
	} else if err != nil {
		return fmt.Errorf("cannot copy %s: %w", storageFile, err)
	}
	if err := errors.Join(s.db.Close(), os.Rename(path+draftSuffix, path), syncDir(filepath.Dir(path))); err != nil {
		return fmt.Errorf("cannot replace %s: %w", storageFile, err)
	}
	db, err := openFile(path)
	if err == nil {
		s.db = db
	}
	return err
}

func (s *storage) copyTo(path string) error {
	if err := os.RemoveAll(path); err != nil { // what a crash left
		return err
	}
	draft, err := openFile(path)
	if err != nil {
		return err
	}
	return errors.Join(s.db.View(func(from *bbolt.Tx) error {
		return draft.Update(func(to *bbolt.Tx) error {
			return errors.Join(copyBucket(to, from, stateBucket, nil), copyBucket(to, from, logBucket, slotKey(s.base.slot)))
		})
	}), draft.Close())
}

func copyBucket(to, from *bbolt.Tx, name, firstKey []byte) error {
	bucket, err := to.CreateBucket(name)
	if err != nil {
		return err
	}
	bucket.FillPercent = 1
	cursor, copied := from.Bucket(name).Cursor(), 0
	for key, record := cursor.Seek(firstKey); key != nil; key, record = cursor.Next() {
		if copied += len(key) + len(record); copied > maxCopyBytes {
			return errLongLog
		}
		if err := bucket.Put(key, record); err != nil {
			return err
		}
	}
	return nil
}
