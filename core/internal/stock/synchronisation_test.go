package stock_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"
)

// design is some of the definitions that SyncContracts needs, and Claim, a property.
type design map[string]string

// text completes a design, in which thread "a" starts in unit "a", and units that it leaves out do nothing.
func (d design) text() string {
	all := design{
		"Threads": `{"a", "b"}`, "Units": `{"a", "b", "c", "x", "y"}`, "MaxDepth": "3", "Root(t)": "t", "Start(u)": "0",
		"Needs(u, s)": "{}", "Steps(u, s)": "{}", "Calls(u, s)": "{}", "Returns(u, s)": "{}", "Claim": "TRUE",
	}
	maps.Copy(all, d)
	text := "EXTENDS Naturals\nVARIABLES state, stack, realm\n"
	for name, body := range all {
		if name != "Claim" {
			text += fmt.Sprintf("%s == %s\n", name, body)
		}
	}
	return text + "INSTANCE SyncContracts\nClaim == " + all["Claim"] + `
Disjoint == \A t, other \in Threads : t # other => realm[t] \cap realm[other] = {}`
}

func (d design) with(name, body string) design {
	changed := maps.Clone(d)
	changed[name] = body
	return changed
}

func TestSyncContracts(t *testing.T) {
	// Thread a calls x, which calls y. Thread b calls y, which calls x.
	crossed := design{
		"Calls(u, s)": `CASE s > 0 -> {} [] u \in {"a", "y"} -> {<<"x", 1>>} [] OTHER -> {<<"y", 1>>}`,
		"Steps(u, s)": `IF s = 1 THEN {1} ELSE {}`, "MaxDepth": "4",
	}
	// Each thread needs x, and then y as well, and then y alone, and then neither.
	handOverHand := design{
		"Steps(u, s)": `IF s < 4 THEN {s + 1} ELSE {}`,
		"Needs(u, s)": `CASE s = 1 -> {"x"} [] s = 2 -> {"x", "y"} [] s = 3 -> {"y"} [] OTHER -> {}`,
	}
	// Threads a and b each come to need the other's root, while c runs for ever.
	partial := design{
		"Threads": `{"a", "b", "c"}`, "Steps(u, s)": `IF u = "c" THEN {1 - s} ELSE {1}`,
		"Needs(u, s)": `IF s = 1 /\ u # "c" THEN {"a", "b"} \ {u} ELSE {}`,
	}
	const cycles = "INVARIANT NoWaitCycle"
	for name, c := range map[string]struct {
		design                design
		config, verdict, says string
	}{
		"finishing is no deadlock":      {design{}, cycles, "ok", "4 distinct"},
		"waiting for a finished thread": {design{"Needs(u, s)": `{"x"} \ {u}`}, cycles, "deadlock", ""},
		"stopping in a callee":          {design{"Calls(u, s)": `IF u = "a" THEN {<<"x", 1>>} ELSE {}`}, cycles, "deadlock", ""},
		"needs are transitive, and may be circular": {design{
			"Needs(u, s)": `CASE u \in {"a", "y"} -> {"x"} [] u = "x" -> {"y"} [] OTHER -> {}`,
			"Claim":       `[](realm["a"] \in {{}, {"a", "x", "y"}}) /\ <>~Waiting("a")`,
		}, cycles, "ok", ""},
		"what is still needed is kept, and the rest released": {handOverHand.with("Claim",
			`\A t \in Threads : [](state[t] = 2 => "x" \in realm[t]) /\ [](state[t] = 3 => realm[t] = {t, "y"}) /\ <>(state[t] = 4)`,
		), cycles, "ok", ""},
		"a caller's needs last through a call, and a callee's end with it": {design{
			"Calls(u, s)":   `IF u \in {"a", "b"} /\ s = 0 THEN {<<"x", 1>>} ELSE {}`,
			"Returns(u, s)": `IF u = "x" THEN {0} ELSE {}`,
			"Needs(u, s)":   `CASE u = "x" -> {"y"} [] u = "a" -> {"c"} [] OTHER -> {}`,
			"Claim": `[](stack["a"] = <<"a", "x">> => "c" \in realm["a"]) /\ <>(realm["a"] = {"a", "c", "x", "y"}) ` +
				`/\ <>[](realm["a"] = {"a", "c"} /\ realm["b"] = {"b"})`,
		}, cycles, "ok", ""},
		"a cycle is no deadlock while another runs": {partial, "", "ok", ""},
		"a cycle while another runs":                {partial, cycles, "invariant", "NoWaitCycle"},
		"crossed calls":                             {crossed, cycles, "invariant", "NoWaitCycle"},
		"a small bound does not hide them":          {crossed.with("MaxDepth", "2"), cycles + " CHECK_DEADLOCK FALSE", "assertion", "stack overflow"},
		"a stack may be full":                       {crossed.with("Threads", `{"a"}`), cycles, "ok", ""},
		"one call too many":                         {crossed.with("Threads", `{"a"}`).with("MaxDepth", "3"), "", "assertion", "stack overflow"},
		"a root returns":                            {design{"Returns(u, s)": "{0}"}, "", "assertion", "stack underflow"},
		"an unknown need":                           {design{"Needs(u, s)": `{"z"}`}, "", "assertion", "Needs is not a subset"},
		"an unknown callee":                         {design{"Calls(u, s)": `{<<"z", 0>>}`}, "", "assertion", "callee that is not in Units"},
		"an unknown root":                           {design{"Root(t)": `"z"`}, "", "assertion", "Root is not in Units"},
		"no stack":                                  {design{"MaxDepth": "0"}, "", "assertion", "MaxDepth must be at least 1"},
		"hidden names are the user's to define":     {design{"vars": "1", "Run": "2", "Len": "3"}, cycles, "ok", ""},
	} {
		report := checkText(t, c.design.text(), "SPECIFICATION Spec INVARIANT Disjoint PROPERTY Claim "+c.config)
		if report.Verdict() != c.verdict || !strings.Contains(report.String(), c.says) {
			t.Errorf("%s: want %s %s, got %s", name, c.verdict, c.says, report)
		}
	}
}
