package record

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"iter"
	"os"
	"path/filepath"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// FileName is the log in a module's record folder.
//
// It starts with magic, its own length and a checksum of that. The length is raised only after the entries are
// written. So a kill leaves a log that is whole up to its length, and a file that is shorter has been cut.
// An entry is its size, its checksum, and an encoded value.
const FileName = "steps"

const (
	family     = "mpsteps"
	version    = "1"
	magic      = family + version
	headerSize = len(magic) + 8 + 4
	frameSize  = 8 + 4
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func header(length int64) []byte {
	b := binary.BigEndian.AppendUint64([]byte(magic), uint64(length))
	return binary.BigEndian.AppendUint32(b, crc32.Checksum(b, castagnoli))
}

func statedLength(file *os.File) (int64, error) {
	b := make([]byte, headerSize)
	if _, err := file.ReadAt(b, 0); errors.Is(err, io.EOF) {
		return 0, fmt.Errorf("%s is empty or cut short", file.Name())
	} else if err != nil {
		return 0, err
	}
	if found := string(b[len(family):len(magic)]); string(b[:len(family)]) == family && found > version && found <= "9" {
		return 0, fmt.Errorf("%s is a log of steps of format %s, and this mpcal-link reads format %s; it needs a newer one", file.Name(), found, version)
	}
	length := int64(binary.BigEndian.Uint64(b[len(magic):]))
	if string(b) != string(header(length)) || length < int64(headerSize) {
		return 0, fmt.Errorf("%s is damaged, or is not a log of steps that this version can read", file.Name())
	}
	return length, nil
}

// Writer adds to a log. What it has flushed outlives its process, but is not synced.
type Writer struct {
	file    *os.File
	length  int64
	waiting []byte
}

// Append opens the log in dir, or makes it.
func Append(dir string) (*Writer, error) {
	file, err := os.OpenFile(filepath.Join(dir, FileName), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	w := &Writer{file: file, length: int64(headerSize)}
	if err := w.findEnd(); err != nil {
		return nil, errors.Join(fmt.Errorf("%w; give --record a new folder", err), file.Close())
	}
	return w, nil
}

func (w *Writer) findEnd() error {
	info, err := w.file.Stat()
	if err != nil {
		return err
	}
	if info.Size() == 0 {
		_, err := w.file.Write(header(w.length))
		return err
	}
	if w.length, err = statedLength(w.file); err != nil {
		return err
	}
	if info.Size() < w.length {
		return fmt.Errorf("%s has been cut", w.file.Name())
	}
	return w.file.Truncate(w.length)
}

// Empty reports whether the log has no entry.
func (w *Writer) Empty() bool { return w.length == int64(headerSize) && !w.Waiting() }

// Waiting reports whether there is anything to flush.
func (w *Writer) Waiting() bool { return len(w.waiting) > 0 }

// Add encodes an entry at once, so its values need not outlast the call.
func (w *Writer) Add(e Entry) {
	start := len(w.waiting)
	w.waiting = value.Encode(append(w.waiting, make([]byte, frameSize)...), e.encode())
	frame, body := w.waiting[start:], w.waiting[start+frameSize:]
	binary.BigEndian.PutUint64(frame, uint64(len(body)))
	binary.BigEndian.PutUint32(frame[8:], crc32.Checksum(body, castagnoli))
}

// Flush writes all that was added. After a failure the log is as it was before.
func (w *Writer) Flush() error {
	length := w.length + int64(len(w.waiting))
	_, err := w.file.WriteAt(w.waiting, w.length)
	if err == nil {
		_, err = w.file.WriteAt(header(length), 0)
	}
	if err != nil {
		return fmt.Errorf("cannot record steps: %w", err)
	}
	w.length, w.waiting = length, w.waiting[:0]
	return nil
}

// Close flushes the log.
func (w *Writer) Close() error { return errors.Join(w.Flush(), w.file.Close()) }

// Length returns how far the log in dir goes now.
func Length(dir string) (int64, error) {
	file, err := os.Open(filepath.Join(dir, FileName))
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return statedLength(file)
}

// Read yields the entries of the log in dir, up to a Length. If it cannot get that far, it ends with an error.
func Read(dir string, length int64) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		if err := read(filepath.Join(dir, FileName), length, func(e Entry) bool { return yield(e, nil) }); err != nil {
			yield(nil, err)
		}
	}
}

func read(path string, length int64, yield func(Entry) bool) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	at := int64(headerSize)
	in := bufio.NewReader(io.NewSectionReader(file, at, length-at))
	for at < length {
		entry, size, err := readEntry(in, length-at)
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return fmt.Errorf("%s has been cut: only %d of its %d bytes can be read", path, at, length)
		} else if err != nil {
			return fmt.Errorf("%s is damaged at byte %d: %w", path, at, err)
		}
		if at += size; !yield(entry) {
			break
		}
	}
	return nil
}

func readEntry(in io.Reader, room int64) (entry Entry, size int64, err error) {
	var frame [frameSize]byte
	if _, err := io.ReadFull(in, frame[:]); err != nil {
		return nil, 0, err
	}
	if size = int64(binary.BigEndian.Uint64(frame[:])); size < 0 || size > room-frameSize {
		return nil, 0, errors.New("an entry runs past the end")
	}
	// It grows as the bytes come, since the file may be far shorter than it says.
	body, err := io.ReadAll(io.LimitReader(in, size))
	if err != nil || int64(len(body)) < size {
		return nil, 0, cmp.Or(err, io.ErrUnexpectedEOF)
	}
	if crc32.Checksum(body, castagnoli) != binary.BigEndian.Uint32(frame[8:]) {
		return nil, 0, errors.New("an entry has the wrong checksum")
	}
	tuple, err := value.Decode(body)
	if err == nil {
		err = value.Catch(func() { entry = decode(tuple) })
	}
	return entry, frameSize + size, err
}
