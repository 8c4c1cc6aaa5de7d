package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func summary(c *Config) string {
	var parts []string
	for _, k := range c.Constants {
		text := k.Name.Text
		if k.Args != nil {
			text += fmt.Sprint(k.Args)
		}
		if k.Module != "" {
			text += " in " + k.Module
		}
		if k.Replacement != nil {
			parts = append(parts, text+" <- "+k.Replacement.Text)
		} else {
			parts = append(parts, text+" = "+k.Value.String())
		}
	}
	for _, list := range [][]Name{c.Invariants, c.Properties, c.Constraints, c.ActionConstraints} {
		for _, name := range list {
			parts = append(parts, fmt.Sprintf("%s@%d:%d", name.Text, name.Pos.Line, name.Pos.Column))
		}
	}
	if c.Simulate != nil {
		parts = append(parts, fmt.Sprint(*c.Simulate))
	}
	if !c.CheckDeadlock {
		parts = append(parts, "no deadlock check")
	}
	return strings.Join(parts, "; ")
}

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"": "",
		`CONSTANTS N = 3 M=-2 S = {b, a} T = <<1, "x\n", TRUE>> R = -1..2 E = {}`: `N = 3; M = -2; S = {a, b}; ` +
			`T = <<1, "x\n", TRUE>>; R = -1..2; E = {}`,
		"CONSTANT Nat <- [Z]Small V = [M]v F(1, a) = 2 \\o <- Join I!K ← 2nd": `Nat in Z <- Small; V in M = v; ` +
			`F[1 a] = 2; \o <- Join; I!K <- 2nd`,
		"CONSTANT P = [b |-> 1, a |-> {}] N = 1 N = 1":                        "P = [a |-> {}, b |-> 1]; N = 1",
		"INVARIANTS A\n\tB (* C (* D *) *) \\* E\nPROPERTY P INVARIANT F":     "A@1:12; B@2:2; F@3:22; P@3:10",
		"CONSTRAINT A ACTION_CONSTRAINT B CHECK_DEADLOCK FALSE":               "A@1:12; B@1:32; no deadlock check",
		"\\* mpcal-link: simulate runs=20 seed=7\n(* see mpcal-link: docs *)": "{20 0 7}",
	} {
		c, err := Parse("M.cfg", text)
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := summary(c); got != want {
			t.Errorf("%s:\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"INVARIENT Safe":                           "1:1: found INVARIENT, expected a keyword such as CONSTANT, SPECIFICATION or INVARIANT; did you mean INVARIANT?",
		"CONSTANT N = 3\nINVARIENT Safe":           "2:11: found Safe, expected = or <- after INVARIENT; did you mean INVARIANT?",
		"CONSTANT N =\nINIT Init":                  "2:1: found INIT, expected a value",
		"CONSTANT S = {1 2}":                       "1:17: found 2, expected a comma or }",
		"CONSTANT N = 1\nN = 2":                    "2:1: N is given twice; the first is on line 1",
		"CONSTANT N = 99999999999999999999":        "1:14: 99999999999999999999 does not fit in 64 bits",
		`CONSTANT S = "open`:                       "1:14: this string is not closed",
		"INIT A (* open":                           "1:8: this comment is not closed",
		"INIT A":                                   "1:6: INIT is given without NEXT",
		"SPECIFICATION S NEXT N":                   "1:15: give either SPECIFICATION, or INIT and NEXT, not both",
		"VIEW A\nVIEW B":                           "2:1: VIEW is given twice; the first is on line 1",
		"CHECK_DEADLOCK no":                        "1:16: found no, expected TRUE or FALSE",
		`\* mpcal-link: simulate runs=0`:           `1:1: found "runs=0", expected runs=N or depth=N with N above 0, or seed=N`,
		`\* mpcal-link: sample`:                    `1:1: unknown directive "sample"; expected simulate [runs=N] [depth=N] [seed=N]`,
		"CONSTANT S = " + strings.Repeat("{", 200): "1:114: this value is nested more than 100 deep",
	} {
		if _, err := Parse("M.cfg", text); err == nil || err.Error() != "M.cfg:"+want {
			t.Errorf("%s:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestSetReplacesOrAdds(t *testing.T) {
	path := filepath.Join(t.TempDir(), "M.cfg")
	if err := os.WriteFile(path, []byte("\ufeffCONSTANTS\r\n  N <- Three\r\n  K = 1\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	c, err := Read(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, assignment := range []string{"N=5", "S={a,b}"} {
		if err := c.Set(assignment); err != nil {
			t.Fatal(err)
		}
	}
	if got, want := summary(c), "K = 1; N = 5; S = {a, b}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if err := c.Set("N=1 2"); err == nil || !strings.Contains(err.Error(), "--const N=1 2") {
		t.Errorf("got %v, want an error that quotes the flag", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("CONSTANTS N = {1..2, <<a>>, [x |-> -1]} F(1) = 2 G <- [M]H (* c *) \\* mpcal-link: simulate\nINIT I NEXT N")
	f.Fuzz(func(t *testing.T, text string) {
		if c, err := Parse("M.cfg", text); (c == nil) == (err == nil) {
			t.Errorf("got %v and %v, want exactly one", c, err)
		}
	})
}
