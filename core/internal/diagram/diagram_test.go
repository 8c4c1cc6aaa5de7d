package diagram

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/mpcal-link/mpcal-link/core/internal/search"
)

func atom(text string) search.Part { return search.Part{Text: text} }

func named(name string, part search.Part) search.Part {
	part.Name = name
	return part
}

// function is written with its brackets alone, since only those and equality are read from a container's text.
func function(open string, parts ...search.Part) search.Part {
	return search.Part{Text: open + strings.Trim(fmt.Sprint(parts), "[]"), Parts: parts}
}

func sequence(items ...search.Part) search.Part {
	for i := range items {
		items[i].Name = fmt.Sprintf("[%d]", i+1)
	}
	return function("<<", items...)
}

func TestArrows(t *testing.T) {
	by := func(process string, v search.Part) Step {
		return Step{Label: search.Label{Process: process, Name: "step"}, State: []search.Part{named("v", v)}}
	}
	crash := func(v search.Part) Step {
		return Step{Scene: Scene{Node: "2", Words: "crashes"}, State: []search.Part{named("v", v)}}
	}
	none, m := sequence(), atom("m")
	inboxOf2 := func(fromOne ...search.Part) search.Part { return sequence(none, sequence(sequence(fromOne...))) }
	bag := func(copies string) search.Part { return function("(", named("[[to |-> 2]]", atom(copies))) }
	calls := func(replies ...search.Part) search.Part {
		return sequence(function("[", named(".body", m), named(".node", atom("1")), named(".replies", sequence(replies...))))
	}
	for name, c := range map[string]struct {
		kind  Kind
		steps []Step
		want  []string
	}{
		"equal messages are taken oldest first, and a crash loses the rest": {Inboxes,
			[]Step{by("", sequence(none, none)), by("a", inboxOf2(m)), by("a", inboxOf2(m, m)), by("b", inboxOf2(m)), crash(sequence(none, none))},
			[]string{"a 1 > b 3: m taken", "a 2 > b 4: m lost"}},
		"a bag counts copies": {guessed,
			[]Step{by("", none), by("a", bag("1")), by("a", bag("2")), by("b", bag("1"))},
			[]string{"a 1 > b 3: [to |-> 2] taken", "a 2 > b 2: [to |-> 2] untaken"}},
		"a process's own queue holds no messages": {guessed,
			[]Step{by("", sequence(none, none)), by("a", sequence(sequence(m), none)), by("a", sequence(none, none))}, nil},
		"nor does a function on 1..n": {guessed,
			[]Step{by("", sequence(atom("0"))), by("a", sequence(m)), by("b", sequence(atom("0")))}, nil},
		"clients call and are answered": {Calls,
			[]Step{by("", none), by("a", calls()), by("a", calls(atom("done")))},
			[]string{"clients 1 > a 1: m taken", "a 2 > clients 2: done taken"}},
	} {
		cast := Cast{Processes: []Process{{ID: "1", Name: "a", Node: "1"}, {ID: "2", Name: "b", Node: "2"}}, Carriers: map[string]Carrier{"v": {Kind: c.kind}}}
		var got []string
		for _, a := range Draw(cast, c.steps).Arrows {
			got = append(got, fmt.Sprintf("%s %d > %s %d: %s %s", a.From.Name, a.Sent, a.To.Name, a.Ended, a.Text, a.Fate))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
