package eval

import (
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// stepping is a step of an algorithm that is being expanded.
type stepping struct {
	mark    int
	written map[*tla.Variable]bool // variables that some path may have assigned so far
}

func (p *Program) step(e *tla.Step, s *scope, m mode) *Term {
	if m.primed {
		return p.failure(e.Pos(), "an action cannot be evaluated under a prime, or in an initial predicate")
	}
	s = s.with(nil, nil)
	s.step = &stepping{mark: p.newMark(), written: map[*tla.Variable]bool{}}
	t := p.node(opStep, e.Pos(), p.block(e.Body, e.Pos(), s, m)).binding(s.step.mark)
	for _, v := range e.Vars {
		t.slots = append(t.slots, p.variables[v])
	}
	t.traits = t.traits&^readsWork | readsState | readsNext | assigns
	return t
}

func (p *Program) current(v *tla.Variable, pos source.Pos, s *scope) *Term {
	if s.step == nil || !s.step.written[v] && !p.options.Plain {
		return p.stateVariable(v, site{pos: pos})
	}
	return p.variable(opNext, pos, p.variables[v], readsWork)
}

// replacement is an update that sets what keys lead to, whatever was there.
func (p *Program) replacement(keysAndValue ...*Term) *Term {
	t := p.node(opUpdate, keysAndValue[len(keysAndValue)-1].pos, keysAndValue...)
	t.slot = -1
	return t
}

func (p *Program) assignment(st *stepping, v *tla.Variable, pos source.Pos, update *Term) *Term {
	st.written[v] = true
	t := p.node(opAssign, pos, update)
	t.slot = p.variables[v]
	return t
}

func (p *Program) block(body []tla.Stmt, pos source.Pos, s *scope, m mode) *Term {
	var terms []*Term
	for _, stmt := range body {
		if declared, ok := stmt.(*tla.Temporary); ok {
			s = s.with(declared.Name, &meaning{term: p.local(opDeferred, declared.Pos(), s.step.mark)})
		} else {
			terms = append(terms, p.statement(stmt, s, m))
		}
	}
	return p.node(opBlock, pos, terms...)
}

func (p *Program) arm(arm tla.Block, pos source.Pos, s *scope, m mode) *Term {
	body := p.block(arm.Body, pos, s, m)
	if arm.Branch == nil {
		return body
	}
	mark := p.node(opMark, pos)
	mark.branch = arm.Branch
	return p.node(opBlock, pos, mark, body)
}

// statement expands to an action, in which the statement operators may stand. Every arm is an opBlock.
func (p *Program) statement(stmt tla.Stmt, s *scope, m mode) *Term {
	pos := stmt.Pos()
	switch stmt := stmt.(type) {
	case *tla.Assign:
		return p.assign(stmt, s, m)
	case *tla.If:
		return p.choice(pos, p.expand(stmt.Cond, s, m),
			func() *Term { return p.arm(stmt.Then, pos, s, m) },
			func() *Term { return p.arm(stmt.Else, pos, s, m) })
	case *tla.Either:
		arms := make([]*Term, len(stmt.Arms))
		for i, arm := range stmt.Arms {
			arms[i] = p.arm(arm, pos, s, m)
		}
		return p.node(tla.Or, pos, arms...)
	case *tla.With:
		return p.withStatement(stmt, s, m)
	case *tla.Await:
		return p.expand(stmt.Cond, s, m)
	case *tla.Check:
		t := p.node(opCheck, pos, p.expand(stmt.Cond, s, m))
		t.value = value.String(stmt.Message)
		return t
	case *tla.Output:
		return p.node(tla.PrintT, pos, p.expand(stmt.Value, s, m))
	case *tla.Set:
		return p.set(p.lookup(stmt.Name, s).term, p.expand(stmt.Value, s, m))
	case *tla.Stop:
		return p.node(opStop, pos)
	}
	return p.failure(pos, "this statement cannot be evaluated")
}

func (p *Program) set(local, v *Term) *Term {
	t := p.node(opBind, v.pos, v)
	t.slot = local.slot
	return t
}

// fix returns a term that keeps the value which v has now, whatever is assigned later, and the statements that make it so.
func (p *Program) fix(v *Term, st *stepping, statements []*Term) (*Term, []*Term) {
	if v.op == opConst || v.op == opLocal || v.op == opDeferred || v.trivial() && !v.has(readsWork|readsNext) {
		return v, statements
	}
	local := p.local(opDeferred, v.pos, st.mark)
	return local, append(statements, p.set(local, v))
}

func (p *Program) withStatement(stmt *tla.With, s *scope, m mode) *Term {
	pos, v := stmt.Pos(), p.expand(stmt.Value, s, m)
	if !stmt.In {
		fixed, statements := p.fix(v, s.step, nil)
		return p.node(opBlock, pos, append(statements, p.block(stmt.Body, pos, s.with(stmt.Name, &meaning{term: fixed}), m))...)
	}
	x := p.local(opLocal, pos, s.step.mark)
	t := p.node(opExists, pos, v, p.block(stmt.Body, pos, s.with(stmt.Name, &meaning{term: x}), m))
	t.pattern = &pattern{slot: x.slot}
	return t
}

func (p *Program) assign(stmt *tla.Assign, s *scope, m mode) *Term {
	st, pos := s.step, stmt.Pos()
	if len(stmt.Targets) == 1 {
		return p.assignment(st, stmt.Targets[0].Var, pos, p.update(stmt.Targets[0].Update, s, m))
	}
	var statements, updates []*Term
	for _, target := range stmt.Targets {
		parts := make([]*Term, len(target.Path)+1)
		old := p.current(target.Var, pos, s)
		for i, key := range target.Path {
			parts[i], statements = p.fix(p.expand(key, s, m), st, statements)
			old = p.node(tla.Index, pos, old, parts[i])
		}
		inner := s
		if target.Old != nil {
			inner = s.with(target.Old, &meaning{term: old})
		}
		parts[len(target.Path)], statements = p.fix(p.expand(target.Value, inner, m), st, statements)
		updates = append(updates, p.replacement(parts...))
	}
	for i, target := range stmt.Targets {
		statements = append(statements, p.assignment(st, target.Var, pos, updates[i]))
	}
	return p.node(opBlock, pos, statements...)
}
