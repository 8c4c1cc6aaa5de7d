package bench

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"
)

// A Report is the outcome of a run. Its JSON form is what `bench --json` prints.
type Report struct {
	Cores        int           `json:"cores"`
	Rounds       int           `json:"rounds"`
	RoundSeconds float64       `json:"round_seconds"`
	Comparisons  []Comparison  `json:"comparisons,omitempty"`
	Convergences []Convergence `json:"sets,omitempty"`
	Failovers    []Failover    `json:"failovers,omitempty"`
}

// Empty says that nothing was measured.
func (r *Report) Empty() bool { return len(r.Comparisons)+len(r.Convergences)+len(r.Failovers) == 0 }

// A Comparison sets the composition beside its peer under one load.
type Comparison struct {
	Workload    string  `json:"workload"` // YCSB's letter
	Nodes       int     `json:"nodes"`
	Clients     int     `json:"clients"`
	Composition Summary `json:"composition"`
	Peer        Summary `json:"peer"`
	// Each ratio is the composition's figure over the peer's.
	Ratio    float64 `json:"ratio"` // of the median rates
	P99Ratio float64 `json:"p99_ratio"`
	PSSRatio float64 `json:"pss_ratio,omitempty"`
	RSSRatio float64 `json:"rss_ratio,omitempty"`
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
	PSS          float64   `json:"pss_mib,omitempty"`       // the most that a node held at the end of a turn
	RSS          float64   `json:"rss_mib,omitempty"`
	Errors       int       `json:"errors"`
	FirstError   string    `json:"first_error,omitempty"`
}

func (c Comparison) label() string {
	return fmt.Sprintf("%s, %s, %s", c.Workload, english.Plural(c.Nodes, "node", ""), english.Plural(c.Clients, "client", ""))
}

func (c Comparison) sides() [2]Summary { return [2]Summary{c.Composition, c.Peer} }

func (c *Comparison) conclude(composition, peer Summary) error {
	c.Composition, c.Peer = composition, peer
	for _, s := range c.sides() {
		if s.OpsPerSecond == 0 {
			return fmt.Errorf("%s answered nothing in most rounds: %s", s.Name, cmp.Or(s.FirstError, "try a longer --duration"))
		}
	}
	c.Ratio, c.P99Ratio = composition.OpsPerSecond/peer.OpsPerSecond, ratio(composition.P99, peer.P99)
	c.PSSRatio, c.RSSRatio = ratio(composition.PSS, peer.PSS), ratio(composition.RSS, peer.RSS)
	return nil
}

// ratio is 0 if either figure is unknown.
func ratio(ours, theirs float64) float64 {
	if theirs == 0 {
		return 0
	}
	return ours / theirs
}

func summarize(name string, turns []turn) Summary {
	const mebibyte = 1 << 20
	total := merge(turns)
	s := Summary{Name: name, Errors: total.errors, PSS: float64(total.pss) / mebibyte, RSS: float64(total.rss) / mebibyte}
	if total.firstError != nil {
		s.FirstError = total.firstError.Error()
	}
	for _, t := range turns {
		s.ByRound = append(s.ByRound, t.rate)
	}
	s.OpsPerSecond = median(s.ByRound)
	if len(total.latencies) == 0 {
		return s
	}
	slices.Sort(total.latencies)
	s.P50 = percentileMillis(total.latencies, 0.5)
	s.P99 = percentileMillis(total.latencies, 0.99)
	s.P999 = percentileMillis(total.latencies, 0.999)
	s.CPUPerOp = float64(total.cpu.Microseconds()) / float64(len(total.latencies))
	return s
}

func median(figures []float64) float64 {
	sorted := slices.Sorted(slices.Values(figures))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// percentileMillis uses the nearest rank.
func percentileMillis(sorted []time.Duration, share float64) float64 {
	return millis(sorted[int(math.Ceil(share*float64(len(sorted))))-1])
}

func millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
