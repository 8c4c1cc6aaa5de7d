package syntax

import (
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

func (p *parser) module() *Module {
	defer func(depth int) { p.depth = depth }(p.depth)
	p.nest()
	m := &Module{}
	start := p.peek().Start
	p.unitOrSkip(m, func() {
		p.expect("----", "MODULE")
		m.Name = p.ident()
		p.expect("----")
		if p.accept("EXTENDS") {
			m.Extends = list(p, p.ident)
		}
	})
	for !p.accept("====") {
		if p.peek().kind == endToken {
			if len(p.errs) == 0 {
				p.report(p.peek().Start, "module %s never ends: its last line should be ====", m.Name.Name)
			}
			break
		}
		p.unitOrSkip(m, func() {
			if u := p.unit(); u != nil {
				m.Units = append(m.Units, u)
			}
		})
	}
	m.Span = p.from(start)
	return m
}

// unitOrSkip runs parse, and after a mistake moves to the next line that starts a unit.
func (p *parser) unitOrSkip(m *Module, parse func()) {
	first := p.at
	if !p.try(parse) {
		m.Broken = true
		p.skipUnit(first)
	}
}

func (p *parser) skipUnit(first int) {
	indent := p.tokens[first].indent
	for p.at = min(first+1, len(p.tokens)-1); p.peek().kind != endToken && !p.sees("===="); p.next() {
		t := p.peek()
		startsLine := t.Start.Line > p.tokens[p.at-1].End.Line
		reported := len(p.errs) == 0 || !t.Start.Before(p.errs[len(p.errs)-1].Pos) || t.indent == 1
		if startsLine && reported && t.indent <= indent && p.startsUnit() {
			return
		}
	}
}

func (p *parser) startsUnit() bool {
	if p.sees("----", "CONSTANT", "VARIABLE", "RECURSIVE", "ASSUME", "AXIOM", "THEOREM", "LOCAL", "INSTANCE") {
		return true
	}
	if p.peek().kind != wordToken {
		return false
	}
	for n := 1; p.ahead(n).Start.Line == p.peek().Start.Line && p.ahead(n).kind != endToken; n++ {
		if p.ahead(n).is("==") {
			return true
		}
	}
	return false
}

// unit returns nil for what declares nothing.
func (p *parser) unit() Unit {
	switch t := p.peek(); {
	case t.is("----") && p.ahead(1).is("MODULE"):
		return p.module()
	case p.accept("----"):
		return nil
	case t.is("CONSTANT", "VARIABLE", "RECURSIVE"):
		return p.declaration()
	case t.is("ASSUME", "AXIOM", "THEOREM"):
		return p.claim()
	case p.accept("USE", "HIDE"):
		p.facts()
		return nil
	case t.is("EXTENDS"):
		p.fail(t.Start, "EXTENDS must come directly after the module's first line")
	}
	local := p.accept("LOCAL")
	if p.sees("INSTANCE") {
		return p.instance(&Instance{Span: p.peek().Span, Local: local})
	}
	return p.definition(local, true)
}

// localUnit reads a unit of a LET or a define block.
func (p *parser) localUnit() Unit {
	if p.sees("RECURSIVE") {
		return p.declaration()
	}
	return p.definition(false, false)
}

func (p *parser) declaration() Unit {
	t := p.next()
	names := list(p, func() Param {
		if t.is("VARIABLE") {
			return Param{Ident: p.ident()}
		}
		return p.param()
	})
	return &Declaration{p.from(t.Start), t.text, names}
}

// param reads x, F(_, _), _ + _, -. _ or _ ^+.
func (p *parser) param() Param {
	if p.accept("_") {
		op := p.operatorSymbol(Infix, Postfix)
		if postfix[op.Name] {
			return Param{op, 1}
		}
		p.expect("_")
		return Param{op, 2}
	}
	if p.peek().kind == symbolToken && p.ahead(1).is("_") {
		op := p.operatorSymbol(Prefix)
		p.expect("_")
		return Param{op, 1}
	}
	param := Param{Ident: p.ident()}
	if p.accept("(") {
		param.Arity = len(list(p, func() bool { p.expect("_"); return true }))
		p.expect(")")
	}
	return param
}

func (p *parser) operatorSymbol(allowed ...Fixity) Ident {
	fixity, _, _ := FixityOf(p.peek().text)
	for _, f := range allowed {
		if f == fixity && p.peek().kind == symbolToken {
			return p.next().ident()
		}
	}
	p.expected("an operator")
	return Ident{}
}

// definition reads a definition. At the top of a module, one whose body has a mistake still defines its name.
func (p *parser) definition(local, top bool) Unit {
	first, start := p.at, p.peek().Start
	d := &Definition{Local: local}
	bindings := p.definitionHead(d)
	p.expect("==")
	if p.sees("INSTANCE") && !d.Function {
		return p.instance(&Instance{Span: source.Span{Start: start}, Name: d.Name, Params: d.Params, Local: local})
	}
	if !top {
		d.Body = p.expr()
	} else if !p.try(func() { d.Body = p.expr() }) {
		d.Body = &Bad{d.Name.Span}
		p.skipUnit(first)
	}
	d.Span = p.from(start)
	if d.Function {
		d.Body = &Binder{d.Span, tla.Function, bindings, d.Body}
	}
	return d
}

// definitionHead reads up to the ==, and returns a function's bindings.
func (p *parser) definitionHead(d *Definition) []Binding {
	if p.sees("-.") {
		d.Name = p.next().ident()
		d.Params = []Param{{Ident: p.ident()}}
		return nil
	}
	if p.peek().kind != wordToken {
		p.expected("a definition")
	}
	d.Name = p.ident()
	fixity, _, _ := FixityOf(p.peek().text)
	switch {
	case p.accept("("):
		d.Params = list(p, p.param)
		p.expect(")")
	case p.accept("["):
		d.Function = true
		bindings := p.boundedBindings()
		p.expect("]")
		return bindings
	case fixity == Postfix && p.ahead(1).is("=="):
		d.Params = []Param{{Ident: d.Name}}
		d.Name = p.operatorSymbol(Postfix)
	case fixity == Infix && p.ahead(2).is("=="):
		left := d.Name
		d.Name = p.operatorSymbol(Infix)
		d.Params = []Param{{Ident: left}, {Ident: p.ident()}}
	}
	return nil
}

func (p *parser) instance(inst *Instance) Unit {
	p.expect("INSTANCE")
	inst.Module = p.ident()
	if p.accept("WITH") {
		inst.With = list(p, func() Substitution {
			var name Ident
			if p.peek().kind == wordToken {
				name = p.ident()
			} else {
				name = p.operatorSymbol(Infix, Prefix, Postfix)
			}
			p.expect("<-")
			return Substitution{name, p.argument()}
		})
	}
	inst.Span = p.from(inst.Start)
	return inst
}
