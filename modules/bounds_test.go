package modules_test

import (
	"testing"

	"github.com/mpcal-link/mpcal-link/core"
)

func TestAModelSaysWhenLinksLose(t *testing.T) {
	states := func(constants ...string) uint64 {
		options := core.CheckOptions{Models: []string{"quick-reads"}, Constants: append(constants, "MaxCrashes=0")}
		return core.Check(t.Context(), options, "pbstore").Distinct()
	}
	if lossy, sound := states(), states("LinkMayLose=FALSE"); sound == 0 || sound >= lossy {
		t.Errorf("there are %d states where links lose nothing, and %d where they may", sound, lossy)
	}
}
