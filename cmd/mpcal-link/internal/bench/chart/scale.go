package chart

import (
	"math"
	"slices"

	"github.com/dustin/go-humanize"
)

// An Axis is linear from 0, unless it says otherwise.
type Axis struct {
	Label string
	Log   bool      // for positive values only
	Ticks []float64 // in place of round numbers; the axis then spans just these
}

// A scale maps values to pixels.
type scale struct {
	ticks     []float64
	low, high float64
	log       bool
	from, to  float64
}

func (a Axis) scale(values []float64, from, to float64) scale {
	s := scale{ticks: a.Ticks, log: a.Log, from: from, to: to}
	switch {
	case len(a.Ticks) > 0:
		s.low, s.high = slices.Min(a.Ticks)-0.5, slices.Max(a.Ticks)+0.5
		return s
	case a.Log && len(values) > 0:
		s.ticks = decades(slices.Min(values), slices.Max(values))
	default:
		s.ticks, s.log = roundNumbers(slices.Max(append(values, 0))), false
	}
	s.low, s.high = s.ticks[0], s.ticks[len(s.ticks)-1]
	return s
}

func decades(least, most float64) (ticks []float64) {
	for power := int(math.Floor(math.Log10(least))); power <= int(math.Floor(math.Log10(most)))+1; power++ {
		ticks = append(ticks, math.Pow10(power))
	}
	return ticks
}

// roundNumbers counts from 0 past most, in at most 7 steps of 1, 2 or 5 times a power of ten.
func roundNumbers(most float64) (ticks []float64) {
	if most == 0 {
		return []float64{0, 1}
	}
	unit := math.Pow10(int(math.Floor(math.Log10(most / 7))))
	steps := []float64{unit, 2 * unit, 5 * unit, 10 * unit}
	step := steps[slices.IndexFunc(steps, func(step float64) bool { return most/step <= 7 })]
	for i := range int(math.Ceil(most/step)) + 1 {
		ticks = append(ticks, float64(i)*step)
	}
	return ticks
}

func (s scale) at(value float64) float64 {
	share := (value - s.low) / (s.high - s.low)
	if s.log {
		share = math.Log(value/s.low) / math.Log(s.high/s.low)
	}
	return s.from + share*(s.to-s.from)
}

func tickLabel(value float64) string { return humanize.Commaf(math.Round(value*1e6) / 1e6) }
