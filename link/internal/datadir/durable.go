package datadir

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"github.com/mpcal-link/mpcal-link/internal/disk"
)

// replace writes content as JSON, atomically and durably. prepare runs while it is still unfinished.
func replace[T Identity | Running | stamp | []Incarnation](path string, content T, prepare func() error) error {
	text, err := json.MarshalIndent(content, "", "  ")
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path+unfinished, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(append(text, '\n'))
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := prepare(); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	return disk.Sync(filepath.Dir(path))
}

// makeDir is os.MkdirAll, with each new name synced into its parent.
func makeDir(path string) error {
	path = filepath.Clean(path)
	if _, err := os.Stat(path); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	parent := filepath.Dir(path)
	if err := makeDir(parent); err != nil {
		return err
	}
	if err := os.Mkdir(path, 0o700); err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	return disk.Sync(parent)
}
