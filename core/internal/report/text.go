package report

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"

	"github.com/mpcal-link/mpcal-link/core/internal/search"
)

// String gives the warnings, the problems, the trace, and last a line with the verdict.
func (r *Result) String() string {
	var b strings.Builder
	r.writeWarnings(&b)
	for _, problem := range r.Problems {
		fmt.Fprintln(&b, problem)
	}
	if !r.EventsOnly {
		r.writeTrace(&b)
	}
	r.writeEvents(&b)
	fmt.Fprintln(&b, r.summary())
	r.writeScope(&b)
	return printable(b.String())
}

// Caveats gives the warnings, and what a pass means.
func (r *Result) Caveats() string {
	var b strings.Builder
	r.writeWarnings(&b)
	r.writeScope(&b)
	return b.String()
}

func (r *Result) writeWarnings(b *strings.Builder) {
	for _, warning := range r.Warnings {
		fmt.Fprintln(b, Note{warning.Place, "warning: " + warning.Message})
	}
}

// writeScope says what a pass means.
func (r *Result) writeScope(b *strings.Builder) {
	if len(r.Shown) > 0 {
		fmt.Fprintf(b, "    shown:   %s\n", strings.Join(r.Shown, "; "))
	}
	if len(r.Bounds) > 0 {
		fmt.Fprintf(b, "    only at: %s\n", strings.Join(r.Bounds, ", "))
	}
	for _, assumption := range r.Assumes {
		fmt.Fprintf(b, "    assumes: %s\n", assumption)
	}
}

func (r *Result) writeTrace(b *strings.Builder) {
	if len(r.Trace) == 0 {
		return
	}
	width := len(strconv.Itoa(len(r.Trace))) + 2
	entry := func(number, heading string, changes []string) {
		fmt.Fprintf(b, "%*s  %s\n", width, number, heading)
		for _, change := range changes {
			fmt.Fprintf(b, "%*s    %s\n", width, "", change)
		}
	}
	b.WriteString("\n")
	for i, state := range r.Trace {
		heading := state.String()
		if i == 0 {
			heading = "initial state"
		}
		if r.Loop != nil && r.Loop.To == i && i < len(r.Trace)-1 {
			heading += "  <- the loop starts here"
		}
		entry(strconv.Itoa(i+1), heading, state.changes)
	}
	switch {
	case r.Attempt != nil:
		entry("", r.Attempt.String()+"  <- this step fails", nil)
	case r.Loop == nil:
	case r.Loop.To == len(r.Trace)-1:
		entry("", fmt.Sprintf("state %d then lasts for ever: no fairness condition forces a step", len(r.Trace)), nil)
	default:
		entry("", fmt.Sprintf("%s  -> back to state %d, and round for ever", r.Loop.Step, r.Loop.To+1), r.Loop.changes)
	}
	b.WriteString("\n")
}

func (s Step) String() string {
	text := cmp.Or(s.Label, "step")
	if s.Process != "" {
		text = s.Process + ": " + text
	}
	if s.File != "" {
		text += fmt.Sprintf("  %s:%d", s.File, s.Line)
	}
	return text
}

// Name is what a result is listed as.
func (r *Result) Name() string {
	if r.Method == Coverage {
		return "coverage of " + r.Target
	}
	return cmp.Or(r.Config, r.Target, "check")
}

// Figures says how far the search went.
func (r *Result) Figures() string {
	var facts []string
	switch r.Method {
	case Exhaustive:
		facts = append(facts, Count(r.Distinct, "distinct state"), comma(r.Generated)+" generated", fmt.Sprint("depth ", r.Depth))
		if r.Verdict == search.Incomplete {
			facts = append(facts, comma(r.Queued)+" left to explore")
		}
	case Simulation:
		facts = append(facts, Count(uint64(r.Runs), "run"), Count(r.Generated, "state")+" generated", fmt.Sprint("seed ", *r.Seed))
	}
	if r.Cached {
		facts = append(facts, "unchanged since it was checked")
	} else if len(facts) > 0 {
		facts = append(facts, fmt.Sprintf("%.1f s", r.Seconds))
	}
	return strings.Join(facts, ", ")
}

func (r *Result) summary() string {
	line := r.Name() + ": " + string(r.Verdict)
	if r.Remark != "" {
		line += ": " + r.Remark
	}
	if figures := r.Figures(); figures != "" {
		line += " (" + figures + ")"
	}
	return line
}

// Summary counts the results by kind. It is empty if there is only one.
func (r Report) Summary() string {
	if len(r) < 2 {
		return ""
	}
	counts := map[int]int{}
	for _, result := range r {
		counts[result.severity()]++
	}
	var facts []string
	for i, kind := range []string{"only simulated", "passed", "incomplete", "violated", "in error"} {
		if n := counts[i-1]; n > 0 {
			facts = append(facts, fmt.Sprint(n, " ", kind))
		}
	}
	return fmt.Sprintf("%s: of %d checks, %s\n", r.Overall().Verdict, len(r), strings.Join(facts, ", "))
}

// Progress is a line about a search that is under way.
func Progress(name string, f search.Figures, elapsed time.Duration) string {
	doing := fmt.Sprintf("%s distinct, %s/s, %s queued, depth %d", comma(f.Distinct), comma(uint64(float64(f.Distinct)/elapsed.Seconds())), comma(f.Queued), f.Depth)
	switch {
	case f.InLiveness:
		doing = "checking liveness over " + Count(f.Distinct, "state")
	case f.Runs > 0:
		doing = Count(uint64(f.Runs), "run") + ", " + Count(f.Generated, "state") + " generated"
	}
	return printable(fmt.Sprintf("%s  %s  %s", elapsed.Truncate(time.Second), doing, name))
}

// Count writes a number and a noun that takes a plain s.
func Count(n uint64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return comma(n) + " " + noun
}

func comma(n uint64) string { return humanize.Comma(int64(n)) }

// printable keeps a spec's text from driving the terminal.
func printable(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsControl(c) && c != '\n' && c != '\t' {
			return unicode.ReplacementChar
		}
		return c
	}, text)
}
