package report

import (
	"fmt"
	"slices"
	"strings"
)

// What vouches for a module, in the words of `mpcal-link status`.
const (
	Checked    = "checked"
	Unchecked  = "unchecked"
	TestedOnly = "tested-only"
)

// Profile is what `mpcal-link modules` says of one module. docs/running.md describes its JSON.
type Profile struct {
	Name        string   `json:"name"`
	Provides    []Port   `json:"provides,omitempty"`
	Requires    []Port   `json:"requires,omitempty"`
	Serves      []string `json:"serves,omitempty"`
	Assumes     []string `json:"assumes,omitempty"`
	Assurance   string   `json:"assurance"`
	Models      []Model  `json:"models,omitempty"`
	Uncertified []string `json:"uncertified,omitempty"`
}

// Port is one end of a link.
type Port struct {
	Port     string `json:"port"`
	Contract string `json:"contract"`
	Version  int    `json:"version"`
}

// Model is one that a certificate shows to have passed.
type Model struct {
	Name     string   `json:"name"`
	Method   Method   `json:"method"`
	Nodes    int      `json:"nodes"`
	Distinct uint64   `json:"distinct,omitempty"`
	Shown    []string `json:"shown,omitempty"`
	Bounds   []string `json:"bounds,omitempty"`
	Assumes  []string `json:"assumes,omitempty"`
}

// Passed reports whether the model with a name is among p.Models.
func (p Profile) Passed(name string) bool {
	return slices.ContainsFunc(p.Models, func(m Model) bool { return m.Name == name })
}

// Text gives the profile as a block of lines. In detail, each model has lines of its own.
func (p Profile) Text(detail bool) string {
	var b strings.Builder
	b.WriteString(printable(p.Name) + "\n")
	row := func(label string, lines ...string) {
		for _, line := range lines {
			fmt.Fprintf(&b, "  %-9s %s\n", label, printable(line))
			label = ""
		}
	}
	row("provides", portLines(p.Provides)...)
	row("requires", portLines(p.Requires)...)
	if len(p.Serves) > 0 {
		row("serves", strings.Join(p.Serves, ", "))
	}
	row("assumes", p.Assumes...)
	switch p.Assurance {
	case TestedOnly:
		row("checked", "no: it is hand-written, so it is tested only, and declares no assumptions")
	case Unchecked:
		row("checked", "no: no certificate matches it")
	default:
		row("checked", p.Extent())
	}
	if detail {
		for _, m := range p.Models {
			row("model", m.lines()...)
		}
	} else {
		row("shown", p.Shown()...)
	}
	if len(p.Uncertified) > 0 {
		row("also has", strings.Join(p.Uncertified, ", ")+": models with no certificate here")
	}
	return b.String()
}

func portLines(ports []Port) (lines []string) {
	for _, p := range ports {
		lines = append(lines, fmt.Sprintf("%s version %d, on %s", p.Contract, p.Version, p.Port))
	}
	return lines
}

// Extent says how much was searched.
func (p Profile) Extent() string {
	var models, nodes, states uint64
	for _, m := range p.Models {
		if m.Method == Exhaustive {
			models, nodes, states = models+1, max(nodes, uint64(m.Nodes)), states+m.Distinct
		}
	}
	text := fmt.Sprintf("within bounds only: %s searched in full, of up to %s, with %s in all",
		Count(models, "model"), Count(nodes, "node"), Count(states, "state"))
	if others := uint64(len(p.Models)) - models; others > 0 {
		text += fmt.Sprintf("; %d simulated", others)
	}
	return text
}

// Shown leaves out simulations, which show nothing for certain, and marks what rests on a model's own assumptions.
func (p Profile) Shown() (lines []string) {
	for _, hedged := range []bool{false, true} {
		for _, m := range p.Models {
			if m.Method != Exhaustive || hedged != (len(m.Assumes) > 0) {
				continue
			}
			for _, claim := range m.Shown {
				line := claim
				if hedged {
					line += ", assuming more"
				}
				if !slices.Contains(lines, claim) && !slices.Contains(lines, line) {
					lines = append(lines, line)
				}
			}
		}
	}
	return lines
}

func (m Model) lines() []string {
	head := fmt.Sprintf("%s: %s, %s", m.Name, m.Method, Count(uint64(m.Nodes), "node"))
	if m.Method == Exhaustive {
		head += ", " + Count(m.Distinct, "state")
	}
	lines := []string{head}
	for _, claim := range m.Shown {
		lines = append(lines, "  shown: "+claim)
	}
	lines = append(lines, "  bounds: "+strings.Join(m.Bounds, ", "))
	for _, assumption := range m.Assumes {
		lines = append(lines, "  assumes: "+assumption)
	}
	return lines
}
