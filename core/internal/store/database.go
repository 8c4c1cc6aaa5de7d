package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/dgraph-io/badger/v4"
	"github.com/dgraph-io/badger/v4/options"
	"github.com/rs/zerolog"

	"github.com/mpcal-link/mpcal-link/internal/disk"
)

const (
	maxKeyBytes  = 65_000 // Badger's limit
	openAttempts = 8
	// Small memtables that are soon compacted keep down the old data that the disk holds.
	memtableBytes = 7 << 19
	largeValue    = 256 << 10 // goes to Badger's value log
	valuesPerFile = 16        // of that log, since writes wait while a file is collected
)

// keyTable is where checkpoints go: Badger, unless the store is simulated.
type keyTable interface {
	// write makes changes durable, but not as one. Any goroutine may call it.
	write(changes batch) error
	now() moment
	close() error
}

type badgerTable struct{ *database }

// database is Badger behind a journal, with ranges and with commits of any size.
type database struct {
	table    keyTable
	dir      string
	patience context.Context // ends when a full disk is no longer waited out
	cancel   context.CancelFunc
	sweeper  sweeper
	badger   *badger.DB
	log      *badgerLog
	upkeep   *upkeep
	journal  *journal
	pending  batch             // what is in the journal, and not yet in Badger
	recent   map[string][]byte // the same by key; nil is a deleted key
	broken   error             // why a checkpoint failed, after which the epoch is in doubt
}

// openDatabase also finishes what a crash cut short.
func openDatabase(patience context.Context, dir string, log zerolog.Logger) (*database, error) {
	d := &database{dir: dir, log: &badgerLog{log: log}, recent: map[string][]byte{}, sweeper: sweeper{added: make(chan struct{}, 1)}}
	d.table = badgerTable{d}
	d.patience, d.cancel = context.WithCancel(patience)
	if err := d.openBadger(); err != nil {
		d.cancel()
		return nil, err
	}
	d.upkeep = startUpkeep(d.badger, d.sweep)
	if err := d.recover(d.openJournal); err != nil {
		return nil, errors.Join(err, d.table.close())
	}
	return d, nil
}

func (d *database) openBadger() (err error) {
	if err := os.MkdirAll(d.dir, 0o700); err != nil {
		return err
	}
	if err := errors.Join(disk.Sync(filepath.Dir(d.dir)), d.awaitRoom(0), syncBadgerLogs(d.dir)); err != nil {
		return err
	}
	settings := badger.DefaultOptions(d.dir).WithLogger(d.log).WithSyncWrites(true).
		WithMemTableSize(memtableBytes).WithNumMemtables(2).WithNumCompactors(2).WithNumLevelZeroTables(2).
		WithValueThreshold(largeValue).WithValueLogFileSize(64 << 20).WithValueLogMaxEntries(valuesPerFile).
		WithCompression(options.None).WithBlockCacheSize(0).
		WithChecksumVerificationMode(options.OnBlockRead).WithVerifyValueChecksum(true).
		WithDetectConflicts(false).WithMetricsEnabled(false)
	// Badger keeps up to a dozen buffers of twice a table's size, and trebles any that a memtable does not fit.
	settings.BaseTableSize, settings.TableSizeMultiplier = memtableBytes*3/4, 1
	// A compaction has a table and all that it overlaps in memory, twice. Close levels keep that little when keys are scattered.
	settings.LevelSizeMultiplier, settings.MaxLevels = 3, 10
	settings.BaseLevelSize, settings.NumLevelZeroTablesStall = 2*settings.BaseTableSize, 5
	for range openAttempts {
		// A kill can leave empty files, and each fails one Open, which mends it.
		if d.badger, err = badger.Open(settings); err == nil || !strings.Contains(err.Error(), "Create a new file") {
			break
		}
	}
	return err
}

// syncBadgerLogs makes durable what a killed process wrote last. Badger would build on that without syncing it.
func syncBadgerLogs(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if kind := filepath.Ext(entry.Name()); kind == ".mem" || kind == ".vlog" {
			err = errors.Join(err, disk.Sync(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}

func (d *database) openJournal(epoch uint64) (*journal, batch, error) {
	j, changes, err := openJournal(filepath.Join(d.dir, journalName), epoch)
	if err == nil {
		err = disk.Sync(d.dir)
	}
	return j, changes, err
}

// close makes no checkpoint, so that every start takes the path that a start after a crash does.
func (d badgerTable) close() (err error) {
	d.cancel()
	d.upkeep.stop()
	if d.journal != nil {
		err = d.journal.file.Close()
	}
	return errors.Join(err, d.badger.Close())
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
