package report

import (
	"fmt"
	"slices"
	"strings"
)

// Event is one thing that happened at a node's port.
type Event struct {
	Node    string `json:"node"`
	What    string `json:"what"`
	Event   string `json:"event,omitempty"`
	Repeats bool   `json:"repeats,omitempty"` // it is on the loop of a liveness trace
	Breaks  bool   `json:"breaks,omitempty"`  // it is the one that the contract forbids
}

func (r *Result) writeEvents(b *strings.Builder) {
	if r.Events == nil {
		return
	}
	if r.EventsOnly {
		b.WriteString("\n")
	}
	b.WriteString("  The events:\n")
	loop := slices.IndexFunc(r.Events, func(e Event) bool { return e.Repeats })
	for i, e := range r.Events {
		if i == loop {
			b.WriteString("  and then, over and over:\n")
		}
		line := strings.TrimSpace(fmt.Sprintf("node %s: %s %s", e.Node, e.What, e.Event))
		if e.Breaks {
			line += "  <- not allowed"
		}
		fmt.Fprintf(b, "%5d  %s\n", i+1, line)
	}
	if r.Loop != nil && loop < 0 {
		b.WriteString("  and then no event, for ever\n")
	}
	b.WriteString("\n")
}
