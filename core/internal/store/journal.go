package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"

	"github.com/mpcal-link/mpcal-link/internal/world"
)

const (
	journalName = "journal"
	// The file is written in full beforehand, so that a sync has no size or block map to update.
	journalBytes = 2 << 20
	// A record starts with a checksum, its epoch and the length of its changes.
	checksumBytes = 4
	headerBytes   = checksumBytes + 8 + 8
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// journal holds the commits since the last checkpoint, one record each. A checkpoint starts a new
// epoch, whose records overwrite the file from its start.
type journal struct {
	file  world.File
	epoch uint64
	end   int64
	// Each checksum continues the one before, so that leftover bytes cannot pass for a record.
	checksum uint32
}

type dataFile struct{ *os.File }

func (f dataFile) Sync() error { return syncData(f.File) }

// openJournal also returns the changes of an epoch. That of a new store is 0.
func openJournal(path string, epoch uint64) (*journal, batch, error) {
	contents, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, nil, err
	}
	if epoch > 0 && len(contents) < journalBytes {
		return nil, nil, errors.New("it is damaged: its journal is missing or cut short")
	}
	changes, err := readJournal(contents, epoch)
	if err != nil {
		return nil, nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, nil, err
	}
	if epoch == 0 {
		// Page by page, or the kernel caches it as one huge page, all of which each sync then looks at.
		page := make([]byte, os.Getpagesize())
		for written := 0; written < journalBytes && err == nil; written += len(page) {
			_, err = file.Write(page)
		}
		if err = errors.Join(err, file.Sync()); err != nil {
			return nil, nil, errors.Join(err, file.Close())
		}
	}
	return &journal{file: dataFile{file}, epoch: epoch, end: int64(len(contents))}, changes, nil
}

type record struct {
	checksum      uint32
	epoch         uint64
	changes, rest []byte
	intact        bool
}

func parseRecord(contents []byte, previous uint32) (r record) {
	if len(contents) < headerBytes {
		return r
	}
	r.checksum, r.epoch = binary.BigEndian.Uint32(contents), binary.BigEndian.Uint64(contents[checksumBytes:])
	if length, body := binary.BigEndian.Uint64(contents[headerBytes-8:]), contents[headerBytes:]; length <= uint64(len(body)) {
		r.changes, r.rest = body[:length], body[length:]
		r.intact = r.checksum == crc32.Update(previous, castagnoli, contents[checksumBytes:headerBytes+length])
	}
	return r
}

// readJournal stops at a record that a crash cut short. Only the last can be, since each is synced before the next.
func readJournal(contents []byte, epoch uint64) (changes batch, err error) {
	r := parseRecord(contents, 0)
	for ; r.intact && r.epoch == epoch; r = parseRecord(r.rest, r.checksum) {
		more, err := decodeBatch(r.changes)
		if err != nil {
			return nil, err
		}
		changes = append(changes, more...)
	}
	if r.intact && r.epoch > epoch {
		return nil, fmt.Errorf("it is damaged: its journal follows checkpoint %d, and the last that Badger holds is %d", r.epoch, epoch)
	}
	if next := parseRecord(r.rest, r.checksum); r.epoch == epoch && next.intact && next.epoch == epoch {
		return nil, errors.New("it is damaged: a record in the middle of its journal fails its checksum")
	}
	return changes, nil
}

// append makes changes durable.
func (j *journal) append(changes batch) error {
	encoded := changes.appendTo(make([]byte, headerBytes, headerBytes+changes.size()))
	binary.BigEndian.PutUint64(encoded[checksumBytes:], j.epoch)
	binary.BigEndian.PutUint64(encoded[headerBytes-8:], uint64(len(encoded)-headerBytes))
	j.checksum = crc32.Update(j.checksum, castagnoli, encoded[checksumBytes:])
	binary.BigEndian.PutUint32(encoded, j.checksum)
	if _, err := j.file.WriteAt(encoded, j.end); err != nil {
		return err
	}
	j.end += int64(len(encoded))
	return j.file.Sync()
}

// restart begins the next epoch.
func (j *journal) restart() (err error) {
	if j.end > journalBytes {
		err = j.file.Truncate(journalBytes)
	}
	j.epoch, j.end, j.checksum = j.epoch+1, 0, 0
	return err
}
