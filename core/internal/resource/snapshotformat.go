package resource

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/mpcal-link/mpcal-link/core/internal/store"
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

const (
	snapshotMagic  = "mpsnap"
	snapshotFormat = 1
	snapshotBuffer = 256 << 10
)

func (p Part) heading() value.Value {
	return value.Tuple(value.String(p.Name), value.String(string(p.Form)))
}

type frozenPart struct {
	Part
	store.Frozen
}

func (p Part) freeze() frozenPart {
	contents := p.Variable.current()
	if bulk, ok := p.Variable.cell.(store.Bulk); ok {
		return frozenPart{p, bulk.Freeze(contents)}
	}
	return frozenPart{p, store.Frozen{Release: func() {}, Entries: func(yield func(string, value.Value) bool) { yield("", contents) }}}
}

type draftPart struct {
	Part
	bulk  *store.Draft // nil for a variable
	whole value.Value
}

func (p Part) draft() draftPart {
	if bulk, ok := p.Variable.cell.(store.Bulk); ok {
		return draftPart{Part: p, bulk: bulk.Draft()}
	}
	return draftPart{Part: p}
}

func (p draftPart) value() value.Value {
	if p.bulk != nil {
		return p.bulk.Value()
	}
	return p.whole
}

// writeParts writes each part as frames: its heading, its values, and an empty one.
func writeParts(ctx context.Context, to io.Writer, parts []frozenPart) (err error) {
	w := bufio.NewWriterSize(to, snapshotBuffer) // which repeats its first error
	put := func(v value.Value) { _, err = w.Write(appendFrame(w.AvailableBuffer(), v)) }
	_, _ = w.Write(binary.BigEndian.AppendUint16([]byte(snapshotMagic), snapshotFormat))
	failure := value.Catch(func() {
		for _, part := range parts {
			put(part.heading())
			for key, v := range part.Entries {
				if part.Form == MapForm {
					put(value.String(key))
				}
				if put(v); err != nil || ctx.Err() != nil {
					return
				}
			}
			_, _ = w.Write(make([]byte, lengthBytes))
		}
	})
	return errors.Join(failure, ctx.Err(), w.Flush())
}

// readParts fills the draft of each part.
func readParts(ctx context.Context, from io.Reader, parts []draftPart) error {
	r := bufio.NewReaderSize(from, snapshotBuffer)
	opening := make([]byte, len(snapshotMagic)+2)
	if _, err := io.ReadFull(r, opening); err != nil || string(opening[:len(snapshotMagic)]) != snapshotMagic {
		return errors.New("the blob is not a snapshot")
	}
	if format := binary.BigEndian.Uint16(opening[len(snapshotMagic):]); format != snapshotFormat {
		return fmt.Errorf("it has snapshot format %d, and this version reads format %d; use a newer mpcal-link", format, snapshotFormat)
	}
	for i := range parts {
		part := &parts[i]
		if heading, _, err := readValue(r); err != nil || heading.Absent() || !value.Equal(heading, part.heading()) {
			return fmt.Errorf("it lacks the %s %s, so another build of the module made it", part.Form, part.Name)
		}
		if err := part.fill(ctx, r); err != nil {
			return fmt.Errorf("%s: %w", part.Name, err)
		}
	}
	if _, err := r.ReadByte(); err == nil {
		return errors.New("it holds more than this build of the module does")
	}
	return nil
}

func (p *draftPart) fill(ctx context.Context, r io.Reader) error {
	for ctx.Err() == nil {
		v, encoded, err := readValue(r)
		switch {
		case err != nil:
			return err
		case v.Absent() && p.bulk != nil:
			return p.bulk.Sync()
		case v.Absent() && !p.whole.Absent():
			return nil
		case v.Absent() || p.Form == MapForm && v.Kind() != value.KindString:
			return errors.New("a frame is out of place")
		case p.bulk == nil:
			p.whole = v
			continue
		}
		var key string
		if p.Form == MapForm {
			key = v.Text()
			if v, encoded, err = readValue(r); v.Absent() {
				return errors.Join(errors.New("a key has no value"), err)
			}
		}
		if err := p.bulk.Add(key, encoded); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// maxSnapshotFrame is above any value that a store holds.
const maxSnapshotFrame = 64 << 20

// readValue returns an absent value for an empty frame.
func readValue(r io.Reader) (v value.Value, encoded []byte, err error) {
	var length [lengthBytes]byte
	if _, err := io.ReadFull(r, length[:]); err != nil {
		return v, nil, fmt.Errorf("it is cut short: %w", err)
	}
	size := binary.BigEndian.Uint32(length[:])
	if size == 0 {
		return v, nil, nil
	} else if size > maxSnapshotFrame {
		return v, nil, fmt.Errorf("it holds a frame of %d bytes, and the limit is %d", size, maxSnapshotFrame)
	}
	encoded = make([]byte, size)
	if _, err := io.ReadFull(r, encoded); err != nil {
		return v, nil, fmt.Errorf("it is cut short: %w", err)
	}
	if v, err = value.Decode(encoded); err != nil {
		return value.Value{}, nil, err
	}
	return v, encoded, nil
}
