package value

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
)

// The encoding is stored on disk and sent between nodes, so a tag never changes its meaning.
// docs/formats.md describes it.
const (
	tagFalse byte = iota
	tagTrue
	tagInt
	tagString
	tagModel
	tagSet
	tagSequence
	tagFunction
)

const (
	maxDepth     = 100_000 // keeps damaged bytes from exhausting the stack
	maxTrusted   = 256     // items to make room for on the word of a count, which may be damaged too
	maxNameBytes = 24      // longer strings are not looked for among the literals
)

// Encode appends the encoding of a finite value to buffer.
func Encode(buffer []byte, v Value) []byte {
	switch v.o.kind {
	case KindBool:
		return append(buffer, tagFalse+byte(v.n))
	case KindInt:
		return binary.AppendVarint(append(buffer, tagInt), v.n)
	case KindString:
		return appendText(buffer, tagString, v.o.text)
	case KindModel:
		return appendText(buffer, tagModel, v.o.text)
	}
	o := v.o.listed()
	switch {
	case o.kind == KindSet:
		buffer = binary.AppendUvarint(append(buffer, tagSet), uint64(o.items.len()))
	case o.domain == nil:
		buffer = binary.AppendUvarint(append(buffer, tagSequence), uint64(o.items.len()))
	case o.domain.text != "":
		buffer = appendText(buffer, tagFunction, o.domain.text)
	default:
		buffer = appendText(buffer, tagFunction, string(Encode(nil, Value{o: o.domain})))
	}
	for _, item := range o.items.slice() {
		buffer = Encode(buffer, item)
	}
	return buffer
}

func appendText(buffer []byte, tag byte, text string) []byte {
	return append(binary.AppendUvarint(append(buffer, tag), uint64(len(text))), text...)
}

// Size returns the length of the encoding of a finite value, without making it.
func Size(v Value) int {
	switch v.o.kind {
	case KindBool:
		return 1
	case KindInt:
		return 1 + uvarintSize(uint64(v.n<<1^v.n>>63))
	case KindString, KindModel:
		return textSize(len(v.o.text))
	}
	o := v.o.listed()
	size := 1 + uvarintSize(uint64(o.items.len()))
	if o.domain != nil && o.domain.text != "" {
		size = textSize(len(o.domain.text))
	} else if o.domain != nil {
		size = textSize(Size(Value{o: o.domain}))
	}
	for _, item := range o.items.slice() {
		size += Size(item)
	}
	return size
}

func textSize(length int) int { return 1 + uvarintSize(uint64(length)) + length }

func uvarintSize(n uint64) int { return (bits.Len64(n|1) + 6) / 7 }

// ErrDamaged is the cause of every failure of Decode.
var ErrDamaged = errors.New("not an encoded value")

// Decode reads one whole value. The result shares no memory with encoded.
func Decode(encoded []byte) (v Value, err error) {
	if err := Catch(func() { v = decodeAll(encoded, 0) }); err != nil {
		return Value{}, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return v, nil
}

func decodeAll(encoded []byte, depth int) Value {
	d := decoder{encoded}
	v := d.value(depth)
	if len(d.rest) > 0 {
		Fail("%d bytes are left over", len(d.rest))
	}
	return v
}

type decoder struct{ rest []byte }

func (d *decoder) take(n int) []byte {
	if n <= 0 || n > len(d.rest) {
		Fail("it is cut short")
	}
	taken := d.rest[:n]
	d.rest = d.rest[n:]
	return taken
}

// count reads a number of things, each of which takes at least a byte.
func (d *decoder) count() int {
	n, width := binary.Uvarint(d.rest)
	d.take(width)
	if n > uint64(len(d.rest)) {
		Fail("it is cut short")
	}
	return int(n)
}

func (d *decoder) text() []byte {
	if n := d.count(); n > 0 {
		return d.take(n)
	}
	return nil
}

func (d *decoder) values(n, depth int) []Value {
	items := make([]Value, 0, min(n, maxTrusted))
	for range n {
		items = append(items, d.value(depth+1))
	}
	return items
}

func (d *decoder) function(domain *object, n, depth int) Value {
	if n > maxInline {
		return function(domain, vec{flat: d.values(n, depth)})
	}
	o := blank(KindFunction, domain, n)
	for i := range n {
		o.items.flat[i] = d.value(depth + 1)
	}
	return Value{o: o}
}

func (d *decoder) value(depth int) Value {
	if depth > maxDepth {
		Fail("it is nested too deeply")
	}
	switch tag := d.take(1)[0]; tag {
	case tagFalse, tagTrue:
		return Bool(tag == tagTrue)
	case tagInt:
		n, width := binary.Varint(d.rest)
		d.take(width)
		return Int(n)
	case tagString:
		text := d.text()
		if len(text) <= maxNameBytes {
			if name := findInterned(interned.names, text); name != nil {
				return Value{o: name}
			}
		}
		return String(string(text))
	case tagModel:
		name := d.text()
		if model := findInterned(interned.models, name); model != nil {
			return Value{o: model}
		}
		return Value{o: &object{kind: KindModel, text: string(name)}}
	case tagSet:
		return SetOf(d.values(d.count(), depth)...)
	case tagSequence:
		return d.function(nil, d.count(), depth)
	case tagFunction:
		encoded := d.text()
		if shape := findInterned(interned.shapes, encoded); shape != nil {
			return d.function(shape, shape.items.len(), depth)
		}
		domain := decodeAll(encoded, depth+1)
		return Function(domain, d.values(int(Cardinality(domain)), depth))
	default:
		Fail("it has the unknown tag %d", tag)
		return Value{}
	}
}
