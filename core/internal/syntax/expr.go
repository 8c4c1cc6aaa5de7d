package syntax

// An item of a bulleted list runs until an operator stands at or left of its bullet. If that is the same
// bullet in the same column, it starts the next item. Brackets suspend the rule for what they hold.

import (
	"strconv"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
)

// operator is the operator whose right operand is being read. The zero value is none.
type operator struct {
	name string
	precedence
}

func (p *parser) expr() Expr { return p.operand(operator{}) }

func (p *parser) onside() bool { return p.peek().indent > p.fence }

func applied(span source.Span, op Ident, args ...Expr) *Name {
	return &Name{span, []Part{{op, args}}}
}

// operand reads an expression up to the first operator that binds no tighter than outer.
func (p *parser) operand(outer operator) Expr {
	defer func(depth int) { p.depth = depth }(p.depth)
	p.nest()
	start := p.peek().Start
	left := p.unary()
	var chain *Form // the n-ary node that left is, if this loop made it
	for {
		t := p.peek()
		inner, ok := infix[t.text]
		if !ok || t.kind != symbolToken || !p.onside() || p.inStatement && t.is(":=", "||") {
			return left
		}
		if inner.low <= outer.high {
			if inner.high >= outer.low && (t.text != outer.name || !inner.associates) {
				p.report(t.Start, "`%s` and `%s` need parentheses to say which applies first", outer.name, t.text)
			}
			return left
		}
		p.next()
		right := p.operand(operator{t.text, inner})
		op, nary := naryOperators[t.text]
		switch {
		case nary && chain != nil && chain.Op == op:
			chain.Args, chain.Span = append(chain.Args, right), p.from(start)
		case nary:
			chain = &Form{p.from(start), op, []Expr{left, right}}
			left = chain
		default:
			p.nest()
			chain, left = nil, applied(p.from(start), t.ident(), left, right)
		}
	}
}

var naryOperators = map[string]tla.Builtin{`/\`: tla.And, `\/`: tla.Or, `\X`: tla.Product}

func (p *parser) unary() Expr {
	t := p.peek()
	if t.is("-") {
		t.text = "-."
	}
	if level, ok := prefix[t.text]; ok && t.kind == symbolToken {
		p.next()
		arg := p.operand(operator{t.text, level})
		return applied(p.from(t.Start), t.ident(), arg)
	}
	e := p.primary()
	for p.onside() {
		switch op := p.peek(); {
		case op.is("[", "."):
			index := p.selector()
			e = &Form{p.from(t.Start), tla.Index, []Expr{e, index}}
		case op.kind == symbolToken && postfix[op.text]:
			p.next()
			e = applied(p.from(t.Start), op.ident(), e)
		default:
			return e
		}
		p.nest()
	}
	return e
}

// selector reads [a], [a, b] or .f, and returns the index that it means.
func (p *parser) selector() Expr {
	t := p.next()
	if t.is(".") {
		if p.peek().kind != wordToken && !keywords[p.peek().text] && !p.sees("WF_", "SF_") {
			p.expected("a field name")
		}
		field := p.next()
		if field.is("WF_", "SF_") && p.peek().kind == wordToken && p.peek().Start == field.End {
			field.text, field.End = field.text+p.peek().text, p.next().End
		}
		return &tla.String{Span: field.Span, Value: field.text}
	}
	defer p.bracket()()
	indices := list(p, p.expr)
	p.expect("]")
	if len(indices) == 1 {
		return indices[0]
	}
	return &Form{p.from(t.Start), tla.Tuple, indices}
}

func (p *parser) selectors() []Expr {
	var path []Expr
	for p.sees("[", ".") {
		path = append(path, p.selector())
	}
	return path
}

// bracket lifts the rules that end an expression early, until the function that it returns is called.
func (p *parser) bracket() func() {
	fence, inStatement := p.fence, p.inStatement
	p.fence, p.inStatement = 0, false
	return func() { p.fence, p.inStatement = fence, inStatement }
}

var quantifiers = map[string]tla.BinderKind{
	`\A`: tla.Forall, `\E`: tla.Exists, `\AA`: tla.TemporalForall, `\EE`: tla.TemporalExists, `CHOOSE`: tla.Choose,
}

func (p *parser) primary() Expr {
	t := p.peek()
	switch t.kind {
	case wordToken:
		return p.nameOrLabel()
	case numberToken:
		return p.number()
	case stringToken:
		return &tla.String{Span: p.next().Span, Value: t.text}
	case symbolToken:
		if e := p.construct(t); e != nil {
			return e
		}
		if fixity, _, _ := FixityOf(t.text); fixity != Named && p.ahead(1).is("(") {
			return p.name() // as in +(1, 2)
		}
	}
	p.expected("an expression")
	return nil
}

// construct reads the expression that the symbol t starts, or returns nil if it starts none.
func (p *parser) construct(t token) Expr {
	switch t.text {
	case "TRUE", "FALSE":
		return &tla.Bool{Span: p.next().Span, Value: t.text == "TRUE"}
	case "@":
		return applied(p.next().Span, t.ident())
	case "(", "{", "[", "<<":
		return p.bracketed()
	case `/\`, `\/`:
		if p.onside() {
			return p.bullets()
		}
	case `\A`, `\E`, `\AA`, `\EE`, "CHOOSE":
		return p.quantifier()
	case "IF":
		p.next()
		cond := p.expr()
		p.expect("THEN")
		then := p.expr()
		p.expect("ELSE")
		otherwise := p.expr()
		return &Form{p.from(t.Start), tla.IfThenElse, []Expr{cond, then, otherwise}}
	case "CASE":
		return p.cases()
	case "LET":
		p.next()
		units := []Unit{p.localUnit()}
		for !p.accept("IN") {
			units = append(units, p.localUnit())
		}
		body := p.expr()
		return &Let{p.from(t.Start), units, body}
	case "LAMBDA":
		p.next()
		params := list(p, p.param)
		p.expect(":")
		body := p.expr()
		return &Lambda{p.from(t.Start), params, body}
	case "WF_", "SF_":
		return p.fairness()
	}
	return nil
}

var radixes = map[byte]int{'b': 2, 'o': 8, 'h': 16}

func (p *parser) number() Expr {
	t := p.next()
	integer := func(digits string, radix int) Expr {
		n, err := strconv.ParseInt(digits, radix, 64)
		if err != nil {
			p.report(t.Start, "%s does not fit in 64 bits", t.text)
		}
		return &tla.Int{Span: t.Span, Value: n}
	}
	if t.text[0] == '\\' {
		return integer(t.text[2:], radixes[strings.ToLower(t.text)[1]])
	}
	if whole, fraction, ok := strings.Cut(t.text, "."); ok {
		scale := "1" + strings.Repeat("0", len(fraction))
		return &Form{t.Span, tla.RealDiv, []Expr{integer(whole+fraction, 10), integer(scale, 10)}}
	}
	return integer(t.text, 10)
}

func (p *parser) bullets() Expr {
	first := p.peek()
	defer func(fence int) { p.fence = fence }(p.fence)
	p.fence = first.indent
	var items []Expr
	for p.peek().indent == first.indent && p.accept(first.text) {
		items = append(items, p.expr())
	}
	return &Form{p.from(first.Start), naryOperators[first.text], items}
}

func (p *parser) quantifier() Expr {
	t := p.next()
	bindings := p.bindings()
	if t.is("CHOOSE") && len(bindings) > 1 {
		p.report(t.Start, "CHOOSE binds one name, or one tuple of names")
	}
	p.expect(":")
	body := p.expr()
	return &Binder{p.from(t.Start), quantifiers[t.text], bindings, body}
}

// bindings reads `x, y \in S, <<a, b>> \in T`, or names with no sets.
func (p *parser) bindings() []Binding {
	var all []Binding
	unbounded := 0 // where the names that have no set yet begin
	for {
		var b Binding
		if b.Tuple = p.accept("<<"); b.Tuple {
			b.Names = list(p, p.ident)
			p.expect(">>")
		} else {
			b.Names = []Ident{p.ident()}
		}
		all = append(all, b)
		if p.accept(`\in`) {
			for set := p.expr(); unbounded < len(all); unbounded++ {
				all[unbounded].Set = set
			}
		}
		if !p.accept(",") {
			break
		}
	}
	if unbounded > 0 && unbounded < len(all) {
		p.expected("`\\in`")
	}
	return all
}

func (p *parser) boundedBindings() []Binding {
	bindings := p.bindings()
	if bindings[0].Set == nil {
		p.expected("`\\in`")
	}
	return bindings
}

func (p *parser) cases() Expr {
	start := p.next().Start
	c := &Case{}
	for more := true; more; more = c.Other == nil && p.onside() && p.accept("[]") {
		if p.accept("OTHER") {
			p.expect("->")
			c.Other = p.expr()
			continue
		}
		c.Guards = append(c.Guards, p.expr())
		p.expect("->")
		c.Values = append(c.Values, p.expr())
	}
	c.Span = p.from(start)
	return c
}

func (p *parser) fairness() Expr {
	t := p.next()
	op := tla.WeakFair
	if t.is("SF_") {
		op = tla.StrongFair
	}
	var subscript Expr
	if p.peek().kind == wordToken {
		// The last parentheses hold the action, though they look like the subscript's arguments.
		name := p.name()
		last := &name.Parts[len(name.Parts)-1]
		if len(last.Args) == 1 && !p.sees("(") {
			action := last.Args[0]
			last.Args, name.End = nil, last.End
			return &Form{p.from(t.Start), op, []Expr{action, name}}
		}
		subscript = name
	} else {
		subscript = p.subscript()
	}
	p.expect("(")
	defer p.bracket()()
	action := p.expr()
	p.expect(")")
	return &Form{p.from(t.Start), op, []Expr{action, subscript}}
}

func (p *parser) subscript() Expr {
	p.nest()
	return p.primary()
}

func (p *parser) nameOrLabel() Expr {
	name := p.name()
	if len(name.Parts) > 1 || !p.accept("::") {
		return name
	}
	inner := p.expr()
	return &Paren{p.from(name.Start), name.Parts[0].Name, inner}
}

// name reads Op, Op(a, b) or I(a)!Op(b). After a !, a part may also select a subexpression.
func (p *parser) name() *Name {
	start := p.peek().Start
	var parts []Part
	for more := true; more; more = p.onside() && p.accept("!") {
		part := Part{Ident: p.peek().ident()}
		if p.sees("(") {
			part.Name = ""
		} else if p.next().kind == endToken {
			p.expected("a name")
		}
		if p.sees("(") && p.onside() {
			part.Args = p.arguments()
		}
		parts = append(parts, part)
	}
	return &Name{p.from(start), parts}
}

func (p *parser) arguments() []Expr {
	p.expect("(")
	defer p.bracket()()
	args := list(p, p.argument)
	p.expect(")")
	return args
}

// argument reads an expression, or an operator symbol that stands alone.
func (p *parser) argument() Expr {
	t, after := p.peek(), p.ahead(1)
	fixity, _, _ := FixityOf(t.text)
	if t.kind != symbolToken || fixity == Named {
		return p.expr()
	}
	startsExpr := fixity == Prefix || t.is("-", `/\`, `\/`)
	if startsExpr && !after.is(",", ")") {
		return p.expr()
	}
	return applied(p.next().Span, t.ident())
}
