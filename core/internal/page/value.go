package page

import (
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/search"
)

// longValue is the length beyond which a value gets a line for each of its parts, down to deepestLine.
const longValue, deepestLine = 52, 3

// value is a line of a state, with the lines under it.
type value struct {
	Name    string   `json:"name"`
	Spans   []string `json:"spans,omitempty"` // by turns, text that was there before and text that is new
	Was     string   `json:"was,omitempty"`
	Changed bool     `json:"changed,omitempty"`
	Gone    bool     `json:"gone,omitempty"`
	Parts   []value  `json:"parts,omitempty"`
}

func changedValues(before, after []search.Part, all bool) map[int]value {
	values := map[int]value{}
	old, _ := counterparts(before, after)
	for i, variable := range after {
		if all || old[i].Text != variable.Text {
			values[i] = compare(old[i], variable, 0)
		}
	}
	return values
}

// compare shows after, marking how it differs from before, which is zero if there was none.
func compare(before, after search.Part, depth int) value {
	v := value{Name: after.Name, Changed: before.Text != after.Text}
	if len(after.Text) <= longValue || len(after.Parts) == 0 || depth == deepestLine {
		if v.Name != "" {
			v.Name += " = "
		}
		v.Spans = spans(before, after)
		if v.Changed {
			v.Was = shortened(before.Text, 2*longValue)
		}
		return v
	}
	if after.Parts[0].Name == "" {
		v.Spans = []string{" {…}"}
	} else if v.Name == "" {
		v.Spans = []string{"•"}
	}
	old, gone := counterparts(before.Parts, after.Parts)
	for i, part := range after.Parts {
		v.Parts = append(v.Parts, compare(old[i], part, depth+1))
	}
	for _, part := range gone {
		v.Parts = append(v.Parts, value{Changed: true, Gone: true, Spans: []string{strings.TrimPrefix(part.Name+" = "+part.Text, " = ")}})
	}
	if len(v.Parts) == 1 && v.Spans == nil { // a lone part needs no line of its own
		v.Parts[0].Name = v.Name + v.Parts[0].Name
		return v.Parts[0]
	}
	return v
}

// counterparts gives what each part of after was, and the parts of before that are no more.
// The elements of a set go by their text, and so do those of a queue that has lost its front.
func counterparts(before, after []search.Part) (old, gone []search.Part) {
	same := func(a, b search.Part) bool { return a.Text == b.Text }
	if taken := len(before) - len(after); taken > 0 && before[0].Name == "[1]" && slices.EqualFunc(before[taken:], after, same) {
		return before[taken:], before[:taken]
	}
	key := func(p search.Part) string {
		if p.Name == "" {
			return p.Text
		}
		return p.Name
	}
	left := map[string]search.Part{}
	for _, part := range before {
		left[key(part)] = part
	}
	for _, part := range after {
		old = append(old, left[key(part)])
		delete(left, key(part))
	}
	for _, part := range before {
		if _, isLeft := left[key(part)]; isLeft {
			gone = append(gone, part)
		}
	}
	return old, gone
}

// spans cuts the text of after at the innermost parts that differ. There is an odd number of them.
func spans(before, after search.Part) []string {
	if before.Text == after.Text {
		return []string{after.Text}
	}
	whole := []string{"", after.Text, ""}
	if len(before.Parts) == 0 {
		return whole
	}
	old, _ := counterparts(before.Parts, after.Parts)
	cut, rest := []string{""}, after.Text
	for i, part := range after.Parts {
		at := offset(rest, part, after.Text[0], i == 0)
		if at < 0 {
			return whole
		}
		inner := spans(old[i], part)
		cut[len(cut)-1] += rest[:at] + inner[0]
		cut, rest = append(cut, inner[1:]...), rest[at+len(part.Text):]
	}
	if len(cut) == 1 { // it has only lost something
		return whole
	}
	cut[len(cut)-1] += rest
	return cut
}

// offset finds the next part in what is left of the text of a value, which opens with a bracket.
func offset(rest string, part search.Part, bracket byte, first bool) int {
	var lead string
	switch {
	case bracket == '[' && part.Name != "":
		lead = part.Name[1:] + " |-> "
	case bracket == '(' && part.Name != "":
		lead = part.Name[1:len(part.Name)-1] + " :> "
	case !first:
		lead = ", "
	case bracket == '<':
		lead = "<<"
	default:
		lead = "{"
	}
	if at := strings.Index(rest, lead+part.Text); at >= 0 {
		return at + len(lead)
	}
	return -1
}

func shortened(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}
