package contractcheck

import (
	_ "embed"
	"fmt"
	"slices"
	"text/template"

	"github.com/mpcal-link/mpcal-link/core/internal/derived"
)

//go:embed Link.tla.tmpl
var linkText string

// Link is the check that a contract holds at both ends of a link, with the queues between. The ends have the same contract.
func Link(provider, consumer End) (*derived.Model, error) { return link(linkText, provider, consumer) }

func link(text string, provider, consumer End) (*derived.Model, error) {
	p, err := newPair(provider, consumer)
	if err != nil {
		return nil, err
	}
	name := consumer.Contract.Name
	cannotLink := fmt.Sprintf("%s cannot link %s to %s", name, provider.Module, consumer.Module)
	m, err := p.model(template.Must(template.New("Link").Parse(text)), func(receiver *end) string {
		return fmt.Sprintf("%s, since what %s may send is no longer allowed when it reaches %s", cannotLink, receiver.Other.Module, receiver.Module)
	})
	if err != nil {
		return nil, err
	}
	m.Config.Constants = p.linkBounds
	m.Bounds = slices.Concat(m.Bounds, derived.BoundsOf(m.Config))
	if len(p.linkBounds) == 0 {
		m.Bounds = append(m.Bounds, inFlight+" = 2")
	}
	m.Bounds = append(m.Bounds, "one stream breaking at a time")
	m.Shown = []string{name + " holds at both ends, with queues and Close between"}
	m.Assumes = []string{"the host delivers each stream's events in order, and none after its Close"}
	if p.Consumer.LocalInit != nil {
		m.Require("LocalFollows", derived.Duty{Breach: cannotLink + ", since its Local would stop an event that it allows",
			Culprits: "Unforeseen", Judge: p.Consumer.View, Local: "local"})
		m.Shown = append(m.Shown, "Local allows all that it does")
	}
	if p.Consumer.Progress != nil {
		m.Promise("ProgressCrosses", derived.Duty{Breach: fmt.Sprintf("%s, since Progress at %s does not give Progress at %s", cannotLink, provider.Module, consumer.Module)})
		m.Shown = append(m.Shown, "the provider's Progress gives the consumer's")
	}
	m.Queues = map[string]string{}
	for _, e := range p.Ends() {
		m.Queues["to_"+e.Name] = e.Module
		m.Scenes = append(m.Scenes,
			derived.Scene{Words: e.Module + " gets", Who: e.Module, Which: fmt.Sprintf(`{c \in Heads_%s : Take_%[1]s(c[1])}`, e.Name)},
			derived.Scene{Words: e.Module + " sends", Who: e.Module, Which: fmt.Sprintf(`{c \in Nodes \X Offers_%s : Send_%[1]s(c[1], c[2])}`, e.Name)})
		for _, event := range e.SentBy(e.Provides) {
			need(m, "Delivers_"+event.Name, event.Name, e)
		}
	}
	m.Scenes = append(m.Scenes, derived.Scene{Words: "the link breaks", Which: `{<<n>> : n \in {k \in Nodes : Break(k)}}`})
	return m, nil
}
