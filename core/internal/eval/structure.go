package eval

import (
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Other is the operator that Open reports for a term that it cannot take apart.
const Other = opFail

// Open returns the operator at the top of a formula, and its operands. A quantifier over a constant set is
// an And or an Or. The operands of WF and SF are ENABLED <<A>>_v and <<A>>_v; those of [A]_v and <<A>>_v are
// A and UNCHANGED v.
func (p *Program) Open(t *Term) (tla.Builtin, []*Term, error) {
	switch t = t.inner(); t.op {
	case opLet:
		op, args, err := p.Open(t.args[0])
		wrapped := make([]*Term, len(args))
		for i, arg := range args {
			wrapped[i] = p.within(t, arg)
		}
		return op, wrapped, err
	case opForall, opExists:
		if t.args[0].Level() != tla.ConstantLevel {
			return Other, nil, nil
		}
		instances, err := p.instances(t)
		if t.op == opForall {
			return tla.And, instances, err
		}
		return tla.Or, instances, err
	case opFail:
		return Other, nil, source.Errorf(t.pos, "%s", t.value.Text())
	}
	if t.op < 0 {
		return Other, nil, nil
	}
	return t.op, t.args, nil
}

// instances returns a quantifier's body for each element of its constant set.
func (p *Program) instances(t *Term) ([]*Term, error) {
	if t = t.origin; t.unrolled != nil {
		return t.unrolled, nil
	}
	set, err := p.Value(t.args[0])
	if err != nil {
		return nil, err
	}
	var elements []value.Value
	if err := value.Catch(func() { elements = value.Elements(set) }); err != nil {
		return nil, source.Errorf(t.args[0].pos, "%v", err)
	}
	for _, x := range elements {
		t.unrolled = append(t.unrolled, t.instance(x))
	}
	return t.unrolled, nil
}

// unroll is instances where that is a matter of choice: it returns nil unless there are at most room of them.
func (p *Program) unroll(t *Term, room int) []*Term {
	set := t.args[0]
	if set.op != opConst || set.value.Kind() != value.KindSet || value.SizeBound(set.value) > float64(room) || p.terms > maxTerms {
		return nil
	}
	instances, _ := p.instances(t) // a small set that is already a value cannot fail
	return instances
}

// Alternative is one disjunct of an action.
type Alternative struct {
	Term *Term
	Call *Call // the innermost definition that it came from, or nil
	// Stray marks an unnamed disjunct among named ones, whose Call covers those too.
	Stray bool
}

func (a Alternative) named() bool { return a.Call != nil }

// maxUnrolled bounds the product of the sizes of nested quantifiers that are written out.
const maxUnrolled = 512

// Alternatives splits an action into disjuncts, each of which reads less of the state than the whole.
// Two actions that share a disjunct give it the same Origin.
func (p *Program) Alternatives(t *Term) []Alternative { return p.alternatives(t, maxUnrolled) }

func (p *Program) alternatives(t *Term, room int) []Alternative {
	all := slices.Clone(p.splitOnce(t, room))
	stray := slices.ContainsFunc(all, Alternative.named)
	for i := range all {
		if all[i].Call == nil {
			all[i].Call, all[i].Stray = t.call.innermost(), stray
		}
	}
	return all
}

// splitOnce splits a term without regard to its own name.
func (p *Program) splitOnce(t *Term, room int) []Alternative {
	if t = t.origin; t.split == nil {
		if t.has(assigns) && !p.options.Plain {
			t.split = p.split(t, room)
		}
		if t.split == nil {
			t.split = []Alternative{{Term: t}}
		}
	}
	return t.split
}

func (p *Program) split(t *Term, room int) (all []Alternative) {
	switch t.op {
	case opCell:
		return p.alternatives(t.args[0], room)
	case opLet:
		all = p.alternatives(t.args[0], room)
		for i := range all {
			all[i].Term = p.within(t, all[i].Term)
		}
	case tla.Or, tla.BoxAction:
		for _, arg := range t.args {
			all = append(all, p.alternatives(arg, room)...)
		}
	case opExists:
		instances := p.unroll(t, room)
		for _, instance := range instances {
			all = append(all, p.alternatives(instance, room/len(instances))...)
		}
	case tla.And:
		return p.distribute(t.pos, t.args, room)
	case tla.IfThenElse:
		if p.offersChoice(t.args[1], room) || p.offersChoice(t.args[2], room) {
			then := p.node(tla.And, t.pos, t.args[0], t.args[1])
			otherwise := p.node(tla.And, t.pos, p.node(tla.Not, t.pos, t.args[0]), t.args[2])
			return append(p.alternatives(then, room), p.alternatives(otherwise, room)...)
		}
	}
	return all
}

// offersChoice reports whether t is a choice among named actions.
func (p *Program) offersChoice(t *Term, room int) bool {
	all := p.splitOnce(t, room)
	return len(all) > 1 && slices.ContainsFunc(all, Alternative.named)
}

// distribute splits a conjunction such as Next /\ UNCHANGED extra, which is how one spec wraps another.
func (p *Program) distribute(pos source.Pos, conjuncts []*Term, room int) []Alternative {
	i := slices.IndexFunc(conjuncts, func(t *Term) bool { return p.offersChoice(t, room) })
	if i < 0 {
		return nil
	}
	all := p.alternatives(conjuncts[i], room)
	for j := range all {
		all[j].Term = p.node(tla.And, pos, slices.Concat(conjuncts[:i], []*Term{all[j].Term}, conjuncts[i+1:])...)
	}
	return all
}

// FairSteps returns the alternatives of A, given the operands of WF_v(A) or SF_v(A), if any of their steps
// that changes the state is an <<A>>_v step and no other step enables it. Otherwise it returns nil.
func (p *Program) FairSteps(enabled, taken *Term) []Alternative {
	op, args, _ := p.Open(taken) // an error leaves op as Other
	if op != tla.AngleAction || enabled.has(standsIn) || p.options.Plain || args[1].op != tla.Unchanged {
		return nil
	}
	for variable := range p.options.Variables {
		if !slices.Contains(args[1].slots, variable) {
			return nil
		}
	}
	return p.Alternatives(args[0])
}

// conjuncts rebuilds a predicate so that each of its conjuncts is remembered alone, by the little that it reads.
func (p *Program) conjuncts(t *Term, room int) *Term {
	if t.free != closed || !t.has(varies) || p.options.Plain {
		return t
	}
	var parts []*Term
	switch t.op {
	case tla.And:
		parts = t.args
	case opForall:
		parts = p.unroll(t, room)
		room /= max(1, len(parts))
	}
	if parts == nil {
		const cheaperThanLookup = 8
		kept := *t
		if t.cost > cheaperThanLookup {
			kept.shared, kept.cost = true, max(t.cost, worthKeeping)
		}
		return &kept
	}
	args := make([]*Term, len(parts))
	for i, part := range parts {
		args[i] = p.conjuncts(part, room)
	}
	all := p.node(tla.And, t.pos, args...)
	all.call, all.shared = t.call, t.shared
	return all
}

// Premise returns a condition without which t holds trivially, such as the P of P => Q, or nil.
func (p *Program) Premise(t *Term) *Term {
	if t.has(impure) {
		return nil
	}
	switch t = t.inner(); t.op {
	case tla.Implies:
		return t.args[0]
	case opLet:
		if premise := p.Premise(t.args[0]); premise != nil {
			return p.within(t, premise)
		}
	case tla.And:
		premises := make([]*Term, len(t.args))
		for i, arg := range t.args {
			if premises[i] = p.Premise(arg); premises[i] == nil {
				return nil
			}
		}
		return p.node(tla.Or, t.pos, premises...)
	case opForall:
		premise := p.Premise(t.args[1])
		if premise == nil && t.args[0].has(varies) {
			premise = p.literal(t.pos, value.True)
		}
		if premise != nil {
			some := p.node(opExists, t.pos, t.args[0], premise)
			some.pattern, some.free = t.pattern, t.free
			return some
		}
	}
	return nil
}
