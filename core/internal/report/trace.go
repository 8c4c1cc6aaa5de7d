package report

import (
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/diagram"
	"github.com/mpcal-link/mpcal-link/core/internal/search"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
)

// Step says what led to a state.
type Step struct {
	Process string `json:"process,omitempty"`
	Label   string `json:"label,omitempty"`
	Place
}

// State is one element of a trace. The first has no Step.
type State struct {
	Step
	Variables map[string]string `json:"variables"`
	changes   []string
}

// Loop is the step from a liveness trace's last state to an earlier one, or no step if the behaviour stutters.
type Loop struct {
	To int `json:"to"` // an index into the trace
	Step
	changes []string
}

// Detail is what a page shows of a trace.
type Detail struct {
	// Steps is the trace, less its first Skipped states, and then the step that closes its loop or that fails.
	Steps   []diagram.Step
	Skipped int
	diagram.Diagram
	Sources []source.File
}

// Changes describes, a line for each, the parts of a state that differ from the one before.
func Changes(before, after []search.Part) []string { return changedParts("", before, after) }

// SetTrace prints a finding's trace into the result.
func (r *Result) SetTrace(model search.Model, found search.Finding) {
	var before []search.Part
	for i, move := range found.Trace {
		variables := model.Show(move.State)
		state := State{Variables: map[string]string{}, changes: changedParts("", before, variables)}
		if i > 0 {
			state.Step = stepOf(model, move.Action)
		}
		for _, variable := range variables {
			state.Variables[variable.Name] = variable.Text
		}
		r.Trace, before = append(r.Trace, state), variables
	}
	if found.Attempt != nil {
		r.Attempt = new(stepOf(model, *found.Attempt))
	}
	if found.Verdict == search.Liveness && len(found.Trace) > 0 {
		r.Loop = &Loop{To: found.Loop}
		if found.Loop < len(found.Trace)-1 {
			r.Loop.Step = stepOf(model, found.LoopAction)
			r.Loop.changes = changedParts("", before, model.Show(found.Trace[found.Loop].State))
		}
	}
}

func stepOf(model search.Model, a search.Action) Step {
	label := model.Describe(a)
	return Step{label.Process, label.Name, Place(label.Pos)}
}

// shortValue is the length up to which a value reads better whole than as what it gained and lost.
const shortValue = 40

// changes describes how the value at path became after, going down to the parts that differ where that is shorter.
func changes(path string, before, after search.Part) []string {
	if before.Text == after.Text {
		return nil
	}
	whole := []string{path + " = " + after.Text}
	if len(before.Parts) == 0 || len(after.Parts) == 0 || isSet(before) != isSet(after) {
		return whole
	}
	if (isSet(after) || len(before.Parts) != len(after.Parts)) && len(after.Text) <= shortValue {
		return whole
	}
	var lines []string
	if isSet(after) {
		lines = append(difference(path+" gains ", after.Parts, before.Parts), difference(path+" loses ", before.Parts, after.Parts)...)
	} else {
		lines = changedParts(path, before.Parts, after.Parts)
	}
	if len(lines) == 0 || len(lines) > 1 && len(strings.Join(lines, "")) > len(whole[0]) {
		return whole
	}
	return lines
}

func isSet(value search.Part) bool { return value.Parts[0].Name == "" }

func changedParts(path string, before, after []search.Part) (lines []string) {
	old := map[string]search.Part{}
	for _, part := range before {
		old[part.Name] = part
	}
	for _, part := range after {
		lines = append(lines, changes(path+part.Name, old[part.Name], part)...)
		delete(old, part.Name)
	}
	for _, part := range before {
		if _, gone := old[part.Name]; gone {
			lines = append(lines, path+part.Name+" is gone")
		}
	}
	return lines
}

func difference(prefix string, elements, others []search.Part) (lines []string) {
	shared := map[string]bool{}
	for _, other := range others {
		shared[other.Text] = true
	}
	for _, element := range elements {
		if !shared[element.Text] {
			lines = append(lines, prefix+element.Text)
		}
	}
	return lines
}
