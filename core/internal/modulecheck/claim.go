package modulecheck

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/config"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/stock"
	"github.com/mpcal-link/mpcal-link/core/internal/wiring"
)

// Claim is what a module's models must do between them to vouch for it, and what they all assume.
type Claim struct {
	Needs       []Need
	Environment []string
}

// Need is something that an exhaustive search must meet. Both names are of what a model seeks.
type Need struct {
	Witness string
	Given   string // it is needed only if this was met, unless it is empty
	Pos     source.Pos
	Lack    string
}

// Lacks lists the needs that are left when the searches have met these.
func (c Claim) Lacks(met []string) (lacks []Need) {
	for _, need := range c.Needs {
		if !slices.Contains(met, need.Witness) && (need.Given == "" || slices.Contains(met, need.Given)) {
			lacks = append(lacks, need)
		}
	}
	return lacks
}

// claim says what a pass of this model shows, and what the module's other models must add.
func (model *Model) claim(m *wiring.Module, world *system) {
	for _, p := range world.Ports {
		model.claimPort(p)
	}
	for _, r := range m.Resources {
		if r.Kind == stock.Generation {
			model.Sought = append(model.Sought, "Wiped__")
			model.Claim.Needs = append(model.Claim.Needs, Need{Witness: "Wiped__", Pos: r.Pos,
				Lack: fmt.Sprintf("%s lets a node be replaced, but no chosen exhaustive model has MaxWipes above 0", r.Name)})
		}
	}
	var own []string
	for _, name := range slices.Concat(model.Config.Invariants, model.Config.Properties) {
		if _, duty := model.Duties[name.Text]; !duty && !slices.Contains(runTimeInvariants, name.Text) {
			own = append(own, name.Text)
		}
	}
	if len(own) > 0 {
		model.Shown = append(model.Shown, strings.Join(own, ", "))
	}
	if world.FaultsStop {
		model.Assumes = append(model.Assumes, "faults stop, with every node up")
		for _, p := range world.Ports {
			if !p.Provides && p.Progress != nil {
				model.Assumes = append(model.Assumes, fmt.Sprintf("the provider on %s keeps the Progress of %s", p.Var, p.Contract.Name))
			}
		}
	}
	model.Assumes = append(model.Assumes, ownAssumptions(model.Config)...)
	model.Claim.Environment = Environment(m)
}

func (model *Model) claimPort(p *port) {
	partner := "provider"
	if p.Provides {
		partner = "consumer"
	}
	model.Shown = append(model.Shown, fmt.Sprintf("on %s it sends only what %s allows, against any %s", p.Var, p.Contract.Name, partner))
	_, progress := model.Duties["Progress_"+p.Var+"__"]
	if progress {
		model.Shown = append(model.Shown, "it keeps the Progress of "+p.Contract.Name)
	}
	// A provider might stop serving after any event, so only the models of its Progress count.
	if progress || !p.owesProgress() {
		for _, w := range p.Witnesses {
			model.Sought = append(model.Sought, w.Name)
		}
	}
	need := func(witness, given, lack string) {
		model.Claim.Needs = append(model.Claim.Needs, Need{Witness: witness, Given: given, Pos: p.Pos, Lack: lack})
	}
	models, searched := "no chosen exhaustive model", p.witness("Tries", "Close")
	if p.owesProgress() {
		need(searched, "", fmt.Sprintf("%s provides %s, but %s has FaultsStop = TRUE and PROPERTY %s", p.Var, p.Contract.Name, models, keepsProgress))
		models += " of " + keepsProgress
	}
	for _, event := range p.incoming() {
		if p.Provides {
			need(p.witness("Tries", event), searched, fmt.Sprintf("%s has values for the arguments of %s on %s; see Domains in %s", models, event, p.Var, p.Contract.Name))
		}
		need(p.witness("Gets", event), p.witness("Allows", event), fmt.Sprintf("%s allows %s on %s, but it arrives in %s", p.Contract.Name, event, p.Var, models))
	}
}

// ownAssumptions lists what a configuration assumes beyond its bounds.
func ownAssumptions(cfg *config.Config) (assumed []string) {
	about := map[string]string{"MayStep": "which steps happen", "Scheduling": "fairness", "TimerMayFire": "when timers fire"}
	for _, c := range cfg.Constants {
		if topic := about[c.Name.Text]; topic != "" && c.Replacement != nil {
			assumed = append(assumed, c.Replacement.Text+", of "+topic)
		}
	}
	if cfg.Specification != nil && cfg.Specification.Text != "SystemSpec" {
		assumed = append(assumed, "the module's own specification "+cfg.Specification.Text)
	}
	if cfg.Next != nil && cfg.Next.Text != "SystemNext" {
		assumed = append(assumed, "the module's own steps "+cfg.Next.Text)
	}
	return assumed
}

// Environment lists what is assumed of the world that the module runs in.
func Environment(m *wiring.Module) []string {
	assumed := []string{"nodes fail only by crashing, and restart with what they stored"}
	if slices.ContainsFunc(m.Resources, func(r *wiring.Resource) bool { return r.Kind == stock.Generation }) {
		assumed[0] += ", or with nothing as a new generation"
	}
	var kinds []stock.Kind
	names := map[stock.Kind][]string{}
	for _, r := range m.Resources {
		switch {
		case r.Kind == stock.Port:
			assumed = append(assumed, fmt.Sprintf("the partner on %s keeps %s", r.Name, r.Contract.Name))
		case r.Kind == stock.Own:
			assumed = append(assumed, fmt.Sprintf("the module's own Go for %s does only what %s allows", r.Name, r.Settings.Macro))
		case r.Contract != nil:
			assumed = append(assumed, fmt.Sprintf("%s is carried by a provider of %s", r.Name, r.Contract.Name))
		default:
			if names[r.Kind] == nil {
				kinds = append(kinds, r.Kind)
			}
			names[r.Kind] = append(names[r.Kind], r.Name)
		}
	}
	for _, kind := range kinds {
		assumed = append(assumed, fmt.Sprintf("the stock %s keeps to its model (%s)", kind, strings.Join(names[kind], ", ")))
	}
	return assumed
}
