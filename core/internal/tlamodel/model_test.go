package tlamodel

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/mpcal-link/mpcal-link/core/internal/config"
	"github.com/mpcal-link/mpcal-link/core/internal/load"
	"github.com/mpcal-link/mpcal-link/core/internal/search"
)

func build(spec, cfgText string, options Options, assignments ...string) (*Model, error) {
	loaded, err := load.File("M.tla", load.Options{Overlays: map[string]string{"M": spec}})
	if err != nil {
		return nil, err
	}
	cfg, err := config.Parse("M.cfg", cfgText)
	if err != nil {
		return nil, err
	}
	for _, assignment := range assignments {
		if err := cfg.Set(assignment); err != nil {
			return nil, err
		}
	}
	return New(loaded, cfg, options)
}

func module(body string) string {
	return "---- MODULE M ---- EXTENDS Integers, Sequences, FiniteSets, TLC\n" + body + "\n====\n"
}

func outcome(t *testing.T, spec, cfg string, options Options) string {
	m, err := build(spec, cfg, options)
	if err != nil {
		return err.Error()
	}
	switch result := search.Run(t.Context(), m, search.Options{Workers: 2}); result.Verdict {
	case search.OK:
		return fmt.Sprint("ok ", result.Distinct, result.Depth)
	case search.Error, search.Assertion:
		return fmt.Sprint(result.Pos, ": ", result.Message)
	default:
		return fmt.Sprint(strings.TrimSpace(string(result.Verdict)+" "+result.Property), " ", len(result.Trace))
	}
}

func bothWays(t *testing.T, name, spec, cfg, want string, matches func(got, want string) bool) {
	for _, plain := range []bool{false, true} {
		t.Run(fmt.Sprintf("%s/plain=%t", name, plain), func(t *testing.T) {
			if got := outcome(t, spec, cfg, Options{Plain: plain}); !matches(got, want) {
				t.Errorf("\n got %s\nwant %s", got, want)
			}
		})
	}
}

func runCases(t *testing.T, path string, matches func(got, want string) bool) {
	archive, err := txtar.ParseFile(path)
	if err != nil || len(archive.Files) == 0 {
		t.Fatalf("no cases in %s: %v", path, err)
	}
	for _, file := range archive.Files {
		body, rest, _ := strings.Cut(string(file.Data), "\n#config")
		cfg, want, found := strings.Cut(rest, "\n#want ")
		if !found {
			t.Fatalf("%s lacks #config or #want", file.Name)
		}
		bothWays(t, file.Name, module(body), strings.TrimSpace(cfg), strings.TrimSpace(want), matches)
	}
}

func same(got, want string) bool { return got == want }

func TestFeatures(t *testing.T) { runCases(t, "testdata/features.txtar", same) }

func TestMistakes(t *testing.T) { runCases(t, "testdata/mistakes.txtar", strings.HasPrefix) }

func TestFacts(t *testing.T) {
	spec, err := os.ReadFile("testdata/facts.tla")
	if err != nil {
		t.Fatal(err)
	}
	bothWays(t, "facts", string(spec), "CONSTANTS a = a b = b", "ok 0 0", same)
}

func TestValueForUnknownName(t *testing.T) {
	spec := module("Limit == 1")
	m, err := build(spec, "CONSTANTS Limet = 2 v = v", Options{})
	if err != nil {
		t.Fatal(err)
	}
	want := "M.cfg:1:11: the value for Limet is not used, since it is not defined in module M; did you mean Limit?"
	if got := m.spec.Warnings.Error(); got != want {
		t.Errorf("the warnings are %q", got)
	}
	if _, err := build(spec, "", Options{}, "Limet=2"); err == nil {
		t.Error("a misspelt name is accepted from the command line")
	}
}

func TestVacuousInvariants(t *testing.T) {
	for invariant, vacuous := range map[string]bool{
		`x > 7 => FALSE`: true,
		`\A n \in 1..2 : LET m == x + n IN m > 7 => m = 9`: true,
		`\A n \in 8..x : FALSE`:                            true,
		`(x > 7 => FALSE) /\ (x > 2 => x = 3)`:             false,
		`(x > 7 => FALSE) /\ x < 4`:                        false,
		`\A n \in 1..2 : x + n > 4 => n = 2`:               false,
	} {
		spec := module("VARIABLE x\nInit == x = 0\nNext == x' = (x + 1) % 4\nInv == " + invariant)
		m, err := build(spec, "INIT Init NEXT Next INVARIANT Inv", Options{})
		if err != nil {
			t.Fatal(err)
		}
		if result := search.Run(t.Context(), m, search.Options{}); result.Verdict != search.OK || vacuous != (len(result.Warnings) > 0) {
			t.Errorf("%s: %s, with the warnings %q", invariant, result.Verdict, result.Warnings.Error())
		}
	}
}

func TestEffectsAreNeitherRepeatedNorRemembered(t *testing.T) {
	var printed strings.Builder
	spec := module(`(* --algorithm M {
variables x = 0, y = 0;
{ l: while (TRUE) { print x; either { x := 1 - x } or { y := 1 - y } } }
} *)`)
	if got := outcome(t, spec, "SPECIFICATION Spec", Options{Print: &printed}); got != "ok 4 3" {
		t.Fatal(got)
	}
	if text := printed.String(); strings.Count(text, "0\n") != 2 || strings.Count(text, "1\n") != 2 {
		t.Errorf("four states printed %q", text)
	}
}
