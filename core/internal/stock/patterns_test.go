package stock_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

// lasso is a behaviour as words, each the predicates that hold in a state. It repeats those after the "|" for ever.
type lasso string

func (l lasso) parts() (stem, loop []string) {
	before, after, _ := strings.Cut(string(l), "|")
	return strings.Fields(before), strings.Fields(after)
}

func randomLasso(r *rand.Rand) lasso {
	words := func(n int) (text string) {
		for range n {
			text += " -"
			for _, predicate := range "PSQR" {
				if r.IntN(3) == 0 {
					text += string(predicate)
				}
			}
		}
		return text
	}
	return lasso(words(r.IntN(5)) + " |" + words(1+r.IntN(3)))
}

func first(states []string, predicate string) int {
	return slices.IndexFunc(states, func(s string) bool { return strings.Contains(s, predicate) })
}

// satisfies cuts the behaviour into the stretches of the scope, and looks at each.
func (l lasso) satisfies(pattern, scope string) bool {
	stem, loop := l.parts()
	// Every kind of stretch has opened within two laps, and one that closes has done so within three.
	states, horizon := slices.Concat(stem, slices.Repeat(loop, 4)), len(stem)+2*len(loop)
	fromStart := scope == "globally" || scope == "before"
	for start := 0; start < horizon; start++ {
		if !fromStart && !strings.Contains(states[start], "Q") {
			continue
		}
		length := first(states[start:], "R")
		if length < 0 || scope == "globally" || scope == "after" {
			return scope == "before" || scope == "between" || holdsIn(pattern, states[start:], loop)
		}
		if (length > 0 || fromStart) && !holdsIn(pattern, states[start:start+length], nil) {
			return false
		}
		if fromStart {
			break
		}
		start += length
	}
	return true
}

// holdsIn judges a stretch, after which loop repeats.
func holdsIn(pattern string, stretch, loop []string) bool {
	p, s := first(stretch, "P"), first(stretch, "S")
	switch pattern {
	case "Absence":
		return p < 0
	case "Existence":
		return p >= 0
	case "Precedence":
		return p < 0 || 0 <= s && s <= p
	}
	for i, state := range stretch {
		if strings.Contains(state, "P") && first(slices.Concat(stretch[i:], loop), "S") < 0 {
			return false
		}
	}
	return true
}

// recipe is a property, and the arguments of its latch h.
type recipe struct{ latch, property string }

// recipes gives the named patterns and the manual's table, by pattern and scope.
func recipes(t *testing.T) map[string]recipe {
	all := map[string]recipe{
		"Absence globally": {"", "Absence(P)"}, "Absence after": {"", "AbsenceAfter(P, Q)"},
		"Existence globally": {"", "Existence(P)"}, "Existence after": {"", "ExistenceAfter(P, Q)"},
		"Response globally": {"", "Response(P, S)"}, "Response after": {"", "ResponseAfter(P, S, Q)"},
	}
	manual, err := os.ReadFile(repository + "/docs/patterns.md")
	for line := range strings.Lines(strings.ReplaceAll(string(manual), "`", "")) {
		if cells := strings.Split(line, "|"); len(cells) == 6 && len(cells[1]) > 3 && cells[1] != " Pattern " {
			for scope := range strings.SplitSeq(cells[2], ",") {
				all[strings.TrimSpace(cells[1])+" "+strings.TrimSpace(scope)] = recipe{strings.TrimSpace(cells[3]), strings.TrimSpace(cells[4])}
			}
		}
	}
	if err != nil || len(all) != 4*5 {
		t.Fatalf("found %d recipes: %v", len(all), err)
	}
	return all
}

// spec has each of the lassos as a behaviour, and Wanted says whether that one should satisfy Pattern.
func (r recipe) spec(pattern, scope string, lassos []lasso) string {
	var records []string
	for _, l := range lassos {
		stem, loop := l.parts()
		var sets []string
		for _, state := range slices.Concat(stem, loop) {
			sets = append(sets, `{"`+strings.Join(strings.Split(state, ""), `", "`)+`"}`)
		}
		records = append(records, fmt.Sprintf("[states |-> <<%s>>, loop |-> %d, wanted |-> %s]",
			strings.Join(sets, ", "), len(stem)+1, strings.ToUpper(fmt.Sprint(l.satisfies(pattern, scope)))))
	}
	set, reset, _ := strings.Cut(cmp.Or(r.latch, "FALSE, FALSE"), ",")
	opens, closes := "Q", "R"
	switch scope {
	case "after":
		closes = "FALSE"
	case "before":
		opens = "FALSE"
	}
	return fmt.Sprintf(`EXTENDS Naturals, Sequences, TemporalPatterns
VARIABLES lasso, i, inside, h
P == "P" \in lasso.states[i]
S == "S" \in lasso.states[i]
Q == "Q" \in lasso.states[i]
R == "R" \in lasso.states[i]
Opens == %s  Closes == %s  Set == %s  Reset == %s
Init == lasso \in {%s} /\ i = 1 /\ inside = Latch(%s, Opens, Closes) /\ h = Latch(FALSE, Set, Reset)
Next == /\ UNCHANGED lasso /\ i' = (IF i = Len(lasso.states) THEN lasso.loop ELSE i + 1)
        /\ inside' = Latch(inside, Opens', Closes') /\ h' = Latch(h, Set', Reset')
Spec == Init /\ [][Next]_<<lasso, i, inside, h>> /\ WF_i(Next)
Pattern == %s
Agrees == lasso.wanted <=> Pattern`,
		opens, closes, set, reset, strings.Join(records, ", "), strings.ToUpper(fmt.Sprint(scope == "before")), r.property)
}

// edgeCases has behaviours that satisfy each pattern, and some that violate it.
var edgeCases = map[string]struct{ good, bad []lasso }{
	"Absence globally":       {[]lasso{"| -"}, []lasso{"P | -", "- | - P"}},
	"Absence after":          {[]lasso{"| P", "P Q | -"}, []lasso{"QP | -", "Q - | P"}},
	"Absence before":         {[]lasso{"| P", "- PR | P"}, []lasso{"P - | R"}},
	"Absence between":        {[]lasso{"P | R", "Q | P", "QR P | R", "Q PR | -"}, []lasso{"QP | R", "Q R Q P | R"}},
	"Absence after-until":    {[]lasso{"| P", "Q PR | P"}, []lasso{"Q | P", "QP | R"}},
	"Existence globally":     {[]lasso{"P | -", "- | - P"}, []lasso{"| -"}},
	"Existence after":        {[]lasso{"| -", "QP | -", "Q P | Q"}, []lasso{"P Q | -"}},
	"Existence before":       {[]lasso{"| -", "P - | R"}, []lasso{"- PR | -", "R | P"}},
	"Existence between":      {[]lasso{"| R", "Q | -", "| QR", "QP Q | R"}, []lasso{"Q | PR", "QP R Q | R"}},
	"Existence after-until":  {[]lasso{"| -", "Q | P"}, []lasso{"Q | -", "Q R | QP"}},
	"Response globally":      {[]lasso{"| -", "PS | -", "| P S"}, []lasso{"S P | -"}},
	"Response after":         {[]lasso{"| P", "P Q | -", "QPS | -"}, []lasso{"QP | -"}},
	"Response before":        {[]lasso{"| P", "PS | R", "- | PR"}, []lasso{"P | SR"}},
	"Response between":       {[]lasso{"P | R", "Q | P", "QP S | R"}, []lasso{"QP SR | S"}},
	"Response after-until":   {[]lasso{"| P", "Q | P S"}, []lasso{"Q | P", "QP R | QS"}},
	"Precedence globally":    {[]lasso{"| -", "PS | -", "S - | P"}, []lasso{"P | S"}},
	"Precedence after":       {[]lasso{"| P", "P QS - | P"}, []lasso{"S Q | P", "QP | S"}},
	"Precedence before":      {[]lasso{"| P", "S - P | R"}, []lasso{"P S | R"}},
	"Precedence between":     {[]lasso{"P | R", "Q | P", "QS Q P | R"}, []lasso{"QS R QP | R"}},
	"Precedence after-until": {[]lasso{"| P", "QPS | P"}, []lasso{"S Q | P"}},
}

func TestPatterns(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 0))
	var seeded []lasso
	for range 200 {
		seeded = append(seeded, randomLasso(random))
	}
	for name, r := range recipes(t) {
		t.Run(name, func(t *testing.T) {
			pattern, scope, _ := strings.Cut(name, " ")
			good, bad := edgeCases[name].good, edgeCases[name].bad
			for _, l := range slices.Concat(good, bad) {
				want := slices.Contains(good, l)
				report := checkText(t, r.spec(pattern, scope, []lasso{l}), "SPECIFICATION Spec PROPERTY Pattern")
				if l.satisfies(pattern, scope) != want || (report.Verdict() == "ok") != want || (report.Property() == "Pattern") == want {
					t.Errorf("%q: want %v, Go says %v, and the check: %s", l, want, l.satisfies(pattern, scope), report)
				}
			}
			if report := checkText(t, r.spec(pattern, scope, seeded), "SPECIFICATION Spec PROPERTY Agrees"); report.Verdict() != "ok" {
				t.Error(report)
			}
		})
	}
}
