package resource

import (
	"fmt"
	"maps"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Contract is what a port needs of a contract in order to put its events on the wire.
type Contract struct {
	Name    string
	Version int
	Events  []Event
	Files   map[string]string // its text by file name, which the host checks and monitors
}

// Event is one action of a contract.
type Event struct {
	Name       string
	ByProvider bool
	Args       []Argument // those after the node
}

// Argument is a parameter of an event. Its Type is "integer", "value", "opaque" or "blob".
// An opaque argument is any value to a consumer, and a string of bytes to a provider.
type Argument struct{ Name, Type string }

// ArgumentKinds gives the form on the wire of each Type.
var ArgumentKinds = map[string]plug.Kind{"integer": plug.KindInt, "value": plug.KindValue, "opaque": plug.KindOpaque, "blob": plug.KindBlob}

// EventField is the field of an event's record that holds its name.
const EventField = "event"

var (
	eventField = value.Name(EventField)
	blobShape  = value.NewShape("sha256", "size")
)

type eventForm struct {
	name   value.Value
	shape  *value.Shape
	fields []value.Value
	kinds  []plug.Kind
}

// EventCodec converts between events on the wire and records in a spec, for one side of a contract.
type EventCodec struct {
	contract       string
	provides       bool
	sent, received map[string]*eventForm
}

// NewEventCodec makes the codec of the provider's side, or of the consumer's.
func NewEventCodec(contract Contract, provides bool) *EventCodec {
	c := &EventCodec{contract: contract.Name, provides: provides, sent: map[string]*eventForm{}, received: map[string]*eventForm{}}
	for _, event := range append([]Event{{Name: plug.Close, ByProvider: !provides}}, contract.Events...) {
		form, names := &eventForm{name: value.Name(event.Name)}, []string{EventField}
		for _, arg := range event.Args {
			names = append(names, arg.Name)
			form.fields, form.kinds = append(form.fields, value.Name(arg.Name)), append(form.kinds, ArgumentKinds[arg.Type])
		}
		form.shape = value.NewShape(names...)
		if event.ByProvider == provides {
			c.sent[event.Name] = form
		} else {
			c.received[event.Name] = form
		}
	}
	return c
}

// Encode takes an event that this side sends, and leaves its port and stream unset.
func (c *EventCodec) Encode(record value.Value) plug.Event {
	name := value.Apply(record, eventField).Text()
	form := c.sent[name]
	if form == nil {
		value.Fail("this side of %s cannot send %q, only %q", c.contract, name, slices.Sorted(maps.Keys(c.sent)))
	}
	event := plug.Event{Name: name, Args: make([]plug.Arg, len(form.fields))}
	for i, field := range form.fields {
		event.Args[i] = c.encodeArg(form.kinds[i], value.Apply(record, field))
	}
	return event
}

func (c *EventCodec) encodeArg(kind plug.Kind, v value.Value) plug.Arg {
	arg := plug.Arg{Kind: kind}
	switch {
	case kind == plug.KindInt:
		arg.Int = v.Int()
	case kind == plug.KindBlob:
		arg.Blob = blobOf(v)
	case kind == plug.KindOpaque && c.provides:
		arg.Bytes = []byte(v.Text())
	default:
		arg.Bytes = value.Encode(make([]byte, 0, value.Size(v)), v)
	}
	return arg
}

// Decode takes an event that this side receives.
func (c *EventCodec) Decode(event plug.Event) (value.Value, error) {
	form := c.received[event.Name]
	if form == nil || !slices.EqualFunc(event.Args, form.kinds, func(a plug.Arg, k plug.Kind) bool { return a.Kind == k }) {
		return value.Value{}, fmt.Errorf("the partner sent %q with %d arguments, which %s does not allow it",
			event.Name, len(event.Args), c.contract)
	}
	fields := append(make([]value.Value, 0, 8), form.name)
	for _, arg := range event.Args {
		v, err := c.decodeArg(arg)
		if err != nil {
			return value.Value{}, fmt.Errorf("an argument of %s: %w", event.Name, err)
		}
		fields = append(fields, v)
	}
	return form.shape.Record(fields...), nil
}

func (c *EventCodec) decodeArg(arg plug.Arg) (value.Value, error) {
	switch {
	case arg.Kind == plug.KindInt:
		return value.Int(arg.Int), nil
	case arg.Kind == plug.KindBlob:
		return BlobHandle(arg.Blob), nil
	case arg.Kind == plug.KindOpaque && c.provides:
		return value.String(string(arg.Bytes)), nil
	}
	return value.Decode(arg.Bytes)
}

// BlobHandle is a blob as a spec sees it.
func BlobHandle(blob plug.Blob) value.Value {
	return blobShape.Record(value.String(string(blob.SHA256[:])), value.Int(blob.Size))
}

func blobOf(handle value.Value) (blob plug.Blob) {
	copy(blob.SHA256[:], value.Field(handle, "sha256").Text())
	blob.Size = value.Field(handle, "size").Int()
	return blob
}
