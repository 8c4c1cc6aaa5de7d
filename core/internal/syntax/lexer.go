package syntax

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/internal/usertext"
)

type tokenKind int

const (
	endToken    tokenKind = iota
	wordToken             // a name
	symbolToken           // punctuation, an operator or a keyword of TLA+
	numberToken
	stringToken  // its text is decoded
	stepToken    // <1>a. in a proof
	illegalToken // its text says what is wrong
	lineComment
	blockComment
)

type token struct {
	source.Span
	kind   tokenKind
	text   string
	indent int // the column with tabs expanded, by which bullets are aligned
}

func (t token) String() string {
	switch t.kind {
	case endToken:
		return t.text
	case stringToken:
		return "a string"
	}
	return "`" + t.text + "`"
}

// lexer is a place in a text. A copy of it can be scanned on its own.
type lexer struct {
	rest   string
	pos    source.Pos
	indent int
}

func newLexer(text string, start source.Pos) lexer {
	return lexer{rest: text, pos: start, indent: start.Column}
}

func (l *lexer) advance(bytes int) string {
	text := l.rest[:bytes]
	l.rest = l.rest[bytes:]
	for _, r := range text {
		l.pos.Column++
		l.indent++
		switch r {
		case '\n':
			l.pos.Line++
			l.pos.Column, l.indent = 1, 1
		case '\t':
			l.indent += (8 - (l.indent-1)%8) % 8
		}
	}
	return text
}

func (l *lexer) skipSpace() {
	l.advance(len(l.rest) - len(strings.TrimLeftFunc(l.rest, unicode.IsSpace)))
}

// scan returns the next token or comment.
func (l *lexer) scan() token {
	l.skipSpace()
	t := token{indent: l.indent}
	t.Start = l.pos
	var size int
	t.kind, t.text, size = classify(l.rest)
	l.advance(size)
	t.End = l.pos
	return t
}

// tokens returns all that is left without the comments, and then an end token that is described as end.
func (l lexer) tokens(end string) []token {
	var list []token
	for {
		switch t := l.scan(); t.kind {
		case lineComment, blockComment:
		case endToken:
			t.text = end
			return append(list, t)
		default:
			list = append(list, t)
		}
	}
}

var (
	radixPattern    = regexp.MustCompile(`^\\([bB][01]+|[oO][0-7]+|[hH][0-9a-fA-F]+)`)
	decimalPattern  = regexp.MustCompile(`^[0-9]+(\.[0-9]+)?`)
	stepPattern     = regexp.MustCompile(`^<([0-9]+|[*+])>[a-zA-Z0-9_]*\.*`)
	macroVarPattern = regexp.MustCompile(`^\$(variable|value)\b`)
)

// classify returns the token at the start of s, and its size in bytes.
func classify(s string) (tokenKind, string, int) {
	switch {
	case s == "":
		return endToken, "", 0
	case strings.HasPrefix(s, `\*`):
		line, _, _ := strings.Cut(s, "\n")
		return lineComment, line, len(line)
	case strings.HasPrefix(s, "(*"):
		return scanComment(s)
	case s[0] == '"':
		return scanString(s)
	case strings.HasPrefix(s, "----"), strings.HasPrefix(s, "===="):
		return symbolToken, s[:4], len(s) - len(strings.TrimLeft(s, s[:1]))
	case strings.HasPrefix(s, "WF_"), strings.HasPrefix(s, "SF_"):
		return symbolToken, s[:3], 3
	case strings.HasPrefix(s, "=<<"):
		return symbolToken, "=", 1
	case s[0] == '\\':
		if number := radixPattern.FindString(s); number != "" {
			return numberToken, number, len(number)
		}
	case s[0] == '<':
		if step := stepPattern.FindString(s); step != "" && !strings.HasPrefix(s[len(step):], ">") {
			return stepToken, step, len(step)
		}
	case s[0] == '$':
		if name := macroVarPattern.FindString(s); name != "" {
			return wordToken, name, len(name)
		}
	}
	if word := s[:len(s)-len(strings.TrimLeftFunc(s, isWordRune))]; word != "" {
		return classifyWord(s, word)
	}
	for size := min(longestSymbol, len(s)); size > 0; size-- {
		if symbols[s[:size]] {
			return symbolToken, Canonical(s[:size]), size
		}
	}
	r, size := utf8.DecodeRuneInString(s)
	return illegalToken, fmt.Sprintf("unexpected character %q", r), size
}

func isWordRune(r rune) bool { return r == '_' || '0' <= r && r <= '9' || unicode.IsLetter(r) }

func classifyWord(s, word string) (tokenKind, string, int) {
	name := Canonical(word)
	switch {
	case strings.Trim(word, "0123456789") == "":
		number := decimalPattern.FindString(s)
		return numberToken, number, len(number)
	case word == "_" || keywords[name]:
		return symbolToken, name, len(word)
	}
	return wordToken, name, len(word)
}

func scanComment(s string) (tokenKind, string, int) {
	depth := 0
	for i := 0; i+1 < len(s); i++ {
		switch s[i : i+2] {
		case "(*":
			depth++
			i++
		case "*)":
			depth--
			i++
			if depth == 0 {
				return blockComment, s[:i+1], i + 1
			}
		}
	}
	return illegalToken, "this comment is never closed", len(s)
}

var escapes = map[byte]byte{'"': '"', '\\': '\\', 'n': '\n', 't': '\t', 'r': '\r', 'f': '\f'}

func scanString(s string) (tokenKind, string, int) {
	var text strings.Builder
	problem := ""
	i := 1
	for ; i < len(s) && s[i] != '\n'; i++ {
		c := s[i]
		switch {
		case c == '"' && problem != "":
			return illegalToken, problem, i + 1
		case c == '"' && strings.Contains(text.String(), usertext.Undecoded):
			return illegalToken, usertext.NotUTF8, i + 1
		case c == '"':
			return stringToken, text.String(), i + 1
		case c == '\\' && i+1 < len(s) && escapes[s[i+1]] != 0:
			i++
			c = escapes[s[i]]
		case c == '\\':
			problem = `this string has an unknown escape; write \\ for a backslash`
		}
		text.WriteByte(c)
	}
	return illegalToken, "this string is never closed", i
}

// IsName reports whether s is an identifier that every TLA+ tool accepts.
func IsName(s string) bool {
	kind, text, size := classify(s)
	return kind == wordToken && text == s && size == len(s) && namePattern.MatchString(s) && !reserved[s]
}

var namePattern = regexp.MustCompile(`^[a-zA-Z_]\w*$`)

// reserved holds the words that SANY keeps for proofs and sets, and that are plain names here.
var reserved = table(map[string]bool{`ACTION BOOLEAN DEFINE HAVE NEW PICK STATE STRING SUFFICES TAKE TEMPORAL WITNESS`: true})
