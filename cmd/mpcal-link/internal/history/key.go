package history

import (
	"fmt"
	"html"
	"slices"
	"strings"
	"time"

	"github.com/anishathalye/porcupine"
)

// A key is left at any of these. Each write that got no answer, and each call at the same time, may double the search.
const (
	maxCalls      = 256
	maxUnanswered = 3
	maxUnderWay   = 10
)

// checkLimit is for one key, which takes about a millisecond.
var checkLimit = time.Minute

func keyName(number int) string { return fmt.Sprintf("register/%09d", number) }

type key struct {
	number, group int
	name          string
	initial       register
	events        []event // in the order of their answers

	underWay, unanswered int
}

func (k *key) add(e event) {
	if e.known || e.verb != read {
		k.events = append(k.events, e)
	}
	if !e.known && e.verb != read {
		k.unanswered++
	}
}

func (k *key) full() bool {
	return len(k.events) >= maxCalls || k.unanswered >= maxUnanswered || k.underWay >= maxUnderWay
}

func (k *key) model() porcupine.Model {
	return porcupine.Model{
		Init: func() any { return k.initial },
		Step: func(state, input, _ any) (bool, any) {
			before, e := state.(register), input.(*event)
			after := e.applyTo(before)
			return !e.known || e.found == before && e.changed == (after != before), after
		},
		// Porcupine's page takes these for HTML, and the values come from the store.
		DescribeOperation: func(input, _ any) string {
			e := input.(*event)
			return plain(fmt.Sprintf("node %d: %s", e.node+1, e.brief()))
		},
		DescribeState: func(state any) string { return plain(state.(register).String()) },
	}
}

func plain(text string) string { return html.EscapeString(strings.ReplaceAll(text, `"`, "")) }

// check returns nil if the key's history is linearizable.
func (k *key) check() *Finding {
	var end time.Duration
	for _, e := range k.events {
		end = max(end, e.answered+1)
	}
	operations := make([]porcupine.Operation, len(k.events))
	for i := range k.events {
		e := &k.events[i]
		operations[i] = porcupine.Operation{Input: e, Call: int64(e.sent), Return: int64(e.answered)}
		if !e.known {
			operations[i].Return = int64(end) // it may take effect at any time, or after all else
		}
	}
	switch porcupine.CheckOperationsTimeout(k.model(), operations, checkLimit) {
	case porcupine.Ok:
		return nil
	case porcupine.Unknown:
		return &Finding{Verdict: Incomplete, Message: fmt.Sprintf("the checker could not decide the %d calls on %s within %v", len(k.events), k.name, checkLimit)}
	}
	assignRows(operations)
	_, search := porcupine.CheckOperationsVerbose(k.model(), operations, checkLimit)
	var picture strings.Builder
	_ = porcupine.Visualize(k.model(), search, &picture) // the finding stands without one
	return &Finding{Linearizability, fmt.Sprintf("no order explains the %d calls on %s%s", len(k.events), k.name, k.impasse(search)), picture.String()}
}

// assignRows keeps calls that overlap apart in the picture, since those of one client may.
func assignRows(operations []porcupine.Operation) {
	var ends []int64
	for i := range operations {
		row := slices.IndexFunc(ends, func(end int64) bool { return end < operations[i].Call })
		if row < 0 {
			row, ends = len(ends), append(ends, 0)
		}
		operations[i].ClientId, ends[row] = row, operations[i].Return
	}
}

// impasse shows the end of the longest order that was found, and the first answer that it leaves out.
func (k *key) impasse(search porcupine.LinearizationInfo) (text string) {
	var longest []int
	for _, order := range slices.Concat(search.PartialLinearizations()...) {
		if len(order) > len(longest) {
			longest = order
		}
	}
	const shown = 3
	for _, i := range longest[max(0, len(longest)-shown):] {
		text += "\n  after   " + k.events[i].String()
	}
	for i, e := range k.events {
		if e.known && !slices.Contains(longest, i) {
			return text + "\n  misfit  " + e.String()
		}
	}
	return text
}

// A remnant is what the final read needs of a key's history.
type remnant struct {
	last    register // as the latest answer left it
	pending []event  // writes that got no answer, and that no one has seen
}

func (k *key) remnant() (r remnant) {
	var last event
	for _, e := range k.events {
		seen := func(other event) bool { return other.known && other.found.version > 0 && other.found.value == e.value }
		if !e.known && !slices.ContainsFunc(k.events, seen) {
			r.pending = append(r.pending, e)
		}
		if e.known && e.revision >= last.revision {
			last = e // answers with one revision leave the same
		}
	}
	r.last = last.applyTo(last.found)
	return r
}
