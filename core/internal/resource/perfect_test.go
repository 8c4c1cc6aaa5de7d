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

func TestAReplacedNodeLivesAfterAllItsEarlierLives(t *testing.T) {
	w := newWorld(t, 1, 2, openPerfect)
	last := int64(-1)
	for _, generation := range []int64{0, 1_800_000_000, 1_800_000_001} {
		w.lives[1].stop()
		w.dirs[1], w.generations[1] = t.TempDir(), generation
		for range 2 {
			w.lives[1].crash()
			life := w.lives[1].turn(access{name: "perfect", at: 2})[0].Int()
			if life <= last {
				t.Fatalf("in generation %d, life %d follows life %d", generation, life, last)
			}
			w.lives[1].learn(ledger.Tally{0, 2 * (last + 1), 0}) // late news of the last death
			w.lives[1].learn(nil)
			w.lives[0].awaitBelief("perfect", 2, value.Int(life))
			last = life
		}
	}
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
