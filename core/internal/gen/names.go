package gen

import (
	"fmt"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// names hands out Go identifiers that are distinct within one scope.
type names struct{ taken []string }

func newNames(reserved ...string) names {
	return names{append([]string{"rt", "init", "main"}, reserved...)}
}

func (n *names) reserve(name string) { n.taken = append(n.taken, name) }

var notInIdentifier = regexp.MustCompile(`\W+`)

// fresh returns wanted, or the nearest name to it that is legal and free here and in outer.
func (n *names) fresh(wanted string, outer ...*names) string {
	base := strings.TrimLeft(notInIdentifier.ReplaceAllString(wanted, ""), "_")
	if base == "" || base[0] >= '0' && base[0] <= '9' {
		base = "op" + base
	}
	name := base
	for i := 2; token.IsKeyword(name) || types.Universe.Lookup(name) != nil || n.has(name) ||
		slices.ContainsFunc(outer, func(o *names) bool { return o.has(name) }); i++ {
		name = base + strconv.Itoa(i)
		if i == 2 && !n.has(base) && !n.has(base+"_") && (token.IsKeyword(base) || types.Universe.Lookup(base) != nil) {
			name = base + "_"
		}
	}
	n.reserve(name)
	return name
}

func (n *names) has(name string) bool { return slices.Contains(n.taken, name) }

// scope returns a function that frees the names taken from now on, for the end of a Go block.
func (n *names) scope() (end func()) {
	count := len(n.taken)
	return func() { n.taken = n.taken[:count] }
}

func capital(word string) string {
	if word = notInIdentifier.ReplaceAllString(word, ""); word == "" {
		return ""
	}
	return strings.ToUpper(word[:1]) + word[1:]
}

func lowerFirst(word string) string { return strings.ToLower(word[:1]) + word[1:] }

// literals are the package variables for strings and record shapes, which are made once.
type literals struct {
	names   map[string]string // by the Go that makes them
	lines   []string
	records []string // as Go strings
}

// literal names what code makes. The name starts with an underscore, as no local's does.
func (g *generator) literal(wanted, code string) string {
	const longest = 32
	l := &g.literals
	if l.names == nil {
		l.names = map[string]string{}
	}
	if l.names[code] == "" {
		base := "_" + wanted[:min(len(wanted), longest)]
		name := base
		for i := 2; g.top.has(name); i++ {
			name = base + strconv.Itoa(i)
		}
		g.top.reserve(name)
		l.names[code], l.lines = name, append(l.lines, name+" = "+code)
	}
	return l.names[code]
}

func (g *generator) stringLiteral(s string) string {
	wanted := notInIdentifier.ReplaceAllString(s, "")
	if wanted == "" {
		wanted = "text"
	}
	return g.literal(wanted, fmt.Sprintf("rt.Name(%q)", s))
}

func (g *generator) shapeLiteral(fields []string) string {
	const named = 4
	wanted, quoted := "shape", make([]string, len(fields))
	for i, field := range fields {
		if quoted[i] = strconv.Quote(field); i < named {
			wanted += capital(field)
		}
	}
	g.literals.records = append(g.literals.records, strconv.Quote(strings.Join(slices.Sorted(slices.Values(fields)), ", ")))
	return g.literal(wanted, "rt.NewShape("+strings.Join(quoted, ", ")+")")
}

func (l *literals) declarations() string {
	if len(l.lines) == 0 {
		return ""
	}
	return "// The spec's strings and record shapes.\nvar (\n" + strings.Join(slices.Sorted(slices.Values(l.lines)), "\n") + "\n)\n"
}

func (l *literals) recordList() string {
	var t text
	t.line("\n// The records that the spec makes, by which a store tells whether an edit has left its data behind.\nvar specRecords = []string{")
	for _, record := range slices.Compact(slices.Sorted(slices.Values(l.records))) {
		t.line("%s,", record)
	}
	t.line("}")
	return t.String()
}
