package monitor

import (
	"maps"
	"slices"

	"github.com/mpcal-link/mpcal-link/core/internal/contract"
	"github.com/mpcal-link/mpcal-link/core/internal/eval"
	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// clause is a conjunct of LocalAllows.
type clause struct {
	source.Span
	holds code
}

// update is what LocalNext does to one cell.
type update struct {
	cell  int
	value code
}

// compile fills in the state, and each rule's clauses and updates.
func (m *Monitor) compile(nodes int) (err error) {
	defer eval.Recover(&err)
	local := m.contract
	c := &compiler{
		constants: map[tla.Decl]value.Value{local.Spec.Lookup(contract.NodesConstant): value.Interval(1, int64(nodes))},
		pos:       local.LocalInit.Pos(),
	}
	state := m.layOut(c, c.closed(local.LocalInit), "s")
	m.state = c.code(state)
	for i := range m.rules {
		r := &m.rules[i]
		c.event, c.spent = r.Name, 0
		within := func(def *tla.Def) *scope {
			c.pos = def.Pos()
			return (*scope)(nil).bind(def.Params[0], state).bind(def.Params[1], eventRecord(r))
		}
		var possible bool
		if r.clauses, possible = c.clauses(local.LocalAllows.Body, within(local.LocalAllows)); possible {
			r.updates = c.updates(state, c.term(local.LocalNext.Body, within(local.LocalNext)), "s")
		}
	}
	return nil
}

// layOut gives a cell to each leaf of the initial state, and returns the term that reads them.
func (m *Monitor) layOut(c *compiler, initial *term, path string) *term {
	if whole := spread(initial); whole != nil {
		return whole.each(func(key value.Value, part *term) *term { return m.layOut(c, part, extend(path, key)) })
	}
	if initial.growth == growing {
		c.refuse("%s starts with more than %d elements", path, maxElements)
	}
	cell := len(m.initial)
	m.initial = append(m.initial, initial.constant)
	return &term{run: func(f *frame) value.Value { return f.cells[cell] }, growth: kept, cell: cell}
}

func extend(path string, key value.Value) string {
	if key.Kind() == value.KindString {
		return path + "." + key.Text()
	}
	return path + "[" + key.String() + "]"
}

func eventRecord(r *rule) *term {
	fields := map[string]*term{resource.EventField: constant(value.Name(r.Name))}
	for i, arg := range r.Args {
		if r.kinds[i] == plug.KindOpaque {
			fields[arg.Name] = &term{unusable: "it reads the opaque argument " + arg.Name + ", which the host never opens"}
		} else {
			fields[arg.Name] = &term{run: func(f *frame) value.Value { return f.args[i] }}
		}
	}
	return record(fields)
}

func record(fields map[string]*term) *term {
	var names []value.Value
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		names = append(names, value.Name(name))
	}
	return function(value.SetOf(names...), func(name value.Value) *term { return fields[name.Text()] })
}

// clauses splits a formula into the conjuncts that can be false. It stops at one that always is.
func (c *compiler) clauses(e tla.Expr, in *scope) (list []clause, possible bool) {
	c.spend()
	switch e := e.(type) {
	case *tla.Let:
		return c.clauses(e.Body, in)
	case *tla.Apply:
		if def, ok := e.Op.(*tla.Def); ok && !def.Recursive && len(def.Params) > 0 {
			return c.clauses(def.Body, in.call(def, e.Args))
		}
		if e.Op == tla.And {
			for _, conjunct := range e.Args {
				more, possible := c.clauses(conjunct, in)
				if list = append(list, more...); !possible {
					return list, false
				}
			}
			return list, true
		}
		// What is implied for this event is worth naming apart only if it is several clauses.
		if e.Op == tla.Implies && c.term(e.Args[0], in).constant == value.True {
			if list, possible = c.clauses(e.Args[1], in); len(list) > 1 {
				return list, possible
			}
		}
	}
	t := c.term(e, in)
	if t.constant == value.True {
		return nil, true
	}
	return []clause{{e.Extent(), c.total(t)}}, t.constant != value.False
}

// updates pairs the cells of a part of the state with their next values.
func (c *compiler) updates(place, next *term, path string) (list []update) {
	if next == place {
		return nil
	}
	if place.parts == nil {
		if next.size() == growing {
			c.refuse("%s may grow without bound, and a Local must have a fixed size; keep a count or a flag in its place", path)
		}
		return []update{{place.cell, c.total(next)}}
	}
	whole := spread(next)
	if whole == nil || !value.Equal(whole.domain, place.domain) {
		c.total(next)
		c.refuse("%s must keep the domain that it has in LocalInit, %s", path, place.domain.Brief())
	}
	for i, key := range value.Elements(place.domain) {
		list = append(list, c.updates(place.parts[i], whole.parts[i], extend(path, key))...)
	}
	return list
}

// total is code for a term that must have a value for some events, or every sender would be blamed.
func (c *compiler) total(t *term) code {
	if t.failure != nil {
		c.pos = t.failure.Pos
		c.refuse("%s", t.failure.Message)
	}
	return c.code(t)
}
