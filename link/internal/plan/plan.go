// Package plan turns a composition such as "a+b" into modules, links and settings, or says why it cannot.
//
// It learns of a module by starting the plugin and asking, so built-in modules and users' own take
// the same path. It stores no data and binds nothing.
package plan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
	// Folder holds its spec, if that is at hand. Label is what to call a folder that the user did not name.
	Folder, Label string
	// StandIn marks the consumer of a live check. It has no Command, and runs in the host.
	StandIn bool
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

// DefaultNodes is the largest size that a module asks for, or 3 if none does.
func (p *Plan) DefaultNodes() int {
	size := 0
	for _, module := range p.Modules {
		size = max(size, int(module.Description.GetDefaultNodes()))
	}
	return cmp.Or(size, 3)
}

// Request is a composition as the user gave it.
type Request struct {
	Composition string
	Builtins    map[string][]string // the command that runs each
	Links       []string            // module.port=module.port
	Set         []string            // [module.]NAME=VALUE

	// BuiltinFolder, if set, gives the folder of a built-in module's spec, or "" if it has none.
	BuiltinFolder func(name string) (string, error)
	// FromSpecs asks a module's spec rather than its plugin where it can, and leaves a lone module's ports unlinked.
	// Such a plan can be checked but not run.
	FromSpecs bool
	// StandIn adds a consumer for the one provided port that has none.
	StandIn bool
}

// Draft is a plan whose plugins are still up, so that they can be asked about a cluster size.
type Draft struct {
	Plan
	plugins map[string]*launch.Plugin
}

// Make finds, questions and wires the modules of a composition. Close the draft once it is checked.
func Make(ctx context.Context, request Request) (*Draft, error) {
	parts := strings.Split(request.Composition, "+")
	modules := make([]Module, len(parts))
	for i, part := range parts {
		var err error
		if modules[i], err = find(part, request); err != nil {
			return nil, err
		}
	}
	draft := &Draft{plugins: map[string]*launch.Plugin{}}
	err := draft.describe(ctx, parts, modules)
	if err == nil && request.StandIn {
		err = draft.addStandIn(ctx)
	}
	if err == nil && (!request.FromSpecs || len(parts) > 1) {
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

// plainName is safe as a folder's name, a key of a cluster file and the front of a setting.
var plainName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]*$`)

// describe asks the plugin of each module that has no description yet.
func (d *Draft) describe(ctx context.Context, parts []string, modules []Module) error {
	plugins := make([]*launch.Plugin, len(parts))
	var group errgroup.Group
	for i := range parts {
		if modules[i].Description != nil {
			continue
		}
		group.Go(func() (err error) {
			if plugins[i], err = launch.Start(ctx, modules[i].Command, nil, zerolog.Nop()); err != nil {
				return fmt.Errorf("cannot run %s: %w", parts[i], err)
			}
			modules[i].Description = plugins[i].Description
			return nil
		})
	}
	err := group.Wait()
	for i, module := range modules {
		if module.Description == nil {
			continue
		}
		name := module.Name()
		if slices.ContainsFunc(d.Modules, func(other Module) bool { return other.Name() == name }) {
			if err = fmt.Errorf("the composition has the module %s twice", name); plugins[i] != nil {
				plugins[i].Close()
			}
			continue
		}
		if plugins[i] != nil {
			d.plugins[name] = plugins[i]
		}
		d.Modules = append(d.Modules, module)
		names := []string{name}
		for _, listener := range module.Description.Listeners {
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
