package store

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// TLA+ has no types, so an edit that would misread old data is told by two signs: a variable starts
// as another shape of value, or the data holds a record that the spec once made and now cannot.

const (
	recordsKey    = "records" // the field lists of the records that the spec makes, a line each
	initialPrefix = "i/"      // then a variable's name; the value is what it starts as
	shapeAdvice   = "undo that edit, or start with a new folder"
)

// noteInitial fails if a variable that has been written no longer starts as the same shape.
func (s *Store) noteInitial(name string, initial value.Value, written bool) {
	before, known := read(s.db, initialPrefix+name)
	if known && written && !sameShape(before, initial) {
		value.Fail("%s was stored by a spec in which it starts as %s, and now it starts as %s; %s", name, before.Brief(), initial.Brief(), shapeAdvice)
	}
	if !known || !value.Equal(before, initial) {
		s.additions.set(initialPrefix+name, value.Encode(nil, initial))
	}
}

func sameShape(a, b value.Value) bool {
	if a.Kind() != b.Kind() || fieldsOf(a) != fieldsOf(b) {
		return false
	}
	x, y := members(a), members(b)
	if fieldsOf(a) != "" {
		return slices.EqualFunc(x, y, sameShape)
	}
	return len(x) == 0 || len(y) == 0 || sameShape(x[0], y[0])
}

func members(v value.Value) []value.Value {
	switch v.Kind() {
	case value.KindSet:
		return value.Elements(v)
	case value.KindFunction:
		return value.Results(v)
	}
	return nil
}

// fieldsOf returns "" unless v is a record.
func fieldsOf(v value.Value) string {
	if v.Kind() != value.KindFunction {
		return ""
	}
	var fields []string
	for key := range value.All(value.Domain(v)) {
		if key.Kind() != value.KindString {
			return ""
		}
		fields = append(fields, key.Text())
	}
	return strings.Join(fields, ", ")
}

// CheckRecords takes the records that the spec makes, each as its sorted fields joined by ", ".
// It reads the data only if the last spec made one that this does not.
func (s *Store) CheckRecords(made []string) error {
	before, err := s.db.get(recordsKey)
	now := strings.Join(made, "\n") + "\n"
	if err != nil || string(before) == now {
		return err
	}
	gone := slices.DeleteFunc(strings.Split(string(before), "\n"), func(fields string) bool { return fields == "" || slices.Contains(made, fields) })
	for _, name := range s.names {
		if len(gone) == 0 {
			break
		}
		if err := s.refuseRecords(name, gone); err != nil {
			return err
		}
	}
	s.additions.set(recordsKey, []byte(now))
	return nil
}

func (s *Store) refuseRecords(name string, gone []string) error {
	var found string
	var holds func(value.Value) bool
	holds = func(v value.Value) bool {
		if fields := fieldsOf(v); slices.Contains(gone, fields) {
			found = fields
			return true
		}
		return slices.ContainsFunc(members(v), holds)
	}
	var err error
	if failure := value.Catch(func() {
		err = scanPart(s.db, name, func(_ string, encoded []byte) bool { return !holds(decode(encoded)) })
	}); failure != nil {
		return failure
	}
	if found != "" {
		return fmt.Errorf("%s holds records with the fields [%s], which the spec no longer makes; %s", name, found, shapeAdvice)
	}
	return err
}

// scanPart visits all that is stored of a variable, log or map.
func scanPart(from reader, name string, visit func(k string, encoded []byte) bool) error {
	if encoded, err := from.get(variablePrefix + name); encoded != nil || err != nil {
		if err == nil {
			visit("", encoded)
		}
		return err
	}
	p, err := readPlace(from, name)
	if err != nil {
		return err
	}
	var own value.Range
	if p.start > 0 {
		own.Lo = slotKey(p.start)
	}
	return from.scan(p.prefix(), own, true, visit)
}
