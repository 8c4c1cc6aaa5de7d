package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/derived"
	"github.com/mpcal-link/mpcal-link/core/internal/limit"
	"github.com/mpcal-link/mpcal-link/core/internal/load"
	"github.com/mpcal-link/mpcal-link/core/internal/modulecheck"
	"github.com/mpcal-link/mpcal-link/core/internal/report"
	"github.com/mpcal-link/mpcal-link/core/internal/search"
	"github.com/mpcal-link/mpcal-link/core/internal/tlamodel"
)

// outcome is the result for one model, and what its module needs to know besides.
type outcome struct {
	Result *report.Result
	// Passed is set if the search did all that it was asked, and found nothing.
	Passed bool
	// Compiled is the labels and branches of a module's compiled archetypes, and Modelled its other labels and actions.
	Compiled, Modelled []search.Branch
	// Met is what the search looked out for, and found.
	Met []string
	// Claim is the same for all of a module's models.
	Claim modulecheck.Claim
}

// job is a model that is ready to search, unless it has an outcome already.
type job struct {
	*derived.Model
	module     *modulecheck.Model // or nil
	spec       *load.Spec
	model      *tlamodel.Model
	simulation *search.Simulation
	cacheFile  string
	cached     *outcome
	err        error

	partialDeadlock bool
}

func (c *checker) checkModel(t target, configPath string) outcome {
	return c.run(&report.Result{Target: t.path, Config: configPath}, func(j *job) error { return c.loadTarget(j, t, configPath) })
}

// run searches the model that load makes, and completes the result.
func (c *checker) run(result *report.Result, load func(*job) error) outcome {
	result.Verdict = search.Incomplete
	name := cmp.Or(result.Config, result.Target)
	if c.ctx.Err() != nil {
		result.Remark = "not started: " + context.Cause(c.ctx).Error()
		return outcome{Result: result}
	}
	start := time.Now()
	ctx, release := limit.Watch(c.ctx, c.Timeout, c.Memory)
	defer release()
	// Loading evaluates constants, which can take as long and as much as any search.
	j, finished := limit.Await(ctx, func() (j job) {
		j.err = load(&j)
		return j
	})
	switch {
	case !finished:
		c.abandon(name)
		result.Remark = context.Cause(ctx).Error() + " while the constants were being evaluated"
		return outcome{Result: result}
	case j.err != nil:
		return outcome{Result: failure(result.Target, result.Config, j.err)}
	case j.cached != nil:
		return *j.cached
	}

	graph, err := c.graph(ctx, j)
	if err != nil {
		return outcome{Result: failure(result.Target, result.Config, err)}
	}
	found := c.search(ctx, j, result, start)
	result.Seconds = time.Since(start).Round(time.Millisecond).Seconds()
	o := outcome{Result: result, Passed: found.Verdict == search.OK || found.Simulated}
	if found.Abandoned {
		c.abandon(name)
	}
	describe(result, j, found)
	result.Graph = graph
	if c.HTML && len(found.Trace) > 0 {
		j.loaded().Illustrate(result, found.Finding)
	}
	if o.Passed && c.script == nil {
		o.noteScope(j, found.Unmet)
	}
	if o.Passed && c.script == nil {
		if len(j.spec.Parts) == 0 { // parts are covered by their own checks
			o.noteCoverage(j)
		}
		slices.SortStableFunc(result.Warnings, func(a, b report.Note) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line)) })
		c.remember(j.cacheFile, o)
	}
	return o
}

// abandon ends the run, since an evaluation that cannot be stopped goes on taking time and memory.
func (c *checker) abandon(model string) {
	c.stop(fmt.Errorf("an evaluation in %s could not be stopped", model))
}

func (c *checker) search(ctx context.Context, j job, result *report.Result, start time.Time) search.Result {
	options := search.Options{Workers: c.Workers, Simulation: j.simulation}
	if c.Progress != nil {
		options.Progress = func(f search.Figures) {
			c.Progress(report.Progress(cmp.Or(result.Config, result.Target), f, time.Since(start)))
		}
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
	result.Warnings = notes(j.spec.Warnings)
	result.Describe(j.model, found)
	if len(found.Stuck) > 0 {
		result.SetStuck(j.model.Stuck(found.Finding))
	}
	if found.Property != "" {
		j.loaded().Explain(result, found.Finding)
	}
}

func (j job) loaded() derived.Loaded {
	return derived.Loaded{Model: j.Model, Spec: j.spec, Built: j.model}
}

// noteScope says what a pass means, or takes it back if the search never met something that it needs.
func (o *outcome) noteScope(j job, unmet []string) {
	for _, sought := range j.Sought {
		if !slices.Contains(unmet, sought) {
			o.Met = append(o.Met, sought)
		} else if lack := j.Needed[sought]; lack != "" {
			o.Passed, o.Result.Verdict, o.Result.Remark = false, search.Incomplete, lack
			return
		}
	}
	if j.module != nil {
		o.Claim = j.module.Claim
	}
	if j.Nodes != "" {
		o.Result.Shown, o.Result.Bounds, o.Result.Assumes, o.Result.Nodes = j.Shown, j.Bounds, j.Assumes, j.loaded().NodeCount()
	}
}
