package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/options"
	"github.com/rs/zerolog"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

const (
	maxKeyBytes  = 65_000 // Badger's limit
	openAttempts = 8
)

// reserve is the disk space left to Badger's own flushes and compactions. It writes through
// memory maps, so a full disk would be a SIGBUS rather than an error.
var reserve int64 = 128 << 20

// database is Badger behind a journal, with ranges and with commits of any size.
type database struct {
	dir     string
	badger  *badger.DB
	log     *badgerLog
	upkeep  *upkeep
	journal *journal
	pending batch             // what is in the journal, and not yet in Badger
	recent  map[string][]byte // the same by key; nil is a deleted key
	broken  error             // why a checkpoint failed, after which the epoch is in doubt
}

// openDatabase also finishes what a crash cut short.
func openDatabase(dir string, log zerolog.Logger) (*database, error) {
	d := &database{dir: dir, log: &badgerLog{log: log}, recent: map[string][]byte{}}
	if err := d.openBadger(); err != nil {
		return nil, err
	}
	d.upkeep = startUpkeep(d.badger)
	if err := d.recover(); err != nil {
		return nil, errors.Join(err, d.close())
	}
	return d, nil
}

func (d *database) openBadger() (err error) {
	if err := os.MkdirAll(d.dir, 0o700); err != nil {
		return err
	}
	if err := errors.Join(SyncDir(filepath.Dir(d.dir)), checkRoom(d.dir, 0)); err != nil {
		return err
	}
	settings := badger.DefaultOptions(d.dir).WithLogger(d.log).WithSyncWrites(true).
		WithMemTableSize(16 << 20).WithNumMemtables(2).WithNumCompactors(2).
		WithValueThreshold(256 << 10).WithValueLogFileSize(64 << 20).
		WithCompression(options.None).WithBlockCacheSize(0).
		WithChecksumVerificationMode(options.OnBlockRead).WithVerifyValueChecksum(true).
		WithDetectConflicts(false).WithMetricsEnabled(false)
	for range openAttempts {
		// A kill can leave empty files, and each fails one Open, which mends it.
		if d.badger, err = badger.Open(settings); err == nil || !strings.Contains(err.Error(), "Create a new file") {
			break
		}
	}
	return err
}

// SyncDir makes the names in a folder durable.
func SyncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

func checkRoom(dir string, bytes int) error {
	free, err := freeBytes(dir)
	if needed := reserve + int64(bytes); err == nil && free < needed {
		return fmt.Errorf("the disk is nearly full: %d MiB are free, and %d are needed", free>>20, needed>>20)
	}
	return err
}

// close makes no checkpoint, so that every start takes the path that a start after a crash does.
func (d *database) close() (err error) {
	d.upkeep.stop()
	if d.journal != nil {
		err = d.journal.file.Close()
	}
	return errors.Join(err, d.badger.Close())
}

// get returns nil for a key that is absent. No value is empty.
func (d *database) get(key string) ([]byte, error) {
	if contents, known := d.recent[key]; known {
		return contents, nil
	}
	return d.getStored(key)
}

func (d *database) getStored(key string) (found []byte, err error) {
	err = d.badger.View(func(txn *badger.Txn) error {
		item, err := txn.Get([]byte(key))
		if err == nil {
			found, err = item.ValueCopy(nil)
		}
		return err
	})
	if errors.Is(err, badger.ErrKeyNotFound) {
		return nil, nil
	}
	return found, err
}

// scan visits the keys prefix+k with k in r, in order. The bytes that it passes last only for the call.
func (d *database) scan(prefix string, r value.Range, withValues bool, visit func(k string, v []byte) bool) error {
	if len(d.pending) > 0 {
		if err := d.checkpoint(); err != nil {
			return err
		}
	}
	return d.scanStored(prefix, r, withValues, visit)
}

func (d *database) scanStored(prefix string, r value.Range, withValues bool, visit func(k string, v []byte) bool) error {
	return d.badger.View(func(txn *badger.Txn) error {
		// Left to skip deleted keys itself, Badger would go on through any number of them beyond r.
		items := txn.NewIterator(badger.IteratorOptions{Prefix: []byte(prefix), AllVersions: true})
		defer items.Close()
		var contents, previous []byte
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
			if item.IsDeletedOrExpired() {
				continue
			}
			if withValues {
				var err error
				if contents, err = item.ValueCopy(contents); err != nil {
					return err
				}
			}
			if !visit(key, contents) {
				break
			}
		}
		return nil
	})
}

// last returns what follows prefix in the greatest key that has it in Badger, for suffixes of up to 8 bytes.
func (d *database) last(prefix string) (suffix []byte, err error) {
	err = d.badger.View(func(txn *badger.Txn) error {
		items := txn.NewIterator(badger.IteratorOptions{Prefix: []byte(prefix), Reverse: true})
		defer items.Close()
		if items.Seek(append([]byte(prefix), bytes.Repeat([]byte{0xff}, 8)...)); items.Valid() {
			suffix = items.Item().KeyCopy(nil)[len(prefix):]
		}
		return nil
	})
	return suffix, err
}

// badgerLog passes on Badger's warnings. It also catches a failed sync of the value log,
// which Badger logs and then reports as a successful commit.
type badgerLog struct {
	log        zerolog.Logger
	syncFailed atomic.Pointer[string]
}

func (l *badgerLog) Errorf(format string, args ...any) {
	message := strings.TrimSpace(fmt.Sprintf(format, args...))
	if strings.Contains(format, "sync") {
		l.syncFailed.Store(&message)
	}
	if !strings.Contains(message, "Create a new file") {
		l.log.Error().Msg(message)
	}
}

func (l *badgerLog) Warningf(format string, args ...any) {
	l.log.Warn().Msg(strings.TrimSpace(fmt.Sprintf(format, args...)))
}

func (*badgerLog) Infof(string, ...any)  {}
func (*badgerLog) Debugf(string, ...any) {}

func (l *badgerLog) syncError() error {
	if message := l.syncFailed.Load(); message != nil {
		return errors.New(*message)
	}
	return nil
}
