package syntax

func (p *parser) claim() Unit {
	t := p.next()
	c := &Claim{Assumption: t.is("ASSUME")}
	if p.ahead(1).is("==") {
		c.Name = p.ident()
		p.next()
	}
	if !c.Assumption && p.sees("ASSUME") {
		p.sequent()
	} else {
		c.Body = p.expr()
	}
	c.Span = p.from(t.Start)
	c.Proved = t.is("THEOREM") && p.proof()
	return c
}

// sequent skips ASSUME ... PROVE e.
func (p *parser) sequent() {
	for open := 0; ; {
		switch t := p.peek(); {
		case t.kind == endToken || t.is("====", "THEOREM"):
			p.expected("`PROVE`")
		case t.is("ASSUME"):
			open++
		case t.is("PROVE"):
			open--
		}
		if p.next(); open == 0 {
			p.expr()
			return
		}
	}
}

// proof skips a proof, if there is one. It needs no levels: only the last QED is followed by no step.
func (p *parser) proof() bool {
	found := p.leafProof()
	for p.peek().kind == stepToken {
		for !p.accept("QED") {
			if t := p.peek(); t.kind == endToken || t.is("====", "THEOREM") {
				p.expected("the proof's QED step")
			}
			p.next()
		}
		p.leafProof()
		found = true
	}
	return found
}

func (p *parser) leafProof() bool {
	p.accept("PROOF")
	if p.accept("BY") {
		p.facts()
		return true
	}
	return p.accept("OBVIOUS", "OMITTED")
}

// facts skips what follows BY, USE or HIDE.
func (p *parser) facts() {
	fact := func() Expr {
		if p.peek().kind == stepToken {
			if !p.ahead(1).is("!") {
				return &Bad{p.next().Span}
			}
			return p.name()
		}
		p.accept("MODULE")
		return p.argument()
	}
	p.accept("ONLY")
	if !p.sees("DEF") {
		list(p, fact)
	}
	if p.accept("DEF") {
		list(p, fact)
	}
}
