package page

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/diagram"
	"github.com/mpcal-link/mpcal-link/core/internal/report"
	"github.com/mpcal-link/mpcal-link/core/internal/search"
)

// walk is a counterexample. Lanes and frames are referred to by index.
type walk struct {
	Lanes  []lane  `json:"lanes"`
	Frames []frame `json:"frames"` // one for each step, and then one for the verdict
	Arrows []arrow `json:"arrows"`
	Loop   *loop   `json:"loop"`
}

type lane struct {
	Name    string `json:"name"`
	Node    string `json:"node"`
	Partner bool   `json:"partner"`
}

type arrow struct {
	From  int          `json:"from"`
	To    int          `json:"to"`
	Sent  int          `json:"sent"`
	Ended int          `json:"ended"`
	Text  string       `json:"text"`
	Fate  diagram.Fate `json:"fate"`
}

type loop struct {
	From int `json:"from"`
	To   int `json:"to"`
}

type frame struct {
	Number  int    `json:"number"` // as in the text trace, or 0 if it has no state of its own
	Lane    int    `json:"lane"`   // or -1, to span the lanes of Node or all
	Node    string `json:"node,omitempty"`
	Kind    string `json:"kind"` // a class of the style
	Label   string `json:"label"`
	Count   string `json:"count"`
	Heading string `json:"heading"`
	Changes string `json:"changes,omitempty"`

	File   string `json:"file,omitempty"`
	Line   int    `json:"line"`
	End    int    `json:"end"`
	Source int    `json:"source"`

	Values map[int]value `json:"values,omitempty"` // of the variables that change, by their place in the state
}

func (d *data) walk(r *report.Result) *walk {
	detail := r.Detail
	w := &walk{Lanes: []lane{}, Arrows: []arrow{}}
	for _, l := range detail.Lanes {
		w.Lanes = append(w.Lanes, lane{l.Name, l.Node, l.Partner})
	}
	for _, a := range detail.Arrows {
		w.Arrows = append(w.Arrows, arrow{slices.Index(detail.Lanes, a.From), slices.Index(detail.Lanes, a.To), a.Sent, a.Ended, a.Text, a.Fate})
	}
	for i := range detail.Steps {
		w.Frames = append(w.Frames, stepFrame(r, i))
	}
	w.conclude(r)
	for i := range w.Frames {
		w.Frames[i].Source = d.include(detail.Sources, w.Frames[i].File)
	}
	return w
}

func stepFrame(r *report.Result, i int) frame {
	detail := r.Detail
	step, row, number := detail.Steps[i], detail.Rows[i], detail.Skipped+i+1
	f := frame{
		Number: number, Lane: slices.Index(detail.Lanes, row.Lane), Node: row.Node, Label: row.Label, Heading: heading(step),
		Count: fmt.Sprintf("State %d of %d", number, len(r.Trace)), File: step.Pos.File, Line: step.Pos.Line, End: step.End,
	}
	switch {
	case i == 0:
		if detail.Skipped > 0 {
			f.Label = fmt.Sprintf("after %s that the page leaves out", report.Count(uint64(detail.Skipped), "step"))
		}
		f.Heading, f.Values = f.Label, changedValues(step.State, step.State, true)
		return f
	case row.Fault:
		f.Kind = "fault"
	case row.Minor:
		f.Kind = "minor"
	}
	before := detail.Steps[i-1].State
	f.Changes, f.Values = summary(before, step.State, detail.Told), changedValues(before, step.State, false)
	return f
}

func heading(step diagram.Step) string {
	if scene := step.Scene; scene.Node != "" {
		return strings.TrimSpace(fmt.Sprintf("node %s: %s %s", scene.Node, scene.Words, scene.Event))
	}
	return report.Step{Process: step.Process, Label: step.Name}.String()
}

func summary(before, after []search.Part, told []string) string {
	untold := func(state []search.Part) []search.Part {
		return slices.DeleteFunc(slices.Clone(state), func(variable search.Part) bool { return slices.Contains(told, variable.Name) })
	}
	return shortened(strings.Join(report.Changes(untold(before), untold(after)), ", "), 300)
}

// conclude marks the step that fails or that closes the loop, and adds the verdict.
func (w *walk) conclude(r *report.Result) {
	end := len(w.Frames) - 1
	last := &w.Frames[end]
	verdict := frame{Lane: -1, Kind: "failure", Count: "The verdict", Label: strings.TrimSuffix(string(r.Verdict)+": "+r.Property, ": ")}
	if len(r.Problems) > 0 {
		verdict.File, verdict.Line = r.Problems[0].File, r.Problems[0].Line
	}
	verdict.Heading = verdict.Label
	switch {
	case r.Attempt != nil:
		last.Number, last.Kind, last.Count = 0, "failure", "This step fails"
	case r.Loop == nil:
	case r.Loop.To == len(r.Trace)-1:
		w.Loop = &loop{From: end + 1, To: end}
		w.Frames = append(w.Frames, frame{Lane: -1, Kind: "repeat", Count: "For ever", Label: "no step, for ever",
			Heading: fmt.Sprintf("state %d lasts for ever: no fairness condition forces a step", len(r.Trace))})
	default:
		w.Loop = &loop{From: end, To: max(0, r.Loop.To-r.Detail.Skipped)}
		last.Number, last.Kind, last.Count = 0, "repeat", fmt.Sprintf("Back to state %d, and round for ever", r.Loop.To+1)
	}
	w.Frames = append(w.Frames, verdict)
}
