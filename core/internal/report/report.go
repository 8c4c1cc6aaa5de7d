// Package report holds what a check found, and writes it for people, scripts and CI.
//
// A Result is plain text and numbers, with nothing left that points into a model. So it can be cached, and the model's
// memory is free before the next one starts. Every format is written from the same Result.
package report

import (
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/search"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
)

// Contract is the verdict for a broken invariant or property that a module owes to a contract.
const Contract search.Verdict = "contract"

// Method is how a result was reached.
type Method string

// The methods.
const (
	Exhaustive Method = "exhaustive"
	Simulation Method = "simulation"
	Replay     Method = "replay"
	Coverage   Method = "coverage" // of a module, by all its chosen models
)

// Result is the outcome for one model, or for one module's coverage.
type Result struct {
	Verdict  search.Verdict `json:"verdict"`
	Property string         `json:"property,omitempty"`
	Problems []Note         `json:"problems,omitempty"` // why the verdict is not ok
	Remark   string         `json:"remark,omitempty"`   // what was shown, where the verdict alone could mislead

	Target string `json:"target,omitempty"` // the spec or module
	Config string `json:"config,omitempty"`
	Method Method `json:"method,omitempty"`

	Distinct  uint64  `json:"distinct"`
	Generated uint64  `json:"generated"`
	Depth     int     `json:"depth"`
	Queued    uint64  `json:"queued,omitempty"`
	Runs      int     `json:"runs,omitempty"`
	Seed      *uint64 `json:"seed,omitempty"`
	Seconds   float64 `json:"seconds"`
	Cached    bool    `json:"cached,omitempty"`

	// Of a module or a link: what a pass shows, how far, and what it takes on trust.
	Shown   []string `json:"shown,omitempty"`
	Bounds  []string `json:"bounds,omitempty"`
	Assumes []string `json:"assumes,omitempty"`
	Nodes   int      `json:"nodes,omitempty"`

	Warnings []Note  `json:"warnings,omitempty"`
	Trace    []State `json:"trace"`
	Loop     *Loop   `json:"loop,omitempty"`
	Attempt  *Step   `json:"attempt,omitempty"` // the step from the last state that failed
	Stuck    []Step  `json:"stuck,omitempty"`   // the steps that processes wait for ever to take

	// Events is the trace of a broken contract, as the ports saw it. If EventsOnly, the text leaves out the states.
	Events     []Event `json:"events,omitempty"`
	EventsOnly bool    `json:"-"`

	// Detail and Graph are set only if they were asked for.
	Detail *Detail `json:"-"`
	Graph  *Graph  `json:"-"`

	// Excused is set on a finished simulation that a module asks for beside models that hold.
	Excused bool `json:"-"`
}

// Note is a message about a place, or about none if File is empty.
type Note struct {
	Place
	Message string `json:"message"`
}

// Place is a source.Pos as JSON has it.
type Place struct {
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
}

// At makes a note.
func At(pos source.Pos, message string) Note { return Note{Place(pos), message} }

func (n Note) String() string {
	if n.File == "" {
		return n.Message
	}
	return source.Pos(n.Place).String() + ": " + n.Message
}

// Report is the results of one command, in order.
type Report []*Result

// severity orders verdicts, with every violation alike.
func (r *Result) severity() int {
	switch {
	case r.Excused:
		return -1
	case r.Verdict == search.OK:
		return 0
	case r.Verdict == search.Incomplete:
		return 1
	case r.Verdict == search.Error:
		return 3
	}
	return 2
}

// Worst is the first of the worst results.
func (r Report) Worst() *Result {
	return slices.MaxFunc(r, func(a, b *Result) int { return a.severity() - b.severity() })
}

// Overall is the worst result, with the figures of all of them.
func (r Report) Overall() Result {
	worst := r.Worst()
	if len(r) == 1 {
		return *worst
	}
	overall := Result{Verdict: worst.Verdict, Property: worst.Property, Problems: worst.Problems, Trace: worst.Trace, Loop: worst.Loop, Attempt: worst.Attempt,
		Stuck: worst.Stuck, Events: worst.Events}
	if worst.Verdict != search.OK {
		overall.Target, overall.Config, overall.Remark = worst.Target, worst.Config, worst.Remark
	}
	for _, result := range r {
		overall.Distinct += result.Distinct
		overall.Generated += result.Generated
		overall.Seconds += result.Seconds
		overall.Depth = max(overall.Depth, result.Depth)
	}
	return overall
}

// WriteJSON writes one object: the overall result and, if there are several, each under "results".
func (r Report) WriteJSON(w io.Writer) error {
	object := struct {
		Result
		Results []Result `json:"results,omitempty"`
	}{Result: r.Overall().withTrace()}
	if len(r) > 1 {
		for _, result := range r {
			object.Results = append(object.Results, result.withTrace())
		}
	}
	return writeJSON(w, object)
}

// withTrace makes sure that the trace is an array, never null.
func (r Result) withTrace() Result {
	if r.Trace == nil {
		r.Trace = []State{}
	}
	return r
}

func writeJSON[T any](w io.Writer, object T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(object)
}

func joinNotes(notes []Note) string {
	lines := make([]string, len(notes))
	for i, note := range notes {
		lines[i] = note.String()
	}
	return strings.Join(lines, "\n")
}
