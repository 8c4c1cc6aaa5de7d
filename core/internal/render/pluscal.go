package render

import (
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/flow"
	"github.com/mpcal-link/mpcal-link/core/internal/lower"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// plusCal writes an algorithm in which each label starts a top-level statement, and each step ends in a jump.
type plusCal struct {
	*printer
	step
	process *flow.Process // being written, or nil
}

// PlusCal returns the algorithm with no archetype, macro or repeated assignment, or why PlusCal cannot express it.
func PlusCal(in *Input) (string, *source.Error) {
	if i := slices.IndexFunc(in.Defs, in.isReplaced); i >= 0 {
		return "", source.Errorf(in.Program.Start, "the PlusCal translator would define %s, as this module does", in.Defs[i].Name)
	}
	w := &plusCal{printer: newPrinter(in)}
	w.taken["self"] = true
	program := in.Program
	prelude := w.prelude()
	sections := []block{w.variables(program.Globals)}
	if len(prelude) > 0 {
		sections = append(sections, braces(word("define"), strings.Split(Join(prelude), "\n")))
	}
	for _, p := range program.Procedures {
		w.procedure = p
		params := commas(each(p.Params, func(v *flow.Var) block { return w.variable(v) }))
		sections = append(sections, w.body(params.within("procedure "+p.Name+"(", ")"), w.variables(p.Locals), p.Steps))
	}
	w.procedure = nil
	for _, p := range program.Processes {
		w.process = p
		sections = append(sections, w.body(w.processHead(p), w.variables(p.InitOrder), p.Steps))
	}
	if w.problem != nil {
		return "", w.problem
	}
	var text block
	for _, section := range slices.DeleteFunc(sections, func(b block) bool { return len(b) == 0 }) {
		text = above(text, word(""), section)
	}
	lines := braces(word("--algorithm "+program.Name), text[1:])
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	return lines.String(), nil
}

func braces(head, body block) block {
	if len(body) == 0 {
		body = word("skip;")
	}
	opening := word("{")
	if len(head) > 0 {
		opening = head.within("", " {")
	}
	return above(opening, body.indented(), word("}"))
}

func (w *plusCal) processHead(p *flow.Process) block {
	if w.Program.Uniprocess {
		return nil
	}
	fairness := map[flow.Fairness]string{flow.Weak: "fair ", flow.Strong: "fair+ "}[p.Fairness]
	return w.binding(word(p.Name), p.Set, p.ID).within(fairness+"process (", ")")
}

func (w *plusCal) binding(name block, in bool, value tla.Expr) block {
	if in {
		return beside(name, word(` \in `), w.element(value))
	}
	return beside(name, word(" = "), w.element(value))
}

func (w *plusCal) variable(v *flow.Var) block {
	if tla.NameOf(v.Init) == w.Program.Default && !v.In {
		return word(v.Decl.Name)
	}
	if v.In && v.Indexed && tla.Uses(v.Init, w.Program.VariesByProcess) {
		w.problem = source.Errorf(v.Decl.Start, "PlusCal cannot give each process a set of its own to choose %s from", v.Source)
	}
	return w.binding(word(v.Decl.Name), v.In, w.inProcess().Expr(v.Init))
}

// inProcess spells out the id of a process that has only one, since the translator leaves some uses of its self unbound.
func (w *plusCal) inProcess() *tla.Rewriter {
	return &tla.Rewriter{Replace: func(e tla.Expr) tla.Expr {
		if tla.NameOf(e) == w.Program.Self && w.process != nil && !w.process.Set {
			return w.process.ID
		}
		return nil
	}}
}

func (w *plusCal) variables(vars []*flow.Var) block {
	if len(vars) == 0 {
		return nil
	}
	return commas(each(vars, func(v *flow.Var) block { return w.variable(v) })).within("variables ", ";")
}

func (w *plusCal) body(head, variables block, steps []*flow.Step) block {
	code := each(steps, func(s *flow.Step) block {
		label := s.Label + ":"
		if s.Plus {
			label += "+"
		} else if s.Minus {
			label += "-"
		}
		return above(word(label), w.statements(w.singleAssignment(w.inProcess().Stmts(lower.Inline(s)))).indented())
	})
	if slices.ContainsFunc(steps[:len(steps)-1], runsOffTheEnd) {
		// PlusCal has no goto Error, so each step is put where it can run off the procedure's end.
		first := braces(word("either"), code[0][1:])
		for _, later := range code[1:] {
			first = above(first, braces(word("or"), above(word("await FALSE;"), later)))
		}
		code = []block{above(code[0][:1], first.indented())}
	}
	if len(variables) == 0 {
		return braces(head, above(code...))
	}
	return above(head, variables.indented(), braces(nil, above(code...)))
}

func runsOffTheEnd(step *flow.Step) bool {
	return anyStmt(step.Body, func(s tla.Stmt) bool {
		jump, ok := s.(*flow.Goto)
		return ok && jump.To == flow.Error
	})
}

func (w *plusCal) statements(body []tla.Stmt) block {
	return above(each(body, func(s tla.Stmt) block { return w.statement(s).within("", ";") })...)
}

func (w *plusCal) statement(s tla.Stmt) block {
	switch s := s.(type) {
	case *tla.Assign:
		targets := each(s.Targets, w.assignment)
		return above(targets[0], bullets("||", targets[1:]))
	case *tla.Await:
		return w.condition(s.Cond).within("await ", "")
	case *tla.Check:
		return w.expr(s.Cond).within("assert ", "")
	case *tla.Output:
		return w.expr(s.Value).within("print ", "")
	case *tla.With:
		defer w.scope()()
		chain, body := withs(s)
		bindings := each(chain, func(with *tla.With) block { return w.binding(w.bind(with.Name), with.In, with.Value) })
		return braces(commas(bindings).within("with (", ")"), w.statements(body))
	case *tla.If:
		text := braces(w.expr(s.Cond).within("if (", ")"), w.statements(s.Then.Body))
		if len(s.Else.Body) == 0 {
			return text
		}
		return above(text[:len(text)-1], braces(word("} else"), w.statements(s.Else.Body)))
	case *tla.Either:
		text := braces(word("either"), w.statements(s.Arms[0].Body))
		for _, arm := range s.Arms[1:] {
			text = above(text[:len(text)-1], braces(word("} or"), w.statements(arm.Body)))
		}
		return text
	case *flow.Goto:
		return jumpTo(s.To)
	case *flow.Call:
		next := word("return")
		if s.Resume != nil {
			next = jumpTo(s.Resume)
		}
		call := w.exprs(s.Args).within("call "+s.Procedure.Name+"(", ")")
		if s.Resume == flow.Error {
			return call
		}
		return above(call.within("", ";"), next)
	}
	return word("return")
}

func jumpTo(step *flow.Step) block {
	if step == flow.Error {
		return word("skip")
	}
	return word("goto " + step.Label)
}

func (w *plusCal) assignment(t tla.Target) block {
	if except, ok := t.Value.(*tla.Except); ok && len(except.Updates) == 1 {
		if base, ok := except.Base.(*tla.Current); ok && base.Var == t.Var {
			return w.update(t.Var.Name, except.Updates[0], ":=")
		}
	}
	return w.update(t.Var.Name, t.Update, ":=")
}
