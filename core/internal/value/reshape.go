package value

// SizeBound is no less than the size of a set, nor than the work of listing it. It is infinite for an infinite set.
func SizeBound(set Value) float64 { return sizeBound(set) }

// Rewrite returns v with each model value, Boolean, integer and string in it replaced by leaf's result,
// and every set in it listed. So what it returns prints alike however v was built.
func Rewrite(v Value, leaf func(Value) Value) Value {
	if v.o.kind < KindSet {
		return leaf(v)
	}
	o := v.o.listed()
	items := make([]Value, o.items.len())
	for i, item := range o.items.slice() {
		items[i] = Rewrite(item, leaf)
	}
	if o.kind == KindSet {
		return SetOf(items...)
	}
	if o.domain == nil {
		return Tuple(items...)
	}
	keys, moved := make([]Value, len(items)), false
	for i := range keys {
		keys[i] = Rewrite(o.key(i), leaf)
		moved = moved || keys[i] != o.key(i)
	}
	if !moved {
		return function(o.domain, vec{flat: items})
	}
	domain := SetOf(append([]Value(nil), keys...)...)
	results := make([]Value, domain.o.items.len())
	for i, key := range keys {
		place, _ := domain.o.items.search(key)
		results[place] = items[i]
	}
	return Function(domain, results)
}

// Listed returns v with every set in it listed.
func Listed(v Value) Value { return Rewrite(v, func(leaf Value) Value { return leaf }) }

// HasDomain reports whether v is a function with the same domain as the function f.
func HasDomain(v, f Value) bool {
	if v.o.kind != KindFunction {
		return false
	}
	x, y := v.o.listed(), f.o.listed()
	if x.domain == nil || y.domain == nil {
		return x.domain == y.domain && x.items.len() == y.items.len()
	}
	return Equal(Value{o: x.domain}, Value{o: y.domain})
}

// WithResults returns the function that has f's domain and these results, in order.
func WithResults(f Value, results []Value) Value {
	ownAll(results)
	return function(f.function().domain, vec{flat: results})
}
