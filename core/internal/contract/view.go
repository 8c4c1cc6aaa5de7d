package contract

import (
	"fmt"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
)

// View is one copy of a contract's state in a derived model, whose names are Name!X. Its methods write TLA+.
type View struct {
	*Contract
	Name string
}

// CloseEvent is Close as a record.
const CloseEvent = `[event |-> "` + plug.Close + `"]`

// SentBy lists the events of one end.
func (c *Contract) SentBy(provider bool) (events []resource.Event) {
	for _, event := range c.Events {
		if event.ByProvider == provider {
			events = append(events, event)
		}
	}
	return events
}

// Action applies the action of an event to a node and to the record e.
func (v View) Action(event resource.Event, node, e string) string {
	args := []string{node}
	for _, arg := range event.Args {
		args = append(args, e+"."+arg.Name)
	}
	return fmt.Sprintf("%s!%s(%s)", v.Name, event.Name, strings.Join(args, ", "))
}

// Happens is the action of the record e, which may be Close or any event. It is false of any other name.
func (v View) Happens(node, e string) string {
	var arms []string
	for _, event := range append([]resource.Event{{Name: plug.Close}}, v.Events...) {
		arms = append(arms, fmt.Sprintf("%s.event = %q -> %s", e, event.Name, v.Action(event, node, e)))
	}
	return "\n    CASE " + strings.Join(arms, "\n      [] ") + "\n      [] OTHER -> FALSE"
}

// Offers is the set of records that a model tries as the events of one end.
func (v View) Offers(provider bool) string {
	text := "{}"
	for _, event := range v.SentBy(provider) {
		text += fmt.Sprintf("\n    \\cup [event : {%q}", event.Name)
		for _, arg := range event.Args {
			text += fmt.Sprintf(", %s : %s!Domains.%[1]s", arg.Name, v.Name)
		}
		text += "]"
	}
	return text
}

// Tried says that the record e, if it is an event of one end, has arguments within Domains.
// Opaque ones and blobs are left out, since any value stands for all.
func (v View) Tried(provider bool, e string) string {
	text := "\n    /\\ TRUE"
	for _, event := range v.SentBy(provider) {
		for _, arg := range event.Args {
			if arg.Type == "integer" || arg.Type == "value" {
				text += fmt.Sprintf("\n    /\\ %s.event = %q => %[1]s.%[3]s \\in %[4]s!Domains.%[3]s", e, event.Name, arg.Name, v.Name)
			}
		}
	}
	return text
}

// WellFormed says that e is an event of one end, with the right fields.
func (v View) WellFormed(provider bool, e string) string {
	text := "\n    \\/ FALSE"
	for _, event := range v.SentBy(provider) {
		fields, typed := `"event"`, ""
		for _, arg := range event.Args {
			if fields += fmt.Sprintf(", %q", arg.Name); arg.Type == "integer" {
				typed += fmt.Sprintf(` /\ %s.%s \in Int`, e, arg.Name)
			}
		}
		text += fmt.Sprintf("\n    \\/ %s.event = %q /\\ DOMAIN %[1]s = {%[3]s}%s", e, event.Name, fields, typed)
	}
	return text
}

// Vars is the tuple of the view's variables.
func (v View) Vars() string {
	var names []string
	for _, variable := range v.Spec.Variables {
		names = append(names, v.Name+"!"+variable.Name)
	}
	return "<<" + strings.Join(names, ", ") + ">>"
}
