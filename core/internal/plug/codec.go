package plug

// Every request crosses a link several times, and the generated code for Events spends more on its
// allocations than the relay does on all else. So this file reads and writes the same bytes directly.

import (
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// Field numbers in plugin.proto.
const (
	eventsEvent     = 1
	eventName       = 1
	eventArgument   = 2
	argumentInteger = 1
	argumentOpaque  = 2
	argumentValue   = 3
	argumentBlob    = 4
)

// fieldSize is the size of a field that holds so many bytes. Each tag here takes one.
func fieldSize(content int) int { return 1 + protowire.SizeBytes(content) }

func (e *Event) encodedSize() int {
	size := fieldSize(len(e.Name))
	for i := range e.Args {
		size += fieldSize(e.Args[i].encodedSize())
	}
	return size
}

func (a *Arg) encodedSize() int {
	if a.Kind == KindInt {
		return 1 + protowire.SizeVarint(protowire.EncodeZigZag(a.Int))
	}
	_, content := a.content()
	return fieldSize(len(content))
}

// content is the field and bytes of an argument that is not an integer.
func (a *Arg) content() (protowire.Number, []byte) {
	switch a.Kind {
	case KindValue:
		return argumentValue, a.Bytes
	case KindBlob:
		encoded, _ := proto.Marshal(a.Blob.encode()) // bytes and a number always encode
		return argumentBlob, encoded
	default:
		return argumentOpaque, a.Bytes
	}
}

func beginField(out []byte, number protowire.Number, size int) []byte {
	return protowire.AppendVarint(protowire.AppendTag(out, number, protowire.BytesType), uint64(size))
}

func encodeEvents(out []byte, events []Event) []byte {
	for i := range events {
		event := &events[i]
		out = beginField(out, eventsEvent, event.encodedSize())
		out = append(beginField(out, eventName, len(event.Name)), event.Name...)
		for j := range event.Args {
			arg := &event.Args[j]
			out = beginField(out, eventArgument, arg.encodedSize())
			if arg.Kind == KindInt {
				out = protowire.AppendTag(out, argumentInteger, protowire.VarintType)
				out = protowire.AppendVarint(out, protowire.EncodeZigZag(arg.Int))
				continue
			}
			number, content := arg.content()
			out = append(beginField(out, number, len(content)), content...)
		}
	}
	return out
}

// field is one field of a message: an integer, or bytes, or something to skip.
type field struct {
	number  protowire.Number
	wire    protowire.Type
	integer uint64
	bytes   []byte
}

func (f *field) holds(number protowire.Number) bool {
	return f.number == number && f.wire == protowire.BytesType
}

// read takes the next field off the front of a message.
func (f *field) read(message *[]byte) error {
	var size int
	if f.number, f.wire, size = protowire.ConsumeTag(*message); size < 0 {
		return protowire.ParseError(size)
	}
	rest := (*message)[size:]
	switch f.wire {
	case protowire.VarintType:
		f.integer, size = protowire.ConsumeVarint(rest)
	case protowire.BytesType:
		f.bytes, size = protowire.ConsumeBytes(rest)
	default:
		size = protowire.ConsumeFieldValue(f.number, f.wire, rest)
	}
	if size < 0 {
		return protowire.ParseError(size)
	}
	*message = rest[size:]
	return nil
}

// decoder keeps the last event's name, since most events come in runs.
type decoder struct{ name string }

// decode adds a parcel's events to the end of a batch.
func (d *decoder) decode(events []Event, parcel *pluginv1.Parcel) ([]Event, error) {
	var f field
	count := 0
	for message := parcel.GetEvents(); len(message) > 0; count++ {
		if err := f.read(&message); err != nil {
			return nil, err
		}
	}
	events = slices.Grow(events, count)
	args := make([]Arg, 0, 2*count)
	for message := parcel.GetEvents(); len(message) > 0; {
		if _ = f.read(&message); !f.holds(eventsEvent) {
			continue
		}
		first := len(args)
		name, err := decodeEvent(f.bytes, &args)
		if err != nil {
			return nil, err
		}
		if d.name != string(name) {
			d.name = string(name)
		}
		if d.name == Close {
			return nil, fmt.Errorf("the partner sent %s, which only the host may send", Close)
		}
		events = append(events, Event{Port: int(parcel.Port), Stream: parcel.Stream, Name: d.name, Args: slices.Clip(args[first:])})
	}
	return events, nil
}

// Scanner reads encoded events in place, exactly as their receiver will.
type Scanner struct{ args []Arg }

// Scan shows each event to visit, which must keep no part of it, and returns the first error.
func (s *Scanner) Scan(events []byte, visit func(name []byte, args []Arg) error) error {
	defer func() { clear(s.args[:cap(s.args)]) }()
	for f := (field{}); len(events) > 0; {
		if err := f.read(&events); err != nil {
			return fmt.Errorf("it sent a malformed parcel: %w", err)
		}
		if !f.holds(eventsEvent) {
			continue
		}
		s.args = s.args[:0]
		name, err := decodeEvent(f.bytes, &s.args)
		if err != nil {
			return fmt.Errorf("it sent a malformed event: %w", err)
		}
		if err := visit(name, s.args); err != nil {
			return err
		}
	}
	return nil
}

func decodeEvent(message []byte, args *[]Arg) (name []byte, err error) {
	for f := (field{}); len(message) > 0; {
		if err := f.read(&message); err != nil {
			return nil, err
		}
		if f.holds(eventName) {
			name = f.bytes
		} else if f.holds(eventArgument) {
			arg, err := decodeArg(f.bytes)
			if err != nil {
				return nil, fmt.Errorf("an argument of %.60q: %w", name, err)
			}
			*args = append(*args, arg)
		}
	}
	return name, nil
}

var errUnknownKind = errors.New("its kind is not in this version of the protocol")

func decodeArg(message []byte) (arg Arg, err error) {
	err = errUnknownKind
	for f := (field{}); len(message) > 0; {
		if err := f.read(&message); err != nil {
			return Arg{}, err
		}
		switch {
		case f.number == argumentInteger && f.wire == protowire.VarintType:
			arg, err = Arg{Kind: KindInt, Int: protowire.DecodeZigZag(f.integer)}, nil
		case f.holds(argumentOpaque):
			arg, err = Arg{Kind: KindOpaque, Bytes: slices.Clip(f.bytes)}, nil
		case f.holds(argumentValue):
			arg, err = Arg{Kind: KindValue, Bytes: slices.Clip(f.bytes)}, nil
		case f.holds(argumentBlob):
			var blob pluginv1.Blob
			arg = Arg{Kind: KindBlob}
			if err = proto.Unmarshal(f.bytes, &blob); err == nil {
				arg.Blob, err = decodeBlob(&blob)
			}
		}
	}
	return arg, err
}
