package diagram

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/search"
)

// Kind is how a variable holds messages.
type Kind int

// The kinds. All but the first are functions whose argument is the receiver or its node.
const (
	guessed Kind = iota
	Inboxes      // a queue for each sender
	Queue        // one queue
	Port         // the events that a step has passed through a port
	Calls        // not a function, but the history of clients' calls
)

// Carrier is a variable that holds messages.
type Carrier struct {
	Kind     Kind
	Part     string // as in Process
	Receiver string // the lane that reads a Queue, if no process does
}

// move is an item that a step adds to a collection, or removes.
type move struct {
	added    bool
	item     search.Part
	variable string
	carrier  Carrier
	path     string // of the collection, within the variable
	key      string // the first argument on that path
}

func (d *drawing) moves(before, after []search.Part) (moves []move) {
	for _, variable := range after {
		carrier, known := d.Carriers[variable.Name]
		if known || !d.Derived {
			moves = move{variable: variable.Name, carrier: carrier}.within(field(before, variable.Name), variable, 0, moves)
		}
	}
	return moves
}

// within appends the moves that turn before into after, which are depth arguments into the variable.
func (m move) within(before, after search.Part, depth int, moves []move) []move {
	switch {
	case before.Text == after.Text:
		return moves
	case m.carrier.Kind == Calls && depth == 0:
		return m.calls(before, after, moves)
	case m.isCollection(before, after, depth):
		return m.difference(before.Parts, after.Parts, moves)
	}
	old := map[string]search.Part{}
	for _, part := range before.Parts {
		old[part.Name] = part
	}
	visit := func(was, is search.Part, named search.Part) {
		inner := m
		inner.path += named.Name
		if depth == 0 {
			inner.key = keyOf(named)
		}
		if copies, isBag := bagChange(was, is, named); isBag {
			m.item, m.added = search.Part{Text: keyOf(named)}, copies > 0
			moves = append(moves, m)
		} else {
			moves = inner.within(was, is, depth+1, moves)
		}
	}
	for _, part := range after.Parts {
		if was := old[part.Name]; part.Name != "" && was.Text != part.Text {
			visit(was, part, part)
		}
		delete(old, part.Name)
	}
	for _, part := range before.Parts {
		if _, gone := old[part.Name]; gone && part.Name != "" {
			visit(part, search.Part{}, part)
		}
	}
	return moves
}

// isCollection tells a set or a queue from a function. Both a queue and a function on 1..n are sequences.
func (m move) isCollection(before, after search.Part, depth int) bool {
	both := func(open string) bool {
		return (before.Text == "" || strings.HasPrefix(before.Text, open)) && (after.Text == "" || strings.HasPrefix(after.Text, open))
	}
	switch m.carrier.Kind {
	case Inboxes:
		return depth == 2
	case Queue, Port:
		return depth == 1
	}
	return both("{") || both("<<") && len(before.Parts) != len(after.Parts)
}

// difference takes items from the front of a queue where it has the choice.
func (m move) difference(before, after []search.Part, moves []move) []move {
	kept := map[string]int{}
	for _, item := range after {
		kept[item.Text]++
	}
	for _, m.item = range slices.Backward(before) {
		if kept[m.item.Text]--; kept[m.item.Text] < 0 {
			moves = append(moves, m)
		}
	}
	had := map[string]int{}
	for _, item := range before {
		had[item.Text]++
	}
	m.added = true
	for _, m.item = range after {
		if had[m.item.Text]--; had[m.item.Text] < 0 {
			moves = append(moves, m)
		}
	}
	return moves
}

// bagChange recognises a function from records to counts, and gives how the count of one changes.
func bagChange(was, is, named search.Part) (copies int, isBag bool) {
	if !strings.HasPrefix(named.Name, "[[") {
		return 0, false
	}
	for sign, text := range map[int]string{-1: was.Text, 1: is.Text} {
		n, err := strconv.Atoi(text)
		if err != nil && text != "" {
			return 0, false
		}
		copies += sign * n
	}
	return copies, copies != 0
}

// calls gives a new request as an item that is removed, since the step takes it, and a reply as one that is added.
func (m move) calls(before, after search.Part, moves []move) []move {
	for i, call := range after.Parts {
		m.key = field(call.Parts, ".node").Text
		answered := 0
		if i < len(before.Parts) {
			answered = len(field(before.Parts[i].Parts, ".replies").Parts)
		} else {
			m.item, m.added = field(call.Parts, ".body"), false
			moves = append(moves, m)
		}
		replies := field(call.Parts, ".replies").Parts
		for _, m.item = range replies[min(answered, len(replies)):] {
			m.added = true
			moves = append(moves, m)
		}
	}
	return moves
}

func field(parts []search.Part, name string) search.Part {
	if i := slices.IndexFunc(parts, func(p search.Part) bool { return p.Name == name }); i >= 0 {
		return parts[i]
	}
	return search.Part{}
}

// keyOf gives the argument that selects a part of a function, as TLA+.
func keyOf(part search.Part) string {
	if name, isField := strings.CutPrefix(part.Name, "."); isField {
		return strconv.Quote(name)
	}
	return part.Name[1 : len(part.Name)-1]
}
