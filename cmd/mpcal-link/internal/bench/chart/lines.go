package chart

import "io"

// Lines is a chart of series over two axes.
type Lines struct {
	Title  string
	X, Y   Axis
	Series []Series
}

// A Series is one line.
type Series struct {
	Name         string
	Colour       int // 0 or 1
	Dashed, Dots bool
	Points       []Point
	Events       []Event
}

// A Point may have a label beside it.
type Point struct {
	X, Y  float64
	Label string
}

// An Event is an upright line.
type Event struct {
	X     float64
	Label string
}

// Add puts a tick at x, and gives each series a point there.
func (l *Lines) Add(x float64, ys ...float64) {
	l.X.Ticks = append(l.X.Ticks, x)
	for i, y := range ys {
		l.Series[i].Points = append(l.Series[i].Points, Point{X: x, Y: y})
	}
}

// WriteSVG draws the chart.
func (l Lines) WriteSVG(w io.Writer) error {
	const height, left, right, top, bottom = 340, 64, width - 28, 78, 296
	var xs, ys []float64
	for _, s := range l.Series {
		for _, p := range s.Points {
			xs, ys = append(xs, p.X), append(ys, p.Y)
		}
	}
	x, y := l.X.scale(xs, left, right), l.Y.scale(ys, bottom, top)

	d := drawing{Title: l.Title, Width: width, Height: height}
	for _, tick := range y.ticks {
		d.rule(xy{left, y.at(tick)}, xy{right, y.at(tick)}, faint, 1)
		d.label(xy{left - 6, y.at(tick) + 4}, tickLabel(tick), "end", ink)
	}
	for _, tick := range x.ticks {
		d.rule(xy{x.at(tick), bottom}, xy{x.at(tick), bottom + 4}, ink, 1)
		d.label(xy{x.at(tick), bottom + 17}, tickLabel(tick), "middle", ink)
	}
	d.label(xy{(left + right) / 2, height - 8}, l.X.Label, "middle", ink)
	d.label(xy{12, top - 14}, l.Y.Label, "start", ink)

	legend := xy{12, 40}
	for _, s := range l.Series {
		line := stroke{Colour: colours[s.Colour], Width: 2, Dashed: s.Dashed}
		line.Path = []xy{legend, {legend.X + 18, legend.Y}}
		d.Strokes = append(d.Strokes, line)
		d.label(xy{legend.X + 23, legend.Y + 4}, s.Name, "start", ink)
		legend.X += 36 + charWidth*float64(len(s.Name))
		d.Width = max(d.Width, legend.X)

		line.Path, line.Dots = nil, s.Dots
		// The colours' labels go to different places, so that those of near points stay apart.
		aside := 13 * float64(s.Colour)
		for _, p := range s.Points {
			at := xy{x.at(p.X), y.at(p.Y)}
			if line.Path = append(line.Path, at); p.Label != "" {
				d.label(xy{at.X + 6 - aside, at.Y - 6}, p.Label, [...]string{"start", "end"}[s.Colour], line.Colour)
			}
		}
		for _, e := range s.Events {
			d.Strokes = append(d.Strokes, stroke{Path: []xy{{x.at(e.X), top}, {x.at(e.X), bottom}}, Colour: line.Colour, Width: 1, Dashed: true})
			d.label(xy{x.at(e.X), top - 17 + aside}, e.Label, "middle", line.Colour)
		}
		d.Strokes = append(d.Strokes, line)
	}
	return d.write(w)
}
