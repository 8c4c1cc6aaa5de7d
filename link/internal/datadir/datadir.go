// Package datadir guards a data folder, so that it is only ever used by the cluster that made it.
//
// The folder's identity file is written last and atomically, so a folder is either whole or unfinished.
// The lock is on the folder itself, so looking at a folder stores nothing in it. Every child inherits
// the lock, and so it comes free only once the last process that could write there has died.
package datadir

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/mpcal-link/mpcal-link/internal/disk"
)

const (
	identityFile = "identity.json"
	runningFile  = "running.json"
	unfinished   = ".tmp"
)

// lockPatience lets the children of a cluster that was just killed finish dying.
const lockPatience = time.Second

// Folder is a data folder that has been inspected, and perhaps not yet made.
type Folder struct {
	Identity Identity
	Lock     *os.File // for children to inherit
	// Incarnations has those of the nodes whose data is whole, and after Create those of all in the folder.
	Incarnations map[int]Incarnation

	path    string // as the user gave it
	created bool
	replace int  // a node that may have been wiped, or 0
	wiped   bool // that node has, in a folder that is otherwise whole
}

// Inspect locks the folder if it exists, and fails unless it is empty or belongs to want. It stores nothing.
// The node replace, unless it is 0, may have lost all its data.
func Inspect(path string, want Identity, replace int) (*Folder, error) {
	f := &Folder{path: path, Identity: want, Incarnations: map[int]Incarnation{}, replace: replace}
	var err error
	if _, absent := os.Stat(path); !errors.Is(absent, os.ErrNotExist) {
		err = f.claim()
	}
	if err == nil && replace != 0 && want.Node == 0 && !f.created {
		err = fmt.Errorf("--replace: %s holds no cluster for node %d to rejoin; name its folder with --data", path, replace)
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

func (f *Folder) lock() (err error) {
	if f.Lock, err = os.Open(f.path); err != nil {
		return fmt.Errorf("cannot open the data folder: %w", err)
	}
	if info, err := f.Lock.Stat(); err != nil || !info.IsDir() {
		return fmt.Errorf("%s is not a folder; choose another with --data", f.path)
	}
	for deadline := time.Now().Add(lockPatience); ; time.Sleep(10 * time.Millisecond) {
		if err = tryLock(f.Lock, syscall.LOCK_EX); err == nil {
			return nil
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return fmt.Errorf("cannot lock the data folder %s: %w", f.path, err)
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("the data folder %s is in use by a running cluster; stop that one, or choose another with --data", f.path)
		}
	}
}

func (f *Folder) claim() error {
	if err := f.lock(); err != nil {
		return err
	}
	have, err := readIdentity(f.path)
	if errors.Is(err, os.ErrNotExist) {
		return f.checkEmpty()
	}
	if err != nil {
		return err
	}
	want := f.Identity
	if f.replace != 0 && want.Restored != "" && have.Restored != "" {
		if want.Restored != have.Restored {
			return fmt.Errorf("the cluster in %s began with another backup, whose checksum starts %.12s; pass that one with --restore", f.path, have.Restored)
		}
		want.Restored = "" // it is for the node that is replaced, and starts no new cluster
	}
	if err := have.admit(want); err != nil {
		return fmt.Errorf("the data folder %s %w, or choose another folder with --data", f.path, err)
	}
	backup := f.Identity.Restored
	f.Identity, f.created = have, true
	for _, node := range have.LocalNodes() {
		if err := f.inspectNode(node); err != nil {
			return err
		}
	}
	if f.wiped && backup != have.Restored {
		// The others' logs hold only what was written since.
		return fmt.Errorf("the cluster in %s began with a backup, and so must the node that --replace starts; pass that file with --restore too", f.path)
	}
	return nil
}

func tryLock(file *os.File, how int) error { return syscall.Flock(int(file.Fd()), how|syscall.LOCK_NB) }

func (f *Folder) checkEmpty() error {
	names, err := f.Lock.Readdirnames(0)
	if err != nil {
		return err
	}
	if slices.Contains(names, identityFile+unfinished) {
		return nil
	}
	slices.Sort(names)
	for _, name := range names {
		if name != "lost+found" && name != ".DS_Store" {
			var hint string
			if node := f.Identity.Node; node != 0 {
				hint = fmt.Sprintf(", and pass --replace %d if that node has lost its data", node)
			}
			return fmt.Errorf("%s holds %s and no %s, so it is not a data folder; choose an empty or new one with --data%s", f.path, name, identityFile, hint)
		}
	}
	return nil
}

// Create makes the folder durably if this is its first use, and that of a node that is replaced.
func (f *Folder) Create() error { return f.create(nothing) }

func (f *Folder) create(fill func() error) error {
	if f.Lock == nil {
		if err := makeDir(f.path); err != nil {
			return fmt.Errorf("cannot make the data folder: %w", err)
		}
		if err := f.claim(); err != nil {
			return err
		}
	}
	if f.created {
		return f.resume(fill)
	}
	if err := f.discardRestore(); err != nil {
		return err
	}
	f.Identity.complete()
	var unfilled error
	err := replace(filepath.Join(f.path, identityFile), f.Identity, func() error {
		err := disk.Sync(f.path)
		for _, dir := range f.Identity.moduleDirs(f.path) {
			err = errors.Join(err, makeDir(dir))
		}
		if err == nil {
			unfilled = fill()
		}
		for _, node := range f.Identity.LocalNodes() {
			if err == nil && unfilled == nil {
				err = f.stampNode(node)
			}
		}
		return cmp.Or(err, unfilled)
	})
	if err != nil {
		return errors.Join(cmp.Or(unfilled, fmt.Errorf("cannot write in the data folder: %w", err)), f.discardRestore())
	}
	return nil
}

// resume readies a folder that has been used before.
func (f *Folder) resume(fill func() error) error {
	if f.wiped {
		if err := f.renew(fill); err != nil {
			return err
		}
	}
	// An earlier start may have been killed between a rename and its sync.
	err := disk.Sync(f.path)
	for _, node := range f.Identity.LocalNodes() {
		err = errors.Join(err, disk.Sync(nodeDir(f.path, node)))
	}
	return err
}

// Cluster returns the id of a cluster file's cluster, even before Create.
func (f *Folder) Cluster() uint64 {
	id := f.Identity
	if !f.created {
		id.complete()
	}
	return id.Cluster
}

// Close unlocks the folder, once the children have ended too.
func (f *Folder) Close() { f.Lock.Close() }

// ModuleDir is where one module of one node keeps its data.
func ModuleDir(folder string, node int, module string) string {
	return filepath.Join(folder, fmt.Sprintf("node%d", node), module)
}
