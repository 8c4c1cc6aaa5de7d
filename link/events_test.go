package link_test

import (
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// taken is how a puppet lists count events that its partner made.
func taken(prefix string, count, size int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "%s %d opaque(%d) value(1)\n", prefix, i, size)
	}
	return text.String()
}

func TestEventsArriveWholeAndInOrder(t *testing.T) {
	node := compose(t, t.TempDir(), "up+down").status().Nodes[0]
	for _, c := range []struct {
		count, size int
		singly      string
	}{{1, 0, ""}, {3000, 10, "yes"}, {20000, 500, ""}, {2, pluginv1.MaxEvent - 1, ""}} { // the note takes one byte
		sent := tellLater(node.Down, fmt.Sprintf("/send?count=%d&size=%d&singly=%s", c.count, c.size, c.singly))
		equal(t, tell(node.Up, fmt.Sprint("/take?count=", c.count)), taken("0.1 Ask", c.count, c.size))
		equal(t, <-sent, "")
	}
	equal(t, tell(node.Up, "/send?from=-5"), "")
	equal(t, tell(node.Down, "/take?count=1"), "0.1 Tell -5 opaque(0) value(1)\n")

	contains(t, tell(node.Up, fmt.Sprint("/send?size=", pluginv1.MaxEvent)), "the limit is 16777216")
	contains(t, tell(node.Up, "/send?name=Close"), "only the host does")
	contains(t, tell(node.Up, "/send?stream=2"), "has no stream 2")
}

func TestFullLinkHoldsUpOnlyItsSender(t *testing.T) {
	node := compose(t, t.TempDir(), "end+up+middle").status().Nodes[0]
	const flood = "/send?count=200&size=100000&singly=yes"
	fromUp, fromMiddle := tellLater(node.Up, flood), tellLater(node.Middle, flood)
	awaitAnswer(t, node.Up, "/full", "true")
	awaitAnswer(t, node.Middle, "/full", "true")

	equal(t, tell(node.Middle, "/send?port=1"), "")
	equal(t, tell(node.End, "/take?count=1"), taken("0.1 Tell", 1, 0))
	equal(t, len(fromUp)+len(fromMiddle), 0)

	equal(t, tell(node.Middle, "/take?count=200"), taken("0.1 Tell", 200, 100000))
	equal(t, tell(node.Up, "/take?count=200"), taken("0.1 Ask", 200, 100000))
	equal(t, <-fromUp+<-fromMiddle, "")
}

func TestOneGoroutineEchoesAFloodWithoutDeadlock(t *testing.T) {
	node := compose(t, t.TempDir(), "up+down", "--set", "up.Mode=echo").status().Nodes[0]
	sent := tellLater(node.Down, "/send?count=400&size=100000&singly=yes")
	awaitAnswer(t, node.Up, "/full", "true")
	equal(t, tell(node.Down, "/take?count=400"), taken("0.1 Tell", 400, 100000))
	equal(t, <-sent, "")
}

func TestNoEventCrossesClose(t *testing.T) {
	c := compose(t, t.TempDir(), "up+down")
	node := c.status().Nodes[0]
	equal(t, tell(node.Up, "/send?from=100"), "")
	stuck := tellLater(node.Down, "/send?from=100&count=100&size=100000&singly=yes")
	awaitAnswer(t, node.Down, "/full", "true")

	release := c.mark("up+down/node1/up/held")
	signal(t, node.Modules[0].PID, syscall.SIGKILL)
	equal(t, <-stuck, "")
	equal(t, tell(node.Down, "/take?count=1"), "0.2 Close\n")
	equal(t, tell(node.Down, "/send?from=100&stream=1"), "")
	equal(t, tell(node.Down, "/send?count=3&singly=yes"), "")

	release()
	equal(t, tell(node.Up, "/take?count=3"), taken("0.2 Ask", 3, 0))
}

func TestBlobsStreamOnDemand(t *testing.T) {
	c := compose(t, t.TempDir(), "up+down")
	node := c.status().Nodes[0]
	var fetch, want string
	for _, size := range []int64{0, pluginv1.MaxChunk, 5*pluginv1.Window + 1} {
		equal(t, tell(node.Up, fmt.Sprint("/offer?size=", size)), "")
		fetch = "/fetch?" + strings.Fields(tell(node.Down, "/take?count=1"))[2]
		sum := crc32.NewIEEE()
		_, err := io.CopyN(sum, rand.NewChaCha8([32]byte{}), size)
		must(t, err)
		want = fmt.Sprintf("%08x", sum.Sum32())
		other := tellLater(node.Down, fetch)
		equal(t, tell(node.Down, fetch), want)
		equal(t, <-other, want)
	}

	// A fetch fails if its owner dies, and the blob is still there for the next.
	signal(t, node.Modules[0].PID, syscall.SIGSTOP)
	contains(t, tell(node.Down, fetch), "its owner died")
	equal(t, tell(node.Down, fetch), want)

	file, err := os.OpenFile(filepath.Join(c.dir, "mpcal-link-data/up+down/node1/up/blobs", fetch[len("/fetch?hash="):][:64]), os.O_WRONLY, 0)
	must(t, err)
	defer file.Close()
	_, err = file.WriteAt([]byte("rot"), 1000)
	must(t, err)
	contains(t, tell(node.Down, fetch), "is damaged")
	must(t, file.Truncate(10))
	contains(t, tell(node.Down, fetch), "it ends after 10 of")
	equal(t, tell(node.Up, strings.Replace(fetch, "fetch", "forget", 1)), "")
	contains(t, tell(node.Down, fetch), "no such file")
}

// BenchmarkRelay bounces a batch of 150-byte events from one plugin through the host to another and back.
// cpu-µs/op is what the three processes spend on one round trip.
func BenchmarkRelay(b *testing.B) {
	for _, batch := range []int{1, 16, 256} {
		b.Run(fmt.Sprint("batch=", batch), func(b *testing.B) {
			status := compose(b, b.TempDir(), "up+down", "--set", "up.Mode=echo").status()
			before := cpuTime(b, status.pids())
			b.ResetTimer()
			equal(b, tell(status.Nodes[0].Down, fmt.Sprintf("/rally?size=150&count=%d&rounds=%d", batch, b.N)), "")
			b.StopTimer()
			b.ReportMetric(float64((cpuTime(b, status.pids())-before).Microseconds())/float64(b.N), "cpu-µs/op")
		})
	}
}

func cpuTime(b *testing.B, pids []int) (total time.Duration) {
	for _, pid := range pids {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
		if len(threads) == 0 {
			b.Skip("CPU time is read from Linux's /proc")
		}
		for _, thread := range threads {
			text, _ := os.ReadFile(thread)
			var spent time.Duration
			_, _ = fmt.Sscan(string(text), &spent)
			total += spent
		}
	}
	return total
}
