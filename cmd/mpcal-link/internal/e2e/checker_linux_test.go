package e2e

import (
	"flag"
	"math"
	"testing"
)

var (
	tlcCommand = flag.String("tlc", "", "the `command` that starts TLC, with absolute paths, such as 'java -cp /opt/tla2tools.jar tlc2.TLC'")
	modelTable = flag.String("models", "", "the absolute `path` of a table of models, which docs/figures.md describes")
)

// benchWorkers is the number with which a table's times are recorded.
const benchWorkers = 2

// BenchmarkCheckTable compares the checker with TLC on each model of a table.
func BenchmarkCheckTable(b *testing.B) {
	rows := tableRows(b)
	if len(rows) == 0 {
		b.Skip("-models names no table")
	}
	var logRatios []float64
	for _, row := range rows {
		b.Run(row.name, func(b *testing.B) {
			if *tlcCommand == "" {
				b.Log("using TLC's recorded time and memory, since -tlc gives no command for it")
			}
			var ours, theirs usage
			for b.Loop() {
				ours.add(b, row.check(b, benchWorkers))
				if *tlcCommand == "" {
					theirs.add(b, row.recorded)
				} else {
					theirs.add(b, row.runTLC(b))
				}
			}
			wantSameStates(b, ours, row.recorded)
			logRatios = append(logRatios, math.Log(reportAgainstTLC(b, ours, theirs)))
		})
	}
	b.Run("all", func(b *testing.B) {
		if len(logRatios) == 0 {
			b.Skip("no model has run")
		}
		sum := 0.0
		for _, logRatio := range logRatios {
			sum += logRatio
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(math.Exp(sum/float64(len(logRatios))), "geomean-ratio")
	})
}

// BenchmarkCheckRaft compares a check of the module with TLC on its translation. TLC takes minutes over "long".
func BenchmarkCheckRaft(b *testing.B) {
	if *tlcCommand == "" {
		b.Skip("-tlc gives no command for TLC")
	}
	for _, bounds := range []raftBounds{raftTiny, raftLong} {
		b.Run(bounds.name, func(b *testing.B) {
			module, translation := bounds.module(b), bounds.translation(b)
			var ours, theirs usage
			for b.Loop() {
				ours.add(b, module.check(b, benchWorkers))
				theirs.add(b, translation.runTLC(b))
			}
			reportAgainstTLC(b, ours, theirs)
		})
	}
}

func reportAgainstTLC(b *testing.B, ours, theirs usage) (ratio float64) {
	wantSameStates(b, ours, theirs)
	ratio = theirs.seconds() / ours.seconds()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(ours.states), "states")
	b.ReportMetric(ours.seconds(), "s")
	b.ReportMetric(theirs.seconds(), "TLC-s")
	b.ReportMetric(ratio, "ratio")
	b.ReportMetric(float64(ours.peak)/mebibyte, "MiB")
	b.ReportMetric(float64(theirs.peak)/mebibyte, "TLC-MiB")
	b.ReportMetric(float64(ours.peak)/float64(theirs.peak), "memory-ratio")
	return ratio
}

// BenchmarkCheckWorkers compares two workers with one, on the table's models too if there is a table.
func BenchmarkCheckWorkers(b *testing.B) {
	models := []checkedModel{raftSmall.module(b)}
	for _, row := range tableRows(b) {
		models = append(models, row.checkedModel)
	}
	for _, model := range models {
		b.Run(model.name, func(b *testing.B) {
			var one, two usage
			for b.Loop() {
				one.add(b, model.check(b, 1))
				two.add(b, model.check(b, 2))
			}
			wantSameStates(b, one, two)
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(one.seconds(), "s-with-1")
			b.ReportMetric(two.seconds(), "s-with-2")
			b.ReportMetric(one.seconds()/two.seconds(), "ratio")
		})
	}
}

// BenchmarkCheckGrowth compares a model with the same at about ten times the states.
func BenchmarkCheckGrowth(b *testing.B) {
	for _, sizes := range [][2]checkedModel{{digits(6), digits(7)}, {raftSmall.module(b), raftLarge.module(b)}} {
		b.Run(sizes[0].name, func(b *testing.B) {
			var small, large usage
			for b.Loop() {
				small.add(b, sizes[0].check(b, benchWorkers))
				large.add(b, sizes[1].check(b, benchWorkers))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(small.states), "small-states")
			b.ReportMetric(float64(large.states), "large-states")
			b.ReportMetric(small.rate(), "small-states/s")
			b.ReportMetric(large.rate(), "large-states/s")
			b.ReportMetric(large.rate()/small.rate(), "ratio")
			b.ReportMetric(float64(small.peak)/float64(small.states), "small-B/state")
			b.ReportMetric(float64(large.peak)/float64(large.states), "large-B/state")
		})
	}
}
