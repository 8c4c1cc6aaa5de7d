package diagram

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/search"
)

// slot is where equal items wait, oldest first.
type slot struct{ variable, path, item string }

// follow draws what the step in a row sends and takes.
func (d *drawing) follow(row int, step Step, moves []move) {
	lane := d.Rows[row].Lane
	atOnce := func(from, to *Lane, text string) {
		d.Arrows = append(d.Arrows, &Arrow{From: from, To: to, Sent: row, Ended: row, Text: text, Fate: Taken})
	}
	if scene := step.Scene; scene.To != "" {
		atOnce(lane, d.other(scene.To, scene.Node), scene.Event)
	}
	for _, m := range moves {
		at := slot{m.variable, m.path, m.item.Text}
		switch kind := m.carrier.Kind; {
		case kind != Port && kind != Calls && !m.added:
			d.take(at, row, m)
		case lane == nil || kind == Port && !m.added:
		case kind == Port:
			event, partner := brief(field(m.item.Parts, ".event")), d.other(m.variable, m.key)
			if field(m.item.Parts, ".sent").Text == "TRUE" {
				atOnce(lane, partner, event)
			} else {
				atOnce(partner, lane, event)
			}
		case kind == Calls && m.added:
			atOnce(lane, d.other("clients", m.key), brief(m.item))
		case kind == Calls:
			atOnce(d.other("clients", m.key), lane, brief(m.item))
		default:
			arrow := &Arrow{From: lane, To: d.addressee(m, step.State), Sent: row, Ended: row, Text: brief(m.item), Fate: Untaken}
			if kind == guessed && arrow.To != nil && arrow.To.Name == lane.Name {
				arrow.To = nil
			}
			d.Arrows, d.waiting[at] = append(d.Arrows, arrow), append(d.waiting[at], arrow)
		}
	}
}

func (d *drawing) take(at slot, row int, m move) {
	if len(d.waiting[at]) == 0 {
		return
	}
	arrow, taker := d.waiting[at][0], d.Rows[row].Lane
	d.waiting[at], arrow.Ended = d.waiting[at][1:], row
	switch {
	case taker == nil:
		arrow.Fate = Lost
	case taker == arrow.From && m.carrier.Kind == guessed:
		arrow.To = nil // a process's own bookkeeping
	default:
		arrow.To, arrow.Fate = taker, Taken
	}
}

var addressField = regexp.MustCompile(`[\[ ](?:to|dst|m?dest|destination|receiver|recipient) \|-> ([^,\]]+)`)

// addressee is the lane that a message is meant for, or nil if nothing says.
func (d *drawing) addressee(m move, state []search.Part) *Lane {
	if m.carrier.Receiver != "" {
		return d.other(m.carrier.Receiver, m.key)
	}
	id := m.key
	if match := addressField.FindStringSubmatch(m.item.Text); match != nil && id == "" {
		id = match[1]
	}
	switch {
	case id == "":
		return nil
	case len(d.Processes) == 0 && m.key == "" && indexes(id, state):
		return d.other(id, "")
	}
	return cmp.Or(
		d.process(func(p Process) bool { return p.Part == m.carrier.Part && p.ID == id }),
		d.process(func(p Process) bool { return p.Part == m.carrier.Part && p.Node == id }))
}

// brief writes a record that has a tag as Tag(field = value), the way that reports write events.
func brief(item search.Part) string {
	for _, tag := range []string{resource.EventField, "type", "mtype", "kind", "op"} {
		name, err := strconv.Unquote(field(item.Parts, "."+tag).Text)
		if err != nil {
			continue
		}
		var args []string
		for _, part := range item.Parts {
			if part.Name != "."+tag {
				args = append(args, part.Name[1:]+" = "+part.Text)
			}
		}
		if len(args) == 0 {
			return name
		}
		return name + "(" + strings.Join(args, ", ") + ")"
	}
	return item.Text
}
