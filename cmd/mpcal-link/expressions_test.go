package main

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

const expressionPrelude = `EXTENDS Integers, Sequences, FiniteSets, TLC
Either(first, a, b) == IF first THEN a ELSE b
ApplyTo(Op(_), n) == Op(n)
`

// forms lists, for each type, how to make an expression of it. $T stands for an expression of type T, and
// $t for one that may use the integer #, which the form binds. $X fails if it is evaluated, and so never is.
var forms = map[byte][]string{
	'I': {"$I + $I", "$I - $I", "($I % 7) * ($I % 5)", "$I \\div 3", "-$I", "Len($L)", "Cardinality($S)", "$R.n",
		"IF $B THEN $I ELSE $I", "LET # == $I IN $i", "LET # == $I IN IF $B THEN $i ELSE $I", "LET # == $X IN $I",
		"CASE $B -> $I [] OTHER -> $I", "Either(TRUE, $I, $X)", "Either($B, $I, $I)", "Append($L, $I)[1]",
		"CHOOSE # \\in $S \\cup {9} : # = 9 \\/ $b", "ApplyTo(LAMBDA # : $i, $I)", "ApplyTo(LAMBDA #u : $I, $X)",
		"LET #f(#) == $i IN #f($I) + #f($I)", "LET #f[# \\in 0..3] == IF # = 0 THEN $I ELSE #f[# - 1] + $i IN #f[3]"},
	'B': {"$I < $I", "$I >= $I", "$I = $I", "$I /= $I", "$S = $S", "$L = $L", "$R /= $R", "$B = $B", "~$B",
		"$B /\\ $B", "$B \\/ $B", "$B => $B", "$B <=> $B", "FALSE /\\ $X = 1", "TRUE \\/ $X = 1", "$I \\in $S", "$I \\notin {$I, $I}",
		"$I \\in DOMAIN $L", "$S \\subseteq $S", "$S \\in SUBSET $S", "\\A # \\in $S : $b", "\\E # \\in $S, #u \\in $S : $b",
		"IF $B THEN $B ELSE $B", "LET #b == $B IN #b /\\ $B", "Either($B, $B, $B)", "$L \\in Seq($S)"},
	'S': {"{$I, $I}", "($I % 3)..($I % 5)", "$S \\cup $S", "$S \\cap $S", "$S \\ $S", "{# \\in $S : $b}", "{$i : # \\in $S}",
		"UNION {$s : # \\in $S}", "DOMAIN $L", "DOMAIN [# \\in $S |-> $i]", "$R.s", "IF $B THEN $S ELSE $S"},
	'L': {"<<$I, $I>>", "Append($L, $I)", "$L \\o $L", "Tail(Append($L, $I))", "SubSeq(<<1, 2>> \\o $L, 2, 1 + ($I % 2))",
		"[# \\in 1..($I % 3) |-> $i]", "[$L EXCEPT ![$I] = $I]", "[$L EXCEPT ![1] = @ + $I, ![2] = @ * 2]", "[$L EXCEPT ![0] = $X]",
		"SelectSeq($L, LAMBDA # : $b)", "SortSeq($L, <)", "(1 :> $I) @@ $L"},
	'R': {"[n |-> $I, s |-> $S]", "[s |-> $S, n |-> $I]", "[$R EXCEPT !.n = @ - $I]", "[$R EXCEPT !.s = $S, !.n = $I]", `("n" :> $I) @@ $R`},
}

var leaves = map[byte][]string{
	'I': {"0", "1", "2", "5", "i"},
	'B': {"TRUE", "FALSE", "truth"},
	'S': {"{}", "set", "{0, 5}"},
	'L': {"<<>>", "list"},
	'R': {"[n |-> i, s |-> set]"},
	'X': {"(i \\div (i - i))", "list[0]", "Head(SubSeq(list, 1, 0))"},
}

// expressions draws well-typed TLA+ expressions over the names i, truth, set and list.
type expressions struct {
	random *rand.Rand
	names  int
}

func newExpressions(seed uint64) *expressions {
	return &expressions{random: rand.New(rand.NewPCG(seed, 0))}
}

func (e *expressions) next() string { return e.of("IBSLR"[e.random.IntN(5)], 3, nil) }

func (e *expressions) oneOf(choices []string) string { return choices[e.random.IntN(len(choices))] }

var hole = regexp.MustCompile(`\$[A-Za-z]`)

func (e *expressions) of(kind byte, depth int, bound []string) string {
	if depth == 0 || kind == 'X' {
		if kind == 'I' && len(bound) > 0 && e.random.IntN(3) > 0 {
			return e.oneOf(bound)
		}
		return e.oneOf(leaves[kind])
	}
	e.names++
	name := fmt.Sprintf("v%d", e.names)
	form := strings.ReplaceAll(e.oneOf(forms[kind]), "#", name)
	return "(" + hole.ReplaceAllStringFunc(form, func(wanted string) string {
		if upper := strings.ToUpper(wanted); upper != wanted {
			return e.of(upper[1], depth-1, append(slices.Clone(bound), name))
		}
		return e.of(wanted[1], depth-1, bound)
	}) + ")"
}
