package govalue

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/search"
)

const (
	root = "state"
	// maxDepth stops at a slice that holds itself.
	maxDepth = 1000
)

// printer writes one value, in TLA+'s notation where that has one.
type printer struct {
	types   *typeNames
	path    []string             // the selectors that lead to the value at hand
	seen    map[reference]string // the path at which each was printed
	extents []extent
	err     error
}

// extent is the memory of a slice's elements, or of what a pointer at some path refers to.
type extent struct {
	start, end uintptr
	pointer    string
}

func (p *printer) here() string { return strings.Join(p.path, "") }

func (p *printer) refuse(path, why string) {
	if p.err == nil {
		p.err = fmt.Errorf("%s %s", path, why)
	}
}

func (p *printer) within(selector string, v reflect.Value) search.Part {
	if len(p.path) > maxDepth {
		p.refuse(strings.Join(p.path[:2], ""), fmt.Sprintf("is nested over %d deep, or holds itself", maxDepth))
	}
	if p.err != nil {
		return search.Part{}
	}
	p.path = append(p.path, selector)
	part := p.print(v)
	p.path, part.Name = p.path[:len(p.path)-1], selector
	return part
}

func (p *printer) print(v reflect.Value) search.Part {
	switch v.Kind() {
	case reflect.Struct:
		return p.record(v)
	case reflect.Slice, reflect.Array:
		return p.sequence(v)
	case reflect.Map:
		return p.mapping(v)
	case reflect.Pointer:
		return p.pointer(v)
	case reflect.Interface:
		if v.IsNil() {
			return search.Part{Text: "nil"}
		}
		// With no parts, since a change of type alone would not show in them.
		return search.Part{Text: p.types.name(v.Elem().Type()) + "(" + p.print(v.Elem()).Text + ")"}
	case reflect.Func, reflect.Chan, reflect.UnsafePointer:
		if !v.IsNil() {
			p.refuse(p.here(), fmt.Sprintf("is a %s, which a state cannot hold: it can be neither copied nor compared", v.Kind()))
		}
		return search.Part{Text: "nil"}
	}
	return search.Part{Text: scalar(v)}
}

// scalar calls no String method, which might print two values alike.
func scalar(v reflect.Value) string {
	switch {
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10)
	case v.CanFloat():
		return fmt.Sprint(v.Float())
	case v.CanComplex():
		return fmt.Sprint(v.Complex())
	case v.Kind() == reflect.Bool:
		return strings.ToUpper(strconv.FormatBool(v.Bool()))
	}
	return strconv.Quote(v.String())
}

func (p *printer) record(v reflect.Value) (whole search.Part) {
	var texts []string
	for i := range v.NumField() {
		name := v.Type().Field(i).Name
		part := p.within("."+name, v.Field(i))
		whole.Parts, texts = append(whole.Parts, part), append(texts, name+" |-> "+part.Text)
	}
	whole.Text = "[" + strings.Join(texts, ", ") + "]"
	return whole
}

func (p *printer) sequence(v reflect.Value) (whole search.Part) {
	if v.Kind() == reflect.Slice && v.Len() > 0 {
		p.extents = append(p.extents, extent{start: v.Pointer(), end: v.Pointer() + uintptr(v.Len())*v.Type().Elem().Size()})
	}
	var texts []string
	for i := range v.Len() {
		part := p.within("["+strconv.Itoa(i)+"]", v.Index(i))
		whole.Parts, texts = append(whole.Parts, part), append(texts, part.Text)
	}
	whole.Text = "<<" + strings.Join(texts, ", ") + ">>"
	return whole
}

// shared says where v's referent was printed before, or notes that it is printed here.
func (p *printer) shared(v reflect.Value) (search.Part, bool) {
	if path, ok := p.seen[referenceOf(v)]; ok {
		return search.Part{Text: "(same as " + path + ")"}, true
	}
	if p.seen == nil {
		p.seen = map[reference]string{}
	}
	p.seen[referenceOf(v)] = p.here()
	return search.Part{}, false
}

func (p *printer) pointer(v reflect.Value) search.Part {
	switch {
	case v.IsNil():
		return search.Part{Text: "nil"}
	case v.Type() == zoneType:
		return search.Part{Text: strconv.Quote((*time.Location)(v.UnsafePointer()).String())}
	}
	if size := v.Type().Elem().Size(); size > 0 { // what has no size has no address of its own
		if part, ok := p.shared(v); ok {
			return part
		}
		p.extents = append(p.extents, extent{v.Pointer(), v.Pointer() + size, p.here()})
	}
	part := p.print(v.Elem())
	part.Text = "&" + part.Text
	return part
}

func (p *printer) mapping(v reflect.Value) (whole search.Part) {
	if !v.IsNil() {
		if part, ok := p.shared(v); ok {
			return part
		}
	}
	if v.Len() == 0 {
		return search.Part{Text: "<<>>"}
	}
	type entry struct{ key, element reflect.Value }
	entries := map[string]entry{}
	for key, element := range v.Seq2() {
		// Each key is tried on a printer of its own, so that the order does not depend on which came first.
		trial := &printer{types: p.types, path: slices.Clip(p.path), seen: maps.Clone(p.seen)}
		text := trial.within(".key", key).Text
		if _, taken := entries[text]; taken && trial.err == nil {
			trial.refuse(p.here(), "has two keys that look alike, "+text+", so its entries have no order")
		}
		entries[text], p.err = entry{key, element}, cmp.Or(p.err, trial.err)
	}
	var texts []string
	for i, text := range slices.Sorted(maps.Keys(entries)) {
		key := p.within(".key"+strconv.Itoa(i), entries[text].key).Text
		part := p.within("["+key+"]", entries[text].element)
		whole.Parts, texts = append(whole.Parts, part), append(texts, key+" :> "+part.Text)
	}
	whole.Text = "(" + strings.Join(texts, " @@ ") + ")"
	return whole
}

// refuseInteriorPointers objects to a pointer into a slice, or into what another points to: a copy would part them.
func (p *printer) refuseInteriorPointers() {
	slices.SortStableFunc(p.extents, func(a, b extent) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(b.end, a.end)) })
	var outer extent
	for _, e := range p.extents {
		if pointer := cmp.Or(e.pointer, outer.pointer); e.start < outer.end && e.start < e.end && pointer != "" {
			p.refuse(pointer, "points to memory that is also an element or a field elsewhere in the state, which a copy cannot keep; hold an index instead")
		}
		if e.end > outer.end {
			outer = e
		}
	}
}

// typeNames tells apart types that have one name.
type typeNames map[string][]reflect.Type

func (n *typeNames) name(t reflect.Type) string {
	if *n == nil {
		*n = typeNames{}
	}
	name := t.String()
	if !slices.Contains((*n)[name], t) {
		(*n)[name] = append((*n)[name], t)
	}
	return name + strings.Repeat("'", slices.Index((*n)[name], t))
}
