package config

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/internal/usertext"
)

const endOfText = "the end"

type tokenKind int

const (
	symbol tokenKind = iota
	word
	number
	quoted
	operator // an infix operator's name, which only an override uses
)

type token struct {
	kind tokenKind
	text string
	pos  source.Pos
}

var (
	patterns = []struct {
		kind    tokenKind
		pattern *regexp.Regexp
	}{
		{number, regexp.MustCompile(`^\d+\b`)},
		{word, regexp.MustCompile(`^\w+(\s*!\s*\w+)*`)},
		{quoted, regexp.MustCompile(`^"([^"\\\n]|\\.)*"`)},
		{operator, regexp.MustCompile(`^(\\[a-zA-Z]+|\([-+./]\)|[-+*/^&$%#@?!]+(\s|$)|:>|<:|\|\||<=|>=|=<)`)},
		{symbol, regexp.MustCompile(`^(<-|<<|>>|\.\.|\|->|[-=,(){}\[\]])`)},
	}
	unicodeSymbols = map[rune]string{'←': "<-", '⟨': "<<", '⟩': ">>", '‥': "..", '↦': "|->"}
	escapes        = strings.NewReplacer(`\"`, `"`, `\\`, `\`, `\n`, "\n", `\t`, "\t", `\r`, "\r", `\f`, "\f")
)

// scanner splits a configuration into tokens, and applies the directives in its comments.
type scanner struct {
	config *Config
	rest   string
	pos    source.Pos
}

func fail(pos source.Pos, format string, args ...any) { panic(source.Errorf(pos, format, args...)) }

func (s *scanner) take(n int) string {
	text := s.rest[:n]
	s.rest = s.rest[n:]
	for _, r := range text {
		s.pos.Column++
		if r == '\n' {
			s.pos.Line, s.pos.Column = s.pos.Line+1, 1
		}
	}
	return text
}

func (s *scanner) scan() token {
	s.skipSpace()
	pos := s.pos
	if s.rest == "" {
		return token{symbol, endOfText, pos}
	}
	for _, p := range patterns {
		text := p.pattern.FindString(s.rest)
		if text == "" {
			continue
		}
		s.take(len(text))
		if p.kind == quoted {
			if strings.Contains(text, usertext.Undecoded) {
				fail(pos, usertext.NotUTF8)
			}
			return token{quoted, escapes.Replace(text[1 : len(text)-1]), pos}
		}
		return token{p.kind, strings.Join(strings.Fields(text), ""), pos}
	}
	r, size := utf8.DecodeRuneInString(s.rest)
	if r == '"' {
		fail(pos, "this string is not closed")
	}
	if unicodeSymbols[r] == "" {
		fail(pos, "unexpected %q; to use an expression, define it in the spec and write Name <- Definition", r)
	}
	s.take(size)
	return token{symbol, unicodeSymbols[r], pos}
}

func (s *scanner) skipSpace() {
	for {
		s.take(len(s.rest) - len(strings.TrimLeftFunc(s.rest, unicode.IsSpace)))
		pos := s.pos
		switch {
		case strings.HasPrefix(s.rest, `\*`):
			line, _, _ := strings.Cut(s.rest, "\n")
			s.comment(pos, s.take(len(line))[2:])
		case strings.HasPrefix(s.rest, "(*"):
			s.comment(pos, s.blockComment())
		default:
			return
		}
	}
}

func (s *scanner) blockComment() string {
	for i, depth := 0, 0; i+1 < len(s.rest); i++ {
		switch s.rest[i : i+2] {
		case "(*":
			depth, i = depth+1, i+1
		case "*)":
			if depth, i = depth-1, i+1; depth == 0 {
				return s.take(i + 1)[2 : i-1]
			}
		}
	}
	fail(s.pos, "this comment is not closed")
	return ""
}

func (s *scanner) comment(pos source.Pos, text string) {
	directive, found := strings.CutPrefix(strings.TrimSpace(text), "mpcal-link:")
	if !found {
		return
	}
	words := strings.Fields(directive)
	if len(words) == 0 || words[0] != "simulate" {
		fail(pos, "unknown directive %q; expected simulate [runs=N] [depth=N] [seed=N]", strings.TrimSpace(directive))
	}
	if s.config.Simulate != nil {
		fail(pos, "the simulate directive is given twice")
	}
	simulation := &Simulation{}
	for _, setting := range words[1:] {
		key, digits, _ := strings.Cut(setting, "=")
		n, err := strconv.ParseUint(digits, 10, 64)
		count := err == nil && n > 0 && n < 1<<62
		switch {
		case key == "runs" && count:
			simulation.Runs = int(n)
		case key == "depth" && count:
			simulation.Depth = int(n)
		case key == "seed" && err == nil:
			simulation.Seed = n
		default:
			fail(pos, "found %q, expected runs=N or depth=N with N above 0, or seed=N", setting)
		}
	}
	s.config.Simulate = simulation
}
