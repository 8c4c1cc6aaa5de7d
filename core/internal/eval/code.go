package eval

import (
	"sync/atomic"

	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// Code is a program's closures for one layout, and what all the machines that run them share.
// One goroutine compiles everything, and then any number run machines.
type Code struct {
	program  *Program
	layout   *Layout
	values   *interner
	guardIDs uint32 // how many of the first ids are written into actions
	compiler *compiler
	quiet    bool // has no effects

	memos                  map[*Term]*memo
	memoBytes              atomic.Int64
	memoBudget, smallTable int64

	typeTests int
	moves     map[*Term]*moves // by origin
	labels    []*Label
	branches  map[tla.Branch]*reach
}

// NewCode starts code for a layout, which is nil if nothing that it runs mentions a variable.
func (p *Program) NewCode(layout *Layout) *Code {
	if layout == nil {
		layout = &Layout{}
	}
	c := &Code{
		program: p, layout: layout, values: newInterner(), memos: map[*Term]*memo{}, moves: map[*Term]*moves{},
		memoBudget: memoBudget, smallTable: smallTable, branches: map[tla.Branch]*reach{},
	}
	if p.options.CacheBytes > 0 {
		c.memoBudget, c.smallTable = p.options.CacheBytes, 0
	}
	c.compiler = c.newCompiler(false)
	return c
}

func (c *Code) memoOf(t *Term) *memo {
	if c.memos[t.origin] == nil {
		c.memos[t.origin] = &memo{number: len(c.memos), wanted: wantedHits}
	}
	return c.memos[t.origin]
}

// ownMemo returns a memo for a whole action or predicate, or nil in a plain program.
func (c *Code) ownMemo() *memo {
	if c.program.options.Plain {
		return nil
	}
	key := &Term{}
	key.origin = key
	return c.memoOf(key)
}

// Forget frees the values of past states, and all that is remembered, if there are more than limit values. Only
// the states in keep stay valid. If it returns true, no machine that was made before may be used again.
func (c *Code) Forget(keep [][]uint32, limit uint32) bool {
	count := c.guardIDs
	for _, state := range keep {
		for _, id := range state {
			count = max(count, id&^irregular+1)
		}
	}
	if c.values.count-count <= limit {
		return false
	}
	c.values.truncate(count)
	for _, mo := range c.memos {
		mo.table.Store(nil)
	}
	c.memoBytes.Store(0)
	return true
}

// Decode returns the value of each variable in a state.
func (c *Code) Decode(state []uint32) []value.Value {
	values := make([]value.Value, len(c.layout.roots))
	for i, root := range c.layout.roots {
		values[i] = c.values.decode(root, state)
	}
	return values
}

// reach says whether some successor came through a label or a branch.
type reach struct{ atomic.Bool }

func (r *reach) note() {
	if !r.Load() {
		r.Store(true)
	}
}

func (c *Code) reachOf(b tla.Branch) *reach {
	if c.branches[b] == nil {
		c.branches[b] = &reach{}
	}
	return c.branches[b]
}

// Reached reports whether some successor came through a branch.
func (c *Code) Reached(b tla.Branch) bool { return c.branches[b] != nil && c.branches[b].Load() }

// Label names successors. They carry its index in Code.Labels.
type Label struct {
	Alternative Alternative
	Call        *Call // the definition to name them by, or nil
	reach       reach
}

// Labels lists those of all the actions compiled so far.
func (c *Code) Labels() []*Label { return c.labels }

// Reached reports whether some successor has had this label.
func (l *Label) Reached() bool { return l.reach.Load() }

func (l *Label) name() string {
	if l.Call == nil {
		return "the action"
	}
	return "the action " + l.Call.Def.Name
}
