package resource

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/machine"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
	"github.com/mpcal-link/mpcal-link/internal/disk"
)

const maxFileName = 255

// Files is one file, or a folder of them by name, each read and written whole as a string.
//
// A file and the store cannot commit together. So a write goes to the store with the rest of its step,
// and stays there until the file has it. A crash in between repeats it.
type Files struct {
	name    string
	node    int
	global  bool // the first index is the node
	dir     string
	rooted  bool            // the folders above the files are synced
	redo    *Variable       // contents by path within dir
	touched map[string]bool // all the keys of redo, and those of writes that were dropped
}

// NewFiles makes the resource, which is the file or folder with its name in dir.
func NewFiles(name string, node int, global bool, dir string, disk Disk) *Files {
	f := &Files{name: name, node: node, global: global, dir: dir, touched: map[string]bool{},
		redo: NewVariable(name, node, disk.Map(name+"/unwritten"), disk.MustSync)}
	for path := range value.MapAll(f.redo.current()) {
		f.touched[path] = true
	}
	return f
}

func (f *Files) path(at Index) string {
	key := at[0]
	if f.global {
		mustBeOwn(at, f.node, f.name)
		key = at[1]
	}
	if key.Absent() {
		return f.name
	}
	// No escaped string starts with =, so each index has a name of its own, and none leaves the folder.
	name := "=" + url.QueryEscape(key.String())
	if key.Kind() == value.KindString && strings.Trim(key.Text(), ".") != "" {
		name = url.QueryEscape(key.Text())
	}
	if len(name) > maxFileName {
		value.Fail("%s[%s] needs a file name of %d bytes: the limit is %d", f.name, key.Brief(), len(name), maxFileName)
	}
	return f.name + "/" + name
}

func (f *Files) Read(_ *machine.Step, at Index) (value.Value, bool) {
	path := f.path(at)
	if contents, found := value.Lookup(f.redo.current(), value.String(path)); found {
		return contents, true
	}
	contents, err := os.ReadFile(filepath.Join(f.dir, path))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		value.Fail("cannot read %s: %v", f.name, err)
	}
	return value.String(string(contents)), true
}

func (f *Files) Write(s *machine.Step, at Index, contents value.Value) bool {
	if contents.Kind() != value.KindString {
		value.Fail("a file holds a string, not %s", contents.Brief())
	}
	path := f.path(at)
	f.touched[path] = true
	return f.redo.Write(s, Index{}, value.MapPut(f.redo.current(), value.String(path), contents))
}

func (f *Files) Poll() {}

func (f *Files) Flush() error {
	cell := f.redo.cell
	for path := range f.touched {
		if contents, found := value.Lookup(cell.Value(), value.String(path)); found {
			if err := f.replace(filepath.Join(f.dir, path), contents.Text()); err != nil {
				return fmt.Errorf("cannot write %s: %w", f.name, err)
			}
			cell.Set(cell.Prepare(value.MapDeleteRange(cell.Value(), value.Range{Lo: path, Hi: path + "\x00"})))
		}
	}
	clear(f.touched)
	return nil
}

func (f *Files) replace(path, contents string) error {
	// A folder that is there may have been made by a process that died before it synced the name.
	if _, err := os.Stat(filepath.Dir(path)); err != nil || !f.rooted {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), disk.Sync(f.dir), disk.Sync(filepath.Dir(f.dir))); err != nil {
			return err
		}
		f.rooted = true
	}
	return replaceFile(path, filepath.Join(f.dir, f.name+".new"), []byte(contents))
}

// replaceFile durably gives a file new contents, all or none, by way of scratch.
func replaceFile(path, scratch string, contents []byte) error {
	file, err := os.OpenFile(scratch, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(contents)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(scratch, path); err != nil {
		return err
	}
	return disk.Sync(filepath.Dir(path))
}
