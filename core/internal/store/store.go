// Package store keeps a module's durable variables, logs and maps in one Badger database, behind a journal.
//
// Writes stay in memory until Commit, which makes all of them durable or none, whatever their size.
// Since every commit covers every part, the disk always holds the state after some one step.
// A Store is used by one goroutine. Reads have no error result, because they happen inside
// expressions: a failing disk panics with a *value.Error, which ends the module.
package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/rs/zerolog"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// format is the version of the layout that docs/formats.md describes. No release wrote format 1.
const format = "2"

const (
	formatKey       = "format"
	epochKey        = "epoch" // the number of checkpoints so far
	cataloguePrefix = "c/"    // then a part's name; the value is its kind
	placePrefix     = "p/"    // then a part's name; the value is its place
	// Keys that change at every commit sort after the data. A table with some on both sides of it would span
	// it all, and to compact that table Badger would rewrite it all.
	variablePrefix = "v/" // then a variable's name
	dataPrefix     = "d/" // then a log's or map's name, its edition, and its own key
)

// part is a variable, log or map.
type part interface {
	// drain hands over what has changed since the last commit.
	drain(*batch)
}

// Store is one module's data on one node.
type Store struct {
	db        *database
	parts     []part
	names     []string          // of the parts
	unclaimed map[string]string // kinds of the stored parts that nothing has asked for yet, by name
	additions batch             // to the catalogue
	unsaved   int               // about how many bytes await Commit
	litter    []litter          // what the next commit leaves behind

	orderly     bool // equal commits must be equal bytes, at some cost
	lastEdition atomic.Uint64

	open     context.Context // until Close
	endDumps context.CancelFunc
	dumps    sync.WaitGroup
}

// Open opens or creates the store in dir, and finishes a commit that a crash cut short.
// Until patience ends, the store waits out a full disk. After that it fails.
func Open(patience context.Context, dir string, log zerolog.Logger) (*Store, error) {
	db, err := openDatabase(patience, dir, log)
	if err != nil {
		return nil, fmt.Errorf("cannot open the store in %s: %w", dir, err)
	}
	return newStore(db)
}

func newStore(db *database) (*Store, error) {
	s := &Store{db: db, unclaimed: map[string]string{}}
	s.lastEdition.Store(db.journal.epoch << 24)
	if err := db.scan(cataloguePrefix, value.Range{}, true, func(name string, kind []byte) bool {
		s.unclaimed[name] = string(kind)
		return true
	}); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot read the store in %s: %w", db.dir, err), db.table.close())
	}
	s.open, s.endDumps = context.WithCancel(context.Background())
	return s, nil
}

// claim enters a part in the catalogue.
func (s *Store) claim(name, kind string, p part) {
	if stored, known := s.unclaimed[name]; !known {
		s.additions.set(cataloguePrefix+name, []byte(kind))
	} else if stored != kind {
		value.Fail("%s is stored as a %s, and the module wants a %s", name, stored, kind)
	}
	delete(s.unclaimed, name)
	s.parts, s.names = append(s.parts, p), append(s.names, name)
}

// CheckClaimed fails if the store holds a part that was not asked for. To go on would be to
// forget it, as when a durable variable is renamed.
func (s *Store) CheckClaimed() error {
	if len(s.unclaimed) > 0 {
		return fmt.Errorf("the data folder holds %q, which this build of the module does not use; "+
			"restore those names, or start with a new folder", slices.Sorted(maps.Keys(s.unclaimed)))
	}
	return nil
}

// Unsaved returns about how many bytes await Commit. It is 0 only if nothing does.
func (s *Store) Unsaved() int { return s.unsaved }

// Commit syncs all changes to disk as one. After a failure the store must be closed.
func (s *Store) Commit() error {
	changes := s.additions
	s.additions, s.unsaved = nil, 0
	for _, p := range s.parts {
		p.drain(&changes)
	}
	if len(changes) == 0 {
		return nil
	}
	err := s.db.commit(changes)
	if err == nil && len(s.litter) > 0 {
		// Otherwise the journal could write to those keys after they were swept.
		if err = s.db.settle(); err == nil {
			s.db.sweeper.add(s.litter...)
		}
		s.litter = nil
	}
	if err != nil {
		return fmt.Errorf("cannot write to the store in %s: %w", s.db.dir, err)
	}
	return nil
}

// Close releases the store, and loses what was not committed.
func (s *Store) Close() error {
	s.endDumps()
	s.dumps.Wait()
	return s.db.table.close()
}
