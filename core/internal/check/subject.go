package check

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"

	"github.com/mpcal-link/mpcal-link/core/internal/config"
	"github.com/mpcal-link/mpcal-link/core/internal/derived"
	"github.com/mpcal-link/mpcal-link/core/internal/load"
	"github.com/mpcal-link/mpcal-link/core/internal/modulecheck"
	"github.com/mpcal-link/mpcal-link/core/internal/search"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tlamodel"
)

// What a simulation does unless told.
const (
	defaultRuns  = 10_000
	defaultDepth = 200
)

// ampleMemory is the least limit at which the evaluator's caches may have their usual size.
const ampleMemory = 1 << 30

// readConfig reads a configuration, and sets the command line's constants in it.
func (c *checker) readConfig(path string) (*config.Config, source.File, error) {
	text, err := source.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s: there is no such configuration; write it, or name another with --config", path)
	}
	if err != nil {
		return nil, source.File{}, err
	}
	cfg, err := config.Parse(path, text)
	for i := 0; err == nil && i < len(c.Constants); i++ {
		err = cfg.Set(c.Constants[i])
	}
	return cfg, source.File{Path: path, Text: text}, err
}

// loadTarget makes the model of a spec or module with one configuration.
func (c *checker) loadTarget(j *job, t target, configPath string) error {
	cfg, configFile, err := c.readConfig(configPath)
	if err != nil {
		return err
	}
	if j.simulation, err = c.simulation(cfg, t.module); err != nil {
		return err
	}
	j.Model = &derived.Model{Root: t.path, Config: cfg, Options: load.Options{SearchPath: c.SearchPath, Translation: c.Translation}}
	if t.module {
		if c.Translation {
			return errors.New("--translation is not for a module, which is checked as it is compiled: from its algorithm")
		}
		// A misspelt bound would be certified as though it had been searched.
		for i, given := range cfg.Constants {
			cfg.Constants[i].Required = given.Required || !given.DeclaresModelValue()
		}
		if j.module, err = modulecheck.New(t.path, cfg, c.SearchPath); err != nil {
			return err
		}
		j.Model = &j.module.Model
	}
	if j.spec, err = load.File(j.Root, j.Options); err != nil {
		return err
	}
	if t.module && c.Cache != "" && c.script == nil && !c.Dot {
		if j.cacheFile, err = c.cacheFile(t, configFile, j); err != nil {
			return err
		}
		if j.cached = recall(j.cacheFile); j.cached != nil {
			return nil
		}
	}
	if len(j.spec.Variables) > 0 && j.Config.Specification == nil && j.Config.Init == nil {
		j.spec.Warnings.Add(source.Pos{File: configPath, Line: 1, Column: 1}, "there is no SPECIFICATION, or INIT and NEXT, so only assumptions are checked")
	}
	if j.partialDeadlock = c.PartialDeadlock && j.simulation == nil; c.PartialDeadlock && !j.partialDeadlock {
		j.spec.Warnings.Add(source.Pos{File: configPath, Line: 1, Column: 1}, "this model asks to be simulated, so partial deadlocks are not looked for")
	}
	if t.module {
		j.Settled = "Settled"
	}
	return c.build(j)
}

// load completes a job from its derived model.
func (c *checker) load(j *job) (err error) {
	if j.spec, err = load.File(j.Root, j.Options); err != nil {
		return err
	}
	return c.build(j)
}

func (c *checker) build(j *job) (err error) {
	options := tlamodel.Options{Print: c.Log, Derived: j.Derived, PartialDeadlock: j.partialDeadlock}
	if c.Memory < ampleMemory {
		options.CacheBytes = int64(c.Memory / 8)
	}
	j.model, err = tlamodel.New(j.spec, j.Config, options)
	return err
}

// simulation returns nil for an exhaustive search. The command line comes before the configuration's directive.
func (c *checker) simulation(cfg *config.Config, module bool) (*search.Simulation, error) {
	if c.script != nil || !c.Simulate && cfg.Simulate == nil {
		if !module && (c.Runs != 0 || c.Depth != 0 || c.Seed != 0) {
			return nil, errors.New("--runs, --depth and --seed are for a simulation; add --simulate")
		}
		return nil, nil
	}
	marked := cmp.Or(cfg.Simulate, &config.Simulation{})
	return &search.Simulation{
		Runs:  cmp.Or(c.Runs, marked.Runs, defaultRuns),
		Depth: cmp.Or(c.Depth, marked.Depth, defaultDepth),
		Seed:  cmp.Or(c.Seed, marked.Seed),
	}, nil
}
