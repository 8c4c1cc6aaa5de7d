package core

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/certificate"
	"github.com/mpcal-link/mpcal-link/core/internal/check"
	"github.com/mpcal-link/mpcal-link/core/internal/page"
	"github.com/mpcal-link/mpcal-link/core/internal/report"
)

// CheckOptions say what Check searches, and how. The zero value searches every model in full, silently, on every core.
type CheckOptions struct {
	Config      string   // in place of the .cfg beside a spec, or of a module's models
	Models      []string // globs that choose among a module's models, with or without .cfg
	Constants   []string // assignments such as N=3, which replace the configuration's
	SearchPath  []string // folders in which to look for TLA+ modules
	Translation bool     // take an algorithm's meaning from the TLA+ between its translation markers
	Whole       bool     // search a composition as one model, at the bounds of each module's models/whole.cfg

	PartialDeadlock bool // also look for a process that can never step again while another can; its verdict is "deadlock"

	Workers int
	Memory  uint64        // the bytes of the process's heap at which a search stops as incomplete
	Timeout time.Duration // for each model

	Simulate    bool // take random behaviours, even where the configuration does not ask for it
	Runs, Depth int  // of a simulation; zero leaves each, and Seed, to the configuration or the default
	Seed        uint64

	HTML bool // keep what WriteHTML needs to walk through each counterexample
	Dot  bool // keep the state graph of the one model, for WriteDot; a model of over 500 states is then an error

	Replay string // a file from WriteCounterexample: check that behaviour alone
	Cache  string // a folder for the passes of links and modules' models, which are then skipped while their inputs stay the same
	// Certificates is a folder for the certificate of each module and link that passes.
	Certificates string

	// Resolve, if set, is asked about each target first. It returns nil for one that is a path.
	Resolve func(target string) (*Composition, error)

	// Output is given each result as it comes. Log is given errors, and what a spec prints.
	Output, Log io.Writer
	// Progress is called with a line about a search a few times a second, and with "" when the search ends.
	Progress func(line string)
}

// Check model-checks targets, each a .tla file, a module's folder, FOLDER/... for every module under FOLDER,
// or a composition that options.Resolve knows.
// Bad input is the verdict "error", and the end of ctx is the verdict "incomplete".
func Check(ctx context.Context, options CheckOptions, targets ...string) *CheckReport {
	results, certificates := check.Run(ctx, check.Options(options), targets)
	return &CheckReport{results, certificates}
}

// CheckReport is what Check found.
type CheckReport struct {
	results      report.Report
	certificates []*certificate.Certificate
}

// Verdict is that of the worst result: "ok", "invariant", "deadlock", "liveness", "action-property", "assertion",
// "assumption", "contract", "incomplete" or "error".
func (r *CheckReport) Verdict() string { return string(r.results.Overall().Verdict) }

// Property names what the worst result violated, if that has a name.
func (r *CheckReport) Property() string { return r.results.Overall().Property }

// Distinct is the number of distinct states, over all the models.
func (r *CheckReport) Distinct() uint64 { return r.results.Overall().Distinct }

// String gives every result, with its trace, as the check command prints it.
func (r *CheckReport) String() string {
	var b strings.Builder
	for _, result := range r.results {
		b.WriteString(result.String())
	}
	return b.String() + r.results.Summary()
}

// WriteJSON writes the object that check --json prints.
func (r *CheckReport) WriteJSON(w io.Writer) error { return r.results.WriteJSON(w) }

// WriteJUnit writes JUnit XML, with a test case for each model.
func (r *CheckReport) WriteJUnit(w io.Writer) error { return r.results.WriteJUnit(w) }

// WriteHTML writes one page, which needs no other file, with every result. Counterexamples need CheckOptions.HTML.
func (r *CheckReport) WriteHTML(w io.Writer) error { return page.Write(w, r.results) }

// ErrNoGraph is WriteDot's error if CheckOptions.Dot was not set, or the check ended before the graph was whole.
var ErrNoGraph = errors.New("there is no state graph")

// WriteDot writes the state graph in Graphviz's language, with the counterexample marked.
func (r *CheckReport) WriteDot(w io.Writer) error {
	if r.results[0].Graph == nil {
		return ErrNoGraph
	}
	return r.results[0].WriteDot(w)
}

// WriteAnnotations writes a GitHub workflow command for each problem and warning.
func (r *CheckReport) WriteAnnotations(w io.Writer) error { return r.results.WriteAnnotations(w) }

// WriteCertificates writes the certificates that the check earned, in the form that Admit reads.
// It fails unless every module and link that was checked earned one.
func (r *CheckReport) WriteCertificates(w io.Writer) error {
	if len(r.certificates) == 0 {
		return errors.New("no certificates are written unless each module and link earns one: check all of a module's quick models, " +
			"with none of --config, --const, --include, --simulate, --runs, --depth, --seed, --replay, --partial-deadlock and --whole")
	}
	return certificate.Write(w, r.certificates)
}

// ErrNoCounterexample is WriteCounterexample's error when no result has a trace.
var ErrNoCounterexample = errors.New("there is no counterexample")

// WriteCounterexample writes the first trace in the form that CheckOptions.Replay reads.
func (r *CheckReport) WriteCounterexample(w io.Writer) error {
	result := r.results.Counterexample()
	if result == nil {
		return ErrNoCounterexample
	}
	return result.Save(w)
}
