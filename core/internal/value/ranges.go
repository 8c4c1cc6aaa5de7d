package value

import (
	"iter"
	"sort"
)

// Range is the strings from Lo up to, but not including, Hi. An empty Hi means no upper end.
type Range struct{ Lo, Hi string }

// Contains reports whether key is in r.
func (r Range) Contains(key string) bool { return r.Lo <= key && (r.Hi == "" || key < r.Hi) }

// Empty reports whether no string is in r.
func (r Range) Empty() bool { return r.Hi != "" && r.Hi <= r.Lo }

// Single reports whether Lo is the only string in r.
func (r Range) Single() bool {
	n := len(r.Lo)
	return len(r.Hi) == n+1 && r.Hi[n] == 0 && r.Hi[:n] == r.Lo
}

// Ranges is an immutable union of ranges. The zero Ranges is empty.
type Ranges struct {
	edges vec // ascending strings, at which a range starts and ends in turn
}

func (rs Ranges) edge(i int) string { return rs.edges.at(i).o.text }

func (rs Ranges) edgesUpTo(key string) int {
	return sort.Search(rs.edges.len(), func(i int) bool { return rs.edge(i) > key })
}

// Contains reports whether key is in one of the ranges.
func (rs Ranges) Contains(key string) bool { return rs.edgesUpTo(key)%2 == 1 }

// Empty reports whether no string is in rs.
func (rs Ranges) Empty() bool { return rs.edges.len() == 0 }

// With returns the union of rs and r.
func (rs Ranges) With(r Range) Ranges {
	if r.Empty() {
		return rs
	}
	count := rs.edges.len()
	before := sort.Search(count, func(i int) bool { return rs.edge(i) >= r.Lo })
	edges := rs.edges.sub(0, before)
	if before%2 == 0 {
		edges = edges.insert(before, String(r.Lo))
	}
	if r.Hi == "" {
		return Ranges{edges}
	}
	covered := rs.edgesUpTo(r.Hi)
	if covered%2 == 0 {
		edges = edges.insert(edges.len(), String(r.Hi))
	}
	return Ranges{edges.concat(rs.edges.sub(covered, count))}
}

// All yields ranges that neither overlap nor touch, in order.
func (rs Ranges) All() iter.Seq[Range] {
	return func(yield func(Range) bool) {
		for i := 0; i < rs.edges.len(); i += 2 {
			r := Range{Lo: rs.edge(i)}
			if i+1 < rs.edges.len() {
				r.Hi = rs.edge(i + 1)
			}
			if !yield(r) {
				return
			}
		}
	}
}
