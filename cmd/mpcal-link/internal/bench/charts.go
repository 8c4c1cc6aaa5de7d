package bench

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/bench/chart"
)

// charts returns all that the report has the figures for, by the file's name.
func (r *Report) charts() map[string]chart.Chart {
	charts := map[string]chart.Chart{}
	if len(r.Comparisons) > 0 {
		charts["ratios"] = ratioChart(r.Comparisons)
	}
	for _, c := range r.Comparisons {
		if sweep := r.sweep(c, func(c *Comparison) *int { return &c.Clients }); len(sweep) > 1 {
			charts[fmt.Sprintf("clients-%s-%d-nodes", c.Workload, c.Nodes)] = clientsChart(sweep)
		}
		if sweep := r.sweep(c, func(c *Comparison) *int { return &c.Nodes }); len(sweep) > 1 {
			charts[fmt.Sprintf("nodes-%s-%d-clients", c.Workload, c.Clients)] = nodesChart(sweep)
		}
	}
	if len(r.Convergences) > 0 {
		charts[setsWorkload] = setsChart(r.Convergences)
	}
	for _, f := range r.Failovers {
		charts[fmt.Sprintf("%s-%d-nodes-%d-clients", failoverWorkload, f.Nodes, f.Clients)] = failoverChart(f)
	}
	return charts
}

// sweep returns the comparisons whose conditions differ from like's in one number only, in its order.
func (r *Report) sweep(like Comparison, number func(*Comparison) *int) []Comparison {
	conditions := func(c Comparison) [3]string {
		*number(&c) = 0
		return [3]string{c.label(), c.Composition.Name, c.Peer.Name}
	}
	sweep := slices.DeleteFunc(slices.Clone(r.Comparisons), func(c Comparison) bool { return conditions(c) != conditions(like) })
	slices.SortStableFunc(sweep, func(a, b Comparison) int { return cmp.Compare(*number(&a), *number(&b)) })
	return sweep
}

func ratioChart(comparisons []Comparison) chart.Bars {
	bars := chart.Bars{Title: "Throughput as a multiple of the peer's, with the range over the rounds", Reference: 1}
	for _, c := range comparisons {
		bar := chart.Bar{Label: c.Composition.Name + " / " + c.Peer.Name + ": " + c.label(), Value: c.Ratio, Low: c.Ratio, High: c.Ratio}
		for round, ours := range c.Composition.ByRound {
			if theirs := c.Peer.ByRound[round]; theirs > 0 {
				bar.Low, bar.High = min(bar.Low, ours/theirs), max(bar.High, ours/theirs)
			}
		}
		bars.Bars = append(bars.Bars, bar)
	}
	return bars
}

func clientsChart(sweep []Comparison) chart.Lines {
	lines := chart.Lines{
		Title: fmt.Sprintf("Latency against throughput: workload %s, %d nodes, by the number of clients", sweep[0].Workload, sweep[0].Nodes),
		X:     chart.Axis{Label: "operations a second"}, Y: chart.Axis{Label: "ms", Log: true},
	}
	for side, first := range sweep[0].sides() {
		p50 := chart.Series{Name: first.Name + ", p50", Colour: side, Dots: true}
		p99 := chart.Series{Name: "p99", Colour: side, Dots: true, Dashed: true}
		for _, c := range sweep {
			s := c.sides()[side]
			p50.Points = append(p50.Points, chart.Point{X: s.OpsPerSecond, Y: s.P50})
			p99.Points = append(p99.Points, chart.Point{X: s.OpsPerSecond, Y: s.P99, Label: strconv.Itoa(c.Clients)})
		}
		lines.Series = append(lines.Series, p50, p99)
	}
	return lines
}

func nodesChart(sweep []Comparison) chart.Lines {
	lines := chart.Lines{
		Title: fmt.Sprintf("Throughput by the cluster's size: workload %s, %d clients", sweep[0].Workload, sweep[0].Clients),
		X:     chart.Axis{Label: "nodes"}, Y: chart.Axis{Label: "operations a second"},
		Series: []chart.Series{{Name: sweep[0].Composition.Name, Dots: true}, {Name: sweep[0].Peer.Name, Colour: 1, Dots: true}},
	}
	for _, c := range sweep {
		lines.Add(float64(c.Nodes), c.Composition.OpsPerSecond, c.Peer.OpsPerSecond)
	}
	return lines
}

func setsChart(convergences []Convergence) chart.Lines {
	lines := chart.Lines{
		Title: "Each node adds an element and waits to see the others'",
		X:     chart.Axis{Label: "nodes"}, Y: chart.Axis{Label: "ms"},
		Series: []chart.Series{{Name: convergences[0].Name, Dots: true}, {Name: "one synced write and one round trip", Colour: 1, Dots: true}},
	}
	byNodes := func(a, b Convergence) int { return cmp.Compare(a.Nodes, b.Nodes) }
	for _, c := range slices.SortedStableFunc(slices.Values(convergences), byNodes) {
		lines.Add(float64(c.Nodes), c.Exchange, c.SyncedWrite+c.RoundTrip)
	}
	return lines
}

func failoverChart(f Failover) chart.Lines {
	lines := chart.Lines{
		Title: fmt.Sprintf("Two of %d nodes die: workload A, %d clients", f.Nodes, f.Clients),
		X:     chart.Axis{Label: "seconds"}, Y: chart.Axis{Label: "operations a second"},
	}
	for side, t := range f.sides() {
		series := chart.Series{Name: t.Name, Colour: side}
		for step, rate := range t.OpsPerSecond {
			series.Points = append(series.Points, chart.Point{X: (float64(step) + 0.5) * t.StepSeconds, Y: rate})
		}
		for _, p := range t.Phases[1:] {
			series.Events = append(series.Events, chart.Event{X: p.StartSeconds, Label: p.Killed + " killed"})
		}
		lines.Series = append(lines.Series, series)
	}
	return lines
}
