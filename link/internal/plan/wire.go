package plan

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rs/zerolog"

	"github.com/mpcal-link/mpcal-link/link/internal/launch"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// End is a port of a module, by their indices.
type End struct{ Module, Port int }

// Link joins two ports on the same node.
type Link struct{ Provider, Consumer End }

func (p *Plan) port(end End) *pluginv1.Port { return p.Modules[end.Module].Description.Ports[end.Port] }

func (p *Plan) portName(end End) string { return p.Modules[end.Module].Name() + "." + p.port(end).Name }

// ends lists the ports that satisfy wanted.
func (p *Plan) ends(wanted func(End) bool) []End {
	var ends []End
	for m, module := range p.Modules {
		for port := range module.Description.Ports {
			if end := (End{m, port}); wanted(end) {
				ends = append(ends, end)
			}
		}
	}
	return ends
}

func faces(a, b *pluginv1.Port) bool { return a.Contract == b.Contract && a.Provides != b.Provides }

// wire gives each port its one partner, and orders the modules so that providers come first.
func (p *Plan) wire() error {
	slices.SortFunc(p.Modules, func(a, b Module) int { return strings.Compare(a.Name(), b.Name()) })
	if err := p.link(); err != nil {
		return err
	}
	var ordered []Module
	placed := make([]bool, len(p.Modules))
	for len(ordered) < len(p.Modules) {
		next := p.nextToPlace(placed)
		if next < 0 {
			return fmt.Errorf("the modules of %s require each other in a cycle; leave one out", p.Name())
		}
		ordered, placed[next] = append(ordered, p.Modules[next]), true
	}
	p.Modules = ordered
	return p.link()
}

func (p *Plan) nextToPlace(placed []bool) int {
	for m := range p.Modules {
		waits := func(link Link) bool { return link.Consumer.Module == m && !placed[link.Provider.Module] }
		if !placed[m] && !slices.ContainsFunc(p.Links, waits) {
			return m
		}
	}
	return -1
}

func (p *Plan) link() error {
	p.Links = nil
	// Consumers go first, since what one lacks says more than what a provider has to spare.
	for _, provides := range []bool{false, true} {
		for _, end := range p.ends(func(end End) bool { return p.port(end).Provides == provides }) {
			partner, err := p.partner(end)
			if err != nil {
				return err
			}
			if provides {
				p.Links = append(p.Links, Link{Provider: end, Consumer: partner})
			}
		}
	}
	return nil
}

func (p *Plan) partner(end End) (End, error) {
	port := p.port(end)
	facing := p.ends(func(other End) bool { return other.Module != end.Module && faces(port, p.port(other)) })
	if len(facing) == 0 {
		lone := &unlinkedError{name: p.portName(end), port: port}
		for _, other := range p.ends(func(other End) bool { return other.Module != end.Module && p.port(other).Provides != port.Provides }) {
			lone.instead = append(lone.instead, p.portName(other)+" "+claim(p.port(other)))
		}
		return End{}, lone
	}
	fitting := slices.DeleteFunc(slices.Clone(facing), func(other End) bool { return p.port(other).Version != port.Version })
	switch len(fitting) {
	case 0:
		other := p.port(facing[0])
		return End{}, fmt.Errorf("cannot link %s to %s: the first %s version %d, and the second %s version %d",
			p.portName(end), p.portName(facing[0]), claim(port), port.Version, claim(other), other.Version)
	case 1:
		return fitting[0], nil
	}
	return End{}, fmt.Errorf("cannot link %s: it %s, and both %s and %s fit; leave one out",
		p.portName(end), claim(port), p.portName(fitting[0]), p.portName(fitting[1]))
}

func claim(port *pluginv1.Port) string {
	if port.Provides {
		return "provides " + port.Contract
	}
	return "requires " + port.Contract
}

// unlinkedError is a port that faces no other.
type unlinkedError struct {
	name     string
	port     *pluginv1.Port
	instead  []string // what the other modules have
	builtins []string // that would fit
}

func (e *unlinkedError) Error() string {
	text := fmt.Sprintf("cannot link %s: it %s, and no other module %s", e.name, claim(e.port),
		claim(&pluginv1.Port{Contract: "it", Provides: !e.port.Provides}))
	if len(e.instead) > 0 {
		text += " (" + strings.Join(e.instead, ", ") + ")"
	}
	if len(e.builtins) > 0 {
		text += "; add one that does: " + strings.Join(e.builtins, ", ")
	}
	return text
}

func (e *unlinkedError) suggest(ctx context.Context, builtins map[string][]string) {
	for _, name := range slices.Sorted(maps.Keys(builtins)) {
		plugin, err := launch.Start(ctx, builtins[name], nil, zerolog.Nop())
		if err != nil {
			continue
		}
		plugin.Close()
		fits := func(port *pluginv1.Port) bool { return faces(e.port, port) && port.Version == e.port.Version }
		if slices.ContainsFunc(plugin.Description.Ports, fits) {
			e.builtins = append(e.builtins, name)
		}
	}
}
