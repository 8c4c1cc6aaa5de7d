package model_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/core/model"
)

// lamp flips until it finishes, which it can only while it is on.
type lamp struct{ on, done bool }

func newLamp(flipIs, finishIs model.Fairness, property string) *model.Model[lamp] {
	m := model.New(lamp{})
	flip := m.Action("Flip", flipIs, func(s lamp, next func(lamp)) {
		if !s.done {
			next(lamp{on: !s.on})
		}
	})
	finish := m.Action("Finish", finishIs, func(s lamp, next func(lamp)) {
		if s.on && !s.done {
			next(lamp{on: true, done: true})
		}
	})
	m.MayEnd(func(s lamp) bool { return s.done })
	if property == "Termination" {
		m.Terminates()
		return m
	}
	on, done := model.Holds(func(s lamp) bool { return s.on }), model.Holds(func(s lamp) bool { return s.done })
	off := model.Not(on)
	m.Property(property, map[string]model.Formula[lamp]{
		"StartsOff":       off,
		"StartsOn":        on,
		"DoneIsOn":        model.Always(model.Or(model.Not(done), on)),
		"NeverDone":       model.Always(model.Not(done)),
		"Lights":          model.Eventually(on),
		"Finishes":        model.Eventually(done),
		"OnAgain":         model.InfinitelyOften(on),
		"OffAgain":        model.InfinitelyOften(off),
		"StaysOn":         model.StaysAs(on),
		"OffLeadsToOn":    model.LeadsTo(off, on),
		"OnLeadsToDone":   model.LeadsTo(on, done),
		"CanFlip":         model.Always(model.Or(done, model.Enabled(flip))),
		"CanFinish":       model.Always(model.Enabled(finish)),
		"Offered":         model.Eventually(model.Enabled(finish)),
		"Both":            model.And(model.Eventually(on), model.Eventually(done)),
		"UndoneUntilOn":   model.Until(model.Not(done), on),
		"UndoneUntilDone": model.Until(model.Not(done), done),
		"OffUntilDone":    model.Until(off, done),
	}[property])
	return m
}

func TestOperatorsAndFairnessMeanWhatTheyDoInTLA(t *testing.T) {
	fairness := [][2]model.Fairness{{model.Unfair, model.Strong}, {model.Weak, model.Unfair}, {model.Weak, model.Weak}, {model.Weak, model.Strong}}
	names := map[model.Fairness]string{model.Unfair: "unfair", model.Weak: "weak", model.Strong: "strong"}
	verdicts := map[byte]string{'+': "ok", 'i': "invariant", 'l': "liveness"}
	config := filepath.Join(t.TempDir(), "Lamp.cfg")
	// A verdict for each pair of fairness conditions.
	for property, wanted := range map[string]string{
		"StartsOff": "++++", "StartsOn": "iiii", "DoneIsOn": "++++", "NeverDone": "iiii", "Lights": "l+++", "Finishes": "lll+",
		"OnAgain": "l+++", "OffAgain": "llll", "StaysOn": "lll+", "OffLeadsToOn": "l+++", "OnLeadsToDone": "lll+",
		"CanFlip": "++++", "CanFinish": "iiii", "Offered": "l+++", "Both": "lll+", "Termination": "lll+",
		"UndoneUntilOn": "l+++", "UndoneUntilDone": "lll+", "OffUntilDone": "llll",
	} {
		for i, kinds := range fairness {
			text := fmt.Sprintf("SPECIFICATION Spec CONSTANTS FlipIs = %q FinishIs = %q PROPERTY %s", names[kinds[0]], names[kinds[1]], property)
			got := newLamp(kinds[0], kinds[1], property).Check(t.Context())
			if got.Verdict() != verdicts[wanted[i]] {
				t.Errorf("%s: want %s:\n%s", text, verdicts[wanted[i]], got)
			}
			if property == "OffUntilDone" { // TLA+ cannot say it
				continue
			}
			if err := os.WriteFile(config, []byte(text), 0o666); err != nil {
				t.Fatal(err)
			}
			want := core.Check(t.Context(), core.CheckOptions{Config: config, Workers: 1}, "testdata/Lamp.tla")
			if got.Verdict() != want.Verdict() || got.Property() != want.Property() || got.Distinct() != want.Distinct() {
				t.Errorf("%s: Go has\n%s\nand TLA+ has\n%s", text, got, want)
			}
		}
	}
}
