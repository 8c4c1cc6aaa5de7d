package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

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

// LinkName gives one link as --link takes it.
func (p *Plan) LinkName(link Link) string {
	return p.portName(link.Provider) + "=" + p.portName(link.Consumer)
}

func (p *Plan) linkNames(links []Link) (names []string) {
	for _, link := range links {
		names = append(names, p.LinkName(link))
	}
	slices.Sort(names)
	return names
}

// LinkNames gives each link as --link takes it. It is the same however the composition was spelled.
func (p *Plan) LinkNames() []string { return p.linkNames(p.Links) }

// wire gives each port its one partner, and orders the modules so that providers come first.
func (p *Plan) wire(named []string) error {
	slices.SortFunc(p.Modules, func(a, b Module) int { return strings.Compare(a.Name(), b.Name()) })
	links, err := p.parseLinks(named)
	if err == nil {
		links, err = p.complete(links)
	}
	if err != nil {
		return err
	}
	order, unordered := p.order(links), slices.Clone(p.Modules)
	for place, m := range order {
		p.Modules[place] = unordered[m]
	}
	for _, link := range links {
		link.Provider.Module, link.Consumer.Module = slices.Index(order, link.Provider.Module), slices.Index(order, link.Consumer.Module)
		p.Links = append(p.Links, link)
	}
	slices.SortFunc(p.Links, func(a, b Link) int {
		return cmp.Or(a.Provider.Module-b.Provider.Module, a.Provider.Port-b.Provider.Port)
	})
	return nil
}

// order lists the modules with providers first. It leaves out those that wait on a cycle.
func (p *Plan) order(links []Link) (order []int) {
	for m := 0; m < len(p.Modules); m++ {
		waits := func(link Link) bool {
			return link.Consumer.Module == m && !slices.Contains(order, link.Provider.Module)
		}
		if !slices.Contains(order, m) && !slices.ContainsFunc(links, waits) {
			order, m = append(order, m), -1
		}
	}
	return order
}

// findCycle returns links that lead from a module back to it, if there are such.
func (p *Plan) findCycle(links []Link) (path []Link) {
	order := p.order(links)
	waiting := slices.DeleteFunc(slices.Clone(links), func(link Link) bool { return slices.Contains(order, link.Provider.Module) })
	if len(waiting) == 0 {
		return nil
	}
	for m := waiting[0].Consumer.Module; ; m = path[len(path)-1].Provider.Module {
		into := func(link Link) bool { return link.Consumer.Module == m }
		if start := slices.IndexFunc(path, into); start >= 0 {
			return path[start:]
		}
		path = append(path, waiting[slices.IndexFunc(waiting, into)])
	}
}

// parseLinks reads the links that the user named.
func (p *Plan) parseLinks(named []string) (links []Link, err error) {
	for _, text := range named {
		link, err := p.parseLink(text, links)
		if err != nil {
			return nil, fmt.Errorf("--link %s: %w", text, err)
		}
		if !slices.Contains(links, link) {
			links = append(links, link)
		}
	}
	return links, nil
}

func (p *Plan) parseLink(text string, earlier []Link) (Link, error) {
	names := strings.Split(text, "=")
	if len(names) != 2 {
		return Link{}, fmt.Errorf("want module.port=module.port; %s", p.listPorts())
	}
	var ends []End
	for _, name := range names {
		found := p.ends(func(end End) bool { return p.portName(end) == strings.TrimSpace(name) })
		if len(found) == 0 {
			return Link{}, fmt.Errorf("there is no port %q; %s", name, p.listPorts())
		}
		ends = append(ends, found[0])
	}
	link := Link{Provider: ends[0], Consumer: ends[1]}
	if !p.port(link.Provider).Provides {
		link = Link{Provider: ends[1], Consumer: ends[0]}
	}
	switch provider, consumer := p.port(link.Provider), p.port(link.Consumer); {
	case provider.Provides == consumer.Provides:
		return link, fmt.Errorf("the first %s and the second %s; one must provide and the other require", claim(p.port(ends[0])), claim(p.port(ends[1])))
	case link.Provider.Module == link.Consumer.Module:
		return link, fmt.Errorf("both are ports of %s, and a link joins two modules", p.Modules[link.Provider.Module].Name())
	case !mayFit(provider, consumer):
		return link, p.mismatch(link.Consumer, link.Provider)
	}
	for _, other := range earlier {
		if other != link && (other.Provider == link.Provider || other.Consumer == link.Consumer) {
			return link, fmt.Errorf("a port has one partner, and there is --link %s too", p.LinkName(other))
		}
	}
	return link, nil
}

func (p *Plan) listPorts() string {
	var names []string
	for _, end := range p.ends(func(End) bool { return true }) {
		names = append(names, p.portName(end))
	}
	if len(names) == 0 {
		return p.Name() + " has no ports"
	}
	return "the ports are " + strings.Join(names, ", ")
}
