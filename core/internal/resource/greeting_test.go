package resource

import (
	"bytes"
	"encoding/binary"
	"net"
	"path/filepath"
	"testing"

	"github.com/rs/zerolog"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// FuzzWhatAPeerSends gives the same bytes to a link as a connection and as a packet, and what arrives to a perfect detector.
func FuzzWhatAPeerSends(f *testing.F) {
	hello, _ := binary.Append(nil, binary.BigEndian, greeting{Protocol: linkProtocol, Cluster: 7, From: 2, To: 1, FromMark: 1})
	heartbeat := value.Tuple(value.Int(0), value.Int(1), value.Int(0))
	f.Add(hello[:20])
	f.Add(appendFrame(appendFrame(bytes.Clone(hello), heartbeat), value.String("next")))
	f.Add(value.Encode(bytes.Clone(hello), heartbeat))
	path := filepath.Join(f.TempDir(), "roster")
	f.Fuzz(func(t *testing.T, sent []byte) {
		roster := &Roster{path: path, node: 1}
		roster.saved.Marks, roster.saved.Generations = []uint64{5, 1, 0}, make([]int64, 3)
		peers := Peers{Cluster: 7, Node: 1, Addresses: make([]string, 3), Roster: roster, Log: zerolog.Nop()}
		r := newReceiver(peers, NewBell())
		near, far := net.Pipe()
		go func() {
			_, _ = far.Write(sent)
			far.Close()
		}()
		_ = r.converse(near, 1)
		near.Close()
		_, _ = r.takePacket(sent)

		detector := &PerfectDetector{detector: newDetector("deaths", peers, NewBell(), 0), ended: ErrDeclaredDead}
		r.drain(func(from int, body value.Value) {
			var said greeting
			if _, err := binary.Decode(sent, binary.BigEndian, &said); err != nil || said.Cluster != 7 || said.To != 1 || int(said.From) != from+1 {
				t.Errorf("a message of node %d arrived after the greeting %+v", from+1, said)
			}
			if mark, generation := roster.recall(from + 1); mark != said.FromMark || generation != said.FromGeneration {
				t.Errorf("a message arrived after the greeting %+v, from one known as %d of generation %d", said, mark, generation)
			}
			detector.hear(from, body)
		})
	})
}
