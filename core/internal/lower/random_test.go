package lower_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mpcal-link/mpcal-link/core"
)

var programs = flag.Int("programs", 20, "how many random programs to translate")

const frame = `---- MODULE Random ----
EXTENDS Integers, Sequences, TLC
(* --mpcal Random {
procedure Helper(ref m, ref f[_], a) variables b = a; { help: %s; return }
mapping macro Noisy {
  read {
    either { yield $variable }
    or { with (old = $variable) { await old = 2; $variable := 0; if (self = 1) { yield old } else { yield 1 } } }
  }
  write { if ($value # 1) { yield $value }; $variable := ($variable + 1) %% 3 }
}
archetype Main(ref m, ref f[_]) variables a \in 0..2, b \in 0..2; {
  first: %s;
  second: while (a = b) { %s; either { goto first } or { call Helper(ref m, ref f[_], m) } };
  third: %s
}
variables g \in {0, 2}, h = [i \in 0..2 |-> i];
process (p = 1) == instance Main(ref g, ref h[_]) mapping g via Noisy;
} *)
====
`

// author writes statements over values in 0..2.
type author struct {
	*rand.Rand
	bound []string
}

func (a *author) pick(choices ...string) string { return choices[a.IntN(len(choices))] }

func (a *author) value(depth int) string {
	switch n := a.IntN(12); {
	case n == 0:
		return "m"
	case n < 3 && depth > 0:
		return "f[" + a.value(depth-1) + "]"
	case n < 7 && depth > 0:
		return fmt.Sprintf("((%s + %s) %% 3)", a.value(depth-1), a.value(depth-1))
	}
	return a.pick(append([]string{"a", "b", "a", "b", "1", "2"}, a.bound...)...)
}

func (a *author) block(size, depth int) string {
	stmts := make([]string, 1+a.IntN(size))
	for i := range stmts {
		stmts[i] = a.statement(depth)
	}
	return "{ " + strings.Join(stmts, ";\n") + " }"
}

func (a *author) statement(depth int) string {
	switch n := a.IntN(16); {
	case n < 4 && depth > 0:
		return fmt.Sprintf("if (%s < %s) %s else %s", a.value(1), a.value(1), a.block(3, depth-1), a.block(2, depth-1))
	case n < 5 && depth > 0:
		return fmt.Sprintf("either { await a = b; %s } or { await a # b \\/ b = 2; %s }", a.block(2, depth-1), a.block(2, depth-1))
	case n < 7 && depth > 0:
		name := fmt.Sprint("k", len(a.bound))
		head := fmt.Sprintf(a.pick(`%s = %s`, `%s \in {a, %s}`), name, a.value(1))
		a.bound = append(a.bound, name)
		defer func() { a.bound = a.bound[:len(a.bound)-1] }()
		return fmt.Sprintf("with (%s) %s", head, a.block(2, depth-1))
	case n == 7:
		return fmt.Sprintf("a := %s || b := %s", a.value(1), a.value(1))
	case n == 8:
		return fmt.Sprintf("f[%s] := %s", a.value(1), a.value(1))
	}
	return a.pick("a", "b", "a", "b", "m") + " := " + a.value(2)
}

// The checker runs a step's statements in order. Its translations have one assignment for each
// variable, and copy or flatten its branches. All must reach the same states.
func TestRandomProgramsKeepTheirStates(t *testing.T) {
	folder := t.TempDir()
	spec := filepath.Join(folder, "Random.tla")
	write(t, filepath.Join(folder, "Random.cfg"), "SPECIFICATION Spec CHECK_DEADLOCK FALSE")
	flattened := 0
	if testing.Short() {
		*programs = 5
	}
	for seed := range uint64(*programs) {
		a := &author{Rand: rand.New(rand.NewPCG(seed, 0))}
		write(t, spec, fmt.Sprintf(frame, a.block(3, 1), a.block(8, 2), a.block(3, 2), a.block(2, 1)))
		want, report := outcome(t, spec, false)
		if report.Verdict() != "ok" {
			t.Fatalf("seed %d: %s", seed, report)
		}
		if warnings, err := core.Translate(spec, core.TranslateOptions{}); err != nil || warnings != nil {
			t.Fatalf("seed %d: %v %v", seed, warnings, err)
		}
		if strings.Contains(read(t, spec), `\E taken`) {
			flattened++
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) { expectTranslations(t, spec, want, true) })
	}
	if flattened == 0 {
		t.Error("no program was large enough to be flattened")
	}
}
