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

func faces(a, b *pluginv1.Port) bool { return a.Contract == b.Contract && a.Provides != b.Provides }

// explain says why the free ports cannot all be paired. Consumers should come first, since what one
// lacks says more than what a provider has to spare.
func (p *Plan) explain(free []End) error {
	for _, end := range free {
		if err := p.lacksPartner(end, free); err != nil {
			return err
		}
	}
	return fmt.Errorf("the ports of %s cannot all be paired; add a module or leave one out", p.Name())
}

func (p *Plan) lacksPartner(end End, free []End) error {
	port := p.port(end)
	lone := &unlinkedError{name: p.portName(end), port: port}
	var facing, same []End
	for _, other := range p.ends(func(other End) bool { return other.Module != end.Module && p.port(other).Provides != port.Provides }) {
		has := p.portName(other) + " " + claim(p.port(other))
		switch {
		case !slices.Contains(free, other):
			has += ", but --link takes it"
		case sameContract(port, p.port(other)):
			same = append(same, other)
		case faces(port, p.port(other)) && !mayFit(port, p.port(other)):
			facing = append(facing, other)
		}
		lone.instead = append(lone.instead, has)
	}
	switch {
	case len(same) == 1:
		return nil
	case len(same) > 1:
		return fmt.Errorf("cannot link %s: it %s, and both %s and %s fit; a port has one partner, so leave one out",
			p.portName(end), claim(port), p.portName(same[0]), p.portName(same[1]))
	case len(facing) > 0:
		return p.mismatch(end, facing[0])
	}
	return lone
}

// mismatch is the error for two ports whose contracts differ and cannot be compared.
func (p *Plan) mismatch(first, second End) error {
	a, b := p.port(first), p.port(second)
	return fmt.Errorf("cannot link %s to %s: the first %s version %d, and the second %s version %d; a check that they fit needs the text of both",
		p.portName(first), p.portName(second), claim(a), a.Version, claim(b), b.Version)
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
