package resource_test

import (
	"testing"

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
