package eval

import (
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Initial is a compiled initial predicate.
type Initial struct {
	code *Code
	term *Term
	run  actionFn
}

// Initial compiles the conjunction of terms that Program.ExpandInitial made.
func (c *Code) Initial(pos source.Pos, conjuncts []*Term) *Initial {
	t := c.program.Junction(tla.And, pos, conjuncts...)
	return &Initial{c, t, c.compiler.action(t, resume, false)}
}

// States yields each initial state, until yield returns false.
func (in *Initial) States(yield func([]uint32) bool) error {
	m := in.code.NewMachine()
	m.initial = true
	state := make([]uint32, m.width)
	m.resume = func() bool {
		m.out = m.out[:0]
		m.emit(m.code.layout.roots)
		for change := range slices.Chunk(m.out, 2) {
			state[change[0]] = change[1]
		}
		return !m.tracing && !yield(state)
	}
	each := m.resume
	if failure := m.catch(func() { in.run(m) }); failure.cause != nil {
		m.resume = each
		return m.explain(in.term, failure, func(c *compiler) { c.action(in.term, resume, false)(m) })
	}
	return nil
}

// Sample returns the variables' values in the first initial state, or nil if it cannot be had. It has no effects.
func (p *Program) Sample(conjuncts []*Term) (sample []value.Value) {
	c := p.NewCode(p.NewLayout(nil, nil, nil))
	c.quiet = true
	// An error is reported when the search meets it, which is after the assumptions are checked.
	_ = c.Initial(source.Pos{}, conjuncts).States(func(state []uint32) bool {
		sample = c.Decode(state)
		return false
	})
	return sample
}
