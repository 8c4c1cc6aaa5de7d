package chart

import (
	"fmt"
	"io"
)

// Bars is a chart of level bars, with an upright line at Reference.
type Bars struct {
	Title     string
	Reference float64
	Bars      []Bar
}

// A Bar has a whisker from Low to High.
type Bar struct {
	Label            string
	Value, Low, High float64
}

// WriteSVG draws the chart.
func (b Bars) WriteSVG(w io.Writer) error {
	const top, row, leastPlot, margin = 38, 22, 260, 48
	left, values := 0.0, []float64{b.Reference}
	for _, bar := range b.Bars {
		left, values = max(left, charWidth*float64(len(bar.Label))), append(values, bar.High)
	}
	left += 12
	bottom := top + row*float64(len(b.Bars))
	d := drawing{Title: b.Title, Width: max(width, left+leastPlot+margin), Height: bottom + 26}
	x := Axis{}.scale(values, left, d.Width-margin)
	for _, tick := range x.ticks {
		d.rule(xy{x.at(tick), top}, xy{x.at(tick), bottom}, faint, 1)
		d.label(xy{x.at(tick), bottom + 16}, tickLabel(tick), "middle", ink)
	}
	for i, bar := range b.Bars {
		y := top + row*(float64(i)+0.5)
		d.label(xy{left - 8, y + 4}, bar.Label, "end", ink)
		d.rule(xy{left, y}, xy{x.at(bar.Value), y}, "#56b4e9", 14)
		d.rule(xy{x.at(bar.Low), y}, xy{x.at(bar.High), y}, ink, 1.5)
		d.label(xy{d.Width - 10, y + 4}, fmt.Sprintf("%.2f", bar.Value), "end", ink)
	}
	d.rule(xy{x.at(b.Reference), top}, xy{x.at(b.Reference), bottom}, colours[1], 1.5)
	return d.write(w)
}
