package syntax

func (p *algorithmParser) block() []*Stmt {
	p.expect("{")
	body := p.sequence()
	p.expect("}")
	return body
}

func (p *algorithmParser) endsSequence() bool {
	if p.braces {
		return p.sees("}") || p.peek().kind == endToken
	}
	return p.sees("end", "else", "elsif", "or") || p.peek().kind == endToken
}

// sequence reads one or more statements. In braces it goes on after a mistake.
func (p *algorithmParser) sequence() []*Stmt {
	var body []*Stmt
	one := func() {
		body = append(body, p.labelled()...)
		// PlusCal, unlike MPCal, needs no semicolon after a brace.
		afterBrace := p.braces && !p.mpcal && p.tokens[p.at-1].is("}")
		if !p.accept(";") && !p.endsSequence() && !afterBrace {
			p.expected("`;`")
		}
	}
	for more := true; more; more = !p.endsSequence() {
		first := p.at
		if !p.try(one) {
			p.skipStatement(first)
		}
	}
	return body
}

// skipStatement moves past the semicolon that ends the statement at first, or to the end of its block.
func (p *algorithmParser) skipStatement(first int) {
	failed := p.at
	if p.depth > maxDepth/2 {
		panic(bailout{}) // every enclosing statement would be scanned again
	}
	p.at = first
	for open := 0; ; p.next() {
		switch t := p.peek(); {
		case t.kind == endToken:
			panic(bailout{})
		case p.braces && t.is("{"), !p.braces && t.is("if", "while", "either", "with") && !p.tokens[p.at-1].is("end"):
			open++
		case p.braces && t.is("}"), !p.braces && t.is("end"):
			if open--; open < 0 {
				return
			}
		case t.is(";") && open == 0 && p.at >= failed && !p.ahead(1).is("else", "or"):
			p.next()
			return
		}
	}
}

// labelled reads a statement with its label. A block in its place gives several.
func (p *algorithmParser) labelled() []*Stmt {
	defer func(depth int) { p.depth = depth }(p.depth)
	p.nest()
	var label *Label
	if p.peek().kind == wordToken && p.ahead(1).is(":") {
		label = &Label{Ident: p.ident()}
		p.next()
		label.Plus = p.accept("+")
		label.Minus = !label.Plus && p.accept("-")
	}
	if !p.braces || !p.sees("{") {
		s := p.statement()
		s.Label = label
		return []*Stmt{s}
	}
	body := p.block()
	if label != nil && len(body) > 0 {
		if body[0].Label != nil {
			p.report(body[0].Label.Start, "this statement already has the label %s", label.Name)
		}
		body[0].Label = label
	}
	return body
}

var simpleStatements = map[string]StmtKind{"await": Await, "when": Await, "assert": Assert, "print": Print}

func (p *algorithmParser) statement() *Stmt {
	t := p.peek()
	s := &Stmt{}
	kind, simple := simpleStatements[t.text]
	switch {
	case t.is("TRUE", "FALSE") && p.ahead(1).is(":="):
		p.assignment(s)
	case t.kind != wordToken || p.endsSequence() || t.is("else", "or"):
		p.expected("a statement")
	case simple:
		p.next()
		s.Kind, s.Value = kind, p.expr()
	case p.mpcal && p.accept("yield"):
		s.Kind, s.Value = Yield, p.expr()
	case p.accept("skip"):
	case p.accept("return"):
		s.Kind = Return
	case p.accept("goto"):
		s.Kind, s.Name = Goto, p.gotoTarget()
	case p.accept("call"):
		s.Kind, s.Name, s.Args = Call, p.ident(), p.callArguments()
	case p.accept("if"):
		p.conditional(s)
		p.end("if")
	case p.accept("while"):
		s.Kind, s.Value = While, p.condition("do")
		s.Blocks = [][]*Stmt{p.arm()}
		p.end("while")
	case p.accept("either"):
		s.Kind, s.Blocks = Either, [][]*Stmt{p.arm()}
		for p.continues("or") {
			s.Blocks = append(s.Blocks, p.arm())
		}
		if len(s.Blocks) == 1 {
			p.expected("`or`")
		}
		p.end("either")
	case p.accept("with"):
		s.Kind, s.Bindings = With, p.withBindings()
		s.Blocks = [][]*Stmt{p.arm()}
		p.end("with")
	case p.ahead(1).is("("):
		s.Kind, s.Name, s.Args = MacroCall, p.ident(), p.callArguments()
	default:
		p.assignment(s)
	}
	s.Span = p.from(t.Start)
	return s
}

func (p *algorithmParser) gotoTarget() Ident {
	if t := p.peek(); t.kind == stringToken && t.text == "Done" {
		return p.next().ident()
	}
	return p.ident()
}

func (p *algorithmParser) assignment(s *Stmt) {
	s.Kind = Assign
	for more := true; more; more = p.accept("||") {
		if p.peek().kind != wordToken && !p.sees("TRUE", "FALSE") {
			p.expected("a variable")
		}
		target := Target{Name: p.next().ident()}
		target.Path = p.selectors()
		p.expect(":=")
		target.Value = p.expr()
		s.Targets = append(s.Targets, target)
	}
}

// conditional reads what follows if or elsif, up to the end if.
func (p *algorithmParser) conditional(s *Stmt) {
	s.Kind, s.Value = If, p.condition("then")
	s.Blocks = [][]*Stmt{p.arm(), nil}
	if t := p.peek(); !p.braces && p.accept("elsif") {
		p.nest()
		inner := &Stmt{}
		p.conditional(inner)
		inner.Span = p.from(t.Start)
		s.Blocks[1] = []*Stmt{inner}
	} else if p.continues("else") {
		s.Blocks[1] = p.arm()
	}
}

// condition reads `(e)`, or in P-syntax e and then the keyword.
func (p *algorithmParser) condition(keyword string) Expr {
	if p.braces {
		p.expect("(")
		keyword = ")"
	}
	e := p.expr()
	p.expect(keyword)
	return e
}

func (p *algorithmParser) withBindings() []Variable {
	closer := "do"
	if p.accept("(") {
		closer = ")"
	} else if p.braces {
		p.expected("`(`")
	}
	bindings := []Variable{p.binding()}
	for p.accept(",", ";") && !p.sees(closer) {
		p.nest()
		bindings = append(bindings, p.binding())
	}
	p.expect(closer)
	if !p.braces && closer == ")" {
		p.expect("do")
	}
	return bindings
}

func (p *algorithmParser) arm() []*Stmt {
	if p.braces {
		return p.labelled()
	}
	return p.sequence()
}

// continues accepts else or or, which may have a semicolon before it.
func (p *algorithmParser) continues(keyword string) bool {
	if p.sees(";") && p.ahead(1).is(keyword) {
		p.next()
	}
	return p.accept(keyword)
}

func (p *algorithmParser) end(keyword string) {
	if !p.braces {
		p.expect("end", keyword)
	}
}
