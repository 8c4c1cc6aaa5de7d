package plan

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/proto/contracts"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// maxTries bounds the search for a wiring, since n ports that are alike can be paired in n! ways.
const maxTries = 200_000

func sameContract(a, b *pluginv1.Port) bool {
	return a.Contract == b.Contract && a.Version == b.Version
}

// mayFit reports whether two ports have one contract, or two whose texts a fit check can compare.
func mayFit(a, b *pluginv1.Port) bool { return sameContract(a, b) || hasText(a) && hasText(b) }

func hasText(port *pluginv1.Port) bool {
	_, err := fs.Stat(contracts.Files(), port.Contract+".tla")
	return len(port.Files) > 0 || err == nil
}

// complete adds to links the one way to pair the other ports that has no cycle, among the ways
// that join the fewest ports of different contracts.
func (p *Plan) complete(links []Link) ([]Link, error) {
	free := func(provides bool) []End {
		return p.ends(func(end End) bool { return p.port(end).Provides == provides && !linked(links, end) })
	}
	m := matcher{Plan: p, providers: free(true)}
	consumers := free(false)
	for differing := 0; differing <= len(consumers) && len(consumers) == len(m.providers); differing++ {
		switch m.pair(links, consumers, differing); {
		case len(m.found) > 1:
			return nil, p.ambiguous(m.found[0], m.found[1])
		case m.tries > maxTries:
			return nil, fmt.Errorf("the ports of %s can be paired in too many ways to try; name the links with --link", p.Name())
		case len(m.found) == 1:
			return m.found[0], nil
		case m.cycle != nil:
			return nil, fmt.Errorf("the modules of %s require each other in a cycle (%s); leave one out, or break it with --link and a module that only provides",
				p.Name(), strings.Join(p.linkNames(m.cycle), ", "))
		}
	}
	return nil, p.explain(slices.Concat(consumers, m.providers))
}

func linked(links []Link, end End) bool {
	return slices.ContainsFunc(links, func(link Link) bool { return link.Provider == end || link.Consumer == end })
}

type matcher struct {
	*Plan
	providers []End
	tries     int
	found     [][]Link // two are enough to show an ambiguity
	cycle     []Link   // of a wiring that had no other fault
}

// pair tries each way to give the consumers a provider, with at most so many links between different contracts.
func (m *matcher) pair(links []Link, consumers []End, differing int) {
	if m.tries++; differing < 0 || len(m.found) > 1 || m.tries > maxTries {
		return
	}
	if len(consumers) == 0 {
		if cycle := m.findCycle(links); cycle != nil {
			m.cycle = cycle
		} else {
			m.found = append(m.found, links)
		}
		return
	}
	consumer := consumers[0]
	for _, provider := range m.providers {
		if provider.Module == consumer.Module || linked(links, provider) {
			continue
		}
		more := append(slices.Clip(links), Link{provider, consumer})
		if a, b := m.port(provider), m.port(consumer); sameContract(a, b) {
			m.pair(more, consumers[1:], differing)
		} else if mayFit(a, b) {
			m.pair(more, consumers[1:], differing-1)
		}
	}
}

// ambiguous names the first choice in which two wirings differ.
func (p *Plan) ambiguous(one, other []Link) error {
	i := 0
	for one[i] == other[i] {
		i++
	}
	return fmt.Errorf("%s can be wired in more than one way; choose with --link %s or --link %s", p.Name(), p.LinkName(one[i]), p.LinkName(other[i]))
}
