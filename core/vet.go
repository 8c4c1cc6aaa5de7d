package core

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/build"
	"github.com/mpcal-link/mpcal-link/core/internal/load"
	"github.com/mpcal-link/mpcal-link/core/internal/manifest"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
)

// VetOptions say how Vet reads a spec.
type VetOptions struct {
	SearchPath  []string // folders in which to look for TLA+ modules
	Translation bool     // take an algorithm's meaning from the TLA+ between its translation markers
}

// Vet applies the rules of the language to a .tla file or a module's folder, and runs nothing.
// The error has a line, file:line:column: what is wrong, for each mistake. Each warning has the same form.
func Vet(target string, options VetOptions) (warnings []string, err error) {
	if info, err := os.Stat(target); err == nil && info.IsDir() {
		return vetFolder(target, options)
	}
	spec, err := load.File(target, load.Options{SearchPath: options.SearchPath, Translation: options.Translation})
	if err != nil {
		return nil, err
	}
	return warningLines(spec.Warnings), nil
}

func warningLines(warnings source.Errors) (lines []string) {
	for _, w := range warnings {
		lines = append(lines, fmt.Sprintf("%s: warning: %s", w.Pos, w.Message))
	}
	return lines
}

// vetFolder vets a module as the compiler would, or else each .tla file in the folder.
func vetFolder(folder string, options VetOptions) (warnings []string, err error) {
	if _, err := os.Stat(filepath.Join(folder, manifest.FileName)); err == nil {
		_, err := build.Generate(folder)
		return nil, err
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	var mistakes source.Errors
	var failures []error
	specs := 0
	for _, entry := range entries {
		if entry.IsDir() || filepath.Ext(entry.Name()) != ".tla" {
			continue
		}
		specs++
		more, err := Vet(filepath.Join(folder, entry.Name()), options)
		if list, ok := errors.AsType[source.Errors](err); ok {
			mistakes = append(mistakes, list...)
		} else {
			failures = append(failures, err)
		}
		warnings = append(warnings, more...)
	}
	if specs == 0 {
		return nil, fmt.Errorf("%s holds no .tla file", folder)
	}
	slices.Sort(warnings)
	return slices.Compact(warnings), errors.Join(append(failures, mistakes.Err())...)
}
