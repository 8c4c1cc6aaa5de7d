package record

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math"
	"slices"
	"testing"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

func framed(size uint64, body []byte) io.Reader {
	frame := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint64(nil, size), crc32.Checksum(body, castagnoli))
	return bytes.NewReader(slices.Concat(frame, body))
}

func TestAnEntryGetsNoMemoryOnTheWordOfItsSize(t *testing.T) {
	if _, _, err := readEntry(framed(1<<60, []byte("short")), math.MaxInt64); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
}

// FuzzEntry gives each body its true checksum, which no mutation would hit on.
func FuzzEntry(f *testing.F) {
	named := []Named{{"x", value.SetOf(value.Int(1), value.Int(2))}}
	for _, entry := range []Entry{
		&Start{Node: 1, Nodes: 3, Constants: named, Processes: []Process{{"p", value.Int(1), named}}},
		&Step{Accesses: []Access{{"net", true, []value.Value{value.Int(2)}, value.String("m"), 0}}, Variables: named},
		&Closed{"port", 2}, &Failed{1, "why"}, Release,
	} {
		f.Add(value.Encode(nil, entry.encode()))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		entry, _, err := readEntry(framed(uint64(len(body)), body), math.MaxInt64)
		if err != nil {
			return
		}
		if again := decode(entry.encode()); !value.Equal(again.encode(), entry.encode()) {
			t.Errorf("%v came back as %v", entry, again)
		}
	})
}
