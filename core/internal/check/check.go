// Package check takes the targets of a check to a report: it finds their models, loads each, and searches it.
//
// It is where the TLA+ front end meets the engine. Whatever goes wrong with one model becomes that model's result, so
// one run reports on them all, and a script gets the same form of answer for an error as for a pass.
package check

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/certificate"
	"github.com/mpcal-link/mpcal-link/core/internal/report"
	"github.com/mpcal-link/mpcal-link/core/internal/search"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
)

// Options are documented at core.CheckOptions, which has the same fields.
type Options struct {
	Config      string
	Models      []string
	Constants   []string
	SearchPath  []string
	Translation bool
	Whole       bool

	PartialDeadlock bool

	Workers int
	Memory  uint64
	Timeout time.Duration

	Simulate    bool
	Runs, Depth int
	Seed        uint64

	HTML, Dot bool

	Replay       string
	Cache        string
	Certificates string

	Resolve func(target string) (*Composition, error)

	Output, Log io.Writer
	Progress    func(line string)
}

// maxWorkers keeps a slip of the finger from filling the memory with workers' buffers.
const maxWorkers = 1024

type checker struct {
	Options
	ctx    context.Context
	stop   context.CancelCauseFunc
	script *search.Script
	report report.Report

	certificates certificate.Store
	issued       []*certificate.Certificate
	uncertified  bool              // some module or link earned none
	labels       map[string]string // what to call a folder in results
}

func newChecker(ctx context.Context, options Options) *checker {
	if options.Output == nil {
		options.Output = io.Discard
	}
	if options.Log == nil {
		options.Log = io.Discard
	}
	c := &checker{Options: options, certificates: certificate.Store{Folder: options.Certificates}, labels: map[string]string{}}
	if options.Progress != nil {
		c.Progress = func(line string) {
			for folder, label := range c.labels {
				line = strings.Replace(line, folder, label, 1)
			}
			options.Progress(line)
		}
	}
	c.ctx, c.stop = context.WithCancelCause(ctx)
	return c
}

// Run checks the targets in turn. The report has at least one result.
// The certificates are nil unless every module and link earned one.
func Run(ctx context.Context, options Options, names []string) (report.Report, []*certificate.Certificate) {
	c := newChecker(ctx, options)
	defer c.stop(nil)
	targets, err := c.prepare(names)
	if err != nil {
		c.publish(failure("", "", err))
	}
	for _, t := range targets {
		c.check(t)
	}
	fmt.Fprint(c.Output, c.report.Summary())
	if c.uncertified {
		return c.report, nil
	}
	return c.report, c.issued
}

func (c *checker) check(t target) {
	if t.label != "" {
		c.labels[t.path] = t.label
	}
	switch {
	case t.err != nil:
		c.publish(failure(t.path, "", t.err))
	case t.whole != nil:
		c.checkWhole(t)
	case t.link != nil:
		c.certifyLink(t)
	case t.plugin != nil:
		c.checkPlugin(t.plugin)
	case t.module:
		c.certifyModule(t)
	default:
		c.publish(c.checkModel(t, t.configs[0]).Result)
	}
}

func (c *checker) prepare(names []string) ([]target, error) {
	switch {
	case len(names) == 0:
		return nil, errors.New("nothing to check: name a .tla file, a module, a composition, or FOLDER/... for every module under FOLDER")
	case c.Workers < 0 || c.Runs < 0 || c.Depth < 0 || c.Timeout < 0:
		return nil, errors.New("--workers, --runs, --depth and --timeout cannot be negative")
	case c.Workers > maxWorkers:
		return nil, fmt.Errorf("--workers %d: there can be at most %d", c.Workers, maxWorkers)
	case c.Config != "" && len(c.Models) > 0:
		return nil, errors.New("--config and --model both choose the model; give one of them")
	case c.Replay != "" && c.Simulate:
		return nil, errors.New("--replay follows one behaviour, so it cannot go with --simulate")
	case c.PartialDeadlock && (c.Replay != "" || c.Simulate):
		return nil, errors.New("--partial-deadlock needs every state, so it cannot go with --simulate or --replay")
	case c.PartialDeadlock && c.Whole:
		return nil, errors.New("--partial-deadlock looks at one algorithm at a time, so it cannot go with --whole")
	case c.Dot && (c.Replay != "" || c.Simulate):
		return nil, errors.New("--dot draws every state, so it cannot go with --simulate or --replay")
	}
	for _, folder := range c.SearchPath {
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("--include %s: there is no such folder", folder)
		}
	}
	targets, err := c.findTargets(names)
	if err != nil {
		return nil, err
	}
	several := len(targets) > 1 || len(targets[0].configs) > 1
	if c.Dot && several {
		return nil, errors.New("--dot draws one model: name one spec or module and, for a module, one --model")
	}
	if c.Replay == "" {
		return targets, nil
	}
	if several {
		return nil, errors.New("--replay needs one model: name one target and, for a module, one --model")
	}
	script, err := report.ReadScript(c.Replay)
	if err != nil {
		return nil, err
	}
	c.script = &script
	return targets, nil
}

func (c *checker) publish(result *report.Result) {
	if label, ok := c.labels[result.Target]; ok {
		if rest, inside := strings.CutPrefix(result.Config, result.Target); inside {
			result.Config = label + rest
		}
		result.Target = label
	}
	c.report = append(c.report, result)
	if result.Verdict == search.Error {
		fmt.Fprint(c.Log, result)
	} else {
		fmt.Fprint(c.Output, result)
	}
}

func failure(target, config string, err error) *report.Result {
	return &report.Result{Verdict: search.Error, Target: target, Config: config, Problems: notes(err)}
}

// notes takes an error apart into its positions and messages.
func notes(err error) (list []report.Note) {
	var mistakes source.Errors
	switch e := err.(type) { //nolint:errorlint // a wrapper's own words must be kept, so it is not looked through
	case source.Errors:
		mistakes = e
	case *source.Error:
		mistakes = source.Errors{e}
	default:
		return []report.Note{{Message: err.Error()}}
	}
	for _, mistake := range mistakes {
		list = append(list, report.At(mistake.Pos, mistake.Message))
	}
	return list
}
