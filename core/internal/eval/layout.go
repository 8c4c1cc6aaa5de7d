package eval

import (
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Layout says which slots of a state hold each variable.
//
// A function that actions use one element at a time, such as pc, gets a slot for each element, so that
// what one process does is remembered whatever the others hold. Nothing obliges the variable to keep that
// shape: when it has another, each of its slots holds the id of the whole value with the irregular bit set.
type Layout struct {
	roots []*part
	width int
	parts int
}

const (
	irregular = 1 << 31
	noID      = 1<<32 - 1 // no slot holds it
)

// part is a variable, or an element of one that is split.
type part struct {
	variable int
	number   int
	lo, hi   int           // its slots
	path     []value.Value // the keys that lead to it
	domain   value.Value
	places   value.Value // the function from domain to indices of parts
	parts    []*part     // nil if it has one slot
}

// Width is the number of slots in a state.
func (l *Layout) Width() int { return l.width }

func (l *Layout) slotsOf(variables ...int) (slots []int) {
	for _, variable := range variables {
		for slot := l.roots[variable].lo; slot < l.roots[variable].hi; slot++ {
			slots = append(slots, slot)
		}
	}
	return slots
}

// add lays out a part that is split by each of domains in turn.
func (l *Layout) add(variable int, path, domains []value.Value) *part {
	p := &part{variable: variable, number: l.parts, lo: l.width, path: path}
	l.parts++
	if len(domains) == 0 {
		l.width++
	} else {
		p.domain = domains[0]
		p.places = value.Tabulate(p.domain, func(key value.Value) value.Value {
			p.parts = append(p.parts, l.add(variable, append(slices.Clip(path), key), domains[1:]))
			return value.Int(int64(len(p.parts) - 1))
		})
	}
	p.hi = l.width
	return p
}

// child returns the part for a key, or nil.
func (p *part) child(key value.Value) *part {
	if p.parts == nil {
		return nil
	}
	place, found := value.Lookup(p.places, key)
	if !found {
		return nil
	}
	return p.parts[place.Int()]
}

func (p *part) fits(v value.Value) bool {
	if p.parts == nil {
		return true
	}
	if !value.HasDomain(v, p.places) {
		return false
	}
	for i, result := range value.Results(v) {
		if !p.parts[i].fits(result) {
			return false
		}
	}
	return true
}

// leaves visits the value for each slot of a part that v fits.
func (p *part) leaves(v value.Value, visit func(slot int, v value.Value)) {
	if p.parts == nil {
		visit(p.lo, v)
		return
	}
	for i, result := range value.Results(v) {
		p.parts[i].leaves(result, visit)
	}
}

// encode appends a slot and an id for each of a variable's slots.
func (in *interner) encode(out []uint32, root *part, v value.Value) []uint32 {
	if root.fits(v) {
		root.leaves(v, func(slot int, v value.Value) { out = append(out, uint32(slot), in.id(v)) })
		return out
	}
	id := in.id(v) | irregular
	for slot := root.lo; slot < root.hi; slot++ {
		out = append(out, uint32(slot), id)
	}
	return out
}

func (in *interner) decode(p *part, state []uint32) value.Value {
	switch id := state[p.lo]; {
	case id&irregular != 0:
		return p.within(in.value(id &^ irregular))
	case p.parts == nil:
		return in.value(id)
	}
	results := make([]value.Value, len(p.parts))
	for i, child := range p.parts {
		results[i] = in.decode(child, state)
	}
	return value.WithResults(p.places, results)
}

// within returns the part's value, given its variable's.
func (p *part) within(whole value.Value) value.Value {
	for _, key := range p.path {
		whole = value.Apply(whole, key)
	}
	return whole
}

// Limits on splitting, since every slot is copied and hashed for each successor.
const (
	maxSlotsPerVariable = 64
	maxWidth            = 384
)

// NewLayout chooses a layout from how actions use each variable and from its value in a sample state,
// which may be nil. It splits a function only if each symmetry maps its domain to itself.
func (p *Program) NewLayout(sample []value.Value, actions []Alternative, symmetries []value.Value) *Layout {
	u := usage{counts: make([]uses, len(p.names)), seen: map[*Term]bool{}}
	for _, action := range actions {
		u.visit(action.Term)
	}
	l := &Layout{}
	for number := range p.options.Variables {
		var domains []value.Value
		if sample != nil && !p.options.Plain {
			domains = u.counts[number].domains(sample[number], min(maxSlotsPerVariable, maxWidth-l.width))
		}
		if i := slices.IndexFunc(domains, func(domain value.Value) bool { return !symmetric(domain, symmetries) }); i >= 0 {
			domains = domains[:i]
		}
		l.roots = append(l.roots, l.add(number, nil, domains))
	}
	return l
}

// uses counts the places where a variable is used with no key, with one, and with more.
type uses struct {
	byKeys [3]int
	static bool // some first key is a constant
}

func (u uses) domains(sample value.Value, room int) []value.Value {
	if !u.static || u.byKeys[0] > u.byKeys[1]+u.byKeys[2] || sample.Kind() != value.KindFunction {
		return nil
	}
	elements := value.Results(sample)
	if len(elements) < 2 || len(elements) > room {
		return nil
	}
	first, outer := elements[0], value.Domain(sample)
	if u.byKeys[2] <= u.byKeys[1] || first.Kind() != value.KindFunction {
		return []value.Value{outer}
	}
	size := len(value.Results(first))
	if size < 2 || size*len(elements) > room ||
		slices.ContainsFunc(elements, func(e value.Value) bool { return !value.HasDomain(e, first) }) {
		return []value.Value{outer}
	}
	return []value.Value{outer, value.Domain(first)}
}

type usage struct {
	counts []uses
	seen   map[*Term]bool
}

func (u usage) count(variable int, keys []*Term) {
	counts := &u.counts[variable]
	counts.byKeys[min(len(keys), 2)]++
	counts.static = counts.static || len(keys) > 0 && keys[0].op == opConst
}

func (u usage) visit(t *Term) {
	if root, keys := t.path(); root != nil {
		u.count(root.slot, keys)
		u.visitAll(keys)
		return
	}
	if u.seen[t] {
		return
	}
	u.seen[t] = true
	switch t.op {
	case tla.Eq:
		if t.args[0].op == opNext {
			u.visitAssigned(t.args[0].slot, t.args[1])
			return
		}
	case tla.Domain:
		if root, keys := t.args[0].path(); root != nil && len(keys) == 0 {
			return
		}
	case opAssign:
		u.count(t.slot, t.args[0].keys())
	case opCall:
		u.visit(t.function.body)
	}
	u.visitAll(t.args)
}

func (u usage) visitAll(terms []*Term) {
	for _, t := range terms {
		u.visit(t)
	}
}

// visitAssigned follows the forms that compiler.binding knows.
func (u usage) visitAssigned(variable int, t *Term) {
	switch t = t.inner(); t.op {
	case tla.IfThenElse:
		u.visit(t.args[0])
		u.visitAssigned(variable, t.args[1])
		u.visitAssigned(variable, t.args[2])
	case opLet:
		u.visitAssigned(variable, t.args[0])
	case opExcept:
		u.visitAssigned(variable, t.args[0])
		for _, update := range t.args[1:] {
			u.count(variable, update.keys())
			u.visit(update)
		}
	default:
		if t.op != opVar || t.slot != variable {
			u.visit(t)
		}
	}
}

// keys returns an opUpdate's path.
func (t *Term) keys() []*Term { return t.args[:len(t.args)-1] }
