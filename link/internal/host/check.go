package host

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/link/internal/plan"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// Check fails if no host could run the plan. builtins gives the command of each module that the host's program holds.
func Check(p *plan.Plan, nodes int, builtins map[string][]string) error {
	commands := slices.Collect(maps.Values(builtins))
	for _, module := range p.Modules {
		if p.Fuse && !slices.ContainsFunc(commands, func(command []string) bool { return slices.Equal(command, module.Command) }) {
			return fmt.Errorf("--fuse joins only built-in modules (%s), and %s is a program of its own; leave --fuse out",
				strings.Join(slices.Sorted(maps.Keys(builtins)), ", "), module.Name())
		}
	}
	_, err := monitors(p, nodes)
	return err
}

// monitors watch the required contract of each link. The consumer relies on no more than that, and a
// provided contract that fits allows the consumer all that the required one does.
func monitors(p *plan.Plan, nodes int) (list []*gauge, err error) {
	for _, link := range p.Links {
		module := p.Modules[link.Consumer.Module]
		port := module.Description.Ports[link.Consumer.Port]
		monitor, err := core.NewMonitor(port, nodes)
		if err != nil {
			return nil, fmt.Errorf("%s.%s requires %s, which the host cannot watch: %w", module.Name(), port.Name, port.Contract, err)
		}
		list = append(list, &gauge{monitor: monitor})
	}
	return list, nil
}

// findBuiltin returns the module that calls itself name.
func findBuiltin(ctx context.Context, builtins []core.Module, name string) (*core.Module, error) {
	for _, module := range builtins {
		if description, err := core.Embed(module, io.Discard).Describe(ctx, &pluginv1.DescribeRequest{}); err == nil && description.Name == name {
			return &module, nil
		}
	}
	return nil, fmt.Errorf("cannot fuse %s: the host's program does not give it to link.Host", name)
}
