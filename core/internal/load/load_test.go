package load

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mpcal-link/mpcal-link/core/internal/render"
	"github.com/mpcal-link/mpcal-link/core/internal/source"
	"github.com/mpcal-link/mpcal-link/core/internal/syntax"
)

var wanted = regexp.MustCompile(` (?:ERROR|WARNING) `)

// TestDiagnostics loads each file in testdata. A line's comment lists what is to be reported on it, each as
// "ERROR text: message" or "WARNING text: message": the text at the reported column, and part of the message.
func TestDiagnostics(t *testing.T) {
	for _, path := range glob(t, "testdata/*.tla") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			spec, err := File(path, Options{})
			got, failed := errors.AsType[source.Errors](err)
			if err == nil {
				got = spec.Warnings
			}
			text, _ := source.Read(path)
			if failed != strings.Contains(text, " ERROR ") {
				t.Fatalf("the error is %v", err)
			}
			for n, line := range strings.Split(text, "\n") {
				for _, want := range wanted.Split(strings.TrimSuffix(line, " *)"), -1)[1:] {
					at, message, _ := strings.Cut(want, ": ")
					i := slices.IndexFunc(got, func(e *source.Error) bool {
						return e.Pos.Line == n+1 && strings.HasPrefix(line[e.Pos.Column-1:], at) && strings.Contains(e.Message, message)
					})
					if i < 0 {
						t.Errorf("%s:%d: missing %s", path, n+1, want)
						continue
					}
					got = slices.Delete(got, i, i+1)
				}
			}
			if len(got) > 0 {
				t.Errorf("unexpected:\n%v", got)
			}
		})
	}
}

func glob(t testing.TB, pattern string) []string {
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("nothing matches %s: %v", pattern, err)
	}
	return paths
}

// survive loads text, and writes out its algorithm if it has one. Every mistake must have a place.
func survive(t *testing.T, text string) error {
	options := Options{Overlays: map[string]string{"Fuzz": text}}
	path := filepath.Join("testdata", "none", "Fuzz.tla")
	_, err := File(path, options)
	if err == nil {
		if a, err := Algorithm(path, options); err == nil {
			written := render.Join(render.TLA(a.Input))
			if _, errs := syntax.ParseGenerated(written, source.Span{}); len(errs) > 0 {
				t.Fatalf("%v in\n%s", errs, written)
			}
			_, _ = render.PlusCal(a.Input)
		}
		return nil
	}
	mistakes, ok := errors.AsType[source.Errors](err)
	if !ok || slices.ContainsFunc(mistakes, func(e *source.Error) bool { return e.Pos.Line < 1 || e.Pos.Column < 1 }) {
		t.Fatalf("a mistake with no position: %v", err)
	}
	return err
}

func FuzzFile(f *testing.F) {
	for _, path := range slices.Concat(glob(f, "testdata/*.tla"), glob(f, "../lower/testdata/*.tla")) {
		text, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(text))
	}
	f.Fuzz(func(t *testing.T, text string) { _ = survive(t, text) })
}

// Each of these would exhaust the stack, or take exponential time, if it were not refused.
func TestExcessIsRefused(t *testing.T) {
	const deep, large = "nested more than", "too large"
	many := func(s string) string { return strings.Repeat(s, 10_000) }
	chain := func(format string) (text string) {
		for i := range 60 {
			text += fmt.Sprintf(format, i+1, i)
		}
		return text
	}
	process := func(body string) string { return "process (p = 1) { a: " + body + " } } *)" }
	for name, c := range map[string]struct{ text, want string }{
		"parentheses": {"A == " + many("("), deep},
		"sets":        {"A == " + many("{"), deep},
		"prefixes":    {"A == " + many("~"), deep},
		"sums":        {"A == 1" + many(" + 1"), deep},
		"indices":     {"A == <<>>" + many("[1]"), deep},
		"lets":        {"A == " + many("LET a == "), deep},
		"subscripts":  {"A == " + many("WF_"), deep},
		"modules":     {many("---- MODULE M ----\n"), deep},
		"comments":    {many("(*"), "never closed"},
		"blocks":      {"(* --mpcal F { " + process(many("{")), deep},
		"ifs":         {"(* --mpcal F { " + process(many("if (TRUE) ")), deep},
		"elsifs":      {"(* --algorithm F begin if TRUE then skip " + many("elsif TRUE then skip ") + "*)", deep},
		"bindings":    {"(* --mpcal F { " + process("with ("+many("a = 1, ")+") skip"), deep},
		"macros":      {"(* --mpcal F { macro m0() { skip }" + chain("macro m%d() { m%d(); m%[2]d() }") + process("m60()"), large},
		"arguments":   {"(* --mpcal F { macro m0(e) { await e }" + chain("macro m%d(e) { m%d(<<e, e>>) }") + process("m60(1)"), large},
		"copies":      {"(* --mpcal F { procedure P(ref r) variables v; { p: call P(ref v) } variables g; " + process("call P(ref g)"), "endless copies"},
		"instances": {
			"---- MODULE M0 ----\nCONSTANT C\n====\n" +
				chain("---- MODULE M%d ----\nA%[1]d == INSTANCE M%d WITH C <- 1\nB%[1]d == INSTANCE M%[2]d WITH C <- 2\nCONSTANT C\n====\n") +
				"INSTANCE M60 WITH C <- 0",
			"instances",
		},
	} {
		t.Run(name, func(t *testing.T) {
			err := survive(t, "---- MODULE Fuzz ----\nEXTENDS Naturals\n"+c.text+"\n====")
			if !strings.Contains(fmt.Sprint(err), c.want) {
				t.Errorf("got %.300v, want %q", err, c.want)
			}
		})
	}
}
