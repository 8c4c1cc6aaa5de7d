package value

import "slices"

// expand lists a described set, once.
func (s *lazySet) expand() *object {
	if known := s.expanded.Load(); known != nil {
		return known
	}
	if sizeBound(s.value()) > maxListed {
		Fail("cannot list the elements of %s: it is infinite or has more than %d", s.value().Brief(), maxListed)
	}
	listed := s.list().o.listed()
	s.expanded.Store(listed)
	return listed
}

func (s *lazySet) list() Value {
	switch s.form {
	case interval:
		items := make([]Value, s.count())
		for i := range items {
			items[i] = Int(s.lo + int64(i))
		}
		return SortedSet(items)
	case powerset:
		return SortedSet(subsets(Elements(s.parts[0])))
	case functions:
		from := s.parts[0].elements()
		return everyFunction(domainOf(s.parts[0].o.listed()), slices.Repeat(s.parts[1:], from.len()))
	case choice:
		return everyFunction(s.domain, s.parts)
	case union:
		return listedUnion(s.parts[0], s.parts[1])
	}
	return Filter(s.parts[0], s.contains)
}

// subsets lists by size, and within a size in dictionary order, which is Compare order.
func subsets(items []Value) []Value {
	all := make([]Value, 0, 1<<len(items))
	var extend func(chosen, rest []Value)
	extend = func(chosen, rest []Value) {
		missing := cap(chosen) - len(chosen)
		if missing == 0 {
			all = append(all, SortedSet(slices.Clone(chosen)))
			return
		}
		for i := 0; i+missing <= len(rest); i++ {
			extend(append(chosen, rest[i]), rest[i+1:])
		}
	}
	for size := range len(items) + 1 {
		extend(make([]Value, 0, size), items)
	}
	return all
}

func everyFunction(domain *object, ranges []Value) Value {
	var all []Value
	results := make([]Value, len(ranges))
	var fill func(i int)
	fill = func(i int) {
		if i == len(ranges) {
			all = append(all, function(domain, vec{flat: slices.Clone(results)}))
			return
		}
		for _, results[i] = range Elements(ranges[i]) {
			fill(i + 1)
		}
	}
	fill(0)
	return SortedSet(all)
}
