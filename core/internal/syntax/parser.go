package syntax

import "github.com/mpcal-link/mpcal-link/core/internal/source"

// maxDepth bounds nesting, so that no input can exhaust the stack of a later phase.
const maxDepth = 2000

type parser struct {
	tokens []token // the last is an endToken
	at     int
	errs   source.Errors
	depth  int
	// fence is the indent of the bullet whose item is being read. An operator at or left of it ends the item.
	fence int
	// inStatement makes := and || punctuation rather than operators.
	inStatement bool
}

// bailout unwinds the parser to the nearest try.
type bailout struct{}

// try runs parse, and reports whether it got through without a mistake that stopped it.
func (p *parser) try(parse func()) (ok bool) {
	depth, fence, inStatement := p.depth, p.fence, p.inStatement
	defer func() {
		p.depth, p.fence, p.inStatement = depth, fence, inStatement
		if r := recover(); r != nil && r != (bailout{}) {
			panic(r)
		}
	}()
	parse()
	return true
}

// report records a mistake, unless the last one was on the same line and so is probably its cause.
func (p *parser) report(pos source.Pos, format string, args ...any) {
	if len(p.errs) == 0 || p.errs[len(p.errs)-1].Pos.Line != pos.Line {
		p.errs.Add(pos, format, args...)
	}
}

func (p *parser) fail(pos source.Pos, format string, args ...any) {
	p.report(pos, format, args...)
	panic(bailout{})
}

func (p *parser) expected(what string) {
	t := p.peek()
	if t.kind == illegalToken {
		p.fail(t.Start, "%s", t.text)
	}
	p.fail(t.Start, "expected %s, found %s", what, t)
}

// nest counts one level of nesting. The caller restores p.depth.
func (p *parser) nest() {
	if p.depth++; p.depth > maxDepth {
		p.fail(p.peek().Start, "this is nested more than %d deep", maxDepth)
	}
}

func (p *parser) peek() token { return p.ahead(0) }

func (p *parser) ahead(n int) token { return p.tokens[min(p.at+n, len(p.tokens)-1)] }

func (p *parser) next() token {
	t := p.peek()
	p.at = min(p.at+1, len(p.tokens)-1)
	return t
}

// is reports whether t is one of these symbols or words.
func (t token) is(texts ...string) bool {
	for _, text := range texts {
		if t.text == text {
			return t.kind == symbolToken || t.kind == wordToken
		}
	}
	return false
}

func (p *parser) sees(texts ...string) bool { return p.peek().is(texts...) }

func (p *parser) accept(texts ...string) bool {
	if !p.sees(texts...) {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(texts ...string) {
	for _, text := range texts {
		if !p.accept(text) {
			p.expected("`" + text + "`")
		}
	}
}

// from returns the span from start to the last token read.
func (p *parser) from(start source.Pos) source.Span {
	return source.Span{Start: start, End: p.tokens[max(p.at-1, 0)].End}
}

func (t token) ident() Ident { return Ident{t.Span, t.text} }

func (p *parser) ident() Ident {
	if p.peek().kind != wordToken {
		p.expected("a name")
	}
	return p.next().ident()
}

// list reads one or more items with commas between them.
func list[T any](p *parser, item func() T) []T {
	items := []T{item()}
	for p.accept(",") {
		items = append(items, item())
	}
	return items
}

// listUntil reads a comma list that may be empty, and the token that closes it.
func listUntil[T any](p *parser, closer string, item func() T) []T {
	var items []T
	if !p.sees(closer) {
		items = list(p, item)
	}
	p.expect(closer)
	return items
}
