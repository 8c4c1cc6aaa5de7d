package syntax

import (
	"strconv"

	"github.com/mpcal-link/mpcal-link/core/internal/source"
)

// algorithmParser reads MPCal and both syntaxes of PlusCal. Their keywords are names to the lexer.
type algorithmParser struct {
	*parser
	mpcal  bool
	braces bool // C-syntax rather than P-syntax
}

func parseAlgorithm(text comment, errs *source.Errors) *Algorithm {
	p := &algorithmParser{parser: &parser{tokens: text.tokens("the end of the comment"), inStatement: true}}
	a := &Algorithm{}
	p.try(func() { p.algorithm(a) })
	a.Span, a.Broken = p.from(text.pos), len(p.errs) > 0
	*errs = append(*errs, p.errs...)
	return a
}

func (p *algorithmParser) algorithm(a *Algorithm) {
	p.expect("--")
	a.Fair = p.accept("fair")
	a.MPCal = p.next().is("mpcal")
	a.Name = p.ident()
	p.mpcal, p.braces = a.MPCal, p.accept("{")
	if p.mpcal && !p.braces {
		p.expected("`{`")
	}
	if p.mpcal {
		p.mpcalSections(a)
	} else {
		p.pluscalSections(a)
	}
	if !p.braces {
		p.expect("end", "algorithm")
		return
	}
	if p.sees("define", "macro", "procedure", "mapping", "archetype", "variable", "variables", "process", "fair") {
		order := "variables, define, macros, procedures, processes"
		if p.mpcal {
			order = "define, macros, procedures, mapping macros, archetypes, variables, instances, plain procedures, processes"
		}
		p.fail(p.peek().Start, "%s is out of place: the order is %s", p.peek(), order)
	}
	p.expect("}")
}

func (p *algorithmParser) mpcalSections(a *Algorithm) {
	p.definitions(a)
	p.procedures(a, false)
	for p.sees("mapping") {
		a.Mappings = append(a.Mappings, p.mapping())
	}
	for p.sees("archetype") {
		a.Archetypes = append(a.Archetypes, p.routine(false))
	}
	a.Globals = p.variables()
	p.processes(a)
	p.procedures(a, true)
	p.processes(a)
	p.main(a)
}

func (p *algorithmParser) pluscalSections(a *Algorithm) {
	a.Globals = p.variables()
	p.definitions(a)
	p.procedures(a, true)
	if p.sees("fair") && !p.ahead(1).is("process") && !p.ahead(2).is("process") {
		p.next()
		p.accept("+")
		a.Fair = true
	}
	p.processes(a)
	p.main(a)
	if a.Main == nil && len(a.Processes) == 0 && !p.sees("define", "macro", "variable", "variables") {
		p.expected("a process or the algorithm's body")
	}
}

func (p *algorithmParser) definitions(a *Algorithm) {
	if p.accept("define") {
		closer := "end"
		if p.braces {
			p.expect("{")
			closer = "}"
		}
		p.inStatement = false
		for !p.accept(closer) {
			if p.sees("LOCAL", "INSTANCE") {
				a.Defines = append(a.Defines, p.unit())
			} else {
				a.Defines = append(a.Defines, p.localUnit())
			}
		}
		p.inStatement = true
		if !p.braces {
			p.expect("define")
		}
		p.accept(";")
	}
	for p.sees("macro") {
		a.Macros = append(a.Macros, p.routine(false))
	}
}

func (p *algorithmParser) procedures(a *Algorithm, plain bool) {
	for p.sees("procedure") {
		a.Procedures = append(a.Procedures, p.routine(plain))
	}
}

// routine reads a macro, a procedure or an archetype.
func (p *algorithmParser) routine(plain bool) *Body {
	t := p.next()
	b := &Body{Name: p.ident(), Plain: plain}
	p.expect("(")
	b.Params = listUntil(p.parser, ")", func() Parameter {
		var param Parameter
		if p.seesRef() {
			if plain || t.is("macro") {
				p.report(p.peek().Start, "only archetypes, and procedures that come before them, have ref parameters")
			}
			p.next()
			param.Ref, param.Ident, param.Holes = true, p.ident(), p.holes()
		} else if param.Ident = p.ident(); plain && p.accept("=") {
			param.Init = p.expr()
		}
		return param
	})
	if !t.is("macro") {
		b.Locals = p.variables()
	}
	for _, local := range b.Locals {
		if local.In && t.is("procedure") {
			p.report(local.Start, `a procedure's variable cannot be initialised with \in`)
		}
	}
	p.code(b, t.Start, t.text)
	return b
}

// code reads the statements of a body, up to `end closer` in P-syntax.
func (p *algorithmParser) code(b *Body, start source.Pos, closer string) {
	if p.braces {
		b.Stmts = p.block()
	} else {
		p.expect("begin")
		b.Stmts = p.sequence()
		if closer != "" {
			p.expect("end", closer)
		}
	}
	b.Span = p.from(start)
	p.accept(";")
}

func (p *algorithmParser) main(a *Algorithm) {
	if len(a.Processes) == 0 && p.sees("{", "begin") {
		a.Main = &Body{Name: a.Name}
		p.code(a.Main, p.peek().Start, "")
	}
}

func (p *algorithmParser) seesRef() bool {
	return p.mpcal && p.sees("ref") && p.ahead(1).kind == wordToken
}

func (p *algorithmParser) holes() (n int) {
	for ; p.accept("["); n++ {
		p.expect("_", "]")
	}
	return n
}

func (p *algorithmParser) variables() []Variable {
	if !p.accept("variable", "variables") {
		return nil
	}
	var all []Variable
	for p.peek().kind == wordToken && !p.sees("begin", "define", "macro", "procedure", "process", "fair", "variable", "variables") {
		if p.mpcal && p.sees("archetype", "mapping") && p.ahead(1).kind == wordToken {
			break
		}
		v := Variable{Ident: p.ident()}
		if v.In = p.sees(`\in`); p.accept("=", `\in`) {
			v.Init = p.expr()
		}
		all = append(all, v)
		if !p.accept(";", ",") {
			break
		}
	}
	return all
}

func (p *algorithmParser) mapping() *Mapping {
	start := p.next().Start
	p.expect("macro")
	m := &Mapping{Name: p.ident()}
	p.expect("{", "read")
	m.Read = p.block()
	p.accept(";")
	p.expect("write")
	m.Write = p.block()
	p.accept(";")
	p.expect("}")
	m.Span = p.from(start)
	p.accept(";")
	return m
}

func (p *algorithmParser) processes(a *Algorithm) {
	for p.sees("fair", "process") {
		a.Processes = append(a.Processes, p.process())
	}
}

func (p *algorithmParser) process() *Process {
	start := p.peek().Start
	proc := &Process{Fair: p.accept("fair")}
	proc.Strong = proc.Fair && p.accept("+")
	p.expect("process")
	parenthesised := p.accept("(")
	head := p.binding()
	if parenthesised {
		p.expect(")")
	}
	proc.Name, proc.ID, proc.Set = head.Ident, head.Init, head.In
	if !p.mpcal || !p.accept("==") {
		proc.Locals = p.variables()
		p.code(&proc.Body, start, "process")
		return proc
	}
	p.expect("instance")
	proc.Archetype, proc.Args = p.ident(), p.callArguments()
	for p.sees("mapping") && !p.ahead(1).is("macro") {
		proc.Clauses = append(proc.Clauses, p.clause())
	}
	proc.Span = p.from(start)
	p.expect(";")
	return proc
}

// binding reads `x = e` or `x \in e`.
func (p *algorithmParser) binding() Variable {
	v := Variable{Ident: p.ident(), In: p.sees(`\in`)}
	if !p.accept("=", `\in`) {
		p.expected("`=` or `\\in`")
	}
	v.Init = p.expr()
	return v
}

func (p *algorithmParser) callArguments() []Argument {
	p.expect("(")
	return listUntil(p.parser, ")", func() Argument {
		start := p.peek().Start
		var arg Argument
		if p.seesRef() {
			p.next()
			arg.Name, arg.Holes = p.ident(), p.holes()
		} else {
			arg.Value = p.expr()
		}
		arg.Span = p.from(start)
		return arg
	})
}

func (p *algorithmParser) clause() Clause {
	start := p.next().Start
	var c Clause
	if at := p.peek(); p.accept("@") {
		position, err := strconv.Atoi(p.peek().text)
		if err != nil {
			p.expected("an argument's number")
		}
		p.next()
		c.Target.Span, c.Position = p.from(at.Start), position
	} else {
		c.Target = p.ident()
	}
	c.Holes = p.holes()
	p.expect("via")
	c.Macro = p.ident()
	c.Span = p.from(start)
	return c
}
