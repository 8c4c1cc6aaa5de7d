// Package unpack puts files that the binary carries on the disk, where other programs and people can open them.
package unpack

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Folder returns a copy of files in the user's cache. The same files always get the same path, and a copy
// that has been changed is made again.
func Folder(name string, files fs.FS) (string, error) {
	want, hashErr := hash(files)
	cache, err := os.UserCacheDir()
	if err := errors.Join(hashErr, err); err != nil {
		return "", err
	}
	root := filepath.Join(cache, "mpcal-link", name+"-"+want[:16])
	if _, err := os.Stat(root); err == nil {
		if have, err := hash(os.DirFS(root)); err == nil && have == want {
			return root, nil
		}
		if err := os.RemoveAll(root); err != nil {
			return "", err
		}
	}
	partial := fmt.Sprintf("%s-%d", root, os.Getpid())
	defer os.RemoveAll(partial)
	if err := errors.Join(os.RemoveAll(partial), os.CopyFS(partial, files)); err != nil {
		return "", err
	}
	if err := os.Rename(partial, root); err != nil && !errors.Is(err, fs.ErrExist) {
		return "", err
	}
	return root, nil
}

func hash(files fs.FS) (string, error) {
	sum := sha256.New()
	err := fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		contents, err := fs.ReadFile(files, path)
		fmt.Fprintf(sum, "%q %d %s", path, len(contents), contents)
		return err
	})
	return fmt.Sprintf("%x", sum.Sum(nil)), err
}
