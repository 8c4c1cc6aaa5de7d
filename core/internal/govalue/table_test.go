package govalue

import (
	"io"
	"reflect"
	"strings"
	"testing"
	"time"
)

type node struct {
	id   int
	next *node
}

type state struct {
	list   []int
	index  map[string][]int
	a, b   *node
	member map[*node]bool
	box    any
	err    error
	when   time.Time
}

func add[S any](t *testing.T, table *Table[S], s S) uint32 {
	t.Helper()
	id, err := table.Add(s)
	if err != nil {
		t.Fatal(err)
	}
	return id
}

func sample() state {
	a, b := &node{id: 1}, &node{id: 2}
	a.next, b.next = b, a
	return state{
		list: []int{1}, index: map[string][]int{"x": {2}, "y": {3}}, a: a, b: b, member: map[*node]bool{a: true, b: false, {id: 3}: true},
		box: &node{id: 4}, err: io.EOF, when: time.Unix(1, 0),
	}
}

func TestACopyIsEqualAndSharesNothing(t *testing.T) {
	var table Table[state]
	s := sample()
	id := add(t, &table, s)
	for range 20 {
		s.list[0], s.index["x"][0], s.a.id, s.box.(*node).id = 9, 9, 9, 9
		clear(s.member)
		s = table.Get(id)
		if add(t, &table, s) != id || add(t, &table, sample()) != id {
			t.Fatalf("the copy is another state: %v", table.texts)
		}
		if s.a.next != s.b || s.b.next != s.a || !s.member[s.a] || s.err != io.EOF || s.when != time.Unix(1, 0) { //nolint:errorlint // identity is the point
			t.Fatalf("the copy has another shape: %+v", s)
		}
	}
}

func TestWhatTellsStatesApart(t *testing.T) {
	var table Table[state]
	shared := &node{}
	outer := any(node{})
	type node struct {
		id   int
		next *int
	}
	for i, s := range []state{
		{}, {list: []int{0}}, {index: map[string][]int{"": nil}}, {a: shared}, {a: shared, b: shared}, {a: shared, b: clone(shared)},
		{box: 1}, {box: uint(1)}, {box: "1"}, {box: outer}, {box: node{id: 0, next: nil}}, {err: io.EOF}, {when: time.Unix(1, 0)},
	} {
		if id := add(t, &table, s); int(id) != i {
			t.Fatalf("state %d is taken for %s", i, table.texts[id])
		}
	}
	if add(t, &table, state{list: []int{}, index: map[string][]int{}}) != 0 {
		t.Error("empty differs from nil")
	}
	if s := table.Get(0); !reflect.DeepEqual(s.index, map[string][]int{}) {
		t.Error("a nil map does not come back ready for writing")
	}
}

func TestWhatCannotBeAState(t *testing.T) {
	nodes, loop := []node{{}, {}}, []any{nil}
	loop[0] = loop
	for want, s := range map[string]state{
		"state.box is a func":                {box: func() {}},
		"state.box[0] is a chan":             {box: []chan int{make(chan int)}},
		"state.a points to memory":           {box: nodes, a: &nodes[1]},
		"state.box is nested over 1000 deep": {box: loop},
		"state.member has two keys":          {member: map[*node]bool{{}: true, {}: false}},
	} {
		if _, err := new(Table[state]).Add(s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
