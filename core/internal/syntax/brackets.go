package syntax

import (
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// bracketed reads what starts with (, {, [ or <<. Which form it is may show only after its first
// expression, which is then read again as a binding if need be.
func (p *parser) bracketed() Expr {
	t := p.next()
	defer p.bracket()()
	switch t.text {
	case "{":
		return p.set(t.Start)
	case "[":
		return p.square(t.Start)
	case "<<":
		return p.tuple(t.Start)
	}
	inner := p.expr()
	p.expect(")")
	return &Paren{Span: p.from(t.Start), Inner: inner}
}

func (p *parser) tuple(start source.Pos) Expr {
	var items []Expr
	if !p.sees(">>") {
		items = list(p, p.expr)
	}
	if len(items) == 1 && p.accept(">>_") {
		subscript := p.subscript()
		return &Form{p.from(start), tla.AngleAction, []Expr{items[0], subscript}}
	}
	p.expect(">>")
	return &Form{p.from(start), tla.Tuple, items}
}

func (p *parser) set(start source.Pos) Expr {
	var items []Expr
	if !p.sees("}") {
		items = list(p, p.expr)
	}
	if len(items) != 1 || !p.accept(":") {
		p.expect("}")
		return &Form{p.from(start), tla.SetOf, items}
	}
	b := &Binder{Kind: tla.Image, Body: items[0]}
	if binding, ok := asBinding(items[0]); ok {
		b.Kind, b.Bindings, b.Body = tla.Filter, []Binding{binding}, p.expr()
	} else {
		b.Bindings = p.boundedBindings()
	}
	p.expect("}")
	b.Span = p.from(start)
	return b
}

// asBinding reads the expression `x \in S` or `<<x, y>> \in S` as a binding.
func asBinding(e Expr) (Binding, bool) {
	in, ok := e.(*Name)
	if !ok || in.Parts[0].Name != `\in` || len(in.Parts[0].Args) != 2 {
		return Binding{}, false
	}
	names := in.Parts[0].Args[:1]
	b := Binding{Set: in.Parts[0].Args[1]}
	if tuple, ok := names[0].(*Form); ok && tuple.Op == tla.Tuple && len(tuple.Args) > 0 {
		names, b.Tuple = tuple.Args, true
	}
	for _, name := range names {
		id, ok := Bare(name)
		if !ok || id.Name == "@" {
			return Binding{}, false
		}
		b.Names = append(b.Names, id)
	}
	return b, true
}

func (p *parser) square(start source.Pos) Expr {
	if p.peek().kind == wordToken {
		switch after := p.ahead(1); {
		case after.is("|->", ":"):
			return p.record(start, after.text)
		case after.is(","):
			return p.function(start, p.boundedBindings())
		}
	}
	first := p.expr()
	if binding, ok := asBinding(first); ok && p.sees("|->", ",") {
		bindings := []Binding{binding}
		if p.accept(",") {
			bindings = append(bindings, p.boundedBindings()...)
		}
		return p.function(start, bindings)
	}
	switch {
	case p.accept("->"):
		codomain := p.expr()
		p.expect("]")
		return &Form{p.from(start), tla.FunctionSet, []Expr{first, codomain}}
	case p.accept("EXCEPT"):
		updates := list(p, p.update)
		p.expect("]")
		return &Except{p.from(start), first, updates}
	case !p.accept("]_"):
		p.expected("`|->`, `->`, `EXCEPT` or `]_`")
	}
	subscript := p.subscript()
	return &Form{p.from(start), tla.BoxAction, []Expr{first, subscript}}
}

func (p *parser) function(start source.Pos, bindings []Binding) Expr {
	p.expect("|->")
	body := p.expr()
	p.expect("]")
	return &Binder{p.from(start), tla.Function, bindings, body}
}

func (p *parser) record(start source.Pos, separator string) Expr {
	r := &Record{Set: separator == ":"}
	r.Values = listUntil(p, "]", func() Expr {
		r.Names = append(r.Names, p.ident())
		p.expect(separator)
		return p.expr()
	})
	r.Span = p.from(start)
	return r
}

func (p *parser) update() Update {
	p.expect("!")
	path := p.selectors()
	if len(path) == 0 {
		p.expected("`[` or `.`")
	}
	p.expect("=")
	return Update{path, p.expr()}
}
