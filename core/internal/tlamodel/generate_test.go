package tlamodel

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// The grammar of random specs. @Sort is a random phrase of that sort, and @Sort+Other is one in which a name of the
// other sort is bound: the one that $Other, to its left, declared. A sort's first rules are for the leaves.
// Nothing in it tells nodes apart, so its specs are symmetric.
var grammar = map[string]struct {
	leaves int
	rules  []string
}{
	"Int": {5, []string{
		"0", "1", "2", "x", "y",
		"f[@Node]", "g[@Node][@Node]", "((@Int + @Int) % 3)", "((@Int * 2 - @Int) % 3)", "Len(@Seq)", "(Cardinality(@Nodes) % 3)",
		"(IF @Bool THEN @Int ELSE @Int)", "(CASE @Bool -> @Int [] @Bool -> @Int [] OTHER -> @Int)", "@Map[@Node]", "@Record.n",
		"(LET $Int == @Int IN @Int+Int)", "(CHOOSE $Int \\in 0..2 : @Bool+Int \\/ &Int = 2)", "(Sum(@Map, Nodes) % 3)",
		"Pick(@Bool, @Int, @Int)", "Twice(LAMBDA $Int : @Int+Int, @Int)", "(Steps[@Int] % 3)", "Level", "Load(@Node)",
		"(IF @Node \\in DOMAIN h THEN 1 ELSE 0)", "(IF q = <<>> THEN 0 ELSE Head(q))",
		"(LET $Fn[$Int \\in 0..2] == IF &Int = 0 THEN @Int+Fn ELSE (&Fn[&Int - 1] + @Int+Int) % 3 IN &Fn[@Int+Fn])",
	}},
	"Bool": {4, []string{
		"TRUE", "FALSE", "(x = y)", "(s = {})",
		"(@Int = @Int)", "(@Int < @Int)", "(@Node = @Node)", "(@Node \\in @Nodes)", "(@Bool /\\ @Bool)", "(@Bool \\/ @Bool)",
		"(@Bool => @Bool)", "(~@Bool)", "(\\A $Node \\in @Nodes : @Bool+Node)", "(\\E $Node \\in Nodes : @Bool+Node)",
		"(@Nodes \\subseteq @Nodes)", "(@Map = @Map)", "(@Int \\in @Sieve)", "(@Map \\in [Nodes -> 0..1])",
		"(<<@Map, {@Int}>> \\in [Nodes -> @Sieve] \\X SUBSET @Sieve)", "([n |-> @Seq] \\in [n : Seq(@Sieve)])",
		"(@Int \\in @Int..@Int)", "(LET $Set == {@Seq, <<x, y>>} IN <<@Int, @Int>> \\in &Set)", "Busy", "(@Record \\in [n : {0, 1}, at : @Nodes])", "(h = @Map)",
		"(h \\in [Nodes -> 0..1])", "(f \\in [Nodes -> {0, 2}])", "(g \\in [Nodes -> [Nodes -> 1..2]])",
	}},
	"Sieve": {1, []string{
		"{$Int \\in Nat : &Int # x}", "{$Int \\in Nat : @Bool+Int}", "(IF @Bool THEN @Sieve ELSE {1})", "(LET $Int == @Int IN @Sieve+Int)",
		"(UNION {@Sieve+Int : $Int \\in 0..1})", "(@Sieve \\ {@Int})",
	}},
	"Node": {1, []string{"r.at", "r.at", "(IF @Bool THEN @Node ELSE @Node)", "@Record.at"}},
	"Nodes": {4, []string{
		"Nodes", "s", "{}", "(DOMAIN h)",
		"{@Node}", "(@Nodes \\cup @Nodes)", "(@Nodes \\cap @Nodes)", "(@Nodes \\ @Nodes)", "{$Node \\in @Nodes : @Bool+Node}",
		"{@Node+Int : $Int \\in 0..1}", "(UNION {@Nodes, @Nodes})", "(DOMAIN f)",
	}},
	"Seq": {2, []string{
		"q", "<<>>", "<<@Int>>", "Last2(Append(@Seq, @Int))", "Last2(@Seq \\o @Seq)", "SelectSeq(@Seq, LAMBDA $Int : @Bool+Int)",
	}},
	"Map": {1, []string{
		"f", "g[@Node]", "[$Node \\in Nodes |-> @Int+Node]", "[@Map EXCEPT ![@Node] = @Int]", "[f EXCEPT ![@Node] = (@ + 1) % 3]",
		"[$Node \\in Nodes |-> IF @Bool+Node THEN f[&Node] ELSE @Int+Node]", "(IF @Bool THEN f ELSE @Map)", "(h @@ @Map)",
		"[$Node \\in Nodes |-> IF @Bool+Node THEN f[&Node] ELSE f[@Node]]",
	}},
	"Record": {1, []string{"r", "[n |-> @Int, at |-> @Node]", "[@Record EXCEPT !.n = @Int]"}},

	// What follows speaks of the next state, and stands where all variables have their next values.
	"Later": {2, []string{
		"(x' = x)", "(UNCHANGED <<f, s>>)",
		"((@Int)' = @Int)", "(@Bool)'", "(f'[@Node] = f[@Node])", "(\\A $Node \\in Nodes : g'[&Node] = g[&Node] \\/ @Later+Node)",
		"(\\E $Node \\in Nodes : <<f[&Node], h>>' # <<f[&Node], h>>)", "(@Later \\/ @Later)", "(@Bool => @Later)",
		"Grows(@Int)", "(UNCHANGED Level)", "(f' = @Map)", "(h' = @h)",
	}},
	"h": {1, []string{
		"h", "@Map", "[h EXCEPT ![@Node] = @Int]", "[$Node \\in @Nodes |-> 0]", "((@Node :> @Int) @@ h)",
		"[$Node \\in Nodes |-> IF &Node \\in DOMAIN h /\\ @Bool+Node THEN h[&Node] ELSE 1]",
	}},
	"g": {1, []string{
		"g", "[g EXCEPT ![@Node][@Node] = @Int]", "[g EXCEPT ![@Node] = @Map]", "[g EXCEPT ![@Node][@Node] = 1, ![@Node][@Node] = 2 - @]",
	}},
	"Statement": {5, []string{
		"x := @Int", "y := @Int || x := @Int", "f[@Node] := @Int", "g[@Node][@Node] := @Int", "h[@Node] := @Int",
		"s := @Nodes", "q := @Seq", "h := @h", "r.n := @Int", "r := @Record", "f := @Map", "await @Bool \\/ @Bool", "own := (own + @Int) % 2",
		"if (@Bool) { @Statement } else { @Statement }", "either { @Statement } or { @Statement }",
		"with ($Node \\in @Nodes) { @Statement+Node }", "with ($Int = @Int) { @Statement+Int; @Statement+Int }",
		"{ @Statement; @Statement }",
	}},
}

var placeholder = regexp.MustCompile(`([@$&])([A-Za-z]+)(?:\+([A-Za-z]+))?`)

type generator struct {
	*rand.Rand
	names int
}

// bound lists the names in scope by sort.
type bound map[string][]string

func (b bound) with(sort, name string) bound {
	inner := maps.Clone(b)
	inner[sort] = append(slices.Clip(b[sort]), name)
	return inner
}

func (g *generator) fill(template string, scope bound, depth int) string {
	declared := map[string]string{}
	nameFor := func(sort string) string {
		if declared[sort] == "" {
			g.names++
			declared[sort] = fmt.Sprint("v", g.names)
		}
		return declared[sort]
	}
	return placeholder.ReplaceAllStringFunc(template, func(found string) string {
		parts := placeholder.FindStringSubmatch(found)
		switch {
		case parts[1] != "@":
			return nameFor(parts[2])
		case parts[3] != "":
			return g.phrase(parts[2], scope.with(parts[3], nameFor(parts[3])), depth)
		}
		return g.phrase(parts[2], scope, depth)
	})
}

func (g *generator) phrase(sort string, scope bound, depth int) string {
	if names := scope[sort]; len(names) > 0 && (g.IntN(3) == 0 || sort == "Node" && g.IntN(4) > 0) {
		return names[g.IntN(len(names))]
	}
	rules := grammar[sort].rules
	if depth <= 0 {
		rules = rules[:grammar[sort].leaves]
	}
	return g.fill(rules[g.IntN(len(rules))], scope, depth-1-g.IntN(2))
}

var variables = []struct{ name, initial, sort string }{
	{"x", "= 0", "Int"}, {"y", `\in 0..1`, "Int"}, {"s", "= {}", "Nodes"}, {"q", "= <<>>", "Seq"},
	{"f", `= [n \in Nodes |-> 0]`, "Map"}, {"g", `= [n \in Nodes |-> [m \in Nodes |-> 1]]`, "g"},
	{"h", `= [n \in Nodes |-> 0]`, "h"}, {"r", `\in [n : {0}, at : Nodes]`, "Record"},
}

const (
	header = `---- MODULE M ----
EXTENDS Integers, Sequences, FiniteSets, TLC
CONSTANT Nodes
Pick(c, a, b) == IF c THEN a ELSE b
Twice(F(_), a) == F(F(a))
Last2(seq) == SubSeq(seq, IF Len(seq) > 2 THEN Len(seq) - 1 ELSE 1, Len(seq))
RECURSIVE Sum(_, _)
Sum(map, keys) == IF keys = {} THEN 0 ELSE LET k == CHOOSE k \in keys : TRUE IN map[k] + Sum(map, keys \ {k})
`
	stateDefinitions = `
Steps[i \in Nat] == IF i = 0 THEN x ELSE Steps[i - 1] + y
Level == Cardinality({n \in Nodes : f[n] > x \/ n \in s}) % 3
Load(n) == Sum(g[n], Nodes) % 3
Busy == \E n, m \in Nodes : g[n][m] + f[m] > 2
`
	// MPCal's definitions cannot see its variables.
	constantDefinitions = `
Steps[i \in Nat] == IF i = 0 THEN 1 ELSE Steps[i - 1] * 2
Level == 1
Load(n) == Cardinality(Nodes \ {n})
Busy == FALSE
`
	properties = `
Grows(e) == e' > e
Inv1 == (h \in [Nodes -> 0..1]) = @Bool
Inv2 == \A $Node \in Nodes : @Bool+Node => @Bool+Node
Inv3 == ENABLED (Next /\ @Later)
Inv4 == ENABLED <<Next>>_<<x, f>>
Prop1 == [][@Later]_vars
Prop2 == [][@Later /\ @Later]_<<f, x>>
Prop3 == [][Next /\ @Later]_vars
Prop4 == []<><<@Later>>_<<g, y>>
Fair(A, B) == WF_vars(A /\ B)
Prop5 == \A $Node \in Nodes : Fair(@Bool+Node /\ P(&Node), @Later+Node) /\ SF_<<x, f>>(P(&Node))
Symmetry == Permutations(Nodes)
View == <<f, h, Cardinality(s), [r EXCEPT !.n = 0]>>
====
`
	randomConfig = `CONSTANT Nodes = {n1, n2, n3} INIT Init NEXT Next INVARIANTS Inv1 Inv2 Inv3 Inv4 PROPERTIES Prop1 Prop2 Prop3 `
)

// actionSpec writes a random spec in plain TLA+.
func (g *generator) actionSpec() string {
	var names, initial []string
	for _, v := range variables {
		names, initial = append(names, v.name), append(initial, v.name+" "+v.initial)
	}
	all := strings.Join(names, ", ")
	text := header + "VARIABLES " + all + stateDefinitions + "vars == <<" + all + ">>\nInit == " + strings.Join(initial, ` /\ `) + "\n"
	grows, rest, _ := strings.Cut(properties[1:], "\n")
	text += grows + "\n"
	for _, name := range []string{"P", "Q", "R"} {
		text += name + "(self) == " + g.action(g.Perm(len(variables)), bound{"Node": {"self"}}, 2) + "\n"
	}
	text += g.fill(`Same(e) == e' = e
Next == \E self \in Nodes :
    \/ P(self)
    \/ Q(self) /\ (Same(<<f[self], g[self]>>) \/ @Bool)
    \/ @Bool /\ R(self) /\ @Later
`, bound{"Node": {"self"}}, 2)
	return text + g.fill(rest, bound{}, 4)
}

// action gives each of the numbered variables its next value.
func (g *generator) action(numbers []int, scope bound, depth int) string {
	g.names++
	name, inner := fmt.Sprint("v", g.names), func(scope bound) string { return g.action(numbers, scope, depth-1) }
	switch kind := g.IntN(7); {
	case depth == 0 || len(numbers) == 0:
	case kind == 0:
		return fmt.Sprintf(`(%s \/ %s)`, inner(scope), inner(scope))
	case kind == 1:
		return fmt.Sprintf("(IF %s THEN %s ELSE %s)", g.phrase("Bool", scope, 2), inner(scope), inner(scope))
	case kind == 2:
		return fmt.Sprintf(`(\E %s \in %s : %s)`, name, g.phrase("Nodes", scope, 1), inner(scope.with("Node", name)))
	case kind == 3:
		return fmt.Sprintf("(LET %s == %s IN %s)", name, g.phrase("Int", scope, 3), inner(scope.with("Int", name)))
	case kind == 4:
		half := len(numbers) / 2
		return fmt.Sprintf(`(%s /\ %s)`, g.action(numbers[:half], scope, depth-1), g.action(numbers[half:], scope, depth-1))
	}
	conjuncts, kept := []string{g.fill(`(@Bool \/ @Bool)`, scope, 2)}, []string{}
	for _, number := range numbers {
		switch v, kind := variables[number], g.IntN(8); {
		case kind == 0 && v.sort == "Int":
			conjuncts, scope = append(conjuncts, g.fill(v.name+`' \in {@Int, @Int}`, scope, 2)), scope.with("Next", v.name)
		case kind < 4:
			conjuncts, scope = append(conjuncts, v.name+"' = "+g.phrase(v.sort, scope, 3)), scope.with("Next", v.name)
		default:
			kept = append(kept, v.name)
		}
	}
	if slices.Contains(scope["Next"], "x") {
		conjuncts = append(conjuncts, g.fill("(x' = @Int \\/ @Bool)", scope, 2))
	}
	return "(" + strings.Join(append(conjuncts, "UNCHANGED <<"+strings.Join(kept, ", ")+">>"), ` /\ `) + ")"
}

// algorithmSpec writes a random spec in MPCal, where a step may assign to a variable more than once.
func (g *generator) algorithmSpec() string {
	text := header + "(* --mpcal M {\ndefine {" + constantDefinitions + "}\nvariables "
	for _, v := range variables {
		text += v.name + " " + v.initial + "; "
	}
	return text + g.fill(`
process (P \in Nodes) variable own = 0; {
loop: while (@Bool \/ @Bool \/ own = 0) {
        either { @Statement; @Statement } or { await @Bool; @Statement } or { @Statement };
        @Statement
      };
last: @Statement; goto loop
}
} *)`, bound{"Node": {"self"}}, 3) + g.fill(properties, bound{}, 4)
}
