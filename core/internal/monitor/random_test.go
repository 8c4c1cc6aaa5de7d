package monitor

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"testing"

	"github.com/mpcal-link/mpcal-link/core/internal/contract"
	"github.com/mpcal-link/mpcal-link/core/internal/eval"
	"github.com/mpcal-link/mpcal-link/core/internal/plug"
	"github.com/mpcal-link/mpcal-link/core/internal/resource"
	"github.com/mpcal-link/mpcal-link/core/internal/tla"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

// grammar gives the forms of each sort, two leaves first. $X stands for an expression of sort X, and # for a new name.
var grammar = map[string][]string{
	"$I": {"e.i", "s.n", "1", "2", "s.r.a", "s.f[2]", "s.f[1 + ($I % 3)]", "s.f[$I]", "s.t[1]", "$I + $I", "$I - $I", "$I * $I % 5", "-$I",
		`$I \div 2`, `6 \div e.i`, "Cardinality($S)", "Len(s.t)", "Head(Tail(s.t))", "Max($I, $I)", "Count", "IF $B THEN $I ELSE $I",
		`IF e.event = "Tell" THEN Len(e.v) ELSE $I`, "CASE $B -> $I [] $B -> $I [] OTHER -> $I", "LET # == $I IN # + #", "<<$I, $I>>[2]", "$R.a"},
	"$B": {"s.b", `e.event = "Ask"`, "$I < $I", "$I <= $I", "$I > $I", "$I >= $I", "$I = $I", "$I /= $I", "~$B", `$B /\ $B`, `$B \/ $B`,
		"$B => $B", "$B <=> $B", `$I \in $S`, `$I \notin $S`, `$I \in $I..$I`, `$I \in Nat`, `$S \subseteq $S`, "$S = $S", "$R = $R",
		`\A # \in Nodes : s.f[#] <= $I`, `\E # \in 0..2 : # = $I`, `$I \in DOMAIN s.f`, `e.event = "Tell" => e.v /= s.last`},
	"$S": {"s.set", "Nodes", "{}", "{$I, $I}", `$S \cup {2}`, `$S \cap $S`, `$S \ $S`, `{# \in Nodes : # > $I}`, "IF $B THEN $S ELSE $S"},
	"$R": {"s.r", "[a |-> 1, b |-> TRUE]", "[b |-> $B, a |-> $I]", "[$R EXCEPT !.a = @ + $I]", "IF $B THEN $R ELSE $R"},
	"$N": {"[s EXCEPT !.n = e.i]", "[s EXCEPT !.b = ~@]", "[$N EXCEPT !.n = $I % 7, !.b = $B]", "[$N EXCEPT !.f[$I] = @ + 1]", "[$N EXCEPT !.set = $S]",
		"[$N EXCEPT !.r = $R]", "[$N EXCEPT !.r.a = s.n, !.n = s.r.a]", `[$N EXCEPT !.f = [# \in Nodes |-> # + $I]]`, "[$N EXCEPT !.t = <<@[2], $I>>]",
		`IF e.event = "Tell" THEN [$N EXCEPT !.last = e.v] ELSE s`, "IF $B THEN $N ELSE $N", "CASE $B -> $N [] OTHER -> $N"},
}

var hole = regexp.MustCompile(`\$[A-Z]|#`)

func draw(random *rand.Rand, sort string, depth int) string {
	forms, name := grammar[sort], fmt.Sprint("k", depth)
	if depth == 0 {
		forms = forms[:2]
	}
	return "(" + hole.ReplaceAllStringFunc(forms[random.IntN(len(forms))], func(inner string) string {
		if inner == "#" {
			return name
		}
		return draw(random, inner, depth-1)
	}) + ")"
}

// drawEvent returns an event on the wire, and as a record.
func drawEvent(random *rand.Rand, e resource.Event) ([]byte, value.Value) {
	var args []*pluginv1.Argument
	names, fields := []string{resource.EventField}, []value.Value{value.Name(e.Name)}
	for _, arg := range e.Args {
		n := random.Int64N(6) - 1
		wire, v := integer(n), value.Int(n)
		switch resource.ArgumentKinds[arg.Type] {
		case plug.KindValue:
			v = value.Tuple([]value.Value{v, v}[:random.IntN(3)]...)
			wire = encoded(value.Encode(nil, v))
		case plug.KindOpaque:
			wire = opaque(3)
		case plug.KindBlob:
			wire = blob
		}
		args, names, fields = append(args, wire), append(names, arg.Name), append(fields, v)
	}
	return event(e.Name, args...), value.NewShape(names...).Record(fields...)
}

type tally struct{ allowed, refused, undefined int }

// compare feeds the same random events to the monitor and to the checker's evaluator.
func (count *tally) compare(t *testing.T, seed uint64, c *contract.Contract, m *Monitor, steps int) {
	evaluate := func(def *tla.Def, args ...value.Value) (value.Value, error) {
		known := map[tla.Decl]value.Value{c.Spec.Lookup(contract.NodesConstant): value.Interval(1, nodes)}
		for i, param := range def.Params {
			known[param] = args[i]
		}
		return eval.Constant(def.Body, known)
	}
	random := rand.New(rand.NewPCG(seed, 1))
	state, err := evaluate(c.LocalInit)
	must(t, err)
	for range steps {
		e := c.Events[random.IntN(len(c.Events))]
		wire, record := drawEvent(random, e)
		next := state
		allowed, err := evaluate(c.LocalAllows, state, record)
		if err == nil && allowed.Bool() {
			next, err = evaluate(c.LocalNext, state, record)
		}
		breach := m.Check(e.ByProvider, wire)
		got := m.state(&m.frame)
		switch {
		case err != nil:
			// The monitor computes no part that it does not need, so it may find a value where the evaluator finds none.
			if state = got; breach != nil {
				count.undefined++
			}
			continue
		case allowed.Bool() != (breach == nil) || !value.Equal(got, next):
			t.Fatalf("seed %d: %s in %s\nevaluator: %s, then %s\nmonitor: %v, then %s\n%s", seed, record, state, allowed, next, breach, got, c.Spec.Files[0].Text)
		case breach == nil:
			count.allowed++
		default:
			count.refused++
		}
		state = next
	}
}

func TestTotalOrderAgreesWithTheEvaluator(t *testing.T) {
	var count tally
	for seed := range uint64(50) {
		m := totalOrder(t)
		count.compare(t, seed, m.contract, m, 40)
	}
	if count.allowed < 200 || count.refused < 200 || count.undefined > 0 {
		t.Errorf("the events were %+v", count)
	}
}

func TestRandomLocalsAgreeWithTheEvaluator(t *testing.T) {
	const seeds = 400
	var count tally
	compiled := 0
	for seed := range uint64(seeds) {
		random := rand.New(rand.NewPCG(seed, 0))
		c := sample(t, fmt.Sprintf(`Max(a, b) == IF a > b THEN a ELSE b
Count == CHOOSE k \in 0..9 : k = Cardinality(Nodes)
LocalInit == [n |-> 0, b |-> TRUE, set |-> {1}, f |-> [k \in Nodes |-> 0], r |-> [a |-> 2, b |-> FALSE], t |-> <<1, 2>>, last |-> <<>>]
LocalAllows(s, e) == (%s \/ e.i > 1) /\ (%s \/ e.i > 0)
LocalNext(s, e) == %s`, draw(random, "$B", 3), draw(random, "$B", 2), draw(random, "$N", 3)))
		if m, err := New(c, nodes); err == nil {
			compiled++
			count.compare(t, seed, c, m, 25)
		}
	}
	t.Logf("%d of %d compiled; %+v", compiled, seeds, count)
	if compiled < seeds*9/10 || count.allowed < 1000 || count.refused < 500 || count.undefined < 10 {
		t.Error("too few cases of some kind")
	}
}
