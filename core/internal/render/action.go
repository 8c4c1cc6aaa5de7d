package render

import (
	"cmp"
	"fmt"
	"maps"

	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// action returns a step's conjuncts, in which an assigned variable is from then on read primed.
func (p *printer) action(s *tla.Step) []block {
	p.primed = map[*tla.Variable]bool{}
	defer func() { p.primed = nil }()
	items := p.conjuncts(new(step).singleAssignment(s.Body))
	return append(items, p.unchanged(func(v *tla.Variable) bool { return !p.primed[v] })...)
}

func conjunction(items []block) block {
	switch len(items) {
	case 0:
		return word("TRUE")
	case 1:
		return items[0]
	}
	return bullets(`/\`, items)
}

// unchanged returns a conjunct for the chosen variables, if there are any.
func (p *printer) unchanged(chosen func(*tla.Variable) bool) []block {
	var names []block
	for _, v := range p.Variables {
		if chosen(v) {
			names = append(names, word(p.name(v)))
		}
	}
	switch len(names) {
	case 0:
		return nil
	case 1:
		return []block{names[0].within("UNCHANGED ", "")}
	}
	return []block{commas(names).within("UNCHANGED <<", ">>")}
}

func (p *printer) conjuncts(body []tla.Stmt) (items []block) {
	for _, s := range body {
		switch s := s.(type) {
		case *tla.Assign:
			for _, t := range s.Targets {
				items = append(items, beside(word(p.name(t.Var)+"' = "), p.element(t.Value)))
			}
			for _, t := range s.Targets {
				p.primed[t.Var] = true
			}
		case *tla.Await:
			items = append(items, p.condition(s.Cond))
		case *tla.Check:
			message := cmp.Or(s.Message, fmt.Sprintf("Failure of assertion at line %d, column %d.", s.Start.Line, s.Start.Column))
			items = append(items, commas([]block{p.expr(s.Cond), quoted(message)}).within(p.name(tla.Assert)+"(", ")"))
		case *tla.Output:
			items = append(items, p.expr(s.Value).within(p.name(tla.PrintT)+"(", ")"))
		case *tla.With:
			items = append(items, p.quantified(s))
		case *tla.If:
			cond, written := p.expr(s.Cond), p.alternatives(s)
			items = append(items, conditional(cond, written[0], written[1]))
		case *tla.Either:
			items = append(items, bullets(`\/`, p.alternatives(s)))
		}
	}
	return items
}

// condition writes what an await waits for. TLC would try each side of a bare disjunction, even after a true one.
func (p *printer) condition(e tla.Expr) block {
	if apply, ok := e.(*tla.Apply); ok && apply.Op == tla.Or {
		return p.expr(e).within("(", ") = TRUE")
	}
	return p.expr(e)
}

// withs returns s and the Withs that stand alone within it, and the body of the innermost.
func withs(s *tla.With) (chain []*tla.With, body []tla.Stmt) {
	for more := true; more; {
		chain, body = append(chain, s), s.Body
		if more = len(body) == 1; more {
			s, more = body[0].(*tla.With)
		}
	}
	return chain, body
}

func (p *printer) quantified(s *tla.With) block {
	defer p.scope()()
	chain, body := withs(s)
	heads := each(chain, func(with *tla.With) block {
		name := p.bind(with.Name)
		if with.In {
			return beside(name.within(`\E `, ` \in `), p.element(with.Value), word(" :"))
		}
		return hang(name.within("LET ", " =="), p.expr(with.Value)).within("", " IN")
	})
	return fill(above(heads...), conjunction(p.conjuncts(body)))
}

// alternatives writes the arms of a branch so that all determine the same variables.
func (p *printer) alternatives(s tla.Stmt) (written []block) {
	before, after := p.primed, maps.Clone(p.primed)
	var items [][]block
	var primed []map[*tla.Variable]bool
	for _, arm := range arms(s) {
		p.primed = maps.Clone(before)
		items, primed = append(items, p.conjuncts(arm)), append(primed, p.primed)
		maps.Copy(after, p.primed)
	}
	p.primed = after
	for i := range items {
		kept := p.unchanged(func(v *tla.Variable) bool { return after[v] && !primed[i][v] })
		written = append(written, conjunction(append(items[i], kept...)))
	}
	return written
}
