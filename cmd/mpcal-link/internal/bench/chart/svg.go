// Package chart draws small line and bar charts as SVG.
//
// A plotting library would bring fonts and rasterisers into the one binary, which is also every
// node's host and plugins.
package chart

import (
	_ "embed"
	"html/template"
	"io"
)

// A Chart is Lines or Bars.
type Chart interface{ WriteSVG(io.Writer) error }

const (
	width     = 640
	charWidth = 6.6 // a generous mean, at the font's size
	ink       = "#333"
	faint     = "#ddd"
)

// colours stay apart for the colour-blind.
var colours = [...]string{"#0072b2", "#d55e00"}

type xy struct{ X, Y float64 }

type stroke struct {
	Path   []xy
	Colour string
	Width  float64
	Dashed bool
	Dots   bool
}

type text struct {
	At                    xy
	Words, Anchor, Colour string
}

// A drawing is in pixels, from the top left.
type drawing struct {
	Title         string
	Width, Height float64
	Strokes       []stroke
	Texts         []text
}

func (d *drawing) rule(from, to xy, colour string, width float64) {
	d.Strokes = append(d.Strokes, stroke{Path: []xy{from, to}, Colour: colour, Width: width})
}

func (d *drawing) label(at xy, words, anchor, colour string) {
	d.Texts = append(d.Texts, text{at, words, anchor, colour})
}

//go:embed svg.tmpl
var source string

func (d *drawing) write(w io.Writer) error {
	// Parsed here and not at start-up, which every node's processes would pay for.
	svg, err := template.New("svg").Parse(source)
	if err != nil {
		return err
	}
	return svg.Execute(w, d)
}
