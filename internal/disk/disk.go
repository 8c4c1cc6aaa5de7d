// Package disk measures the room that is left for data, and syncs files and folders.
package disk

import (
	"errors"
	"os"
)

// Sync makes a file's contents durable, or the names in a folder.
func Sync(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
