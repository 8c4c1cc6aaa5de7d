package bench

import (
	"encoding/xml"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

func sampleReport(t *testing.T, name string) *Report {
	var latencies, answers []time.Duration
	for ms := 1000; ms > 0; ms-- {
		latencies = append(latencies, time.Duration(ms)*time.Millisecond)
	}
	c := Comparison{Workload: "A", Nodes: 3, Clients: 64}
	if err := c.conclude(summarize(name, []turn{
		{rate: 900, latencies: latencies[:400], cpu: 50 * time.Millisecond, pss: 30 << 20, rss: 90 << 20},
		{rate: 100, latencies: latencies[400:900], cpu: 50 * time.Millisecond, pss: 40 << 20, rss: 80 << 20},
		{rate: 600, latencies: latencies[900:], cpu: 20 * time.Millisecond},
	}), summarize("etcd", []turn{
		{rate: 300, latencies: latencies[900:], pss: 20 << 20, rss: 30 << 20},
		{rate: 400},
		{rate: 500, errors: 2, firstError: errors.New("no leader")},
	})); err != nil {
		t.Fatal(err)
	}
	// An answer every 10 ms, but for 400 ms after the first death and for the last 300 ms.
	for at := time.Duration(0); at <= 2700*time.Millisecond; at += 10 * time.Millisecond {
		if at < time.Second || at >= 1400*time.Millisecond {
			answers = append(answers, at)
		}
	}
	timeline := newTimeline(answers, []death{{"leader", time.Second}, {"follower", 2 * time.Second}}, 3*time.Second, time.Second/2)
	if want := []float64{100, 100, 20, 100, 100, 42}; !slices.Equal(timeline.OpsPerSecond, want) {
		t.Errorf("the timeline's rates are %v, want %v", timeline.OpsPerSecond, want)
	}
	timeline.Name = name
	return &Report{
		Cores: 2, Rounds: 3, RoundSeconds: 1.5, Comparisons: []Comparison{c},
		Convergences: []Convergence{{Name: "crdt+sets", Nodes: 3, Exchange: 3, ByRound: []float64{4, 2, 3}, SyncedWrite: 1, RoundTrip: 0.5, Ratio: 2}},
		Failovers:    []Failover{{5, 64, timeline, timeline}},
	}
}

func TestTables(t *testing.T) {
	var text strings.Builder
	if err := sampleReport(t, "raft+kv").WriteText(&text); err != nil {
		t.Fatal(err)
	}
	var lines []string
	for line := range strings.Lines(text.String()) {
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	for _, want := range []string{
		"A 3 64 raft+kv 600 100 900 500.00 990.00 120 40 90 0",
		"A 3 64 etcd 400 300 500 50.00 99.00 - 20 30 2",
		"ratio 1.50 10.00 10.00 - 2.00 3.00",
		"first error of etcd on A, 3 nodes, 64 clients: no leader",
		"3 crdt+sets 3.00 2.00 4.00 1.000 0.500 2.00",
		"5 64 raft+kv - 0.0 100 10",
		"5 64 raft+kv leader 1.0 60 400",
		"5 64 raft+kv follower 2.0 71 300",
	} {
		if !slices.Contains(lines, want) {
			t.Errorf("no line is %q in\n%s", want, &text)
		}
	}
}

func TestSavedChartsAreXMLWithTheNamesIntact(t *testing.T) {
	const name = `<a & "b">.plugin+kv`
	report, dir := sampleReport(t, name), t.TempDir()
	more, larger, other := report.Comparisons[0], report.Comparisons[0], report.Comparisons[0]
	more.Clients, larger.Nodes = 256, 5
	other.Workload, other.Clients = "B", 1 // in no sweep
	report.Comparisons = append(report.Comparisons, more, larger, other)
	report.Convergences[0].Name = name
	if err := report.Save(dir); err != nil {
		t.Fatal(err)
	}
	want := []string{"clients-A-3-nodes", "failover-5-nodes-64-clients", "nodes-A-64-clients", "ratios", "sets"}
	if saved, _ := filepath.Glob(filepath.Join(dir, "*.svg")); len(saved) != len(want) {
		t.Errorf("the charts are %v, want %v", saved, want)
	}
	for _, file := range want {
		content, err := os.ReadFile(filepath.Join(dir, file+".svg"))
		var svg struct {
			Texts []string `xml:"text"`
		}
		if err := errors.Join(err, xml.Unmarshal(content, &svg)); err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		if !strings.Contains(strings.Join(svg.Texts, "\n"), name) || strings.Contains(string(content), "NaN") {
			t.Errorf("%s lacks the name or has a point nowhere:\n%s", file, content)
		}
	}
}
