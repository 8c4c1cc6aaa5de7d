package host

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"

	"github.com/mpcal-link/mpcal-link/link/internal/datadir"
	"github.com/mpcal-link/mpcal-link/link/internal/plan"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// recordDir is where a module records its steps, or "".
func (c Config) recordDir(module string) string {
	if c.Plan.Record == "" {
		return ""
	}
	return datadir.ModuleDir(c.Plan.Record, c.Node, module)
}

// beginRecording notes this start of the host in the record folder, if there is one. It returns the
// first stream number, which is above all that the recording holds.
func (c Config) beginRecording() (firstStream uint64, err error) {
	if c.Plan.Record == "" {
		return 1, nil
	}
	for _, module := range c.Plan.Modules {
		if err := os.MkdirAll(c.recordDir(module.Name()), 0o700); err != nil {
			return 0, err
		}
	}
	path := filepath.Join(c.recordDir("."), pluginv1.RecordingFile)
	now := c.recording()
	if text, err := os.ReadFile(path); err == nil {
		var before pluginv1.Recording
		err := json.Unmarshal(text, &before)
		if now.Starts = before.Starts; err != nil || !reflect.DeepEqual(now, before) {
			return 0, fmt.Errorf("%s is of another cluster, or of other modules; give --record a new folder", path)
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return 0, err
	}
	now.Starts++
	text, err := json.MarshalIndent(now, "", "  ")
	if err := errors.Join(err, os.WriteFile(path+".new", append(text, '\n'), 0o600)); err != nil {
		return 0, err
	}
	return (now.Starts-1)<<32 + 1, os.Rename(path+".new", path)
}

func (c Config) recording() pluginv1.Recording {
	r := pluginv1.Recording{Format: pluginv1.RecordingFormat, Cluster: c.Cluster, Node: c.Node, Nodes: len(c.Nodes)}
	for _, m := range c.Plan.Modules {
		r.Modules = append(r.Modules, pluginv1.RecordedModule{
			Name: m.Name(), Command: m.Command, SourceHash: m.Description.SourceHash, TestedOnly: m.Description.TestedOnly,
		})
	}
	describe := func(end plan.End) pluginv1.RecordedEnd {
		module := c.Plan.Modules[end.Module]
		port := module.Description.Ports[end.Port]
		return pluginv1.RecordedEnd{Module: module.Name(), Port: port.Name, Index: end.Port, Contract: port.Contract, Files: port.Files}
	}
	for _, link := range c.Plan.Links {
		r.Links = append(r.Links, pluginv1.RecordedLink{Provider: describe(link.Provider), Consumer: describe(link.Consumer)})
	}
	return r
}
