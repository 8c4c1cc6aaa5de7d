package resource

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Part is something that a snapshot holds.
type Part struct {
	Name     string
	Form     Form
	Variable *Variable
}

// Form says how a part is taken apart, so that saving a log or a map does not load it.
type Form string

// The forms. Blobs hold these names.
const (
	WholeForm Form = "variable"
	LogForm   Form = "log"
	MapForm   Form = "map"
)

const snapshotMagic = "mpsnap\x00\x01"

func (p Part) heading() value.Value {
	return value.Tuple(value.String(p.Name), value.String(string(p.Form)))
}

// writeParts writes each part as frames: its heading, its values, and an empty one.
func writeParts(to io.Writer, parts []Part) error {
	w := bufio.NewWriter(to) // which reports its first error at Flush
	put := func(v value.Value) { _, _ = w.Write(appendFrame(w.AvailableBuffer(), v)) }
	_, _ = w.WriteString(snapshotMagic)
	for _, part := range parts {
		put(part.heading())
		switch contents := part.Variable.current(); part.Form {
		case LogForm:
			for i := range value.Len(contents) {
				put(contents.At(value.Int(i + 1)))
			}
		case MapForm:
			for key, v := range value.MapAll(contents) {
				put(value.String(key))
				put(v)
			}
		default:
			put(contents)
		}
		_, _ = w.Write(make([]byte, lengthBytes))
	}
	return w.Flush()
}

// readParts returns the contents of each part.
func readParts(encoded []byte, parts []Part) (contents []value.Value) {
	rest, known := bytes.CutPrefix(encoded, []byte(snapshotMagic))
	if !known {
		value.Fail("cannot install the blob: it is not a snapshot of format 1")
	}
	for _, part := range parts {
		var values []value.Value
		if values, rest = readFrames(rest); len(values) == 0 || !value.Equal(values[0], part.heading()) {
			value.Fail("cannot install the snapshot: it lacks the %s %s, so another build of the module made it", part.Form, part.Name)
		}
		contents = append(contents, assemble(part.Form, values[1:]))
	}
	if len(rest) > 0 {
		value.Fail("cannot install the snapshot: it holds more than this build of the module does")
	}
	return contents
}

// readFrames decodes up to the next empty frame.
func readFrames(frames []byte) (values []value.Value, rest []byte) {
	for len(frames) >= lengthBytes && int(binary.BigEndian.Uint32(frames)) <= len(frames)-lengthBytes {
		var encoded []byte
		if encoded, frames = cutFrame(frames); len(encoded) == 0 {
			return values, frames
		}
		v, err := value.Decode(encoded)
		if err != nil {
			value.Fail("cannot install the snapshot: %v", err)
		}
		values = append(values, v)
	}
	return nil, nil
}

func assemble(form Form, values []value.Value) value.Value {
	switch form {
	case WholeForm:
		return value.Head(value.Tuple(values...))
	case MapForm:
		var keys, results []value.Value
		for ; len(values) >= 2; values = values[2:] {
			keys, results = append(keys, values[0]), append(results, values[1])
		}
		if len(keys) > 0 {
			return value.Function(value.SortedSet(keys), results)
		}
	}
	return value.Tuple(values...)
}
