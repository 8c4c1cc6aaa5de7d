// Package govalue numbers, copies and prints Go values of any type, as the states of a model.
//
// Two values are one state if they print alike, so the text leaves out nothing that a copy keeps. Unexported fields
// count, and so does which pointers and maps are shared. A slice is only its elements, and nil is the same as empty.
package govalue

import (
	"reflect"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/search"
)

// Table holds a private copy of each distinct value. The zero value is empty, and is for one goroutine.
type Table[S any] struct {
	ids    map[string]uint32
	texts  []string
	values []S
	types  typeNames
}

// Add returns the number of s, or says which part of it cannot be in a state.
func (t *Table[S]) Add(s S) (uint32, error) {
	whole, err := t.print(s)
	if err != nil {
		return 0, err
	}
	id, known := t.ids[whole.Text]
	if !known {
		if t.ids == nil {
			t.ids = map[string]uint32{}
		}
		id = uint32(len(t.values))
		t.ids[whole.Text], t.texts, t.values = id, append(t.texts, whole.Text), append(t.values, clone(s))
	}
	return id, nil
}

// Get returns a copy that the caller may change.
func (t *Table[S]) Get(id uint32) S { return clone(t.values[id]) }

// Compare orders values by their text.
func (t *Table[S]) Compare(a, b uint32) int { return strings.Compare(t.texts[a], t.texts[b]) }

// Show prints a struct's fields as variables, and any other value as the one variable "state".
func (t *Table[S]) Show(id uint32) []search.Part {
	whole, _ := t.print(t.values[id])
	if len(whole.Parts) == 0 || !strings.HasPrefix(whole.Parts[0].Name, ".") {
		whole.Name = root
		return []search.Part{whole}
	}
	for i := range whole.Parts {
		whole.Parts[i].Name = whole.Parts[i].Name[1:]
	}
	return whole.Parts
}

func (t *Table[S]) print(s S) (search.Part, error) {
	p := &printer{types: &t.types, path: []string{root}}
	whole := p.print(reflect.ValueOf(&s).Elem())
	p.refuseInteriorPointers()
	return whole, p.err
}
