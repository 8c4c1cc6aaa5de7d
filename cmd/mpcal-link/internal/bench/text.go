package bench

import (
	"cmp"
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
	writeConvergences(table, r.Convergences)
	writeFailovers(table, r.Failovers)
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

func writeConvergences(table io.Writer, convergences []Convergence) {
	if len(convergences) == 0 {
		return
	}
	fmt.Fprintf(table, "\nsets: %d exchanges a round, in which each node adds an element and waits to see the others'\n", exchanges)
	fmt.Fprintln(table, "nodes\tsystem\texchange ms\tfastest\tslowest\tsynced write ms\tround trip ms\tratio\t")
	for _, c := range convergences {
		fmt.Fprintf(table, "%d\t%s\t%.2f\t%.2f\t%.2f\t%.3f\t%.3f\t%.2f\t\n", c.Nodes, c.Name,
			c.Exchange, slices.Min(c.ByRound), slices.Max(c.ByRound), c.SyncedWrite, c.RoundTrip, c.Ratio)
	}
}

func writeFailovers(table io.Writer, failovers []Failover) {
	if len(failovers) == 0 {
		return
	}
	fmt.Fprintln(table, "\nfailover: workload A through a leader's and then a follower's death")
	fmt.Fprintln(table, "nodes\tclients\tsystem\tkilled\tat s\tops/s\tlongest pause ms\t")
	for _, f := range failovers {
		for _, t := range f.sides() {
			for _, p := range t.Phases {
				fmt.Fprintf(table, "%d\t%d\t%s\t%s\t%.1f\t%.0f\t%.0f\t\n", f.Nodes, f.Clients, t.Name,
					cmp.Or(p.Killed, "-"), p.StartSeconds, p.OpsPerSecond, p.LongestPause)
			}
		}
	}
}

func ifKnown(figure float64, decimals int) string {
	if figure == 0 {
		return "-"
	}
	return strconv.FormatFloat(figure, 'f', decimals, 64)
}
