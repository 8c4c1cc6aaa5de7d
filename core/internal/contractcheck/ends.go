// Package contractcheck derives the two checks that need no module: of a link, and of the fit of two contracts.
//
// Each sets two copies of a contract side by side, as the parts provider and consumer of a generated module.
package contractcheck

import (
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/mpcal-link/mpcal-link/core/internal/config"
	"github.com/mpcal-link/mpcal-link/core/internal/contract"
	"github.com/mpcal-link/mpcal-link/core/internal/derived"
	"github.com/mpcal-link/mpcal-link/core/internal/load"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
)

// inFlight is the one bound of a contract's configuration that is the link's, and not the contract's.
const inFlight = "InFlight"

// End is a module, with a copy of a contract that no other End shares.
type End struct {
	Module   string
	Contract *contract.Contract
}

// end is what the templates know of an End.
type end struct {
	contract.View
	Module   string
	Provides bool
	Other    *end
	config   *config.Config
}

// Bounded is the state predicate that the end keeps true when it sends.
func (e *end) Bounded() string {
	text := "TRUE"
	for _, constraint := range e.config.Constraints {
		text += ` /\ ` + e.Name + "!" + constraint.Text
	}
	return text
}

type pair struct {
	Provider, Consumer *end
	Close              string
	linkBounds         []config.Constant
}

// Ends lists both.
func (p *pair) Ends() []*end { return []*end{p.Provider, p.Consumer} }

func newPair(provider, consumer End) (*pair, error) {
	p := &pair{
		Provider: &end{View: contract.View{Contract: provider.Contract, Name: "provider"}, Module: provider.Module, Provides: true},
		Consumer: &end{View: contract.View{Contract: consumer.Contract, Name: "consumer"}, Module: consumer.Module},
		Close:    contract.CloseEvent,
	}
	p.Provider.Other, p.Consumer.Other = p.Consumer, p.Provider
	if required := consumer.Contract; required.Model.Text == "" {
		return nil, fmt.Errorf("a link of %s cannot be checked, since there is no %s to give its constants and bounds", required.Name, required.Model.Path)
	}
	for _, e := range p.Ends() {
		var err error
		if e.config, err = readModel(e.Contract); err != nil {
			return nil, err
		}
		p.linkBounds = nil
		e.config.Constants = slices.DeleteFunc(e.config.Constants, func(c config.Constant) bool {
			ours := c.Name.Text == inFlight && e.Spec.Lookup(inFlight) == nil
			if ours {
				p.linkBounds = append(p.linkBounds, c)
			}
			return ours
		})
	}
	// Both ends must speak of the same nodes and values.
	for _, c := range p.Consumer.config.Constants {
		if c.Replacement == nil && p.Provider.Spec.Lookup(c.Name.Text) != nil {
			p.Provider.config.Constants = append(p.Provider.config.Constants, c)
		}
	}
	return p, nil
}

func readModel(c *contract.Contract) (*config.Config, error) {
	cfg, err := config.Parse(c.Model.Path, c.Model.Text)
	if err != nil {
		return nil, err
	}
	var mistakes source.Errors
	others := slices.Concat(cfg.Invariants, cfg.Properties, cfg.ActionConstraints, cfg.Postconditions, cfg.Possible)
	for _, name := range []*config.Name{cfg.Specification, cfg.Init, cfg.Next, cfg.View, cfg.Symmetry, cfg.Alias} {
		if name != nil {
			others = append(others, *name)
		}
	}
	for _, name := range others {
		mistakes.Add(name.Pos, "a contract's configuration has only CONSTANTS and CONSTRAINT, so it cannot use %s", name.Text)
	}
	for _, name := range cfg.Constraints {
		if c.Spec.Lookup(name.Text) == nil {
			mistakes.Add(name.Pos, "%s is not defined in module %s%s", name.Text, c.Name, source.Suggest(name.Text, c.Spec.Names()))
		}
	}
	return cfg, mistakes.Err()
}

// model starts a model whose root is made from a template, and which checks that each end allows what it gets.
func (p *pair) model(root *template.Template, breach func(receiver *end) string) (*derived.Model, error) {
	var text strings.Builder
	if err := root.Execute(&text, p); err != nil {
		return nil, err
	}
	path := p.Consumer.config.Path
	m := &derived.Model{
		Root:    root.Name() + ".tla",
		Options: load.Options{Overlays: map[string]string{root.Name(): text.String()}},
		Config:  &config.Config{Path: path, Specification: &derived.Names(path, "Spec")[0]},
		Duties:  map[string]derived.Duty{}, Needed: map[string]string{},
		Nodes: "Nodes", Bounds: derived.BoundsOf(p.Consumer.config), EventsOnly: true,
	}
	m.Parts = map[string]*config.Config{}
	for _, e := range p.Ends() {
		m.Options.Parts, m.Parts[e.Name] = append(m.Options.Parts, load.Part{Name: e.Name, Spec: e.Spec}), e.config
		m.Require("Keeps_"+e.Name, derived.Duty{Breach: breach(e), Culprits: "Unwelcome_" + e.Name, Judge: e.View, ByProvider: !e.Provides})
	}
	return m, nil
}

// need makes a check incomplete if its bounds never let an event be sent.
func need(m *derived.Model, witness, event string, of *end) {
	m.Sought = append(m.Sought, witness)
	m.Needed[witness] = fmt.Sprintf("%s is never sent within the bounds of %s, so nothing is shown of it", event, of.config.Path)
}
