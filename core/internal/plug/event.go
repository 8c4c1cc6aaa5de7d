package plug

import (
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// Close names the event that the host sends when a port's partner dies. Its Stream is the new number.
const Close = "Close"

// Event is one action of a port's contract.
type Event struct {
	Port   int    // an index into Module.Ports
	Stream uint64 // Node.Stream at the start, and then that of the last Close that the module acted on
	Name   string
	Args   []Arg
}

// Kind says which field of an Arg is set.
type Kind uint8

// The kinds of argument.
const (
	KindInt    Kind = iota // Int
	KindOpaque             // Bytes, which the receiver does not interpret
	KindValue              // Bytes, an encoded TLA+ value
	KindBlob               // Blob
)

// Arg is one argument of an event. The receiver owns its Bytes.
type Arg struct {
	Kind  Kind
	Int   int64
	Bytes []byte
	Blob  Blob
}

// size is at least the event's encoded length, and payload is the part of it that MaxEvent limits.
func (e *Event) size() (size, payload int) {
	const perEvent, perArg = 16, 64
	for i := range e.Args {
		payload += len(e.Args[i].Bytes)
	}
	return perEvent + len(e.Name) + perArg*len(e.Args) + payload, payload
}

func encodeEvents(events []Event) ([]byte, error) {
	batch := &pluginv1.Events{Events: make([]*pluginv1.Event, len(events))}
	for i, event := range events {
		args := make([]*pluginv1.Argument, len(event.Args))
		for j, arg := range event.Args {
			args[j] = encodeArg(arg)
		}
		batch.Events[i] = &pluginv1.Event{Name: event.Name, Arguments: args}
	}
	return proto.Marshal(batch)
}

func encodeArg(arg Arg) *pluginv1.Argument {
	switch arg.Kind {
	case KindOpaque:
		return &pluginv1.Argument{Kind: &pluginv1.Argument_Opaque{Opaque: arg.Bytes}}
	case KindValue:
		return &pluginv1.Argument{Kind: &pluginv1.Argument_Value{Value: arg.Bytes}}
	case KindBlob:
		return &pluginv1.Argument{Kind: &pluginv1.Argument_Blob{Blob: arg.Blob.encode()}}
	default:
		return &pluginv1.Argument{Kind: &pluginv1.Argument_Integer{Integer: arg.Int}}
	}
}

// appendEvents decodes a parcel of events onto the end of a batch.
func appendEvents(events []Event, parcel *pluginv1.Parcel) ([]Event, error) {
	var batch pluginv1.Events
	if err := proto.Unmarshal(parcel.GetEvents(), &batch); err != nil {
		return nil, err
	}
	for _, event := range batch.Events {
		if event.Name == Close {
			return nil, fmt.Errorf("the partner sent %s, which only the host may send", Close)
		}
		args := make([]Arg, len(event.Arguments))
		for i, arg := range event.Arguments {
			var err error
			if args[i], err = decodeArg(arg); err != nil {
				return nil, fmt.Errorf("argument %d of %s: %w", i+1, event.Name, err)
			}
		}
		events = append(events, Event{Port: int(parcel.Port), Stream: parcel.Stream, Name: event.Name, Args: args})
	}
	return events, nil
}

func decodeArg(arg *pluginv1.Argument) (Arg, error) {
	switch kind := arg.Kind.(type) {
	case *pluginv1.Argument_Integer:
		return Arg{Kind: KindInt, Int: kind.Integer}, nil
	case *pluginv1.Argument_Opaque:
		return Arg{Kind: KindOpaque, Bytes: kind.Opaque}, nil
	case *pluginv1.Argument_Value:
		return Arg{Kind: KindValue, Bytes: kind.Value}, nil
	case *pluginv1.Argument_Blob:
		blob, err := decodeBlob(kind.Blob)
		return Arg{Kind: KindBlob, Blob: blob}, err
	default:
		return Arg{}, fmt.Errorf("its kind is not in version %d of the protocol", pluginv1.Version)
	}
}
