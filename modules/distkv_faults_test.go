package modules_test

import "testing"

var redisFaults = []fault{
	{name: "NX and XX swapped",
		file: "Redis.tla", was: `= (condition = "present")`, is: `= (condition = "absent")`},
	{name: "an MSET that stores its first pair alone",
		file: "Redis.tla", was: `[i \in DOMAIN pairs |-> Stored(`, is: `[i \in 1..1 |-> Stored(`},
	{name: "a DEL that counts a key twice",
		file: "Redis.tla", was: `Cardinality({found[i] : i \in DOMAIN found})`, is: `Len(found)`},
	{name: "an INCR that overflows",
		file: "Redis.tla", was: `IF old = Greatest`, is: `IF FALSE`},
	{name: "a revision for a command that changed nothing",
		file: "Redis.tla", was: `IF changes = <<>> THEN revision ELSE revision + 1`, is: `revision + 1`},
	{name: "a pipeline that does not see its own writes",
		file: "Redis.tla", was: `ObeyAll(Changed(map, first.changes),`, is: `ObeyAll(map,`},
	{name: "a pipeline that gives each command all of its room",
		file: "Redis.tla", was: `Tail(commands), left)`, is: `Tail(commands), room)`},
	{name: "changes applied out of order",
		file: "Operations.tla", was: `SubSeq(changes, 1, half)), SubSeq(changes, half + 1, Len(changes)))`,
		is: `SubSeq(changes, half + 1, Len(changes))), SubSeq(changes, 1, half))`},
	{name: "a transaction that gives each operation all of its room",
		file: "Operations.tla", was: `Tail(ops), first.left)`, is: `Tail(ops), room)`},
	{name: "a refusal for lack of room that keeps its changes",
		file: "Operations.tla", was: `Answer(<<>>, "no room"`, is: `Answer(done.changes, "no room"`},
	{name: "a lost carry",
		file: "Decimal.tla", was: `OneMore(Leading(digits)) \o "0"`, is: `Leading(digits) \o "0"`, verdict: "assumption"},
	{name: "a leading zero taken for a number",
		file: "Decimal.tla", was: `CharAt(text, 1) # "0"`, is: `TRUE`, verdict: "assumption"},
}

func TestKVModelsFindFaultsInRedisCommands(t *testing.T) {
	var faults []fault
	for _, f := range redisFaults {
		if f.model = "quick-commands"; f.verdict == "" {
			f.verdict, f.property = "invariant", "Linearizable"
		}
		faults = append(faults, f)
	}
	expectFound(t, "distkv", append(faults, fault{name: "an INCR applied twice",
		file: "KV.tla", was: `if (IsNew(e.cmd.id, latest))`, is: `if (TRUE)`,
		model: "quick-redis", narrowed: []string{`Kinds={"INCR"}`}, verdict: "invariant", property: "Linearizable"}))
}
