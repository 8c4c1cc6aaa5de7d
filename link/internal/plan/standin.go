package plan

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rs/zerolog"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/link/internal/launch"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// addStandIn adds a consumer for the one provided port that no module of the composition requires.
func (d *Draft) addStandIn(ctx context.Context) error {
	spare := d.ends(func(end End) bool { return d.port(end).Provides })
	for _, consumer := range d.ends(func(end End) bool { return !d.port(end).Provides }) {
		// Which of two ports with one contract is left over is for wire to find.
		if i := slices.IndexFunc(spare, func(end End) bool { return end.Module != consumer.Module && faces(d.port(end), d.port(consumer)) }); i >= 0 {
			spare = slices.Delete(spare, i, i+1)
		}
	}
	if len(spare) == 0 {
		return fmt.Errorf("--live plays the consumer of a provider, and %s has no provided port that is free; name the provider alone", d.Name())
	}
	if len(spare) > 1 {
		var names []string
		for _, end := range spare {
			names = append(names, d.portName(end))
		}
		return fmt.Errorf("--live plays the consumer of one port, and %s are all free; add consumers for all but one", strings.Join(names, ", "))
	}
	plugin, err := launch.Embed(ctx, core.LiveStandIn(d.port(spare[0])), nil, zerolog.Nop())
	if err != nil {
		return err
	}
	name := plugin.Description.Name
	if d.plugins[name] != nil {
		return fmt.Errorf("--live keeps the name %s for its own module", name)
	}
	d.Modules, d.plugins[name] = append(d.Modules, Module{Description: plugin.Description, StandIn: true}), plugin
	return nil
}

// Tried returns the port that a stand-in faces, as module.port, and its contract.
func (p *Plan) Tried() (name string, port *pluginv1.Port) {
	link := p.Links[slices.IndexFunc(p.Links, func(link Link) bool { return p.Modules[link.Consumer.Module].StandIn })]
	return p.portName(link.Provider), p.port(link.Consumer)
}
