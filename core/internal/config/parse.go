package config

import (
	"slices"
	"strconv"

	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

var keywords = []string{
	"CONSTANT", "CONSTANTS", "SPECIFICATION", "INIT", "NEXT", "VIEW", "SYMMETRY", "ALIAS", "CHECK_DEADLOCK",
	"INVARIANT", "INVARIANTS", "PROPERTY", "PROPERTIES", "CONSTRAINT", "CONSTRAINTS",
	"ACTION_CONSTRAINT", "ACTION_CONSTRAINTS", "POSTCONDITION", "POSTCONDITIONS",
	"_POSSIBLE", "_PERIODIC", "_RL_REWARD",
}

const maxNesting = 100

type parser struct {
	scanner
	next    token
	nesting int
}

func parse(c *Config, path, text string, production func(*parser)) (err error) {
	p := &parser{scanner: scanner{config: c, rest: text, pos: source.Pos{File: path, Line: 1, Column: 1}}}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *source.Error:
			err = cause
		case *value.Error:
			err = source.Errorf(p.next.pos, "%s", cause.Message)
		default:
			panic(cause)
		}
	}()
	p.advance()
	production(p)
	return nil
}

func (p *parser) advance() token {
	passed := p.next
	p.next = p.scan()
	return passed
}

func (p *parser) at(text string) bool { return p.next.kind != quoted && p.next.text == text }

func (p *parser) accept(text string) bool {
	found := p.at(text)
	if found {
		p.advance()
	}
	return found
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.unexpected(text)
	}
}

func (p *parser) unexpected(want string) {
	found := p.next.text
	if p.next.kind == quoted {
		found = strconv.Quote(found)
	}
	fail(p.next.pos, "found %s, expected %s", found, want)
}

func (p *parser) atName() bool { return p.next.kind == word && !slices.Contains(keywords, p.next.text) }

func (p *parser) name() Name {
	if !p.atName() && p.next.kind != operator {
		p.unexpected("a name")
	}
	t := p.advance()
	return Name{t.text, t.pos}
}

func (p *parser) file() {
	for !p.at(endOfText) {
		p.section()
	}
	c := p.config
	switch {
	case c.Specification != nil && (c.Init != nil || c.Next != nil):
		fail(c.Specification.Pos, "give either SPECIFICATION, or INIT and NEXT, not both")
	case c.Init != nil && c.Next == nil:
		fail(c.Init.Pos, "INIT is given without NEXT")
	case c.Next != nil && c.Init == nil:
		fail(c.Next.Pos, "NEXT is given without INIT")
	}
}

func (p *parser) section() {
	c := p.config
	if p.next.kind != word || p.atName() {
		p.unexpected("a keyword such as CONSTANT, SPECIFICATION or INVARIANT" + source.Suggest(p.next.text, keywords))
	}
	switch keyword := p.advance(); keyword.text {
	case "CONSTANT", "CONSTANTS":
		p.constants()
	case "SPECIFICATION":
		p.single(keyword, &c.Specification)
	case "INIT":
		p.single(keyword, &c.Init)
	case "NEXT":
		p.single(keyword, &c.Next)
	case "VIEW":
		p.single(keyword, &c.View)
	case "SYMMETRY":
		p.single(keyword, &c.Symmetry)
	case "ALIAS":
		p.single(keyword, &c.Alias)
	case "INVARIANT", "INVARIANTS":
		p.names(&c.Invariants)
	case "PROPERTY", "PROPERTIES":
		p.names(&c.Properties)
	case "CONSTRAINT", "CONSTRAINTS":
		p.names(&c.Constraints)
	case "ACTION_CONSTRAINT", "ACTION_CONSTRAINTS":
		p.names(&c.ActionConstraints)
	case "POSTCONDITION", "POSTCONDITIONS":
		p.names(&c.Postconditions)
	case "_POSSIBLE":
		p.names(&c.Possible)
	case "_PERIODIC", "_RL_REWARD":
		fail(keyword.pos, "%s steers TLC's own search, and is not supported", keyword.text)
	case "CHECK_DEADLOCK":
		if c.CheckDeadlock = p.accept("TRUE"); !c.CheckDeadlock && !p.accept("FALSE") {
			p.unexpected("TRUE or FALSE")
		}
	}
}

func (p *parser) single(keyword token, field **Name) {
	if *field != nil {
		fail(keyword.pos, "%s is given twice; the first is on line %d", keyword.text, (*field).Pos.Line)
	}
	name := p.name()
	*field = &name
}

func (p *parser) names(list *[]Name) {
	for p.atName() {
		*list = append(*list, p.name())
		p.accept(",")
	}
}

func (p *parser) constants() {
	c := p.config
	for p.atName() || p.next.kind == operator {
		given := p.constant()
		if i := slices.IndexFunc(c.Constants, given.sameTarget); i < 0 {
			c.Constants = append(c.Constants, given)
		} else if first := c.Constants[i]; !sameMeaning(first, given) {
			fail(given.Name.Pos, "%s is given twice; the first is on line %d", given.Name.Text, first.Name.Pos.Line)
		}
		p.accept(",")
	}
}

func sameMeaning(a, b Constant) bool {
	if a.Replacement != nil || b.Replacement != nil {
		return a.Replacement != nil && b.Replacement != nil && a.Replacement.Text == b.Replacement.Text
	}
	return value.Equal(a.Value, b.Value)
}

func (p *parser) constant() Constant {
	c := Constant{Name: p.name()}
	if p.accept("(") {
		c.Args = p.values(")")
	}
	replaced := c.Args == nil && p.accept("<-")
	if !replaced && !p.accept("=") {
		p.unexpected("= or <- after " + c.Name.Text + source.Suggest(c.Name.Text, keywords))
	}
	if p.accept("[") {
		name := p.name()
		if !replaced && p.at("|->") {
			c.Value = p.record(name)
			return c
		}
		c.Module = name.Text
		p.expect("]")
	}
	if replaced {
		name := p.name()
		c.Replacement = &name
	} else {
		c.Value = p.value()
	}
	return c
}

func (p *parser) value() value.Value {
	if p.nesting++; p.nesting > maxNesting {
		fail(p.next.pos, "this value is nested more than %d deep", maxNesting)
	}
	defer func() { p.nesting-- }()
	switch {
	case p.next.kind == number || p.at("-"):
		lo := p.integer()
		if p.accept("..") {
			return value.Interval(lo, p.integer())
		}
		return value.Int(lo)
	case p.next.kind == quoted:
		return value.Name(p.advance().text)
	case p.at("TRUE") || p.at("FALSE"):
		return value.Bool(p.advance().text == "TRUE")
	case p.atName():
		return value.Model(p.advance().text)
	case p.accept("{"):
		return value.SetOf(p.values("}")...)
	case p.accept("<<"):
		return value.Tuple(p.values(">>")...)
	case p.accept("["):
		return p.record(p.name())
	}
	p.unexpected("a value")
	return value.Value{}
}

func (p *parser) integer() int64 {
	sign := ""
	if p.accept("-") {
		sign = "-"
	}
	if p.next.kind != number {
		p.unexpected("a number")
	}
	n, err := strconv.ParseInt(sign+p.next.text, 10, 64)
	if err != nil {
		fail(p.next.pos, "%s%s does not fit in 64 bits", sign, p.next.text)
	}
	p.advance()
	return n
}

func (p *parser) values(end string) (items []value.Value) {
	for !p.accept(end) {
		if items != nil && !p.accept(",") {
			p.unexpected("a comma or " + end)
		}
		items = append(items, p.value())
	}
	return items
}

// record parses what follows the name of a record's first field.
func (p *parser) record(field Name) value.Value {
	var fields []string
	var items []value.Value
	for {
		if slices.Contains(fields, field.Text) {
			fail(field.Pos, "the field %s is given twice", field.Text)
		}
		p.expect("|->")
		fields, items = append(fields, field.Text), append(items, p.value())
		if !p.accept(",") {
			p.expect("]")
			return value.NewShape(fields...).Record(items...)
		}
		field = p.name()
	}
}
