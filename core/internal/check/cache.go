package check

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/mpcal-link/mpcal-link/core/internal/manifest"
	"github.com/mpcal-link/mpcal-link/core/internal/report"
	"github.com/mpcal-link/mpcal-link/core/internal/search"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
)

// cacheVersion is the folder for this form of entry.
const cacheVersion = "v1"

// build identifies this checker, with the standard modules, stock macros and contracts that are compiled into it.
var build = sync.OnceValues(func() ([]byte, error) {
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hash.Sum(nil), err
})

// entryFor names an entry after this build and all else that it depends on. The number of workers is no part of that.
func entryFor[T any](folder string, inputs T) (string, error) {
	checker, err := build()
	if err != nil {
		return "", fmt.Errorf("cannot identify this build for the cache; use --no-cache: %w", err)
	}
	text, err := json.Marshal(inputs)
	return filepath.Join(folder, cacheVersion, fmt.Sprintf("%x.json", sha256.Sum256(slices.Concat(checker, text)))), err
}

// cacheFile is the entry for one model of a module.
func (c *checker) cacheFile(t target, config source.File, j *job) (string, error) {
	bindings, err := source.Read(filepath.Join(t.path, manifest.FileName))
	if err != nil {
		return "", err
	}
	return entryFor(c.Cache, struct {
		Module, Manifest string
		Config           source.File
		Specs            []source.File
		Constants        []string
		Simulation       *search.Simulation
		PartialDeadlock  bool
	}{t.path, bindings, config, j.spec.Files, c.Constants, j.simulation, c.PartialDeadlock})
}

// recall returns nil for an entry that is missing or damaged, and the model is then checked again.
func recall(file string) *outcome {
	var o outcome
	data, err := os.ReadFile(file)
	if err != nil || json.Unmarshal(data, &o) != nil || !o.Passed || o.Result == nil {
		return nil
	}
	o.Result.Cached, o.Result.Seconds = true, 0
	return &o
}

// remember stores a pass.
func (c *checker) remember(file string, o outcome) {
	if file == "" {
		return
	}
	if err := writeEntry(file, o); err != nil {
		o.Result.Warnings = append(o.Result.Warnings, report.Note{Message: "the result could not be cached: " + err.Error()})
	}
}

// writeEntry needs no rename to be safe, since a write that is cut short is not valid JSON.
func writeEntry[T any](file string, entry T) error {
	data, err := json.Marshal(entry)
	if err := errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o777)); err != nil {
		return err
	}
	return os.WriteFile(file, data, 0o666)
}

// checkLinkOnce checks a link, or repeats the results with which it passed before.
func (c *checker) checkLinkOnce(link *Link) {
	if c.Cache == "" || c.overridden() {
		c.checkLink(link.Provider, link.Consumer)
		return
	}
	file, err := entryFor(c.Cache, link)
	if err != nil {
		c.publish(failure(link.name(), "", err))
		return
	}
	var results report.Report
	if data, err := os.ReadFile(file); err == nil && json.Unmarshal(data, &results) == nil && passed(results) {
		for _, result := range results {
			result.Cached, result.Seconds = true, 0
			c.publish(result)
		}
		return
	}
	if results = c.resultsOf(func() { c.checkLink(link.Provider, link.Consumer) }); passed(results) {
		if err := writeEntry(file, results); err != nil {
			fmt.Fprintf(c.Log, "warning: the result of %s could not be cached: %v\n", link.name(), err)
		}
	}
}

func passed(results report.Report) bool {
	return len(results) > 0 && !slices.Contains(results, nil) && results.Overall().Verdict == search.OK
}
