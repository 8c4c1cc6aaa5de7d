package value

import (
	"slices"
	"sync"
)

// interned holds what the text of a spec spells out. Data never adds to it, so it stays small.
var interned = struct {
	sync.RWMutex
	names, models, shapes map[string]*object
}{names: map[string]*object{}, models: map[string]*object{}, shapes: map[string]*object{}}

func intern(table map[string]*object, fresh *object) *object {
	interned.Lock()
	defer interned.Unlock()
	if known, ok := table[fresh.text]; ok {
		return known
	}
	table[fresh.text] = fresh
	return fresh
}

func findInterned(table map[string]*object, text []byte) *object {
	interned.RLock()
	defer interned.RUnlock()
	return table[string(text)]
}

// Name makes a string that is kept for good and compares by pointer. It is for literals and field names.
func Name(text string) Value {
	return Value{o: intern(interned.names, &object{kind: KindString, text: text})}
}

// Model makes a model value, which is equal only to itself.
func Model(name string) Value {
	return Value{o: intern(interned.models, &object{kind: KindModel, text: name})}
}

// Shape is a list of field names. Records of one shape share their domain.
type Shape struct {
	domain *object
	slots  []int // where each field, as listed, sits in the domain
}

// NewShape makes the shape with these fields, of which there is at least one.
func NewShape(fields ...string) *Shape {
	names := make([]Value, len(fields))
	for i, field := range fields {
		names[i] = Name(field)
	}
	domain := SetOf(slices.Clone(names)...)
	if len(fields) == 0 || domain.o.items.len() != len(fields) {
		Fail("a record needs fields with distinct names, found %q", fields)
	}
	domain.o.text = string(Encode(nil, domain))
	shape := &Shape{domain: intern(interned.shapes, domain.o), slots: make([]int, len(fields))}
	for i, name := range names {
		shape.slots[i], _ = shape.domain.items.search(name)
	}
	return shape
}

// Record makes a record from one value per field, in the order given to NewShape. It copies values.
func (s *Shape) Record(values ...Value) Value {
	o := blank(KindFunction, s.domain, len(s.slots))
	for i, slot := range s.slots {
		o.items.flat[slot] = Own(values[i])
	}
	return Value{o: o}
}

// Set makes [field: set, ...] from one set per field, in the order given to NewShape.
func (s *Shape) Set(sets ...Value) Value {
	return choices(s.domain, s.Record(sets...).o.items.flat)
}

// Field is record.name, for a caller that has no Name at hand.
func Field(record Value, name string) Value {
	if o := record.o; o.domain != nil && o.domain.items.len() <= maxScanned {
		for i, key := range o.domain.items.flat {
			if key.o.text == name && key.o.kind == KindString {
				return o.items.flat[i]
			}
		}
	}
	return Apply(record, String(name))
}
