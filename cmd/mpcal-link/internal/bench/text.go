package bench

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"text/tabwriter"
)

// WriteText prints the report as tables.
func (r *Report) WriteText(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(table, "rounds: %d of %g s each; cores: %d\n", r.Rounds, r.RoundSeconds, r.Cores)
	writeComparisons(table, r.Comparisons)
	return table.Flush()
}

func writeComparisons(table io.Writer, comparisons []Comparison) {
	if len(comparisons) == 0 {
		return
	}
	fmt.Fprintf(table, "\nYCSB on %d keys (zipfian) with %d-byte values\n", keyCount, valueBytes)
	fmt.Fprintln(table, "load\tnodes\tclients\tsystem\tops/s\tslowest\tfastest\tp50 ms\tp99 ms\tCPU µs/op\tPSS MiB\tRSS MiB\terrors\t")
	var notes []string
	for _, c := range comparisons {
		for _, s := range c.sides() {
			fmt.Fprintf(table, "%s\t%d\t%d\t%s\t%.0f\t%.0f\t%.0f\t%.2f\t%.2f\t%s\t%s\t%s\t%d\t\n", c.Workload, c.Nodes, c.Clients, s.Name,
				s.OpsPerSecond, slices.Min(s.ByRound), slices.Max(s.ByRound), s.P50, s.P99,
				ifKnown(s.CPUPerOp, 0), ifKnown(s.PSS, 0), ifKnown(s.RSS, 0), s.Errors)
			if s.Errors > 0 {
				notes = append(notes, fmt.Sprintf("first error of %s on %s: %s", s.Name, c.label(), s.FirstError))
			}
		}
		fmt.Fprintf(table, "\t\t\tratio\t%.2f\t\t\t%s\t%s\t%s\t%s\t%s\t\t\n", c.Ratio, ifKnown(ratio(c.Composition.P50, c.Peer.P50), 2),
			ifKnown(c.P99Ratio, 2), ifKnown(ratio(c.Composition.CPUPerOp, c.Peer.CPUPerOp), 2), ifKnown(c.PSSRatio, 2), ifKnown(c.RSSRatio, 2))
	}
	for _, note := range notes {
		fmt.Fprintln(table, note)
	}
}

func ifKnown(figure float64, decimals int) string {
	if figure == 0 {
		return "-"
	}
	return strconv.FormatFloat(figure, 'f', decimals, 64)
}
