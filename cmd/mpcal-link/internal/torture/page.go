package torture

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"math"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/history"
	"github.com/mpcal-link/mpcal-link/internal/look"
)

//go:embed page.html
var pageText string

var page = template.Must(template.New("page").Funcs(template.FuncMap{
	"comma": func(n int) string { return humanize.Comma(int64(n)) },
}).Parse(pageText))

// The chart's measures, in its own units. Throughput is on top, and below it a lane for each node.
const (
	plotWidth, plotHeight = 1000.0, 240.0
	lanesTop, laneHeight  = plotHeight + 30, 20
	maxPoints             = 500
)

type chart struct {
	Height                    float64
	Calls, Writes, Unanswered string // the points of each area
	Rates, Times, Lanes       []label
	Marks                     []mark
}

type label struct {
	At   float64
	Text string
}

type mark struct {
	Fault
	X, Width float64
	Lanes    []float64
}

// WriteHTML writes a page that needs no other file.
func (r *Report) WriteHTML(w io.Writer) error {
	return page.Execute(w, struct {
		*Report
		Chart   chart
		Picture string
		Look    look.Assets
	}{r, r.chart(), r.picture, look.With("", "")})
}

func (r *Report) chart() chart {
	lane := func(node int) float64 { return lanesTop + laneHeight*float64(node-1) }
	span := max(r.Seconds, history.Tick.Seconds())
	x := func(seconds float64) float64 { return math.Round(10*plotWidth*min(seconds/span, 1)) / 10 }
	c := chart{Height: lane(r.Nodes+1) + 30}

	ticks := len(r.timeline)/maxPoints + 1 // to a point
	period := history.Tick.Seconds() * float64(ticks)
	points := make([]history.Counts, (len(r.timeline)+ticks-1)/ticks)
	peak := 10.0
	for i, counts := range r.timeline {
		p := &points[i/ticks]
		p.Add(counts)
		peak = max(peak, float64(p.Reads+p.Writes+p.Unanswered)/period)
	}
	rateStep := roundUp(peak / 5)
	top := rateStep * math.Ceil(peak/rateStep)
	y := func(rate float64) float64 { return math.Round(10*plotHeight*(1-rate/top)) / 10 }
	area := func(count func(history.Counts) int) string {
		var outline strings.Builder
		for i, p := range points {
			height := y(float64(count(p)) / period)
			fmt.Fprintf(&outline, "%v,%v %v,%v ", x(float64(i)*period), height, x(float64(i+1)*period), height)
		}
		return fmt.Sprintf("0,%v %s%v,%v", plotHeight, &outline, plotWidth, plotHeight)
	}
	c.Writes = area(func(p history.Counts) int { return p.Writes })
	c.Calls = area(func(p history.Counts) int { return p.Writes + p.Reads })
	c.Unanswered = area(func(p history.Counts) int { return p.Writes + p.Reads + p.Unanswered })

	for rate := 0.0; rate <= top; rate += rateStep {
		c.Rates = append(c.Rates, label{y(rate), humanize.Comma(int64(rate))})
	}
	timeStep := roundUp(max(span/12, 1))
	if timeStep > 30 {
		timeStep = 60 * roundUp(max(span/12/60, 1))
	}
	for at := 0.0; at <= span; at += timeStep {
		c.Times = append(c.Times, label{x(at), (time.Duration(at) * time.Second).String()})
	}
	for node := 1; node <= r.Nodes; node++ {
		c.Lanes = append(c.Lanes, label{lane(node), fmt.Sprint("node ", node)})
	}
	for _, f := range r.Faults {
		m := mark{Fault: f, X: x(f.At), Width: max(x(f.Lasted), 2)}
		for _, node := range f.Nodes {
			m.Lanes = append(m.Lanes, lane(node))
		}
		c.Marks = append(c.Marks, m)
	}
	return c
}

// roundUp returns the next of 1, 2, 5, 10, 20 and so on.
func roundUp(n float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(n)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*unit >= n {
			return factor * unit
		}
	}
	return 10 * unit
}
