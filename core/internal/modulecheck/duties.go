package modulecheck

import (
	"fmt"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/config"
	"github.com/mpcal-link/mpcal-link/core/internal/contract"
	"github.com/mpcal-link/mpcal-link/core/internal/derived"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/wiring"
)

// keepsProgress is the property by which a configuration asks for all that the module's provided contracts promise in time.
const keepsProgress = "KeepsProgress"

// oblige adds what the module owes to its contracts.
func (model *Model) oblige(m *wiring.Module, world *system) error {
	module := m.Manifest.Name
	model.Ports = map[string]contract.View{}
	for _, p := range world.Ports {
		model.Ports[p.Var] = p.View
		model.Require(p.Invariant, derived.Duty{
			Breach: fmt.Sprintf("%s breaks its contract %s on port %s", module, p.Contract.Name, p.Var),
			Judge:  p.View, ByProvider: p.Provides,
			Culprits: "Breaches_" + p.Var + "__",
		})
		for _, sent := range []struct{ verb, flag string }{{"sends", "TRUE"}, {"gets", "FALSE"}} {
			words := module + " " + sent.verb
			if len(world.Ports) > 1 {
				words += " on " + p.Var
			}
			model.Scenes = append(model.Scenes, derived.Scene{Words: words,
				Which: fmt.Sprintf(`{k__ \in Heads_%s__(%s) : %[1]s'[k__[1]] # %[1]s[k__[1]]}`, p.Var, sent.flag)})
		}
	}
	model.Scenes = append(model.Scenes, derived.Scene{Words: module + " crashes", Which: `{<<n__>> : n__ \in {k__ \in SystemNodes : Crash(k__)}}`})
	if world.Generation != nil {
		model.Scenes = append(model.Scenes, derived.Scene{Words: module + " loses its data", Which: `{<<n__>> : n__ \in {k__ \in SystemNodes : Wipe(k__)}}`})
	}

	cfg := model.Config
	asked := slices.IndexFunc(cfg.Properties, func(name config.Name) bool { return name.Text == keepsProgress })
	if asked < 0 {
		return nil
	}
	switch pos := cfg.Properties[asked].Pos; {
	case !slices.ContainsFunc(world.Ports, (*port).owesProgress):
		return source.Errorf(pos, "%s is for a module that provides a contract with a Progress, and %s does not", keepsProgress, module)
	case !world.FaultsStop:
		return source.Errorf(pos, "Progress is promised only once faults stop, so %s needs FaultsStop = TRUE", keepsProgress)
	case cfg.Specification == nil || cfg.Specification.Text != "SystemSpec":
		return source.Errorf(pos, "%s is checked of the derived specification alone; state assumptions with MayStep and Scheduling", keepsProgress)
	}
	cfg.Properties = slices.Delete(slices.Clone(cfg.Properties), asked, asked+1)
	for _, p := range world.Ports {
		if p.owesProgress() {
			model.oweProgress(module, p)
		}
	}
	return nil
}

func (model *Model) oweProgress(module string, p *port) {
	breach := fmt.Sprintf("%s does not keep the Progress of %s on port %s", module, p.Contract.Name, p.Var)
	model.Promise("Receptive_"+p.Var+"__", derived.Duty{Name: keepsProgress, Pos: p.Progress.Pos(),
		Breach: breach + ": a node ends up never ready for every event that may arrive"})
	model.Promise("Progress_"+p.Var+"__", derived.Duty{Name: keepsProgress, Breach: breach})
	model.Promise("Unhindered_"+p.Var+"__", derived.Duty{Name: keepsProgress, Pos: p.Urgent.Pos(),
		Breach: breach + ": an Urgent event is held back for good, as the model's bounds wait for something that the module never does"})
}
