package syntax

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mpcal-link/mpcal-link/core/internal/source"
)

// Mode says which text gives an algorithm its meaning.
type Mode int

// The two readings of a module with an algorithm.
const (
	FromAlgorithm   Mode = iota // skip the text between the translation markers
	FromTranslation             // read that text, and leave the algorithm a comment
)

var (
	headerPattern = regexp.MustCompile(`----+\s*MODULE\b`)
	// A head is the keyword as an algorithm has it. Prose that mentions the keyword has none.
	mpcalHead = regexp.MustCompile(`(?m)(?:^[\s(*]*(--mpcal)\b|(--mpcal)\s+\w+\s*\{)`)
	pcalHead  = regexp.MustCompile(`(?m)(?:^[\s(*]*(--(?:fair\s+)?algorithm)\b|(--(?:fair\s+)?algorithm)\s+\w+\s*` +
		`(?:[{(\\]|(?:variables?|define|macro|procedure|process|fair|begin)\b))`)
	beginPattern     = regexp.MustCompile(`^\\\*+\s*BEGIN\s+TRANSLATION`)
	endPattern       = regexp.MustCompile(`\\\*+[ \t]*END[ \t]+TRANSLATION.*`)
	generatedPattern = regexp.MustCompile(`\\\*+[ \t]*BEGIN PLUSCAL TRANSLATION(?s:.*?\\\*+[ \t]*END PLUSCAL TRANSLATION)?`)
	optionsPattern   = regexp.MustCompile(`PlusCal\s+options\s*\(([^)]*)\)`)
	fairnessPattern  = regexp.MustCompile(`\b[WS]F_`)
	optionPattern    = regexp.MustCompile(`[\w.]+`)
)

// Parse returns the modules of a file, as far as its mistakes allow. Text around them is ignored.
func Parse(file source.File, mode Mode) ([]*Module, source.Errors) {
	var modules []*Module
	var errs source.Errors
	whole := newLexer(file.Text, source.Pos{File: file.Path, Line: 1, Column: 1})
	for l := whole; ; {
		header := headerPattern.FindStringIndex(l.rest)
		if header == nil {
			break
		}
		l.advance(header[0])
		text := scanModule(l, mode == FromAlgorithm)
		start, found := text.algorithm()
		if !found && len(modules) == 0 && text.translation != (source.Span{}) {
			start, found = outside(whole, header[0], text.after)
		}
		if !found && text.skipped {
			text = scanModule(l, false)
		}
		l = text.after
		p := &parser{tokens: text.tokens}
		m := p.module()
		errs = append(errs, p.errs...)
		modules = append(modules, m)
		switch {
		case found && mode == FromAlgorithm:
			a := parseAlgorithm(start, &errs)
			a.Comment, a.Translation, a.FairTranslation = start.comment, text.translation, text.fair
			a.Options, a.Generated = options(whole), generated(text.comments)
			m.place(a)
		case found && text.translation == source.Span{}:
			errs.Add(start.pos, `this algorithm has no translation: there is no \* BEGIN TRANSLATION line`)
		}
	}
	if len(modules) == 0 {
		errs.Add(whole.pos, "no module here: one starts with a line like ---- MODULE Name ----")
	}
	return modules, errs
}

// ParseExpr parses text, which starts at pos, as one expression.
func ParseExpr(text string, pos source.Pos) (Expr, source.Errors) {
	p := &parser{tokens: newLexer(text, pos).tokens("the end of the expression")}
	var e Expr = &Bad{}
	p.try(func() {
		e = p.expr()
		if p.peek().kind != endToken {
			p.expected("the end of the expression")
		}
	})
	return e, p.errs
}

// ParseGenerated parses units that the user has never seen, so all their positions are span.
func ParseGenerated(text string, span source.Span) (units []Unit, errs source.Errors) {
	p := &parser{tokens: newLexer(text, source.Pos{Line: 1, Column: 1}).tokens("the end of the translation")}
	for i := range p.tokens {
		p.tokens[i].Span = span
	}
	p.try(func() {
		for p.peek().kind != endToken {
			units = append(units, p.unit())
		}
	})
	return units, p.errs
}

// place puts an algorithm among the units where its translation belongs.
func (m *Module) place(a *Algorithm) {
	at := a.Comment.End
	if a.Translation != (source.Span{}) {
		at = a.Translation.Start
	}
	i := slices.IndexFunc(m.Units, func(u Unit) bool { return !u.Pos().Before(at) })
	if i < 0 {
		i = len(m.Units)
	}
	m.Units = slices.Insert(m.Units, i, Unit(a))
}

// comment is a lexer over the inside of a block comment.
type comment struct {
	lexer
	comment source.Span
}

// moduleText is one outermost module, scanned.
type moduleText struct {
	tokens      []token
	comments    []comment
	translation source.Span
	skipped     bool // the translation is not among the tokens
	fair        bool // the skipped text has a fairness condition
	after       lexer
}

func scanModule(l lexer, skipTranslation bool) moduleText {
	var m moduleText
	for depth := 0; ; {
		l.skipSpace()
		before := l
		t := l.scan()
		switch t.kind {
		case blockComment:
			before.rest = strings.TrimSuffix(t.text, "*)")
			m.comments = append(m.comments, comment{before, t.Span})
			continue
		case lineComment:
			if m.translation == (source.Span{}) && beginPattern.MatchString(t.text) {
				m.translation = t.Span
				if end := endPattern.FindStringIndex(l.rest); end != nil && skipTranslation {
					m.fair = fairnessPattern.MatchString(l.advance(end[1]))
					m.translation.End, m.skipped = l.pos, true
				}
			}
			continue
		case symbolToken:
			if t.text == "MODULE" && len(m.tokens) > 0 && m.tokens[len(m.tokens)-1].text == "----" {
				depth++
			} else if t.text == "====" {
				depth--
			}
		}
		if t.kind != endToken {
			m.tokens = append(m.tokens, t)
		}
		if t.kind == endToken || t.text == "====" && t.kind == symbolToken && depth <= 0 {
			m.tokens = append(m.tokens, token{Span: source.Span{Start: l.pos, End: l.pos}, text: "the end of the file"})
			m.after = l
			return m
		}
	}
}

// algorithm finds the comment with the algorithm, and moves to its keyword.
// MPCal comes first, since PlusCal beside it was generated from it.
func (m moduleText) algorithm() (comment, bool) {
	if c, found := m.find(mpcalHead); found {
		return c, true
	}
	return m.find(pcalHead)
}

func (m moduleText) find(head *regexp.Regexp) (comment, bool) {
	for _, c := range m.comments {
		if at := head.FindStringSubmatchIndex(c.rest); at != nil {
			c.advance(max(at[2], at[4]))
			return c, true
		}
	}
	return comment{}, false
}

// outside finds PlusCal before a module or after it, where the translator also looks.
func outside(whole lexer, header int, after lexer) (comment, bool) {
	whole.rest = whole.rest[:header]
	if next := headerPattern.FindStringIndex(after.rest); next != nil {
		after.rest = after.rest[:next[0]]
	}
	return moduleText{comments: []comment{{lexer: whole}, {lexer: after}}}.find(pcalHead)
}

func generated(comments []comment) source.Span {
	for _, c := range comments {
		if at := generatedPattern.FindStringIndex(c.rest); at != nil {
			c.advance(at[0])
			start := c.pos
			c.advance(at[1] - at[0])
			return source.Span{Start: start, End: c.pos}
		}
	}
	return source.Span{}
}

// options returns the words of the options statement, which may stand anywhere in the file.
func options(l lexer) []Ident {
	at := optionsPattern.FindStringSubmatchIndex(l.rest)
	if at == nil {
		return nil
	}
	l.rest = l.rest[:at[3]]
	l.advance(at[2])
	var words []Ident
	for {
		word := optionPattern.FindStringIndex(l.rest)
		if word == nil {
			return words
		}
		l.advance(word[0])
		start := l.pos
		name := l.advance(word[1] - word[0])
		words = append(words, Ident{source.Span{Start: start, End: l.pos}, name})
	}
}
