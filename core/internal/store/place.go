package store

import (
	"encoding/binary"
	"errors"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// place says which keys are a log's or a map's own. To replace its contents, or to cut a log of
// any length, is then one small change. The keys that are left behind are swept away later.
type place struct {
	name string
	// An edition is the contents that one install brought. They start as edition 0.
	edition uint64
	start   int // a log's first slot
}

func editionsPrefix(name string) string { return dataPrefix + name + "\x01" }

func editionKey(edition uint64) string { return string(binary.BigEndian.AppendUint64(nil, edition)) }

func (p place) prefix() string {
	if p.edition == 0 {
		return dataPrefix + p.name + "\x00"
	}
	return editionsPrefix(p.name) + editionKey(p.edition)
}

func readPlace(from reader, name string) (place, error) {
	p := place{name: name}
	stored, err := from.get(placePrefix + name)
	switch {
	case stored == nil:
		return p, err
	case len(stored) != 16:
		return p, errors.New("it is damaged: it has lost the place of " + name)
	}
	p.edition, p.start = binary.BigEndian.Uint64(stored), int(binary.BigEndian.Uint64(stored[8:]))
	return p, nil
}

// findPlace also takes up the sweeping that an earlier life may have left undone.
func (s *Store) findPlace(name string) place {
	p, err := readPlace(s.db, name)
	mustRead(err)
	others := editionsPrefix(name)
	s.db.sweeper.add(
		litter{others, value.Range{Hi: editionKey(p.edition)}},
		litter{others, value.Range{Lo: editionKey(p.edition + 1), Hi: editionKey(s.lastEdition.Load())}})
	if p.edition > 0 {
		s.db.sweeper.add(litter{prefix: place{name: name}.prefix()})
	}
	if p.start > 0 {
		s.db.sweeper.add(litter{p.prefix(), value.Range{Hi: slotKey(p.start)}})
	}
	return p
}

// newPlace returns an empty one. Editions begin with the epoch, so none is used again after a crash.
func (s *Store) newPlace(name string) place { return place{name: name, edition: s.lastEdition.Add(1)} }

// move adds a change of place to a commit.
func (s *Store) move(changes *batch, from, to place) {
	if from == to {
		return
	}
	changes.set(placePrefix+to.name, binary.BigEndian.AppendUint64([]byte(editionKey(to.edition)), uint64(to.start)))
	if from.edition != to.edition {
		s.litter = append(s.litter, litter{prefix: from.prefix()})
		from.start = 0
	}
	if to.start > from.start {
		s.litter = append(s.litter, litter{to.prefix(), value.Range{Lo: slotKey(from.start), Hi: slotKey(to.start)}})
	}
}

// leave notes an edition that is replaced before any commit has moved to it.
func (s *Store) leave(stored, replaced place) {
	if replaced.edition != stored.edition {
		s.litter = append(s.litter, litter{prefix: replaced.prefix()})
	}
}
