package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/search"
)

// Graph is a search.Graph in words.
type Graph struct {
	states  [][]search.Part
	initial int
	edges   []edge
	failing []int
}

type edge struct {
	from, to int
	step     Step
}

// NewGraph prints a model's graph.
func NewGraph(model search.Model, graph search.Graph) *Graph {
	g := &Graph{initial: graph.Initial, failing: graph.Failing}
	for _, state := range graph.States {
		g.states = append(g.states, model.Show(state))
	}
	for _, e := range graph.Edges {
		g.edges = append(g.edges, edge{e.From, e.To, stepOf(model, e.Action)})
	}
	return g
}

// WriteDot writes the result's graph for Graphviz, with its trace in red.
func (r *Result) WriteDot(w io.Writer) error {
	const marked = `, color="#d1242f", penwidth=2.5`
	g := r.Graph
	states, edges := g.follow(r)
	var b strings.Builder
	fmt.Fprintf(&b, "digraph states {\n  label=%s;\n  labelloc=t;\n  fontname=\"sans-serif\";\n", dotText(strings.TrimSpace(r.Name()+": "+string(r.Verdict)+" "+r.Property)))
	b.WriteString("  node [shape=box, style=rounded, fontname=monospace, fontsize=10];\n  edge [fontname=\"sans-serif\", fontsize=10];\n")
	for i, state := range g.states {
		var lines []string
		for _, variable := range state {
			lines = append(lines, variable.Name+" = "+variable.Text)
		}
		if slices.Contains(g.failing, i) {
			lines = append(lines, "(a step from here fails)")
		}
		fmt.Fprintf(&b, "  s%d [label=%s", i, dotText(lines...))
		if i < g.initial {
			b.WriteString(", peripheries=2")
		}
		if slices.Contains(states, i) {
			b.WriteString(marked)
		}
		b.WriteString("];\n")
	}
	for i, e := range g.edges {
		fmt.Fprintf(&b, "  s%d -> s%d [label=%s", e.from, e.to, dotText(Step{Process: e.step.Process, Label: e.step.Label}.String()))
		if slices.Contains(edges, i) {
			b.WriteString(marked + `, fontcolor="#d1242f"`)
		}
		b.WriteString("];\n")
	}
	_, err := io.WriteString(w, b.String()+"}\n")
	return err
}

// follow finds the states and edges of a trace, as far as it stays in the graph.
func (g *Graph) follow(r *Result) (states, edges []int) {
	if len(r.Trace) == 0 {
		return nil, nil
	}
	is := func(state State) func([]search.Part) bool {
		return func(parts []search.Part) bool {
			return !slices.ContainsFunc(parts, func(p search.Part) bool { return state.Variables[p.Name] != p.Text })
		}
	}
	rest := r.Trace[1:]
	if r.Loop != nil && r.Loop.To < len(rest) {
		rest = append(slices.Clip(rest), State{Step: r.Loop.Step, Variables: r.Trace[r.Loop.To].Variables})
	}
	at := slices.IndexFunc(g.states[:g.initial], is(r.Trace[0]))
	states = []int{at}
	for _, next := range rest {
		i := slices.IndexFunc(g.edges, func(e edge) bool { return e.from == at && e.step == next.Step && is(next)(g.states[e.to]) })
		if i < 0 {
			break
		}
		at = g.edges[i].to
		states, edges = append(states, at), append(edges, i)
	}
	return states, edges
}

// A long value is wrapped, and then cut.
const dotColumns, dotRows = 72, 6

// Graphviz reads both backslash escapes and HTML's entities in a plain label.
var escapeDot = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\n", " ", "\t", " ")

// dotText quotes lines as one label. Each is a string of its own, since Graphviz limits a string's length.
func dotText(lines ...string) string {
	var quoted []string
	for _, line := range lines {
		letters := []rune(printable(line))
		if most := dotColumns * dotRows; len(letters) > most {
			letters = append(letters[:most-1], '…')
		}
		for row := range slices.Chunk(letters, dotColumns) {
			quoted = append(quoted, `"`+escapeDot.Replace(string(row))+`\l"`)
		}
	}
	return cmp.Or(strings.Join(quoted, " + "), `""`)
}
