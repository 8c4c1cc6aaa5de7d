// Package diagram reads a trace as a sequence diagram: who took each step, and what passed between them.
//
// TLA+ has no notion of a message, so an arrow is only ever what the states show: an item that one step put in a
// queue or set, and that a later step took out or that names its addressee.
package diagram

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/search"
)

// Cast is what is known of a model besides its trace.
type Cast struct {
	Spec      string // names the lane of the steps that are no process's
	Processes []Process
	Carriers  map[string]Carrier // by variable
	// Derived is set if the tool wrote the model. Then only Carriers hold messages, and arguments name no lanes.
	Derived bool
}

// Process is one process of an algorithm. Part is the "module!" before its names, in a model of several modules.
type Process struct{ Part, ID, Name, Node string }

// Step is an element of a trace. The first has only a State.
type Step struct {
	search.Label
	State []search.Part
	Scene Scene
}

// Scene is what a derived model says of a step. With a Node and no Event, it befalls that whole node.
type Scene struct {
	Node, Words, Event string
	Who, To            string // the lanes that act and, if it is handed over at once, that get the event
}

// Diagram has a row for each step.
type Diagram struct {
	Lanes  []*Lane
	Rows   []Row
	Arrows []*Arrow
	// Told names the variables whose changes the lanes and arrows tell already.
	Told []string
}

// Lane is a process, or a partner of a node's processes.
type Lane struct {
	Name, Node string
	Partner    bool
	rank       int
}

// Row places a step. One with no lane spans those of Node, or all.
type Row struct {
	Lane  *Lane
	Node  string
	Label string
	Fault bool // a crash, a wipe or a broken link
	Minor bool // the checker's own bookkeeping
}

// Fate is what became of a message.
type Fate string

// The fates.
const (
	Taken     Fate = "taken"
	Untaken   Fate = "untaken" // no step of the trace removes it
	Lost      Fate = "lost"
	Forbidden Fate = "forbidden"
)

// Arrow is a message or an event. Sent and Ended are rows, and are the same unless a later step removes it.
type Arrow struct {
	From, To    *Lane
	Sent, Ended int
	Text        string
	Fate        Fate
}

type drawing struct {
	Diagram
	Cast
	waiting map[slot][]*Arrow
}

// Draw makes the diagram of a trace.
func Draw(cast Cast, steps []Step) Diagram {
	d := &drawing{Cast: cast, waiting: map[slot][]*Arrow{}}
	d.Rows, d.Told = []Row{{Label: "initial state"}}, slices.Collect(maps.Keys(cast.Carriers))
	for _, p := range cast.Processes {
		d.Told = append(d.Told, p.Part+"pc", p.Part+"stack")
	}
	for i := 1; i < len(steps); i++ {
		moves := d.moves(steps[i-1].State, steps[i].State)
		d.Rows = append(d.Rows, d.row(steps[i], moves))
		d.follow(i, steps[i], moves)
	}
	d.Arrows = slices.DeleteFunc(d.Arrows, func(a *Arrow) bool { return a.To == nil })
	for _, a := range d.Arrows {
		a.From, a.To = d.listed(a.From), d.listed(a.To)
	}
	slices.SortStableFunc(d.Lanes, func(a, b *Lane) int {
		return cmp.Or(naturally(a.Node, b.Node), cmp.Compare(a.rank, b.rank), naturally(a.Name, b.Name))
	})
	return d.Diagram
}

// Forbid marks the latest arrow that carries an event at a node, unless an earlier one is still ahead of it in a queue.
// One that is still on its way then ends just past the last row.
func (d Diagram) Forbid(node, event string) {
	var found *Arrow
	for _, a := range d.Arrows {
		if a.Text == event && a.To.Node == node && (found == nil || found.Fate != Untaken) {
			found = a
		}
	}
	if found == nil {
		return
	}
	if found.Fate == Untaken {
		found.Ended = len(d.Rows)
	}
	found.Fate = Forbidden
}

// naturally puts n2 before n10.
func naturally(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) }

// listed returns the diagram's own copy of a lane.
func (d *drawing) listed(lane *Lane) *Lane {
	if i := slices.IndexFunc(d.Lanes, func(l *Lane) bool { return l.Name == lane.Name && l.Node == lane.Node }); i >= 0 {
		return d.Lanes[i]
	}
	d.Lanes = append(d.Lanes, lane)
	return lane
}

// process returns the lane of the first process that matches, or nil.
func (d *drawing) process(matches func(Process) bool) *Lane {
	i := slices.IndexFunc(d.Processes, matches)
	if i < 0 {
		return nil
	}
	return &Lane{Name: d.Processes[i].Name, Node: d.Processes[i].Node, rank: i}
}

func (d *drawing) other(name, node string) *Lane {
	return &Lane{Name: name, Node: node, Partner: len(d.Processes) > 0, rank: len(d.Processes)}
}

func (d *drawing) row(step Step, moves []move) Row {
	scene := step.Scene
	switch {
	case scene.Who != "":
		return Row{Lane: d.listed(d.other(scene.Who, scene.Node)), Label: strings.TrimPrefix(scene.Words, scene.Who+" ") + " " + eventName(scene.Event)}
	case scene.Node != "" && (scene.Event == "" || len(d.Processes) == 0):
		return Row{Node: scene.Node, Label: strings.TrimSpace(scene.Words + " " + scene.Event), Fault: true}
	}
	if lane := d.actor(step); lane != nil {
		return Row{Lane: d.listed(lane), Label: step.Name}
	}
	for _, m := range moves {
		if m.carrier.Kind == Port && !m.added {
			return Row{Lane: d.listed(d.other(m.variable, m.key)), Label: "checks " + eventName(brief(field(m.item.Parts, ".event"))), Minor: true}
		}
	}
	return Row{Label: step.Name, Minor: d.Derived}
}

func eventName(event string) string {
	name, _, _ := strings.Cut(event, "(")
	return name
}

// actor is nil for a step that a model takes besides those of its processes.
func (d *drawing) actor(step Step) *Lane {
	if len(d.Processes) == 0 && !d.Derived {
		if step.Process == "" && step.Self != "" && indexes(step.Self, step.State) {
			return d.other(step.Self, "")
		}
		return &Lane{Name: d.Spec, rank: -1}
	}
	if step.Process == "" {
		return nil
	}
	// A procedure's step goes by the procedure's name, and belongs to its caller.
	return cmp.Or(
		d.process(func(p Process) bool { return p.Name == step.Process }),
		d.process(func(p Process) bool { return p.ID == step.Self && strings.HasPrefix(step.Process, p.Part) }),
		d.other(step.Process, ""))
}

// indexes reports whether some variable has a part for id, which is how plain TLA+ keeps a process's state.
func indexes(id string, state []search.Part) bool {
	return slices.ContainsFunc(state, func(variable search.Part) bool {
		return slices.ContainsFunc(variable.Parts, func(p search.Part) bool { return p.Name != "" && keyOf(p) == id })
	})
}
