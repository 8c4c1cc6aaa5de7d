package flow

import (
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/syntax"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// sequel is what follows a statement: another in the same step, or else a step.
type sequel struct {
	stmt *stmt
	step *Step
}

// steps divides a body at its labels. Control goes to end when it runs out.
func (c *body) steps(text *syntax.Body, end *Step) []*Step {
	c.built[text] = true
	code := c.code[text]
	c.labels = map[string]*Step{}
	var steps []*Step
	for _, s := range labelled(code) {
		step := &Step{Span: s.label.Span, Label: s.label.Name, Source: s.label.Name, Plus: s.label.Plus, Minus: s.label.Minus}
		c.labels[step.Source], steps = step, append(steps, step)
	}
	(&env{body: c}).sequence(code, sequel{step: end})
	return steps
}

// sequence returns the statements of code up to its first label, and whether a path runs out of them.
// It fills in the step of each label.
func (e *env) sequence(code []*stmt, after sequel) (head []tla.Stmt, falls bool) {
	var step *Step // that the statements belong to, after the first label
	stmts, live := &head, true
	leave := func(to *Step, at source.Pos) {
		if live {
			*stmts = append(*stmts, &Goto{spanAt(at), to})
		}
	}
	for i, s := range code {
		if s.label != nil {
			step = e.labels[s.label.Name]
			leave(step, s.label.Start)
			stmts, live = &step.Body, true
		}
		next := after
		if i+1 < len(code) {
			if next = (sequel{stmt: code[i+1]}); next.stmt.label != nil {
				next = sequel{step: e.labels[next.stmt.label.Name]}
			}
		}
		built, continues := (&env{body: e.body, frame: s.frame, withs: e.withs}).statement(s, next)
		if live {
			*stmts, live = append(*stmts, built...), continues
		}
		if step != nil {
			step.End = s.written().End
		}
	}
	if step == nil {
		return head, live
	}
	leave(after.step, step.End)
	return head, false
}

// statement returns what s does, and whether a path goes on from it to what follows.
func (e *env) statement(s *stmt, after sequel) (stmts []tla.Stmt, continues bool) {
	reads := newAccesses(e.unit)
	value := reads.Expr(e.resolve(s.Value))
	switch s.Kind {
	case syntax.Assign:
		stores := e.assignment(s, reads)
		return reads.before(stores...), true
	case syntax.Await:
		return reads.before(&tla.Await{Span: s.Span, Cond: value}), true
	case syntax.Assert:
		return reads.before(&tla.Check{Span: s.Span, Cond: value}), true
	case syntax.Print:
		return reads.before(&tla.Output{Span: s.Span, Value: value}), true
	case syntax.Yield:
		if e.mapping == nil {
			e.Errorf(s.Start, "yield has a meaning only in a mapping macro")
		}
		return []tla.Stmt{&Yield{s.Span, value}}, true
	case syntax.If:
		then, thenFalls := e.arm(s, 0, "then", after)
		otherwise, elseFalls := e.arm(s, 1, "else", after)
		return reads.before(&tla.If{Span: s.Span, Cond: value, Then: then, Else: otherwise}), thenFalls || elseFalls
	case syntax.While:
		stmts, continues = e.loop(s, value)
		return reads.before(stmts...), continues
	case syntax.Either:
		either := &tla.Either{Span: s.Span}
		for i := range s.blocks {
			arm, falls := e.arm(s, i, "either", after)
			either.Arms, continues = append(either.Arms, arm), continues || falls
		}
		return []tla.Stmt{either}, continues
	case syntax.With:
		return e.with(s, s.Bindings, after)
	case syntax.Goto, syntax.Return, syntax.Call:
		if e.mapping == nil {
			jump := e.jump(s, after, reads)
			return reads.before(jump), false
		}
	}
	return nil, true
}

func (e *env) jump(s *stmt, after sequel, reads *accesses) tla.Stmt {
	switch s.Kind {
	case syntax.Goto:
		return &Goto{s.Span, e.target(s)}
	case syntax.Call:
		return e.call(s, after, reads)
	}
	if e.procedure == nil {
		e.Errorf(s.Start, "return has a meaning only in a procedure; a process ends with goto Done")
	}
	return &Return{s.Span}
}

func (e *env) target(s *stmt) *Step {
	name := s.Name.Name
	for f := s.frame; f != nil; f = f.caller {
		if id, ok := syntax.Bare(f.argument(name)); ok {
			name = id.Name
		}
	}
	if name == Done.Label {
		return Done
	}
	if e.labels[name] == nil {
		e.Errorf(s.Start, "there is no label %s in this body%s", name, suggest(name, e.labels))
	}
	return e.labels[name]
}

func (e *env) arm(s *stmt, i int, kind string, after sequel) (tla.Block, bool) {
	stmts, falls := e.sequence(s.blocks[i], after)
	if len(s.Blocks[i]) == 0 {
		return tla.Block{Branch: e.branch(s.Start, kind, true)}, true
	}
	return tla.Block{Body: stmts, Branch: e.branch(s.Blocks[i][0].Start, kind, false)}, falls
}

func (e *env) branch(pos source.Pos, kind string, implicit bool) *tla.Branch {
	if e.mapping != nil {
		return nil
	}
	branch := tla.Branch{Pos: pos, Kind: kind, Implicit: implicit, Archetype: e.archetype}
	if e.procedure != nil {
		branch.Procedure = e.procedure.Source
	}
	if e.branches[branch] == nil {
		e.branches[branch] = &branch
	}
	return e.branches[branch]
}

// loop turns a while into an If whose first arm ends by going back to the label.
func (e *env) loop(s *stmt, cond tla.Expr) ([]tla.Stmt, bool) {
	var top *Step
	if s.label != nil {
		top = e.labels[s.label.Name]
	}
	round, falls := e.arm(s, 0, "loop", sequel{step: top})
	if falls {
		round.Body = append(round.Body, &Goto{spanAt(s.End), top})
	}
	if isTrue(s.Value) {
		return round.Body, false
	}
	exit := tla.Block{Branch: e.branch(s.Start, "exit", true)}
	return []tla.Stmt{&tla.If{Span: s.Span, Cond: cond, Then: round, Else: exit}}, true
}

func (e *env) with(s *stmt, bindings []syntax.Variable, after sequel) ([]tla.Stmt, bool) {
	if len(bindings) == 0 {
		return e.sequence(s.blocks[0], after)
	}
	first, reads := bindings[0], newAccesses(e.unit)
	with := &tla.With{
		Span: s.Span, Name: &tla.Bound{Span: first.Span, Name: first.Name},
		In: first.In, Value: reads.Expr(e.resolve(first.Init)),
	}
	inner := &env{body: e.body, frame: e.frame, withs: &withName{with.Name, e.frame, e.withs}}
	var falls bool
	with.Body, falls = inner.with(s, bindings[1:], after)
	return reads.before(with), falls
}
