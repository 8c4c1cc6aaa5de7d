package value

// Most values are small records and tuples that die young, so an object and its items take one allocation.

type withRoom[Room any] struct {
	object
	room Room
}

// maxInline is the most items that are allocated with their object.
const maxInline = 8

// blank returns a listed set or function whose n items the caller must fill in.
func blank(kind Kind, domain *object, n int) *object {
	var o *object
	switch {
	case n <= 1:
		all := new(withRoom[[1]Value])
		o, all.items.flat = &all.object, all.room[:n:n]
	case n <= 2:
		all := new(withRoom[[2]Value])
		o, all.items.flat = &all.object, all.room[:n:n]
	case n <= 4:
		all := new(withRoom[[4]Value])
		o, all.items.flat = &all.object, all.room[:n:n]
	case n <= 6:
		all := new(withRoom[[6]Value])
		o, all.items.flat = &all.object, all.room[:n:n]
	case n <= maxInline:
		all := new(withRoom[[maxInline]Value])
		o, all.items.flat = &all.object, all.room[:n:n]
	default:
		o = &object{items: vec{flat: make([]Value, n)}}
	}
	o.kind, o.domain = kind, domain
	return o
}

// filled is blank with a copy of items, which the caller may thus keep on its stack.
func filled(kind Kind, domain *object, items []Value) Value {
	o := blank(kind, domain, len(items))
	for i, item := range items {
		o.items.flat[i] = Own(item)
	}
	return Value{o: o}
}

// TupleOf is Tuple, and does not keep items.
func TupleOf(items ...Value) Value { return filled(KindFunction, nil, items) }

// withView is an object, its view and what that points to.
type withView[Contents any] struct {
	object
	view     view
	contents Contents
}

// viewed leaves the caller to fill in the contents, and to point the view at them.
func viewed[Contents any](kind Kind) *withView[Contents] {
	all := new(withView[Contents])
	all.kind, all.object.view = kind, &all.view
	return all
}
