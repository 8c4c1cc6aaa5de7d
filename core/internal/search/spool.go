package search

import (
	"fmt"
	"os"
)

// spool is an append-only run of bytes, of which all but the newest are in a temporary file.
type spool struct {
	limit   int // the most to hold in memory
	tail    []byte
	file    *os.File
	flushed int64
}

func (s *spool) size() int64 { return s.flushed + int64(len(s.tail)) }

func (s *spool) append(data []byte) error {
	if need := len(s.tail) + len(data); need > cap(s.tail) {
		// All workers wait for this, and append would grow by quarters.
		s.tail = append(make([]byte, 0, max(need, min(4*need, s.limit+s.limit/8))), s.tail...)
	}
	s.tail = append(s.tail, data...)
	if len(s.tail) < s.limit {
		return nil
	}
	if err := s.flush(); err != nil {
		return fmt.Errorf("cannot spill states to disk (TMPDIR chooses the folder): %w", err)
	}
	return nil
}

func (s *spool) flush() (err error) {
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "mpcal-link-states-"); err != nil {
			return err
		}
		// Without a name it goes with the process, however that ends. Where open files cannot be removed, close does it.
		_ = os.Remove(s.file.Name())
	}
	if _, err := s.file.WriteAt(s.tail, s.flushed); err != nil {
		return err
	}
	s.flushed += int64(len(s.tail))
	s.tail = s.tail[:0]
	return nil
}

// readAt fills data from bytes that were appended.
func (s *spool) readAt(data []byte, offset int64) error {
	if offset < s.flushed {
		n := min(int64(len(data)), s.flushed-offset)
		if _, err := s.file.ReadAt(data[:n], offset); err != nil {
			return fmt.Errorf("cannot read back spilled states: %w", err)
		}
		data, offset = data[n:], s.flushed
	}
	copy(data, s.tail[offset-s.flushed:])
	return nil
}

func (s *spool) reset() { s.tail, s.flushed = s.tail[:0], 0 }

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}
