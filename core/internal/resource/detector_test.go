package resource_test

import (
	"testing"
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

func (l *life) awaitBelief(detector string, node int, want value.Value) {
	l.t.Helper()
	eventually(l.t, "the detector reads "+want.String(), func() bool { return l.turn(access{name: detector, at: node})[0] == want })
}

func TestADetectorSuspectsASilentNodeUntilItIsBack(t *testing.T) {
	w := newWorld(t, 1, 2, func(l *life) {
		l.serve("detector", resource.NewDetector("detector", l.peers(), l.bell, 2*time.Millisecond, 50*time.Millisecond))
	})
	one := w.lives[0]
	w.lives[1].stop()
	one.awaitBelief("detector", 2, value.True)
	one.awaitBelief("detector", 1, value.False)
	w.lives[1].crash()
	w.lives[1].turn()
	one.awaitBelief("detector", 2, value.False)
}
