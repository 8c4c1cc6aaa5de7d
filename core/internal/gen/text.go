package gen

import (
	"fmt"
	"strings"
	"unicode"
)

// lineWidth is the length beyond which a list is set one item to a line.
const lineWidth = 90

// text is Go source that gofmt will indent.
type text struct{ strings.Builder }

func (t *text) line(format string, args ...any) { fmt.Fprintf(t, format+"\n", args...) }

func (t *text) add(parts ...string) {
	for _, part := range parts {
		t.WriteString(part)
	}
}

// oneLine makes the user's text safe inside a // comment.
func oneLine(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " ")
}

// call applies a function, breaking a long list of arguments.
func call(function string, args ...string) string {
	joined := strings.Join(args, ", ")
	if first, _, _ := strings.Cut(joined, "\n"); len(args) > 1 && len(function)+len(first) > lineWidth {
		joined = "\n" + strings.Join(args, ",\n") + ",\n"
	}
	return function + "(" + joined + ")"
}

// closure writes a function literal, on one line if its body is a short return.
func closure(params string, result goType, body string) string {
	if body = strings.TrimSuffix(body, "\n"); strings.Contains(body, "\n") || len(body) > lineWidth/2 {
		body = "\n" + body + "\n"
	}
	return fmt.Sprintf("func(%s) %s { %s }", params, result, body)
}
