package value

// maxScanned is the largest domain in which a key is first sought by pointer, which finds record fields.
const maxScanned = 16

func function(domain *object, results vec) Value {
	return Value{o: &object{kind: KindFunction, domain: domain, items: results}}
}

// domainOf returns a listed set as a function keeps it: nil if it is 1..n.
func domainOf(set *object) *object {
	n := set.items.len()
	if n == 0 || set.items.at(0) == Int(1) && set.items.at(n-1) == Int(int64(n)) {
		return nil
	}
	return set
}

// key returns the i-th element of a listed function's domain.
func (o *object) key(i int) Value {
	if o.domain == nil {
		return Int(int64(i + 1))
	}
	return o.domain.items.at(i)
}

// index returns the place of key in a listed function.
func (o *object) index(key Value) (int, bool) {
	if o.domain == nil {
		return int(key.n - 1), key.o == intTag && key.n >= 1 && key.n <= int64(o.items.len())
	}
	if keys := o.domain.items.flat; len(keys) <= maxScanned {
		for i, candidate := range keys {
			if candidate == key {
				return i, true
			}
		}
	}
	return o.domain.items.search(key)
}

func (v Value) function() *object {
	if v.o.kind != KindFunction {
		v.mismatch("a function, record or sequence")
	}
	return v.o.listed()
}

// Function makes a function from one result per element of domain, in order.
func Function(domain Value, results []Value) Value {
	ownAll(results)
	if lo, _, ok := Bounds(domain); ok && lo == 1 {
		return function(nil, vec{flat: results})
	}
	return function(domainOf(domain.o.listed()), vec{flat: results})
}

// Tabulate is [x \in domain |-> result(x)].
func Tabulate(domain Value, result func(Value) Value) Value {
	if !cheap(domain) {
		domain.elements() // refuses a huge domain before anything is allocated
	}
	results := make([]Value, 0, Cardinality(domain))
	for x := range All(domain) {
		results = append(results, result(x))
	}
	return Function(domain, results)
}

// Domain is DOMAIN f.
func Domain(f Value) Value {
	if IsSequence(f) {
		return Interval(1, Len(f))
	}
	if domain := f.function().domain; domain != nil {
		return Value{o: domain}
	}
	return EmptySet
}

// Results returns a function's results in the order of its domain, and so a sequence's items.
// The caller must not change them.
func Results(f Value) []Value { return f.function().items.slice() }

// Lookup returns f[key], if key is in the domain of f.
func Lookup(f, key Value) (Value, bool) {
	o := f.o
	if o.kind != KindFunction {
		f.mismatch("a function, record or sequence")
	}
	if o.view != nil {
		return o.view.lookup(key)
	}
	if i, found := o.index(key); found {
		return o.items.at(i), true
	}
	return Value{}, false
}

// InDomain is key \in DOMAIN f.
func InDomain(key, f Value) bool {
	_, found := Lookup(f, key)
	return found
}

// Apply is f[key], and f.key.
func Apply(f, key Value) Value {
	// A record's field, which is most of what a spec reads.
	if domain := f.o.domain; domain != nil && len(f.o.items.flat) <= maxScanned && f.o.items.tree == nil {
		for i, field := range domain.items.flat {
			if field == key {
				return f.o.items.flat[i]
			}
		}
	}
	result, found := Lookup(f, key)
	if !found {
		Fail("%s is not in the domain of %s", key.Brief(), f.Brief())
	}
	return result
}

// Except is [f EXCEPT ![key] = result]. A key outside the domain changes nothing.
func Except(f, key, result Value) Value {
	if f.o.view != nil && f.o.view.m != nil && InDomain(key, f) {
		return MapPut(f, key, result)
	}
	o := f.function()
	i, found := o.index(key)
	if !found || o.items.at(i) == result {
		return f
	}
	return o.with(i, Own(result))
}

// with returns a listed function with another i-th result.
func (o *object) with(i int, result Value) Value {
	if o.items.tree != nil || len(o.items.flat) > maxInline {
		return function(o.domain, o.items.set(i, result))
	}
	changed := blank(KindFunction, o.domain, len(o.items.flat))
	copy(changed.items.flat, o.items.flat)
	changed.items.flat[i] = result
	return Value{o: changed}
}

// Update is [f EXCEPT ![path[0]][path[1]]... = change(@)].
func Update(f Value, path []Value, change func(old Value) Value) Value {
	if len(path) == 0 {
		return change(f)
	}
	old, found := Lookup(f, path[0])
	if !found {
		return f
	}
	return Except(f, path[0], Update(old, path[1:], change))
}

// Single is key :> result.
func Single(key, result Value) Value { return Function(SetOf(key), []Value{result}) }

// Merge is f @@ g: where both have a key, f wins.
func Merge(f, g Value) Value {
	left := f.function()
	if g.o.view == nil && g.function().items.len() < left.items.len() {
		merged := Value{o: left}
		for i, result := range Results(g) {
			if key := g.o.key(i); !InDomain(key, merged) {
				merged = MapPut(merged, key, result)
			}
		}
		return merged
	}
	for i, result := range left.items.slice() {
		g = MapPut(g, left.key(i), result)
	}
	return g
}

// put returns a listed function with key mapped to result, whether or not key was in its domain.
func (o *object) put(key, result Value) Value {
	n := o.items.len()
	i, found := o.index(key)
	if found {
		return o.with(i, result)
	}
	if o.domain == nil && key == Int(int64(n+1)) {
		return function(nil, o.items.insert(n, result))
	}
	keys := Domain(Value{o: o}).elements()
	if o.domain == nil {
		i, _ = keys.search(key)
	}
	return function(domainOf(setFrom(keys.insert(i, key)).o), o.items.insert(i, result))
}

// At is v[key].
func (v Value) At(key Value) Value { return Apply(v, key) }
