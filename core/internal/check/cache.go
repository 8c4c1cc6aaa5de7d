package check

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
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

// cacheFile is named after all that a model's outcome depends on. The number of workers is no part of that.
func (c *checker) cacheFile(t target, config source.File, j *job) (string, error) {
	checker, err := build()
	if err != nil {
		return "", fmt.Errorf("cannot identify this build for the cache; use --no-cache: %w", err)
	}
	bindings, err := source.Read(filepath.Join(t.path, manifest.FileName))
	if err != nil {
		return "", err
	}
	inputs, err := json.Marshal(struct {
		Checker          []byte
		Module, Manifest string
		Config           source.File
		Specs            []source.File
		Constants        []string
		Simulation       *search.Simulation
	}{checker, t.path, bindings, config, j.spec.Files, c.Constants, j.simulation})
	return filepath.Join(c.Cache, cacheVersion, fmt.Sprintf("%x.json", sha256.Sum256(inputs))), err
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

// remember stores a pass. A write that is cut short is not valid JSON, so it needs no rename to be safe.
func (c *checker) remember(file string, o outcome) {
	if file == "" {
		return
	}
	data, err := json.Marshal(o)
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(file), 0o777)); err == nil {
		err = os.WriteFile(file, data, 0o666)
	}
	if err != nil {
		o.Result.Warnings = append(o.Result.Warnings, report.Note{Message: "the result could not be cached: " + err.Error()})
	}
}
