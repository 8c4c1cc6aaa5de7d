package derived

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/load"
	"github.com/mpcal-link/mpcal-link/core/internal/report"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/search"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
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
		problem += fmt.Sprintf(": it breaks the clause %s, `%s`", def.Name, l.quote(def.Body))
	}
	result.Problems = []report.Note{report.At(pos, problem)}
}

func (l Loaded) story(found search.Finding) []report.Event {
	events := []report.Event{}
	states := make([]search.State, len(found.Trace))
	for i, move := range found.Trace {
		states[i] = move.State
	}
	loops := found.Verdict == search.Liveness && found.Loop < len(states)-1
	if loops {
		states = append(states, states[found.Loop])
	}
	for i := 1; i < len(states); i++ {
		for _, scene := range l.Scenes {
			if items := l.first(scene.Which, states[i-1], states[i]); len(items) > 0 {
				event := report.Event{Node: items[0].String(), What: scene.Words, Repeats: loops && i > found.Loop}
				if len(items) > 1 {
					event.Event = eventText(items[1])
				}
				events = append(events, event)
				break
			}
		}
	}
	return events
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

// quote gives an expression as it is written, on one line.
func (l Loaded) quote(e tla.Expr) string {
	span := e.Extent()
	i := slices.IndexFunc(l.Spec.Files, func(f source.File) bool { return f.Path == span.Start.File })
	if i < 0 {
		return ""
	}
	return strings.Join(strings.Fields(l.Spec.Files[i].Quote(span)), " ")
}
