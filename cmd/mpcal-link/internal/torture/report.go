package torture

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/history"
	"github.com/mpcal-link/mpcal-link/link"
)

// Report is what a run found. Times are in seconds from its start.
type Report struct {
	Verdict     string   `json:"verdict"`
	Message     string   `json:"message"`
	Composition string   `json:"composition"`
	Set         []string `json:"set,omitempty"`
	Fused       bool     `json:"fused"`
	Nodes       int      `json:"nodes"`
	Clients     int      `json:"clients"`
	Seed        uint64   `json:"seed"`
	Seconds     float64  `json:"seconds"`
	history.Counts
	Keys   int     `json:"keys"`
	Faults []Fault `json:"faults"`
	Folder string  `json:"folder,omitempty"` // is kept only if there is something to look into
	Page   string  `json:"report,omitempty"`

	timeline []history.Counts
	picture  string
}

// Fault is one that took effect.
type Fault struct {
	Kind   string  `json:"kind"`
	What   string  `json:"what"`
	Nodes  []int   `json:"nodes"`
	Leader bool    `json:"leader"`
	At     float64 `json:"at"`
	Lasted float64 `json:"lasted"`
	// Silence is the longest time without an acknowledged write, of those that the fault overlaps.
	Silence float64 `json:"silence"`
}

// aftermath is how long after a fault a silence may begin and still count as its own, since answers were on their way.
const aftermath = 100 * time.Millisecond

func newReport(options Options, load *load, seen history.Result, faults []link.Fault) *Report {
	r := &Report{
		Composition: options.Cluster.Composition, Set: options.Cluster.Set, Fused: options.Cluster.Fuse,
		Nodes: len(load.nodes), Clients: load.clients, Seed: load.seed, Seconds: seconds(time.Duration(len(seen.Timeline)) * history.Tick),
		Counts: seen.Total, Keys: seen.Keys, Faults: []Fault{}, timeline: seen.Timeline,
	}
	for _, f := range faults {
		from, to := f.Began.Sub(load.history.Began), f.Ended.Sub(load.history.Began)
		var longest time.Duration
		for _, silence := range seen.Silences {
			if silence.To > from && silence.From < to+aftermath {
				longest = max(longest, silence.To-silence.From)
			}
		}
		r.Faults = append(r.Faults, Fault{f.Kind, f.What, f.Nodes, f.Leader, seconds(from), seconds(to - from), seconds(longest)})
	}
	return r
}

// String counts what was done, and gives the verdict with its reason.
func (r *Report) String() string {
	counts := map[string]int{}
	for _, f := range r.Faults {
		counts[f.Kind]++
	}
	faults := fmt.Sprint(len(r.Faults))
	for i, kind := range slices.Sorted(maps.Keys(counts)) {
		faults += fmt.Sprintf("%s %s %d", []string{":", ","}[min(i, 1)], kind, counts[kind])
	}
	var text strings.Builder
	fmt.Fprintf(&text, "torture %s for %.0fs; nodes %d, clients %d, seed %d\n", r.Composition, r.Seconds, r.Nodes, r.Clients, r.Seed)
	fmt.Fprintf(&text, "faults  %s\ncalls   %d reads and %d writes answered, %d calls not, over %d keys\n", faults, r.Reads, r.Writes, r.Unanswered, r.Keys)
	if r.Page != "" {
		fmt.Fprintf(&text, "report  %s\n", r.Page)
	}
	if r.Folder != "" {
		fmt.Fprintf(&text, "kept    %s: cluster.log and the data\n", r.Folder)
	}
	return text.String() + r.Verdict + ": " + r.Message + "\n"
}
