package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
)

// outputFlags name the files that check writes.
var outputFlags = []string{"html", "dot", "save", "junit", "certificates"}

// checkOutputs refuses, before a search that may be long, a file that cannot or should not be written.
func checkOutputs(cmd *cobra.Command) error {
	if err := checkPaths(cmd, outputFlags...); err != nil {
		return err
	}
	taken := map[string]string{}
	for _, flag := range outputFlags {
		path := cmd.Flag(flag).Value.String()
		if path == "" {
			continue
		}
		if kind := strings.ToLower(filepath.Ext(path)); kind == ".tla" || kind == ".cfg" || kind == ".toml" {
			return fmt.Errorf("--%s names a file to write, and %s looks like an input", flag, path)
		}
		whole, _ := filepath.Abs(path)
		if other := taken[whole]; other != "" {
			return fmt.Errorf("--%s and --%s would both write %s", other, flag, path)
		}
		taken[whole] = flag
		if err := tryWriting(path); err != nil {
			if failure, ok := errors.AsType[*fs.PathError](err); ok {
				err = failure.Err
			}
			return fmt.Errorf("--%s: cannot write %s: %w", flag, path, err)
		}
	}
	return nil
}

// tryWriting fails if writeReport would, and changes nothing.
func tryWriting(path string) error {
	info, err := os.Stat(path)
	switch {
	case err == nil && info.IsDir(), os.IsPathSeparator(path[len(path)-1]):
		return errors.New("it names a folder")
	case err == nil && !info.Mode().IsRegular(): // opening a pipe would wait for its reader, and closing it would end it
		return nil
	case err == nil:
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return file.Close()
	}
	folder := path
	for errors.Is(err, fs.ErrNotExist) && folder != filepath.Dir(folder) {
		folder = filepath.Dir(folder)
		_, err = os.Stat(folder)
	}
	if err != nil {
		return err
	}
	file, err := os.CreateTemp(folder, ".mpcal-link-")
	if err != nil {
		return err
	}
	return errors.Join(file.Close(), os.Remove(file.Name()))
}

// writeReport leaves the file as it was if there is nothing to write.
func writeReport(path string, write func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	var content bytes.Buffer
	if err := write(&content); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, content.Bytes(), 0o666)
}
