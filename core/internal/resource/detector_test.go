package resource_test

import (
	"errors"
	"os"
	"testing"
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
	"github.com/mpcal-link/mpcal-link/internal/ledger"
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

func TestAPerfectDetectorLearnsOfEachDeath(t *testing.T) {
	w := newWorld(t, 1, 2, openPerfect)
	for deaths := range int64(3) {
		w.lives[1].turn()
		w.lives[0].awaitBelief("perfect", 2, value.Int(deaths))
		w.lives[1].crash()
	}
	w.lives[0].crash()
	w.lives[1].turn()
	w.lives[0].awaitBelief("perfect", 2, value.Int(3))
}

func (l *life) learn(news ledger.Tally) {
	l.t.Helper()
	_, err := l.resources["perfect"].(*resource.PerfectDetector).Learn(news)
	must(l.t, err)
}

func TestAConfirmedDeathSpreadsAndOutlastsATotalCrash(t *testing.T) {
	w := newWorld(t, 1, 3, openPerfect)
	w.lives[2].stop()
	w.lives[0].learn(ledger.Tally{0, 0, 2})
	w.lives[1].awaitBelief("perfect", 3, value.Int(1))
	w.lives[0].stop()
	w.lives[1].crash()
	if got := w.lives[1].turn(access{name: "perfect", at: 3})[0]; got != value.Int(1) {
		t.Errorf("after a restart it reads %v", got)
	}
}

func TestALifeThatIsDeclaredDeadEnds(t *testing.T) {
	var ended chan error // of node 2
	w := newWorld(t, 1, 2, func(l *life) {
		d, err := resource.OpenPerfectDetector("perfect", l.peers(), l.bell, time.Millisecond, l.dir(""), l.disk())
		must(t, err)
		var stop func()
		stop, ended = background(t, d.Serve)
		l.resources["perfect"], l.stops = d, append(l.stops, stop, d.Close)
	})
	w.lives[0].learn(ledger.Tally{0, 2, 0})
	eventually(t, "it ends", func() bool { return len(ended) > 0 })
	if err := <-ended; !errors.Is(err, resource.ErrDeclaredDead) {
		t.Fatal(err)
	}
	w.lives[1].crash()
	w.lives[1].learn(ledger.Tally{0, 2, 0}) // which is no news to the next life
	w.lives[1].learn(nil)
	w.lives[1].awaitBelief("perfect", 2, value.Int(1))
}

func TestLivesCountOnWithoutTheLedger(t *testing.T) {
	w := newWorld(t, 1, 1, openPerfect)
	for deaths := range int64(3) {
		if got := w.lives[0].turn(access{name: "perfect", at: 1})[0]; got != value.Int(deaths) {
			t.Fatalf("after %d deaths it reads %v", deaths, got)
		}
		must(t, os.Remove(w.lives[0].dir("perfect.ledger")))
		w.lives[0].crash()
	}
}
