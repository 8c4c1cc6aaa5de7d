package check

import (
	"testing"

	"github.com/mpcal-link/mpcal-link/core/internal/search"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
)

func TestOnlyTheSystemsActionsAreMergedAcrossLines(t *testing.T) {
	for file, want := range map[string]int{"System.tla": 2, "Spec.tla": 3} {
		action := func(name string, line int, reached bool) search.Branch {
			return search.Branch{Pos: source.Pos{File: file, Line: line, Column: 1}, Name: name, Reached: reached}
		}
		got := merged([]search.Branch{action("Crash", 1, false), action("Wipe", 2, false), action("Crash", 3, true)})
		if len(got) != want || got[0].Reached != (want == 2) {
			t.Errorf("%s: %+v", file, got)
		}
	}
}
