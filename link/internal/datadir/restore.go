package datadir

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/mpcal-link/mpcal-link/internal/disk"
)

// Restore is Create for a folder whose modules start with the data that fill stores. In a folder that has been
// used, fill is only for a node that is replaced. If it fails in a new one, it leaves nothing that it made.
func (f *Folder) Restore(fill func() error) error {
	var made []string
	for dir := filepath.Clean(f.path); ; dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); !errors.Is(err, os.ErrNotExist) {
			break
		}
		made = append(made, dir)
	}
	err := f.create(fill)
	if err != nil {
		for _, dir := range made {
			os.Remove(dir) // only if it is empty
		}
	}
	return err
}

// discardRestore removes what an unfinished restore has left, which a new cluster would take for its own.
// The unfinished identity goes last, so this too may be cut short.
func (f *Folder) discardRestore() error {
	marker := filepath.Join(f.path, identityFile+unfinished)
	text, err := os.ReadFile(marker)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	var id Identity
	if err != nil || json.Unmarshal(text, &id) != nil || id.Restored == "" {
		return err
	}
	for _, node := range id.LocalNodes() {
		if err := os.RemoveAll(nodeDir(f.path, node)); err != nil {
			return fmt.Errorf("cannot remove an unfinished restore: %w", err)
		}
	}
	return errors.Join(disk.Sync(f.path), os.Remove(marker))
}

// LocalNodes lists the nodes whose data is in the folder.
func (id Identity) LocalNodes() (nodes []int) {
	for node := 1; node <= id.Nodes; node++ {
		if id.Node == 0 || id.Node == node {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// Lock takes a data folder whatever has become of its modules' folders.
func Lock(path string) (*Folder, error) {
	f := &Folder{path: path}
	if err := f.lock(); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}
