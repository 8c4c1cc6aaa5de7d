// Package page writes a report as one web page that needs no other file.
//
// All that comes from a spec is in one JSON block, which a fixed script puts in the document as text. The page's policy
// admits no other script, and no request.
package page

import (
	_ "embed"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/report"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/internal/look"
)

var (
	//go:embed page.html
	markup string
	//go:embed page.css
	style string
	//go:embed page.js
	script string

	page = template.Must(template.New("page").Parse(markup))
)

// data is what the script reads.
type data struct {
	Results []result   `json:"results"`
	First   int        `json:"first"`   // the result that the page opens at
	Sources [][]string `json:"sources"` // the lines of each file that a step is in
	files   []source.File
}

type result struct {
	Name    string `json:"name"`
	Verdict string `json:"verdict"`
	Figures string `json:"figures"`
	Message string `json:"message"`
	Rest    string `json:"rest"`
	Walk    *walk  `json:"walk"`
}

// Write writes the page. It opens at the first counterexample, or else at the worst result.
func Write(w io.Writer, results report.Report) error {
	first := results.Counterexample()
	if first == nil {
		first = results.Worst()
	}
	d := &data{First: slices.Index(results, first), Sources: [][]string{}}
	var plain strings.Builder
	for _, r := range results {
		shown := result{Name: r.Name(), Verdict: string(r.Verdict), Figures: r.Figures(), Message: r.Reason()}
		if r.Detail != nil {
			shown.Walk = d.walk(r)
		} else if shown.Rest = r.Caveats(); len(r.Trace) > 0 {
			shown.Rest = r.String()
		}
		d.Results = append(d.Results, shown)
		plain.WriteString(r.String())
	}
	return page.Execute(w, struct {
		look.Assets
		Title, Summary, Text string
		Data                 *data
	}{look.With(style, script), string(results.Worst().Verdict) + ": check " + results.Worst().Name(), results.Summary(), plain.String(), d})
}

// include returns the index in Sources of the file with a path, or -1. Two models may each have a System.tla.
func (d *data) include(files []source.File, path string) int {
	i := slices.IndexFunc(files, func(f source.File) bool { return f.Path == path })
	if i < 0 {
		return -1
	}
	if !slices.Contains(d.files, files[i]) {
		lines := strings.Split(strings.TrimSuffix(strings.ReplaceAll(files[i].Text, "\r\n", "\n"), "\n"), "\n")
		d.files, d.Sources = append(d.files, files[i]), append(d.Sources, lines)
	}
	return slices.Index(d.files, files[i])
}
