// Package plan turns a composition such as "a+b" into modules, links and settings, or says why it cannot.
//
// All that it knows of a module it learns by starting the plugin and asking, so built-in modules and
// users' own take the same path. It stores nothing and binds nothing.
package plan

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/status"

	"github.com/mpcal-link/mpcal-link/link/internal/launch"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// Plan is what each node runs.
type Plan struct {
	Modules []Module // providers before their consumers
	Links   []Link
	Fuse    bool   // one process for each node
	Record  string // an absolute path under which to record steps and events, or ""
	// Unchecked is set if the modules were not matched to certificates.
	Unchecked bool
}

// Assurance says what vouches for a module, in the words of `mpcal-link status`.
func (p *Plan) Assurance(m Module) string {
	switch {
	case m.Description.TestedOnly:
		return "tested-only"
	case p.Unchecked:
		return "unchecked"
	}
	return "checked"
}

// Module is one plugin of a composition.
type Module struct {
	Command     []string
	Description *pluginv1.Description
	Settings    map[string]string
}

// Name is what the plugin calls itself.
func (m Module) Name() string { return m.Description.GetName() }

// Name is the same however the composition was spelled.
func (p *Plan) Name() string {
	names := make([]string, len(p.Modules))
	for i, module := range p.Modules {
		names[i] = module.Name()
	}
	return strings.Join(names, "+")
}

// Request is a composition as the user gave it.
type Request struct {
	Composition string
	Builtins    map[string][]string // the command that runs each
	Links       []string            // module.port=module.port
	Set         []string            // [module.]NAME=VALUE
}

// Draft is a plan whose plugins are still up, so that they can be asked about a cluster size.
type Draft struct {
	Plan
	plugins map[string]*launch.Plugin
}

// Make finds, questions and wires the modules of a composition. Close the draft once it is checked.
func Make(ctx context.Context, request Request) (*Draft, error) {
	parts := strings.Split(request.Composition, "+")
	commands := make([][]string, len(parts))
	for i, part := range parts {
		var err error
		if commands[i], err = find(part, request); err != nil {
			return nil, err
		}
	}
	draft := &Draft{plugins: map[string]*launch.Plugin{}}
	err := draft.describe(ctx, parts, commands)
	if err == nil {
		err = draft.wire(request.Links)
	}
	if lone, ok := errors.AsType[*unlinkedError](err); ok {
		lone.suggest(ctx, request.Builtins)
	}
	if err == nil {
		err = draft.set(request.Set)
	}
	if err != nil {
		draft.Close()
		return nil, err
	}
	return draft, nil
}

// find returns the command that runs one part of a composition.
func find(part string, request Request) ([]string, error) {
	if part == "" {
		return nil, fmt.Errorf("the composition %q lacks a module; join modules with one + each", request.Composition)
	}
	if command, ok := request.Builtins[part]; ok {
		return command, nil
	}
	path, err := filepath.Abs(part)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, os.ErrNotExist):
		known := strings.Join(slices.Sorted(maps.Keys(request.Builtins)), ", ")
		return nil, fmt.Errorf("unknown module %q: it is not a folder, a plugin or a built-in module (%s)", part, known)
	case err != nil:
		return nil, err
	case info.IsDir():
		return findInFolder(part, path)
	case info.Mode()&0o111 == 0:
		return nil, fmt.Errorf("%s is not executable; name a module's folder or its plugin", part)
	}
	return []string{path}, nil
}

func findInFolder(part, path string) ([]string, error) {
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool { return filepath.Ext(entry.Name()) != ".plugin" })
	switch len(entries) {
	case 0:
		return nil, fmt.Errorf("the folder %s holds no .plugin file; make one with `mpcal-link build`", part)
	case 1:
		return []string{filepath.Join(path, entries[0].Name())}, nil
	}
	return nil, fmt.Errorf("the folder %s holds both %s and %s; name the one to run", part, entries[0].Name(), entries[1].Name())
}

// plainName is safe as a folder's name, a key of a cluster file and the front of a setting.
var plainName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]*$`)

func (d *Draft) describe(ctx context.Context, parts []string, commands [][]string) error {
	plugins := make([]*launch.Plugin, len(parts))
	var group errgroup.Group
	for i := range parts {
		group.Go(func() (err error) {
			if plugins[i], err = launch.Start(ctx, commands[i], nil, zerolog.Nop()); err != nil {
				return fmt.Errorf("cannot run %s: %w", parts[i], err)
			}
			return nil
		})
	}
	err := group.Wait()
	for i, plugin := range plugins {
		if plugin == nil {
			continue
		}
		name := plugin.Description.Name
		if d.plugins[name] != nil {
			plugin.Close()
			err = fmt.Errorf("the composition has the module %s twice", name)
			continue
		}
		d.plugins[name] = plugin
		d.Modules = append(d.Modules, Module{Command: commands[i], Description: plugin.Description})
		names := []string{name}
		for _, listener := range plugin.Description.Listeners {
			names = append(names, listener.Name)
		}
		if bad := slices.IndexFunc(names, func(name string) bool { return !plainName.MatchString(name) }); bad >= 0 {
			err = fmt.Errorf("%s uses the name %q; modules and listeners are named with letters, digits, - and _", parts[i], names[bad])
		}
	}
	return err
}

// Check asks each module whether it can run with its settings on so many nodes.
func (d *Draft) Check(ctx context.Context, nodes int) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	for _, module := range d.Modules {
		request := &pluginv1.CheckRequest{Nodes: uint32(nodes), Settings: module.Settings}
		if _, err := d.plugins[module.Name()].Check(ctx, request); err != nil {
			return fmt.Errorf("%s: %s", module.Name(), status.Convert(err).Message())
		}
	}
	return nil
}

// Close ends the plugins that were questioned.
func (d *Draft) Close() {
	for _, plugin := range d.plugins {
		plugin.Kill()
		plugin.Close()
	}
}
