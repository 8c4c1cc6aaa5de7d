// Package whole derives one model of a composed system, as a cross-check on checking its modules apart.
package whole

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/mpcal-link/mpcal-link/core/internal/config"
	"github.com/mpcal-link/mpcal-link/core/internal/contract"
	"github.com/mpcal-link/mpcal-link/core/internal/derived"
	"github.com/mpcal-link/mpcal-link/core/internal/load"
	"github.com/mpcal-link/mpcal-link/core/internal/modulecheck"
)

//go:embed Whole.tla.tmpl
var text string

var root = template.Must(template.New("Whole").Parse(text))

// inFlight is how many events a link holds, over all its nodes and both ways.
const inFlight = 2

// Part is a module with the model that it has alone.
type Part struct {
	Name  string
	Model *modulecheck.Model
	Spec  *load.Spec
}

// Port names one end of a link.
type Port struct{ Module, Port string }

// Link joins a port that provides to one that requires.
type Link struct{ Provider, Consumer Port }

// system, part and end are what the template knows. Their strings are TLA+.
type system struct {
	Parts    []*part
	Ends     []*end
	Close    string
	InFlight int
}

type part struct {
	Part
	Ends []*end
	// Links is the variables of its links, and Apart all that are neither those nor its own.
	Links, Apart string
}

type end struct {
	Module, Port, ID string
	Provides         bool
	Other            *end
	view             contract.View
}

// Events is the variable that lists what a step has passed through the port.
func (e *end) Events() string { return e.Module + "!" + e.Port }

// Opaque is the set of the names of the opaque arguments that this end sends.
func (e *end) Opaque() string {
	var names []string
	for _, event := range e.view.SentBy(e.Provides) {
		for _, arg := range event.Args {
			if arg.Type == "opaque" {
				names = append(names, fmt.Sprintf("%q", arg.Name))
			}
		}
	}
	return "{" + strings.Join(names, ", ") + "}"
}

func (e *end) variables() []string {
	if e.Provides {
		return []string{"to_" + e.ID}
	}
	return []string{"to_" + e.ID, "opaque_" + e.ID}
}

// New returns the model in which the parts run together. It checks their invariants, and both ends of each link.
func New(parts []Part, links []Link) (*derived.Model, error) {
	s := &system{Close: contract.CloseEvent, InFlight: inFlight}
	for _, p := range parts {
		if p.Model.Calm != "" {
			return nil, fmt.Errorf("%s: the whole system is checked for safety only, so leave out FaultsStop", p.Model.Config.Path)
		}
		s.Parts = append(s.Parts, &part{Part: p})
	}
	for _, link := range links {
		provider, err := s.addEnd(link.Provider, true)
		if err != nil {
			return nil, err
		}
		consumer, err := s.addEnd(link.Consumer, false)
		if err != nil {
			return nil, err
		}
		provider.Other, consumer.Other = consumer, provider
	}
	s.divideVariables()
	var written strings.Builder
	if err := root.Execute(&written, s); err != nil {
		return nil, err
	}
	return s.model(written.String()), nil
}

func (s *system) addEnd(port Port, provides bool) (*end, error) {
	p := s.Parts[slices.IndexFunc(s.Parts, func(p *part) bool { return p.Name == port.Module })]
	view, isPort := p.Model.Ports[port.Port]
	if !isPort {
		return nil, fmt.Errorf("--whole joins only ports, and %s of %s is a resource with a module behind it", port.Port, port.Module)
	}
	view.Name = p.Name + "!" + view.Name
	e := &end{Module: p.Name, Port: port.Port, ID: p.Name + "_" + port.Port, Provides: provides, view: view}
	p.Ends, s.Ends = append(p.Ends, e), append(s.Ends, e)
	return e, nil
}

func (s *system) divideVariables() {
	for _, p := range s.Parts {
		var links, apart []string
		for _, e := range s.Ends {
			if e.Module == p.Name || e.Other.Module == p.Name {
				links = append(links, e.variables()...)
			} else {
				apart = append(apart, e.variables()...)
			}
		}
		for _, other := range s.Parts {
			if other != p {
				apart = append(apart, other.Name+"!systemVars")
			}
		}
		p.Links, p.Apart = strings.Join(links, ", "), strings.Join(apart, ", ")
	}
}

func (s *system) model(text string) *derived.Model {
	path := s.Parts[0].Model.Config.Path
	names := derived.Names(path, "Init", "Next", "FewInFlight")
	cfg := &config.Config{Path: path, Init: &names[0], Next: &names[1], Constraints: names[2:]}
	m := &derived.Model{Root: "Whole.tla", Options: load.Options{Overlays: map[string]string{"Whole": text}},
		Config: cfg, Duties: map[string]derived.Duty{}, Nodes: "Nodes",
		Shown:  []string{"each end of each link gets only what its contract allows"},
		Bounds: []string{fmt.Sprintf("%d events in a link", inFlight)}}
	m.Parts = map[string]*config.Config{}
	for _, p := range s.Parts {
		own := p.Model.Config
		m.Options.Parts, m.Parts[p.Name] = append(m.Options.Parts, load.Part{Name: p.Name, Spec: p.Spec}), own
		cfg.Invariants = append(cfg.Invariants, p.qualified(own.Invariants)...)
		cfg.Constraints = append(cfg.Constraints, p.qualified(own.Constraints)...)
		cfg.ActionConstraints = append(cfg.ActionConstraints, p.qualified(own.ActionConstraints)...)
		cfg.Possible = append(cfg.Possible, p.qualified(own.Possible)...)
		m.Shown = append(m.Shown, "the invariants of "+p.Name)
		m.Bounds = append(m.Bounds, fmt.Sprintf("%s (%s)", p.Name, strings.Join(p.Model.Bounds, ", ")))
		m.Scenes = append(m.Scenes, derived.Scene{Words: p.Name + " crashes", Which: `{<<n__>> : n__ \in {k__ \in Nodes : Crash_` + p.Name + `(k__)}}`})
	}
	m.Queues = map[string]string{}
	for _, e := range s.Ends {
		m.Queues["to_"+e.ID] = e.Events()
		arrivals := derived.Names(path, e.Module+"!Arrivals_"+e.Port+"__", "Arrivals_"+e.ID)
		cfg.Constants = append(cfg.Constants, config.Constant{Name: arrivals[0], Replacement: &arrivals[1]})
		m.Require("Expects_"+e.ID, derived.Duty{Breach: fmt.Sprintf("%s sends what %s does not expect", e.Other.Module, e.Module),
			Culprits: "Unwelcome_" + e.ID, Judge: e.view, ByProvider: !e.Provides})
		m.Scenes = append(m.Scenes, derived.Scene{Words: e.Module + " sends",
			Which: fmt.Sprintf(`{k__ \in %s!Heads_%s__(TRUE) : (%s)'[k__[1]] # %[3]s[k__[1]]}`, e.Module, e.Port, e.Events())})
	}
	for _, p := range s.Parts {
		for name, duty := range p.Model.Duties {
			duty.Culprits, duty.Judge.Name = p.Name+"!"+duty.Culprits, p.Name+"!"+duty.Judge.Name
			m.Duties[p.Name+"!"+name] = duty
		}
	}
	return m
}

func (p *part) qualified(names []config.Name) (all []config.Name) {
	for _, name := range names {
		all = append(all, config.Name{Text: p.Name + "!" + name.Text, Pos: name.Pos})
	}
	return all
}
