package modules_test

import (
	"strings"
	"testing"

	"github.com/mpcal-link/mpcal-link/core"
)

func TestAModelSaysWhenLinksLose(t *testing.T) {
	states := func(constants ...string) uint64 {
		options := core.CheckOptions{Models: []string{"quick-reads"}, Constants: constants}
		report := core.Check(t.Context(), options, "pbstore")
		// The verdict of the whole is incomplete, since one model does not cover the spec.
		if !strings.Contains(report.String(), "quick-reads.cfg: ok") {
			t.Fatalf("with %v: %v", constants, report)
		}
		return report.Distinct()
	}
	if lossy, sound := states(), states("LinkMayLose=FALSE"); sound == 0 || sound >= lossy {
		t.Errorf("there are %d states where links lose nothing, and %d where they may", sound, lossy)
	}
}
