// Package explore holds a module's generated Go against its spec, state by state.
//
// The Go runs on modelled resources: each read and write is answered by the resource's mapping macro, and every way
// through its choices is taken. The steps that it can take from a state must be exactly those that the checker finds
// from the spec. Crashes and partners are the checker's on both sides, and the Go must start as the spec does.
// So, by induction, the two reach the same states. The ordinary search drives this, and gives the shortest way to a difference.
package explore

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/mpcal-link/mpcal-link/core/internal/config"
	"github.com/mpcal-link/mpcal-link/core/internal/driver"
	"github.com/mpcal-link/mpcal-link/core/internal/load"
	"github.com/mpcal-link/mpcal-link/core/internal/modulecheck"
	"github.com/mpcal-link/mpcal-link/core/internal/search"
	"github.com/mpcal-link/mpcal-link/core/internal/stock"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/tlamodel"
	"github.com/mpcal-link/mpcal-link/core/internal/wiring"
)

// Code is the function configure of a generated file. With nil the spec is interpreted in its place.
type Code func(*driver.Cluster) func(*driver.Node)

// Model is a search.Model in which a difference between code and spec is an evaluation error.
type Model struct {
	*tlamodel.Model
	module *wiring.Module
	spec   *load.Spec // of the system, so its declarations are not those of module
	config *config.Config
	code   Code

	describing    sync.Mutex
	states, steps atomic.Int64
}

// New returns the model that cfg makes of the module in dir, without its properties and its own specification.
func New(dir string, cfg *config.Config, code Code) (*Model, error) {
	module, err := wiring.Load(dir)
	if err != nil {
		return nil, err
	}
	system, err := modulecheck.New(dir, cfg, nil)
	if err != nil {
		return nil, err
	}
	m := &Model{module: module, config: system.Config, code: code}
	c := m.config
	c.Invariants, c.Properties, c.Possible, c.Postconditions, c.Alias, c.CheckDeadlock = nil, nil, nil, nil, nil, false
	// A model's own specification may forbid steps, for its assumptions on timing. The code knows nothing of those.
	c.Specification, c.Init, c.Next = nil, &config.Name{Text: "SystemInit"}, &config.Name{Text: "SystemNext"}
	c.Constants = slices.DeleteFunc(slices.Clone(c.Constants), m.replacesCompiledDefinition)
	definitions, err := m.fixCompiledConstants()
	if err != nil {
		return nil, err
	}
	const root = "Explored"
	system.Options.Overlays[root] = fmt.Sprintf("---- MODULE %s ----\nEXTENDS %s\n%s====\n",
		root, strings.TrimSuffix(filepath.Base(system.Root), ".tla"), definitions)
	if m.spec, err = load.File(filepath.Join(filepath.Dir(system.Root), root+".tla"), system.Options); err != nil {
		return nil, err
	}
	m.Model, err = tlamodel.New(m.spec, c, tlamodel.Options{})
	return m, err
}

// replacesCompiledDefinition holds of a model's line that gives a definition of the spec another meaning than the Go has.
func (m *Model) replacesCompiledDefinition(line config.Constant) bool {
	def, defined := m.module.Spec.Lookup(line.Name.Text).(*tla.Def)
	_, settable := m.module.Constants[def]
	return defined && !settable && def.Module != stock.MacroModule && def.Module != stock.BoundsModule
}

// fixCompiledConstants gives the model those values of the manifest that are compiled into the Go, where no
// configuration can change them. It returns the definitions that this needs.
func (m *Model) fixCompiledConstants() (definitions string, err error) {
	for decl, constant := range m.module.Constants {
		name := decl.String()
		switch constant.Origin {
		case wiring.ModelValue:
			err = m.config.Set(name + " = " + name)
		case wiring.Operator:
			err = m.config.Set(name + " <- " + constant.Def.Name)
		case wiring.Expression:
			definitions += fmt.Sprintf("Compiled_%s__ == %s\n", name, m.module.Manifest.Constants[name].(map[string]any)["tla"])
			err = m.config.Set(fmt.Sprintf("%s <- Compiled_%[1]s__", name))
		}
		if err != nil {
			return "", err
		}
	}
	return definitions, nil
}

// Compared returns from how many states the code has been run, and how many steps it has taken.
func (m *Model) Compared() (states, steps int64) { return m.states.Load(), m.steps.Load() }

// NewWorker returns a worker with processes of its own.
func (m *Model) NewWorker() search.Worker {
	w := &worker{Worker: m.Model.NewWorker(), model: m, labels: map[search.Action]search.Label{}}
	w.Observer = w.Worker.(search.Observer)
	w.system, w.err = newSystem(m)
	return w
}

// Describe names an action. Workers call it too.
func (m *Model) Describe(a search.Action) search.Label {
	m.describing.Lock()
	defer m.describing.Unlock()
	return m.Model.Describe(a)
}
