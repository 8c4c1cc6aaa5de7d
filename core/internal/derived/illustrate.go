package derived

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/diagram"
	"github.com/mpcal-link/mpcal-link/core/internal/flow"
	"github.com/mpcal-link/mpcal-link/core/internal/load"
	"github.com/mpcal-link/mpcal-link/core/internal/report"
	"github.com/mpcal-link/mpcal-link/core/internal/search"
	"github.com/mpcal-link/mpcal-link/core/internal/stock"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// mostSteps keeps a page within what a browser draws at once. A longer trace loses its start.
const mostSteps = 2000

// Illustrate adds what a page shows of a finding's trace. It comes after Explain.
func (l Loaded) Illustrate(result *report.Result, found search.Finding) {
	moves := lap(found)
	detail := &report.Detail{Skipped: max(0, len(moves)-mostSteps), Sources: l.Spec.Files}
	moves = moves[detail.Skipped:]
	for i, move := range moves {
		step := diagram.Step{State: l.Built.Show(move.State)}
		if i > 0 {
			before := moves[i-1].State
			if l.ScenesPend { // drawn where it is sent, since a forbidden one never happens
				before = move.State
			}
			step.Label, step.Scene = l.Built.Describe(move.Action), l.scene(before, move.State)
		}
		detail.Steps = append(detail.Steps, step)
	}
	if found.Attempt != nil {
		detail.Steps = append(detail.Steps, diagram.Step{Label: l.Built.Describe(*found.Attempt), State: detail.Steps[len(moves)-1].State})
	}
	detail.Diagram = diagram.Draw(l.cast(), detail.Steps)
	for _, event := range result.Events {
		if event.Breaks {
			detail.Forbid(event.Node, event.Event)
		}
	}
	result.Detail = detail
}

func (l Loaded) cast() diagram.Cast {
	cast := diagram.Cast{Spec: l.Spec.Name, Derived: l.Nodes != "", Carriers: map[string]diagram.Carrier{}}
	for variable, receiver := range l.Queues {
		cast.Carriers[variable] = diagram.Carrier{Kind: diagram.Queue, Receiver: receiver}
	}
	if len(l.Spec.Parts) == 0 {
		l.enlist(&cast, "", l.Spec)
	}
	for _, part := range l.Spec.Parts {
		l.enlist(&cast, part.Name+"!", part.Spec)
	}
	return cast
}

// enlist adds the processes of a spec's algorithm, and the stock resources that carry their messages.
func (l Loaded) enlist(cast *diagram.Cast, prefix string, spec *load.Spec) {
	if spec.Algorithm == nil || spec.Algorithm.Program.Uniprocess {
		return
	}
	nodes := l.placement(prefix)
	for _, process := range spec.Algorithm.Program.Processes {
		for _, id := range l.ids(process) {
			name := prefix + process.Source
			if process.Set {
				name += "(" + id + ")"
			}
			cast.Processes = append(cast.Processes, diagram.Process{Part: prefix, ID: id, Name: name, Node: nodes[id]})
		}
		for _, ref := range process.Refs {
			if kind, carries := carriage(ref); carries {
				cast.Carriers[prefix+ref.Var.Decl.Name] = diagram.Carrier{Kind: kind, Part: prefix}
			}
		}
	}
}

func (l Loaded) ids(process *flow.Process) (ids []string) {
	v, err := l.Built.Evaluate(process.ID, nil, nil)
	switch {
	case err != nil:
		return nil
	case !process.Set:
		return []string{v.Brief()}
	}
	for id := range value.All(v) {
		ids = append(ids, id.Brief())
	}
	return ids
}

// placement gives the node of each process of a module, by its id.
func (l Loaded) placement(prefix string) map[string]string {
	nodes := map[string]string{}
	if l.Nodes == "" {
		return nodes
	}
	if pairs, ok := l.evaluate(fmt.Sprintf(`UNION {%sAt__(n__) \X {n__} : n__ \in %s}`, prefix, l.Nodes), nil, nil); ok {
		for pair := range value.All(pairs) {
			items := value.Items(pair)
			nodes[items[0].Brief()] = items[1].String()
		}
	}
	return nodes
}

var carriers = map[stock.Kind]diagram.Kind{
	stock.FIFOLink: diagram.Inboxes, stock.LossyLink: diagram.Inboxes, stock.ReliableLink: diagram.Inboxes,
	stock.Channel: diagram.Queue, stock.Port: diagram.Port, stock.ClientRequests: diagram.Calls,
}

func carriage(ref *flow.Ref) (_ diagram.Kind, carries bool) {
	if ref.Mapping == nil || ref.Mapping.Module != stock.MacroModule {
		return 0, false
	}
	// In a module with several ports, each has a copy of the macro, named Port_variable.
	macro, _, _ := strings.Cut(ref.Mapping.Name, "_")
	for kind, carrier := range carriers {
		if traits, _ := stock.Find(kind); traits.Macro == macro && slices.Contains(traits.GlobalHoles, ref.Holes) {
			return carrier, true
		}
	}
	return 0, false
}
