package resource_test

import (
	"encoding/binary"
	"errors"
	"io"
	"net"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// hello is what node 2 of the cluster 7 says first to node 1.
type hello struct {
	FromMark, ToMark             uint64
	FromGeneration, ToGeneration int64
}

func (h hello) bytes() []byte {
	text, _ := binary.Append([]byte("mpfifo\x00\x02\x00\x00\x00\x00\x00\x00\x00\x07\x00\x00\x00\x02\x00\x00\x00\x01"), binary.BigEndian, h)
	return text
}

func frame(message string) []byte {
	encoded := value.Encode(nil, value.String(message))
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(encoded))), encoded...)
}

// say opens a connection to node 1 with these bytes.
func (n *network) say(text []byte) net.Conn {
	conn, err := net.Dial("tcp", n.addresses[0])
	must(n.t, err)
	n.t.Cleanup(func() { conn.Close() })
	must(n.t, conn.SetDeadline(time.Now().Add(patience)))
	_, err = conn.Write(text)
	must(n.t, err)
	return conn
}

func wantDropped(t *testing.T, what string, conn net.Conn) {
	t.Helper()
	if _, err := conn.Read(make([]byte, 1)); !errors.Is(err, io.EOF) && !errors.Is(err, syscall.ECONNRESET) {
		t.Errorf("%s: the connection was not dropped: %v", what, err)
	}
}

func (e *end) wantNext(message string) {
	e.t.Helper()
	if got := e.receive(); got.Text() != message {
		e.t.Errorf("got %s, want %q", got, message)
	}
}

func TestNothingOfAnOldGenerationFollowsANewOne(t *testing.T) {
	for _, stores := range []bool{true, false} {
		n := newNetwork(t)
		n.storesNothing = !stores
		one := n.start(1)
		founder, heir := hello{FromMark: 1}, hello{FromMark: 3, FromGeneration: 100}
		// The heir's connection is accepted first, so that its age alone would lose it its place.
		early, old := n.say(nil), n.say(append(founder.bytes(), frame("old")...))
		one.wantNext("old")
		_, err := early.Write(append(heir.bytes(), frame("new")...))
		must(t, err)
		one.wantNext("new")
		wantDropped(t, "the founder's open connection", old)
		wantDropped(t, "the founder's next", n.say(append(founder.bytes(), frame("late")...)))
		if stores {
			one.crash()
			one = n.start(1)
			for what, h := range map[string]hello{
				"the founder, after a restart":     founder,
				"the same generation, wiped again": {FromMark: 5, FromGeneration: 100},
				"a later one of another cluster":   {FromMark: 5, FromGeneration: 200, ToMark: 2},
			} {
				wantDropped(t, what, n.say(append(h.bytes(), frame(what)...)))
			}
		}
		n.say(append(heir.bytes(), frame("newer")...))
		one.wantNext("newer")
	}
}

func TestAReplacedNodeIsHeardUnlessItsClockWentBack(t *testing.T) {
	n := newNetwork(t)
	one, two := n.start(1), n.start(2)
	two.send(1, value.String("founder"))
	one.wantNext("founder")
	replace := func(generation int64) {
		two.crash()
		n.dirs[1], n.generations[1] = t.TempDir(), generation
		two = n.start(2)
	}

	replace(100)
	one.send(2, value.String("to whom I knew"))
	two.wantNext("to whom I knew")
	two.send(1, value.String("heir"))
	one.wantNext("heir")
	one.crash() // so that its next greeting tells what it has stored
	one = n.start(1)

	replace(99)
	eventually(t, "the node stops", func() bool { one.send(2, value.True); return len(two.ended) > 0 })
	_, again := n.roster(2)
	if first := <-two.ended; !errors.Is(first, resource.ErrSuperseded) || !errors.Is(again, resource.ErrSuperseded) {
		t.Errorf("it ended with %v, and starts again with %v", first, again)
	}
}

func TestARosterOpensOnlyForItsOwnGeneration(t *testing.T) {
	path := filepath.Join(t.TempDir(), "roster")
	_, err := resource.OpenRoster(path, 1, 3, 0)
	must(t, err)
	_, err = resource.OpenRoster(path, 1, 3, 100)
	wantError(t, err, "is of generation 0 of this node, and the node's folder is of generation 100")
}
