package derived

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/diagram"
	"github.com/mpcal-link/mpcal-link/core/internal/load"
	"github.com/mpcal-link/mpcal-link/core/internal/report"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/search"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tlamodel"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Loaded is a model with what was built from it.
type Loaded struct {
	*Model
	Spec  *load.Spec
	Built *tlamodel.Model
}

// evaluate gives the value of text on the step from s to t, or false if it has none.
func (l Loaded) evaluate(text string, s, t search.State) (value.Value, bool) {
	e, err := l.Spec.Expr(text, source.Pos{File: l.Root, Line: 1, Column: 1})
	if err != nil {
		return value.Value{}, false
	}
	v, err := l.Built.Evaluate(e, s, t)
	return v, err == nil
}

// first gives the items of the first tuple in a set, or nil.
func (l Loaded) first(set string, s, t search.State) []value.Value {
	if v, ok := l.evaluate(fmt.Sprintf(`IF (%s) = {} THEN <<>> ELSE %s`, set, chosen(set)), s, t); ok {
		return value.Items(v)
	}
	return nil
}

func chosen(set string) string { return `(CHOOSE c__ \in ` + set + ` : TRUE)` }

// NodeCount is the size of the model's cluster.
func (l Loaded) NodeCount() int {
	if nodes, ok := l.evaluate(l.Nodes, nil, nil); ok && value.IsFinite(nodes) {
		return int(value.Cardinality(nodes))
	}
	return 0
}

// Explain words a finding as the breach of a duty, if it is one, and lists the events that lead to it.
func (l Loaded) Explain(result *report.Result, found search.Finding) {
	duty, owed := l.Duties[found.Property]
	if !owed || len(found.Trace) == 0 {
		return
	}
	result.Verdict, result.EventsOnly = report.Contract, l.EventsOnly
	result.Property = cmp.Or(duty.Name, result.Property)
	result.Events = l.story(found)
	pos, problem := cmp.Or(duty.Pos, found.Pos), duty.Breach
	last := found.Trace[len(found.Trace)-1].State
	if duty.Culprits != "" {
		if culprit := l.first(duty.Culprits, last, nil); culprit != nil {
			reason := duty.Reason
			if reason == "" {
				pos, reason = l.blame(duty, culprit[1], last)
			}
			problem += fmt.Sprintf(": %s at node %s %s", eventText(culprit[1]), culprit[0], reason)
			result.Events = append(result.Events, report.Event{Node: culprit[0].String(), What: "next comes", Event: eventText(culprit[1]), Breaks: true})
		}
	} else if def := l.definitionAround(pos); def != nil && duty.Pos == (source.Pos{}) {
		problem += fmt.Sprintf(": it breaks the clause %s, `%s`", def.Name, l.Spec.Quote(def.Body.Extent()))
	}
	result.Problems = []report.Note{report.At(pos, problem)}
}

func (l Loaded) story(found search.Finding) []report.Event {
	events := []report.Event{}
	moves := lap(found)
	for i := 1; i < len(moves); i++ {
		if scene := l.scene(moves[i-1].State, moves[i].State); scene.Node != "" {
			repeats := len(moves) > len(found.Trace) && i > found.Loop
			events = append(events, report.Event{Node: scene.Node, What: scene.Words, Event: scene.Event, Repeats: repeats})
		}
	}
	return events
}

// lap is the trace, with the step that closes its loop if it has one.
func lap(found search.Finding) []search.Move {
	if found.Verdict != search.Liveness || found.Loop >= len(found.Trace)-1 {
		return found.Trace
	}
	return append(slices.Clip(found.Trace), search.Move{Action: found.LoopAction, State: found.Trace[found.Loop].State})
}

// scene is zero for a step that is none of the model's scenes.
func (l Loaded) scene(s, t search.State) diagram.Scene {
	for _, scene := range l.Scenes {
		if items := l.first(scene.Which, s, t); len(items) > 0 {
			found := diagram.Scene{Node: items[0].String(), Words: scene.Words, Who: scene.Who, To: scene.To}
			if len(items) > 1 {
				found.Event = eventText(items[1])
			}
			return found
		}
	}
	return diagram.Scene{}
}

// eventName is empty if e is not the record of an event.
func eventName(e value.Value) string {
	if value.IsRecord(e) {
		if name, found := value.Lookup(e, value.Name(resource.EventField)); found && name.Kind() == value.KindString {
			return name.Text()
		}
	}
	return ""
}

func eventText(e value.Value) string {
	name := eventName(e)
	if name == "" {
		return e.String()
	}
	var args []string
	for field := range value.All(value.Domain(e)) {
		if field.Text() != resource.EventField {
			args = append(args, field.Text()+" = "+value.Apply(e, field).String())
		}
	}
	if len(args) == 0 {
		return name
	}
	return name + "(" + strings.Join(args, ", ") + ")"
}
