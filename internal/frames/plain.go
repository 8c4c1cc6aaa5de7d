package frames

// Nearly every frame is plain: it has parcels of events and nothing else. The generated code takes longer over
// one than the rest of a hop does, so this file reads and writes the same bytes directly.

import (
	"math"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// Field numbers in plugin.proto. Each tag takes one byte.
const (
	hostParcels, pluginParcels             protowire.Number = 2, 1
	parcelPort, parcelStream, parcelEvents protowire.Number = 1, 2, 3
)

// plainParcels also returns the field that holds them.
func plainParcels(frame Frame) (parcels []*pluginv1.Parcel, field protowire.Number, plain bool) {
	switch f := frame.(type) {
	case *pluginv1.HostFrame:
		field, plain = hostParcels, f.Start == nil && !f.Ping && f.Reports == nil && !f.Stop
	case *pluginv1.PluginFrame:
		field, plain = pluginParcels, f.Report == nil && !f.Ready
	}
	parcels = frame.GetParcels()
	for _, parcel := range parcels {
		plain = plain && len(parcel.GetEvents()) > 0
	}
	return parcels, field, plain
}

func parcelSize(p *pluginv1.Parcel) int {
	return 3 + protowire.SizeVarint(uint64(p.Port)) + protowire.SizeVarint(p.Stream) + protowire.SizeBytes(len(p.GetEvents()))
}

func parcelsSize(parcels []*pluginv1.Parcel) (size int) {
	for _, p := range parcels {
		size += 1 + protowire.SizeBytes(parcelSize(p))
	}
	return size
}

func appendParcels(out []byte, field protowire.Number, parcels []*pluginv1.Parcel) []byte {
	for _, p := range parcels {
		out = protowire.AppendVarint(protowire.AppendTag(out, field, protowire.BytesType), uint64(parcelSize(p)))
		out = protowire.AppendVarint(protowire.AppendTag(out, parcelPort, protowire.VarintType), uint64(p.Port))
		out = protowire.AppendVarint(protowire.AppendTag(out, parcelStream, protowire.VarintType), p.Stream)
		out = protowire.AppendBytes(protowire.AppendTag(out, parcelEvents, protowire.BytesType), p.GetEvents())
	}
	return out
}

// decode may keep encoded. It leaves all that appendParcels would not have written to the generated code.
func decode(encoded []byte, frame Frame) error {
	var plain bool
	switch f := frame.(type) {
	case *pluginv1.HostFrame:
		f.Parcels, plain = cutParcels(encoded, hostParcels)
	case *pluginv1.PluginFrame:
		f.Parcels, plain = cutParcels(encoded, pluginParcels)
	}
	if plain {
		return nil
	}
	return proto.Unmarshal(encoded, frame)
}

func cutParcels(encoded []byte, field protowire.Number) (parcels []*pluginv1.Parcel, plain bool) {
	for frame := (cursor{rest: encoded}); len(frame.rest) > 0; {
		c := cursor{rest: frame.bytes(field)}
		port, stream, events := c.number(parcelPort, protowire.VarintType), c.number(parcelStream, protowire.VarintType), c.bytes(parcelEvents)
		if c.failed || len(c.rest) > 0 || port > math.MaxUint32 {
			return nil, false
		}
		parcels = append(parcels, &pluginv1.Parcel{Port: uint32(port), Stream: stream, Content: &pluginv1.Parcel_Events{Events: events}})
	}
	return parcels, true
}

// A cursor takes expected fields off the front of a message.
type cursor struct {
	rest   []byte
	failed bool
}

func (c *cursor) number(field protowire.Number, wire protowire.Type) uint64 {
	if len(c.rest) > 0 && uint64(c.rest[0]) == protowire.EncodeTag(field, wire) {
		if n, width := protowire.ConsumeVarint(c.rest[1:]); width > 0 {
			c.rest = c.rest[1+width:]
			return n
		}
	}
	c.failed = true
	return 0
}

func (c *cursor) bytes(field protowire.Number) []byte {
	length := c.number(field, protowire.BytesType)
	if c.failed = c.failed || length > uint64(len(c.rest)); c.failed {
		return nil
	}
	content := c.rest[:length:length]
	c.rest = c.rest[length:]
	return content
}
