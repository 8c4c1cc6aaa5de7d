package store

import (
	"encoding/binary"
	"errors"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// The journal stores these numbers.
const (
	setKey byte = iota
	deleteKey
	deleteRange
)

// change sets or deletes key, or deletes the keys key+k with k in span.
type change struct {
	kind     byte
	key      string
	contents []byte
	span     value.Range
}

// batch is changes that happen together, in order. To make them twice is the same as to make them once.
type batch []change

func (b *batch) set(key string, contents []byte) {
	*b = append(*b, change{kind: setKey, key: key, contents: contents})
}

func (b *batch) delete(key string) { *b = append(*b, change{kind: deleteKey, key: key}) }

func (b *batch) deleteRange(prefix string, span value.Range) {
	*b = append(*b, change{kind: deleteRange, key: prefix, span: span})
}

// size is no less than the length of the encoding.
func (b batch) size() (bytes int) {
	for _, c := range b {
		bytes += 1 + 4*binary.MaxVarintLen32 + len(c.key) + len(c.contents) + len(c.span.Lo) + len(c.span.Hi)
	}
	return bytes
}

func (b batch) appendTo(encoded []byte) []byte {
	for _, c := range b {
		encoded = appendField(appendField(append(encoded, c.kind), c.key), c.contents)
		encoded = appendField(appendField(encoded, c.span.Lo), c.span.Hi)
	}
	return encoded
}

func appendField[T string | []byte](encoded []byte, field T) []byte {
	return append(binary.AppendUvarint(encoded, uint64(len(field))), field...)
}

func decodeBatch(encoded []byte) (changes batch, err error) {
	for len(encoded) > 0 {
		kind, rest := encoded[0], encoded[1:]
		var fields [4][]byte
		for i := range fields {
			length, width := binary.Uvarint(rest)
			if kind > deleteRange || width <= 0 || length > uint64(len(rest)-width) {
				return nil, errors.New("its journal holds a record that is not a list of changes")
			}
			fields[i], rest = rest[width:][:length], rest[width:][length:]
		}
		changes = append(changes, change{kind, string(fields[0]), fields[1], value.Range{Lo: string(fields[2]), Hi: string(fields[3])}})
		encoded = rest
	}
	return changes, nil
}
