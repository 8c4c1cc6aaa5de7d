package eval

import (
	"unsafe"

	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// binding is what is known of a variable's next value. It is small and is restored by assignment on backtracking.
type binding struct {
	state bindingState
	last  int32 // if patched: one more than the index of its latest patch, or 0
	whole value.Value
}

type bindingState uint8

const (
	unassigned bindingState = iota
	patched                 // its current value, but for the patches; so leaving a slot alone does not read it
	replaced                // whole
	given                   // in the second half of Machine.ids
)

// patch is a new value for one slot. Only a variable that is in the shape of the layout has patches.
type patch struct {
	slot, previous int32
	value          value.Value
}

// assembled is the value of a split part in the state of an epoch.
type assembled struct {
	epoch uint64
	value value.Value
}

// sameIDs is slices.Equal with the speed of a comparison of bytes.
func sameIDs(s, t []uint32) bool {
	bytes := func(ids []uint32) string {
		return unsafe.String((*byte)(unsafe.Pointer(unsafe.SliceData(ids))), 4*len(ids))
	}
	return bytes(s) == bytes(t)
}

func sameAt(slots []int, s, t []uint32) bool {
	for _, slot := range slots {
		if s[slot] != t[slot] {
			return false
		}
	}
	return true
}

// load makes s the current state, and t the next one unless it is nil.
func (m *Machine) load(s, t []uint32) {
	if current := m.ids[:m.width]; s != nil && (!m.loaded || !sameIDs(current, s)) {
		copy(current, s)
		m.clock++
		m.epoch, m.loaded = m.clock, true
	}
	if m.given = t != nil; m.given {
		copy(m.ids[m.width:], t)
		m.clock++
		m.nextEpoch = m.clock
	}
}

// read returns a part of the state at base.
func (m *Machine) read(p *part, base int) value.Value {
	id := m.ids[base+p.lo]
	m.note(observation(base+p.lo) << 2)
	if p.parts == nil && id < irregular {
		return m.code.values.value(id)
	}
	for slot := p.lo + 1; slot < p.hi; slot++ {
		m.note(observation(base+slot) << 2)
	}
	epoch := m.epoch
	if base != m.base {
		epoch = m.nextEpoch
	}
	known := &m.assembled[p.number]
	if known.epoch != epoch {
		*known = assembled{epoch, m.code.values.decode(p, m.ids[base:])}
	}
	return known.value
}

// regular reports whether a split variable's current value is in the shape of the layout.
func (m *Machine) regular(root *part) bool {
	m.note(observation(m.base+root.lo)<<2 | askRegular)
	return m.ids[m.base+root.lo] < irregular
}

// readBound returns a part of a variable's next value.
func (m *Machine) readBound(b binding, p *part) value.Value {
	switch b.state {
	case unassigned:
		m.unassigned(p.variable)
	case replaced:
		return p.within(b.whole)
	case given:
		return m.read(p, m.width)
	}
	found := m.patchIn(b, p.lo, p.hi)
	switch {
	case found == nil:
		return m.read(p, m.base)
	case p.parts == nil:
		return found.value
	}
	results := make([]value.Value, len(p.parts))
	for i, child := range p.parts {
		results[i] = m.readBound(b, child)
	}
	return value.WithResults(p.places, results)
}

func (m *Machine) unassigned(variable int) {
	name := m.code.program.names[variable]
	if m.initial {
		value.Fail(`%s is used before the initial predicate gives it a value, with %[1]s = e or %[1]s \in S`, name)
	}
	value.Fail(`%s' is used before the action gives it a value, with %[1]s' = e, %[1]s' \in S or UNCHANGED`, name)
}

// patchIn returns the latest patch to a slot from lo up to hi, or nil.
func (m *Machine) patchIn(b binding, lo, hi int) *patch {
	for i := b.last; i != 0; i = m.patches[i-1].previous {
		if p := &m.patches[i-1]; lo <= int(p.slot) && int(p.slot) < hi {
			return p
		}
	}
	return nil
}

// agree reports whether two bindings of a variable have the same value.
func (m *Machine) agree(root *part, a, b binding) bool {
	if b.state == given {
		a, b = b, a
	}
	if a.state != given || b.state != patched {
		return a == b || value.Equal(m.readBound(a, root), m.readBound(b, root))
	}
	for slot := root.lo; slot < root.hi; slot++ {
		id := m.ids[m.width+slot]
		if p := m.patchIn(b, slot, slot+1); p != nil {
			m.note(observation(m.width+slot) << 2)
			if id >= irregular || !value.Equal(m.code.values.value(id), p.value) {
				return false
			}
		} else if m.note(observation(slot)<<2 | askSame); id != m.ids[slot] {
			return false
		}
	}
	return true
}

// update is one clause of an EXCEPT, or an assignment.
type update struct {
	keys  []valueFn
	old   int // the slot of @, or -1
	value valueFn
	idle  testFn // or nil
}

// apply updates f by the keys from depth on. Outside f's domain it evaluates nothing more.
func (u *update) apply(m *Machine, f value.Value, depth int) value.Value {
	if depth == len(u.keys) {
		if u.old >= 0 {
			m.locals[u.old] = f
		}
		return u.value(m)
	}
	key := u.keys[depth](m)
	old, found := value.Lookup(f, key)
	if !found {
		return f
	}
	return value.Except(f, key, u.apply(m, old, depth+1))
}

// write updates a binding, and reads only the slots that it must. The caller drops the patches when done with them.
func (u *update) write(m *Machine, b binding, root *part) binding {
	if u.idle != nil && u.idle(m) {
		return b
	}
	p, depth := root, 0
	if b.state == patched && root.parts != nil && len(u.keys) > 0 && m.regular(root) {
		for ; depth < len(u.keys) && p.parts != nil; depth++ {
			if p = p.child(u.keys[depth](m)); p == nil {
				return b
			}
		}
	}
	var old value.Value
	if depth < len(u.keys) || u.old >= 0 {
		old = m.readBound(b, p)
	}
	v := u.apply(m, old, depth)
	if p != root && p.fits(v) {
		p.leaves(v, func(slot int, v value.Value) {
			m.patches = append(m.patches, patch{int32(slot), b.last, v})
			b.last = int32(len(m.patches))
		})
		return b
	}
	if p != root {
		v = value.Update(m.readBound(b, root), p.path, func(value.Value) value.Value { return v })
	}
	return binding{state: replaced, whole: v}
}

// emit appends the slots of these variables that the next state changes, and their ids, to m.out.
func (m *Machine) emit(roots []*part) {
	for _, root := range roots {
		switch b := m.next[root.variable]; b.state {
		case patched:
			m.emitPatches(b.last)
		case replaced:
			m.out = m.code.values.encode(m.out, root, b.whole)
		default:
			m.incomplete()
		}
	}
}

func (m *Machine) emitPatches(last int32) {
	if last != 0 {
		p := m.patches[last-1]
		m.emitPatches(p.previous)
		m.out = append(m.out, uint32(p.slot), m.code.values.id(p.value))
	}
}

func (m *Machine) incomplete() {
	missing := ""
	for variable := range m.code.layout.roots {
		if m.next[variable].state == unassigned {
			missing += ", " + m.code.program.names[variable]
		}
	}
	if m.initial {
		value.Fail("the initial predicate gives no value to %s", missing[2:])
	}
	value.Fail("%s gives no next value to %s; is an UNCHANGED missing?", m.code.labels[m.label].name(), missing[2:])
}
