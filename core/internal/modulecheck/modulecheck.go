// Package modulecheck puts a module in the world that it is checked in.
//
// Authors write neither crashes nor a partner. Both follow from the manifest, as a generated TLA+ module, System,
// which extends the very spec that is compiled. A module's own properties go in models/Models.tla, which extends System.
package modulecheck

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/config"
	"github.com/mpcal-link/mpcal-link/core/internal/contract"
	"github.com/mpcal-link/mpcal-link/core/internal/derived"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/stock"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
	"github.com/mpcal-link/mpcal-link/core/internal/wiring"
)

// Model is one model of a module, ready to load.
type Model struct {
	derived.Model
	Compiled []string // the archetypes that run in production
	Claim    Claim
	Ports    map[string]contract.View // by name
}

// New returns the model that cfg makes of the module in dir.
func New(dir string, cfg *config.Config, searchPath []string) (*Model, error) {
	m, err := wiring.Load(dir)
	if err != nil {
		return nil, err
	}
	if m.Spec.Name == "System" || m.Spec.Name == "Models" {
		return nil, source.Errorf(m.Manifest.Pos("spec"), "a module's check has a %s.tla of its own, so the spec needs another name", m.Spec.Name)
	}
	faultsStop, err := stopsFaults(cfg)
	if err != nil {
		return nil, err
	}
	world := describe(m, faultsStop)
	var text strings.Builder
	if err := systemTemplate.Execute(&text, world); err != nil {
		return nil, err
	}
	model := &Model{Model: derived.Model{Root: filepath.Join(dir, "models", "Models.tla"), Options: m.Options, Duties: map[string]derived.Duty{}, Nodes: "SystemNodes", Bounds: derived.BoundsOf(cfg)}}
	if _, err := os.Stat(model.Root); err != nil {
		model.Root = "System.tla"
	}
	model.Options.SearchPath = append([]string{dir}, searchPath...)
	model.Options.Overlays = map[string]string{"System": text.String()}
	if len(world.Ports) > 1 {
		if err := separatePorts(m, &model.Options); err != nil {
			return nil, err
		}
	}
	for _, instance := range m.Instances {
		model.Compiled = append(model.Compiled, instance.Archetype)
	}
	model.configure(*cfg, m, world)
	if err := model.oblige(m, world); err != nil {
		return nil, err
	}
	model.claim(m, world)
	return model, nil
}

// stopsFaults reports whether cfg sets FaultsStop, on which the text of System depends.
func stopsFaults(cfg *config.Config) (stops bool, err error) {
	for _, c := range cfg.Constants {
		if c.Name.Text != "FaultsStop" {
			continue
		}
		if stops = c.Value == value.True; !stops && c.Value != value.False {
			return false, source.Errorf(c.Name.Pos, "write FaultsStop = TRUE or FaultsStop = FALSE")
		}
	}
	return stops, nil
}

// runTimeInvariants are checked unasked, since a plugin stops if one is false.
var runTimeInvariants = []string{"LogsAreSequences", "ProceduresReturn", "MapKeysAreStrings"}

// configure turns a configuration of the spec into one of the system.
func (model *Model) configure(cfg config.Config, m *wiring.Module, world *system) {
	top := source.Pos{File: cfg.Path, Line: 1, Column: 1}
	name := func(text string) *config.Name { return &config.Name{Text: text, Pos: top} }
	if cfg.Specification == nil && cfg.Init == nil && cfg.Next == nil {
		cfg.Specification = name("Spec")
	}
	for standard, given := range map[string]**config.Name{"Spec": &cfg.Specification, "Init": &cfg.Init, "Next": &cfg.Next} {
		if *given != nil && (*given).Text == standard {
			*given = &config.Name{Text: "System" + standard, Pos: (*given).Pos}
		}
	}

	cfg.Constants = slices.Clone(cfg.Constants)
	for i, constant := range cfg.Constants {
		// The spec also sees the bounds of the macros that it uses, and those are not its own.
		decl := m.Spec.Lookup(constant.Name.Text)
		def, _ := decl.(*tla.Def)
		isStock := decl == nil || def != nil && def.Module == stock.BoundsModule
		if constant.Module == "" && slices.Contains(stock.Bounds, constant.Name.Text) && isStock {
			cfg.Constants[i].Module = stock.BoundsModule
		}
	}
	derive := func(bound, definition string) {
		cfg.Constants = append(cfg.Constants, config.Constant{Name: *name(bound), Module: stock.BoundsModule, Replacement: name(definition)})
	}
	derive("NodeOf", "NodeOf__")
	if !slices.ContainsFunc(cfg.Constants, func(c config.Constant) bool { return c.Name.Text == "LinkMayLose" && c.Module != "" }) {
		derive("LinkMayLose", "Faulty__")
	}
	cfg.Invariants = slices.Clone(cfg.Invariants)
	for i, applies := range []bool{len(world.Logs) > 0, m.Program.Stack != nil, len(world.Maps) > 0} {
		if applies {
			cfg.Invariants = append(cfg.Invariants, *name(runTimeInvariants[i]))
		}
	}
	derive("ArrivalsAt", "Arrivals__")
	if world.FaultsStop {
		model.Calm = "Calm__"
	}
	model.Config = &cfg
}
