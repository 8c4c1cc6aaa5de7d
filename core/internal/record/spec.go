package record

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// SpecDir is the copy of the module's folder in its record folder, so that a record needs nothing else.
func SpecDir(dir string) string { return filepath.Join(dir, "spec") }

// SaveSpec writes a module's sources, by file name.
func SaveSpec(dir string, sources map[string]string) error {
	err := os.MkdirAll(SpecDir(dir), 0o700)
	for name, text := range sources {
		err = errors.Join(err, os.WriteFile(filepath.Join(SpecDir(dir), name), []byte(text), 0o600))
	}
	return err
}

// ReadSpec returns the sources that lie in a record folder now.
func ReadSpec(dir string) (map[string]string, error) {
	entries, err := os.ReadDir(SpecDir(dir))
	sources := map[string]string{}
	for _, entry := range entries {
		if slices.Contains([]string{".tla", ".cfg", ".toml"}, filepath.Ext(entry.Name())) {
			text, readErr := os.ReadFile(filepath.Join(SpecDir(dir), entry.Name()))
			sources[entry.Name()], err = string(text), errors.Join(err, readErr)
		}
	}
	return sources, err
}

// Digest identifies sources.
func Digest(sources map[string]string) string {
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		fmt.Fprintf(hash, "%q%q", name, sources[name])
	}
	return string(hash.Sum(nil))
}
