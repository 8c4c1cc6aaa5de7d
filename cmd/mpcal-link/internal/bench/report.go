package bench

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"runtime"
	"slices"
	"text/tabwriter"
	"time"
)

// A Report is the outcome of a run. Its JSON form is what `bench --json` prints.
type Report struct {
	Cores        int          `json:"cores"`
	Rounds       int          `json:"rounds"`
	RoundSeconds float64      `json:"round_seconds"`
	Comparisons  []Comparison `json:"comparisons"`
}

// A Comparison sets the composition beside its peer under one load.
type Comparison struct {
	Workload    string  `json:"workload"` // YCSB's letter
	Nodes       int     `json:"nodes"`
	Clients     int     `json:"clients"`
	Composition Summary `json:"composition"`
	Peer        Summary `json:"peer"`
	Ratio       float64 `json:"ratio"` // of the median rates; above 1, the composition is faster
}

// A Summary is one system's results over all rounds.
type Summary struct {
	Name         string    `json:"name"`
	OpsPerSecond float64   `json:"ops_per_second"` // the median of ByRound
	ByRound      []float64 `json:"ops_per_second_by_round"`
	P50          float64   `json:"p50_ms"`
	P99          float64   `json:"p99_ms"`
	P999         float64   `json:"p999_ms"`
	CPUPerOp     float64   `json:"cpu_us_per_op,omitempty"` // over all server processes
	Errors       int       `json:"errors"`
	FirstError   string    `json:"first_error,omitempty"`
}

func newReport(o Options) *Report {
	return &Report{Cores: runtime.NumCPU(), Rounds: o.Rounds, RoundSeconds: o.Duration.Seconds()}
}

func newComparison(clients int, composition, peer Summary) (Comparison, error) {
	for _, s := range []Summary{composition, peer} {
		if s.OpsPerSecond == 0 {
			return Comparison{}, fmt.Errorf("%s answered nothing in most rounds: %s",
				s.Name, cmp.Or(s.FirstError, "try a longer --duration"))
		}
	}
	return Comparison{
		Workload: "A", Nodes: nodes, Clients: clients,
		Composition: composition, Peer: peer,
		Ratio: composition.OpsPerSecond / peer.OpsPerSecond,
	}, nil
}

func summarize(name string, turns []turn) Summary {
	total := merge(turns)
	s := Summary{Name: name, Errors: total.errors}
	if total.firstError != nil {
		s.FirstError = total.firstError.Error()
	}
	cpuKnown := true
	for _, t := range turns {
		s.ByRound = append(s.ByRound, t.rate)
		cpuKnown = cpuKnown && t.cpu > 0
	}
	rates := slices.Sorted(slices.Values(s.ByRound))
	s.OpsPerSecond = (rates[(len(rates)-1)/2] + rates[len(rates)/2]) / 2
	if len(total.latencies) == 0 {
		return s
	}
	slices.Sort(total.latencies)
	s.P50 = percentileMillis(total.latencies, 0.5)
	s.P99 = percentileMillis(total.latencies, 0.99)
	s.P999 = percentileMillis(total.latencies, 0.999)
	if cpuKnown {
		s.CPUPerOp = float64(total.cpu.Microseconds()) / float64(len(total.latencies))
	}
	return s
}

// percentileMillis uses the nearest rank.
func percentileMillis(sorted []time.Duration, share float64) float64 {
	rank := int(math.Ceil(share * float64(len(sorted))))
	return float64(sorted[rank-1]) / float64(time.Millisecond)
}

// WriteText prints the report as a table.
func (r *Report) WriteText(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(table, "%d nodes, half linearizable reads and half writes, %d keys (zipfian), %d-byte values\n",
		nodes, keyCount, valueBytes)
	fmt.Fprintf(table, "rounds: %d of %g s each; cores: %d\n\n", r.Rounds, r.RoundSeconds, r.Cores)
	fmt.Fprintln(table, "clients\tsystem\tops/s\tslowest\tfastest\tp50 ms\tp99 ms\tp99.9 ms\tCPU µs/op\terrors\t")
	var notes []string
	for _, c := range r.Comparisons {
		notes = append(notes, fmt.Sprintf("clients %d: %s serves %.2f times the rate of %s",
			c.Clients, c.Composition.Name, c.Ratio, c.Peer.Name))
		for _, s := range []Summary{c.Composition, c.Peer} {
			cpu := "-"
			if s.CPUPerOp > 0 {
				cpu = fmt.Sprintf("%.0f", s.CPUPerOp)
			}
			fmt.Fprintf(table, "%d\t%s\t%.0f\t%.0f\t%.0f\t%.1f\t%.1f\t%.1f\t%s\t%d\t\n", c.Clients, s.Name,
				s.OpsPerSecond, slices.Min(s.ByRound), slices.Max(s.ByRound), s.P50, s.P99, s.P999, cpu, s.Errors)
			if s.Errors > 0 {
				notes = append(notes, fmt.Sprintf("  first error of %s: %s", s.Name, s.FirstError))
			}
		}
	}
	fmt.Fprintln(table)
	for _, note := range notes {
		fmt.Fprintln(table, note)
	}
	return table.Flush()
}
