package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/config"
	"github.com/mpcal-link/mpcal-link/core/internal/limit"
	"github.com/mpcal-link/mpcal-link/core/internal/load"
	"github.com/mpcal-link/mpcal-link/core/internal/report"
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

// outcome is the result for one model, and what its module needs to know besides.
type outcome struct {
	Result *report.Result
	// Passed is set if the search did all that it was asked, and found nothing.
	Passed bool
	// Compiled is the labels and branches of a module's compiled archetypes, and Modelled its other labels and actions.
	Compiled, Modelled []search.Branch
}

// job is a model that is ready to search, unless it has an outcome already.
type job struct {
	subject
	spec       *load.Spec
	model      search.Model
	simulation *search.Simulation
	cacheFile  string
	cached     *outcome
	err        error
}

func (c *checker) checkModel(t target, configPath string) outcome {
	result := &report.Result{Verdict: search.Incomplete, Target: t.path, Config: configPath}
	if c.ctx.Err() != nil {
		result.Remark = "not started: " + context.Cause(c.ctx).Error()
		return outcome{Result: result}
	}
	start := time.Now()
	ctx, release := limit.Watch(c.ctx, c.Timeout, c.Memory)
	defer release()
	// Loading evaluates constants, which can take as long and as much as any search.
	j, finished := limit.Await(ctx, func() (j job) {
		j.err = c.load(&j, t, configPath)
		return j
	})
	switch {
	case !finished:
		c.abandon(configPath)
		result.Remark = context.Cause(ctx).Error() + " while the constants were being evaluated"
		return outcome{Result: result}
	case j.err != nil:
		return outcome{Result: failure(t.path, configPath, j.err)}
	case j.cached != nil:
		return *j.cached
	}

	found := c.search(ctx, j, result, start)
	result.Seconds = time.Since(start).Round(time.Millisecond).Seconds()
	o := outcome{Result: result, Passed: found.Verdict == search.OK || found.Simulated}
	if found.Abandoned {
		c.abandon(configPath)
	}
	describe(result, j, found)
	if o.Passed && c.script == nil {
		o.noteCoverage(j, t.module)
		slices.SortStableFunc(result.Warnings, func(a, b report.Note) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
		c.remember(j.cacheFile, o)
	}
	return o
}

// abandon ends the run, since an evaluation that cannot be stopped goes on taking time and memory.
func (c *checker) abandon(configPath string) {
	c.stop(fmt.Errorf("an evaluation in %s could not be stopped", configPath))
}

func (c *checker) load(j *job, t target, configPath string) error {
	configText, err := source.Read(configPath)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: there is no such configuration; write it, or name another with --config", configPath)
	} else if err != nil {
		return err
	}
	cfg, err := config.Parse(configPath, configText)
	if err != nil {
		return err
	}
	for _, assignment := range c.Constants {
		if err := cfg.Set(assignment); err != nil {
			return err
		}
	}
	if j.simulation, err = c.simulation(cfg, t.module); err != nil {
		return err
	}
	j.subject = subject{root: t.path, config: cfg, options: load.Options{SearchPath: c.SearchPath, Translation: c.Translation}}
	if t.module {
		if c.Translation {
			return errors.New("--translation is not for a module, which is checked as it is compiled: from its algorithm")
		}
		if j.subject, err = moduleSubject(t.path, cfg, j.options); err != nil {
			return err
		}
	}
	if j.spec, err = load.File(j.root, j.options); err != nil {
		return err
	}
	if t.module && c.Cache != "" && c.script == nil {
		if j.cacheFile, err = c.cacheFile(t, source.File{Path: configPath, Text: configText}, j); err != nil {
			return err
		}
		if j.cached = recall(j.cacheFile); j.cached != nil {
			return nil
		}
	}
	options := tlamodel.Options{Print: c.Log}
	if c.Memory < ampleMemory {
		options.CacheBytes = int64(c.Memory / 8)
	}
	if j.model, err = tlamodel.New(j.spec, j.config, options); err != nil {
		return err
	}
	if len(j.spec.Variables) > 0 && j.config.Specification == nil && j.config.Init == nil {
		j.spec.Warnings.Add(source.Pos{File: configPath, Line: 1, Column: 1}, "there is no SPECIFICATION, or INIT and NEXT, so only assumptions are checked")
	}
	return nil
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

func (c *checker) search(ctx context.Context, j job, result *report.Result, start time.Time) search.Result {
	options := search.Options{Workers: c.Workers, Simulation: j.simulation}
	if c.Progress != nil {
		options.Progress = func(f search.Figures) { c.Progress(report.Progress(result.Config, f, time.Since(start))) }
		defer c.Progress("")
	}
	if c.script == nil {
		result.Method = report.Exhaustive
		if j.simulation != nil {
			result.Method, result.Seed = report.Simulation, &j.simulation.Seed
		}
		return search.Run(ctx, j.model, options)
	}
	result.Method = report.Replay
	found, followed := search.Replay(ctx, j.model, *c.script, options)
	if found.Verdict == search.OK {
		result.Remark = "the saved behaviour breaks nothing now; no other was checked"
		if followed < len(c.script.States) {
			result.Remark = fmt.Sprintf("the model no longer takes the saved step to state %d; no other behaviour was checked", followed+1)
		}
	}
	return found
}

// describe puts a search's result in words.
func describe(result *report.Result, j job, found search.Result) {
	result.Verdict, result.Property = found.Verdict, found.Property
	result.Distinct, result.Generated, result.Depth = found.Distinct, found.Generated, found.Depth
	result.Queued, result.Runs = found.Queued, found.Runs
	result.Warnings = notes(j.spec.Warnings)
	for _, warning := range found.Warnings {
		result.Warnings = append(result.Warnings, report.At(warning.Pos, warning.Message))
	}
	result.SetTrace(j.model, found.Finding)

	var problem string
	switch found.Verdict {
	case search.OK:
		return
	case search.Incomplete:
		result.Remark = found.Message
		return
	case search.Error, search.Assertion:
		result.Problems = []report.Note{report.At(found.Pos, found.Message)}
		return
	case search.Deadlock:
		problem = "deadlock: no step can be taken from the last state"
		if n := len(result.Trace); n > 0 && result.Trace[n-1].Variables["pc"] != "" {
			problem += ", where pc = " + result.Trace[n-1].Variables["pc"]
		}
	case search.Assumption:
		problem = "this assumption is false"
		if found.Afterwards {
			problem = "postcondition " + found.Property + " is false"
		} else if found.Unwitnessed {
			problem = found.Property + " should be possible, but is never true"
		} else if found.Property != "" {
			problem = "assumption " + found.Property + " is false"
		}
	case search.Invariant:
		problem = "invariant " + found.Property + " is violated"
	case search.ActionProperty:
		problem = "the last step violates " + found.Property
	case search.Liveness:
		problem = "temporal property " + found.Property + " is violated"
	}
	if slices.Contains(j.contract, found.Property) {
		result.Verdict, problem = report.Contract, "the module breaks its contract: "+problem
	}
	if found.Message != "" {
		problem += "; " + found.Message
	}
	result.Problems = []report.Note{report.At(found.Pos, problem)}
}
