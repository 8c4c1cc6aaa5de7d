package backup

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/mpcal-link/mpcal-link/internal/disk"
)

// ReadFile is Read for the file at path.
func ReadFile(path string, visit func(Module, io.Reader) error) (Summary, error) {
	file, err := open(path)
	if err != nil {
		return Summary{}, err
	}
	defer file.Close()
	return Read(file, visit)
}

// open refuses a pipe or a device, since a backup is read more than once and is replaced by renaming.
func open(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a plain file")
	}
	file, err := os.Open(path)
	return file, withoutPath(err)
}

// withoutPath is for errors that the caller puts after the name that the user gave.
func withoutPath(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

// Draft is a file that takes its name only once it holds a whole backup.
type Draft struct {
	path string
	file *os.File
}

// NewDraft fails if path is anything but an earlier backup, or cannot be written. Close the draft.
func NewDraft(path string) (*Draft, error) {
	if old, err := open(path); err == nil {
		defer old.Close()
		if isBackup, err := readMagic(old); err != nil || !isBackup {
			return nil, cmp.Or(err, errors.New("it exists and is not a backup; choose another name"))
		}
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return nil, err
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "mpcal-link-*.part")
	if err != nil {
		return nil, fmt.Errorf("its folder %s: %w", filepath.Dir(path), withoutPath(err))
	}
	return &Draft{path, file}, nil
}

// Fill replaces the draft's contents with what write gives, and reads them back.
// If it fails it may be called again.
func (d *Draft) Fill(write func(io.Writer) error) (Summary, error) {
	if err := d.file.Truncate(0); err != nil {
		return Summary{}, err
	}
	if err := write(io.NewOffsetWriter(d.file, 0)); err != nil {
		return Summary{}, err
	}
	summary, err := ReadFile(d.file.Name(), nil)
	if err != nil {
		return summary, fmt.Errorf("what it sent was refused: %w", err)
	}
	return summary, d.file.Sync()
}

// Keep durably puts what was last filled in its place.
func (d *Draft) Keep() error {
	if err := os.Rename(d.file.Name(), d.path); err != nil {
		return err
	}
	return disk.Sync(filepath.Dir(d.path))
}

// Close removes a draft that was not kept.
func (d *Draft) Close() {
	d.file.Close()
	os.Remove(d.file.Name())
}
