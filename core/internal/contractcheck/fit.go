package contractcheck

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/mpcal-link/mpcal-link/core/internal/contract"
	"github.com/mpcal-link/mpcal-link/core/internal/derived"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
)

//go:embed Fit.tla.tmpl
var fitText string

var fitTemplate = template.Must(template.New("Fit").Parse(fitText))

// Fit is the check that the provider's contract can stand in for the consumer's.
func Fit(provider, consumer End) (*derived.Model, error) {
	p, err := newPair(provider, consumer)
	if err != nil {
		return nil, err
	}
	m, err := p.model(fitTemplate, func(receiver *end) string {
		return fmt.Sprintf("%s, since %s may send what %s's contract forbids", misfit(provider, consumer), receiver.Other.Module, receiver.Module)
	})
	if err != nil {
		return nil, err
	}
	m.Shown = []string{fmt.Sprintf("%s and %s each allow all that the other end may send", provider.Contract.Name, consumer.Contract.Name)}
	if p.Consumer.Progress != nil {
		m.Promise("ProgressFits", derived.Duty{Breach: misfit(provider, consumer) + ", since it promises less Progress"})
		m.Shown = append(m.Shown, "the provided Progress gives the required one")
	}
	for _, e := range p.Ends() {
		m.Require("Covers_"+e.Name, derived.Duty{
			Breach:   fmt.Sprintf("%s, since %s may send what no check of %s has tried", misfit(provider, consumer), e.Other.Module, e.Module),
			Culprits: "Untried_" + e.Name, Pos: e.Definition("Domains").Pos(), Reason: "is outside these Domains",
		})
		for _, event := range e.SentBy(e.Provides) {
			need(m, "Delivers_"+e.Name+"_"+event.Name, event.Name, e)
		}
	}
	m.ScenesPend = true
	m.Scenes = []derived.Scene{
		{Words: "the link sends", Which: `{c \in from_consumer : c[2] = Close}`},
		{Words: consumer.Module + " sends", Which: "from_consumer", Who: consumer.Module, To: provider.Module},
		{Words: provider.Module + " sends", Which: "from_provider", Who: provider.Module, To: consumer.Module},
	}
	return m, nil
}

func misfit(provider, consumer End) string {
	return fmt.Sprintf("%s, which %s provides, does not fit %s, which %s requires", provider.Contract.Name, provider.Module, consumer.Contract.Name, consumer.Module)
}

// Misshapen returns the events that both contracts have, but in different forms. Arguments cross the wire by position.
func Misshapen(provider, consumer End) (mistakes source.Errors) {
	for _, provided := range provider.Contract.Events {
		for _, required := range consumer.Contract.Events {
			if provided.Name == required.Name && (provided.ByProvider != required.ByProvider || !slices.Equal(provided.Args, required.Args)) {
				mistakes.Add(provider.Contract.Definition(provided.Name).Pos(), "%s: it has %s, where %s is required",
					misfit(provider, consumer), form(provided), form(required))
			}
		}
	}
	if len(mistakes) > 0 && provider.Contract.Name != consumer.Contract.Name {
		// Forms that differ are seldom the whole reason, so each contract also says what it is for.
		for _, c := range []*contract.Contract{provider.Contract, consumer.Contract} {
			if purpose := c.Purpose(); purpose != "" {
				mistakes.Add(source.Pos{File: c.Spec.Files[0].Path, Line: 2, Column: 1}, "%s says: %s", c.Name, purpose)
			}
		}
	}
	return mistakes
}

func form(event resource.Event) string {
	var args []string
	for _, arg := range event.Args {
		args = append(args, arg.Name+": "+arg.Type)
	}
	sender := "consumer"
	if event.ByProvider {
		sender = "provider"
	}
	return fmt.Sprintf("%s(%s) from the %s", event.Name, strings.Join(args, ", "), sender)
}
