// Package manifest reads module.toml, which says how a spec meets the world.
// It checks what the file shows by itself; the wiring package holds it against the spec.
package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/pelletier/go-toml/v2"

	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/internal/cluster"
	"github.com/mpcal-link/mpcal-link/internal/usertext"
)

// FileName marks a folder as a module.
const FileName = "module.toml"

const (
	format      = 1
	wrongFormat = "expected format = %d, which is the one that this version reads"
)

// Manifest is the contents of one module.toml. docs/modules.md describes each key.
type Manifest struct {
	Format  int    `toml:"format"`
	Name    string `toml:"name"`
	Spec    string `toml:"spec"`
	Cluster struct {
		Nodes   string `toml:"nodes"`
		Count   string `toml:"count"`
		ID      string `toml:"id"`
		Default *int   `toml:"default"`
	} `toml:"cluster"`
	Constants map[string]any      `toml:"constants"` // TOML gives each its own type
	Instances map[string]Instance `toml:"instances"`
	Backup    *Backup             `toml:"backup"`

	File source.File `toml:"-"`
	keys positions
}

// Backup says which of a module's stored resources a backup leaves out.
type Backup struct {
	Index string   `toml:"index"`
	Omit  []string `toml:"omit"`
}

// Instance says where the processes of one instance run, and on what.
type Instance struct {
	Self      string             `toml:"self"`
	On        string             `toml:"on"`
	ModelOnly bool               `toml:"model-only"`
	Report    []string           `toml:"report"`
	Bind      map[string]Binding `toml:"bind"`
}

// Binding is the stock resource behind one ref parameter.
type Binding struct {
	Resource string   `toml:"resource"`
	Provides string   `toml:"provides"`
	Requires string   `toml:"requires"`
	Listener string   `toml:"listener"`
	Frontend string   `toml:"frontend"`
	Try      string   `toml:"try"`
	Accepts  string   `toml:"accepts"`
	Probe    string   `toml:"probe"`
	Period   string   `toml:"period"`
	Jitter   string   `toml:"jitter"`
	Backoff  string   `toml:"backoff"`
	Timeout  string   `toml:"timeout"`
	Of       []string `toml:"of"`
	Macro    string   `toml:"macro"`
	Open     string   `toml:"open"`
	Crash    string   `toml:"crash"`

	Also map[string]Front `toml:"also"`
}

// Options returns the keys other than resource that are set.
func (b Binding) Options() []string {
	options := map[string]string{"provides": b.Provides, "requires": b.Requires, "listener": b.Listener,
		"frontend": b.Frontend, "try": b.Try, "period": b.Period, "jitter": b.Jitter, "backoff": b.Backoff,
		"timeout": b.Timeout, "of": strings.Join(b.Of, " "), "macro": b.Macro, "open": b.Open, "crash": b.Crash,
		"also": strings.Join(b.OtherListeners(), " "), "accepts": b.Accepts, "probe": b.Probe}
	maps.DeleteFunc(options, func(_, text string) bool { return text == "" })
	return slices.Sorted(maps.Keys(options))
}

// Word matches the names of modules and listeners, which appear in compositions, paths and flags.
var Word = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)

// Read reads the manifest of the module in dir.
func Read(dir string) (*Manifest, error) {
	path := filepath.Join(dir, FileName)
	text, err := source.Read(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, fmt.Errorf("%s is not a module's folder: there is no %s", dir, path)
	}
	if err != nil {
		return nil, err
	}
	return parse(path, text)
}

func parse(path, text string) (*Manifest, error) {
	m := &Manifest{File: source.File{Path: path, Text: text}, keys: findKeys(path, text)}
	err := toml.Unmarshal([]byte(text), m)
	if m.Format > format { // which may have other keys
		return nil, source.Errorf(m.Pos("format"), wrongFormat, format)
	}
	if err != nil {
		return nil, m.explain(err)
	}
	if err := m.checkKeys(); err != nil {
		return nil, err
	}
	return m, m.check()
}

func (m *Manifest) explain(err error) error {
	mistake, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return source.Errorf(m.Pos(), "%s", reworded(strings.TrimPrefix(err.Error(), "toml: ")))
	}
	line, column := mistake.Position()
	return source.Errorf(source.Pos{File: m.File.Path, Line: line, Column: column}, "%s", reworded(usertext.TOMLMessage(mistake, m.File.Text)))
}

// mismatch finds what was written, and the Go type that cannot hold it.
var mismatch = regexp.MustCompile(`^cannot (?:decode TOML|store an?) (.+?) (?:into struct field .+ of type|into|in a) (\S+)`)

// reworded speaks of TOML's types where the decoder speaks of Go's.
func reworded(message string) string {
	parts := mismatch.FindStringSubmatch(message)
	if parts == nil {
		return message
	}
	wanted := map[string]string{"int": "a whole number", "string": "a string in quotes", "bool": "true or false",
		"[]string": "a list of strings", "slice": "a list of strings"}[strings.TrimPrefix(parts[2], "*")]
	return fmt.Sprintf("expected %s, found a TOML %s", cmp.Or(wanted, "a table"), parts[1])
}

func (m *Manifest) check() error {
	var mistakes source.Errors
	if m.Format != format {
		mistakes.Add(m.Pos("format"), wrongFormat, format)
	}
	for _, pos := range m.keys.undecoded {
		mistakes.Add(pos, usertext.NotUTF8)
	}
	if !Word.MatchString(m.Name) {
		mistakes.Add(m.Pos("name"), "expected a name of lower-case letters, digits and underscores, found %q", m.Name)
	}
	if filepath.Ext(m.Spec) != ".tla" || filepath.Base(m.Spec) != m.Spec {
		mistakes.Add(m.Pos("spec"), "expected spec to name a .tla file in this folder, found %q", m.Spec)
	}
	if (m.Cluster.Nodes == "") == (m.Cluster.Count == "") {
		mistakes.Add(m.Pos("cluster"), "expected [cluster] to name the constant that --nodes sets: "+
			"either nodes, for the set 1..N, or count, for N")
	}
	if size := m.Cluster.Default; size != nil && (*size < 1 || *size > cluster.MaxNodes) {
		mistakes.Add(m.Pos("cluster", "default"), "expected a default of 1 to %d nodes, found %d", cluster.MaxNodes, *size)
	}
	return mistakes.Err()
}

// Dir returns the module's folder.
func (m *Manifest) Dir() string { return filepath.Dir(m.File.Path) }
