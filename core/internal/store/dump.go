package store

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// A dump is records, each one of these tags and two fields. Backups hold them, as docs/backup.md describes.
const (
	partTag  = 'P' // a name and a kind
	entryTag = 'E' // a key, which only a map uses, and an encoded value
)

const (
	dumpBuffer = 256 << 10
	loadBytes  = 4 << 20 // are written to Badger at a time
)

// Dump returns the wanted parts as of the last Commit. It may be read by any goroutine while the store goes
// on changing, and fails once the store is closed.
func (s *Store) Dump(wanted func(name string) bool) (io.ReadCloser, error) {
	if err := s.db.checkpoint(); err != nil {
		return nil, fmt.Errorf("cannot write to the store in %s: %w", s.db.dir, err)
	}
	now := s.db.table.now()
	reader, writer := io.Pipe()
	stop := context.AfterFunc(s.open, func() { writer.CloseWithError(errors.New("the module has stopped")) })
	s.dumps.Go(func() {
		defer stop()
		defer now.release()
		writer.CloseWithError(dump(now, wanted, bufio.NewWriterSize(writer, dumpBuffer)))
	})
	return reader, nil
}

func dump(from moment, wanted func(string) bool, w *bufio.Writer) error {
	put := func(tag byte, key string, contents []byte) bool {
		_, err := w.Write(appendField(appendField(append(w.AvailableBuffer(), tag), key), contents))
		return err == nil // Flush reports it
	}
	var failure error
	err := from.scan(cataloguePrefix, value.Range{}, true, func(name string, kind []byte) bool {
		if wanted(name) && put(partTag, name, kind) {
			failure = scanPart(from, name, func(key string, contents []byte) bool {
				if string(kind) == "log" {
					key = "" // a slot tells only how much was compacted
				}
				return put(entryTag, key, contents)
			})
		}
		return failure == nil
	})
	if err := errors.Join(err, failure); err != nil {
		return err
	}
	return w.Flush()
}

// Load fills a new store from a dump, whose parts must have the given kinds. It is not atomic:
// after a failure or a crash the store must be thrown away.
func (s *Store) Load(from io.Reader, kinds map[string]string) error {
	r := bufio.NewReaderSize(from, dumpBuffer)
	var name string
	var entries, unsaved int
	for {
		tag, key, contents, err := readRecord(r)
		switch kind := kinds[name]; {
		case errors.Is(err, io.EOF):
			return s.db.checkpoint()
		case err != nil:
			return err
		case tag == partTag:
			if name, entries = key, 0; kinds[name] == "" || kinds[name] != string(contents) {
				return fmt.Errorf("it holds the %s %q, which this build of the module does not restore", contents, name)
			}
			s.db.pending.set(cataloguePrefix+name, contents)
			continue
		case tag != entryTag || kind == "" || kind != "map" && key != "":
			return errors.New("it holds a record that is out of place")
		case kind == "variable":
			key = variablePrefix + name
		case kind == "log":
			key = place{name: name}.prefix() + slotKey(entries)
		default:
			key = place{name: name}.prefix() + key
		}
		if _, err := value.Decode(contents); err != nil {
			return fmt.Errorf("a value of %s: %w", name, err)
		}
		s.db.pending.set(key, contents)
		entries++
		if unsaved += keyCost + len(key) + len(contents); unsaved > loadBytes {
			if err := s.db.checkpoint(); err != nil {
				return err
			}
			unsaved = 0
		}
	}
}

// readRecord fails with io.EOF only between records.
func readRecord(r *bufio.Reader) (tag byte, key string, contents []byte, err error) {
	if tag, err = r.ReadByte(); err != nil {
		return 0, "", nil, err
	}
	first, err := readField(r, maxKeyBytes)
	if err == nil {
		contents, err = readField(r, maxValueBytes)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("it ends within a record")
	}
	return tag, string(first), contents, err
}

func readField(r *bufio.Reader, limit uint64) ([]byte, error) {
	length, err := binary.ReadUvarint(r)
	if err != nil {
		return nil, err
	}
	if length > limit {
		return nil, fmt.Errorf("it holds a field of %d bytes, and the limit is %d", length, limit)
	}
	field := make([]byte, length)
	_, err = io.ReadFull(r, field)
	return field, err
}
