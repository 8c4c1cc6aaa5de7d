package resource_test

import (
	"net"
	"testing"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

func TestALossyLinkCarriesItsLargestMessageAndDropsStrangers(t *testing.T) {
	w := newWorld(t, 1, 2, openLossy)
	stranger, err := net.Dial("udp", w.addresses[1])
	must(t, err)
	defer stranger.Close()
	largest := sample("file", 65_000-4) // after its tag and length
	eventually(t, "a message arrives", func() bool {
		for _, size := range []int{1, 100} {
			_, err := stranger.Write(make([]byte, size))
			must(t, err)
		}
		w.lives[0].turn(access{"lossy", 2, largest})
		got := w.lives[1].turn(access{name: "lossy", at: 2})
		if got != nil && !value.Equal(got[0], largest) {
			t.Fatalf("got %s", got[0].Brief())
		}
		return got != nil
	})
	w.lives[0].wantWriteToFail(w.lives[0].resources["lossy"], at(2), sample("file", 65_000-3), "cannot send a message of 65001 bytes: the limit is 65000")
}
