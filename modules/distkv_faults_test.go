package modules_test

import "testing"

var kvFaults = []fault{
	{name: "no de-duplication",
		file: "KV.tla", was: `if (IsNew(e.cmd.id, latest))`, is: `if (TRUE)`,
		model: "quick", verdict: "invariant", property: "Linearizable"},
	{name: "an ignored overwrite",
		file: "Operations.tla", was: `IF ~op.ignoreValue THEN op.value`, is: `IF ~op.ignoreValue /\ ~exists THEN op.value`,
		model: "quick-batches", verdict: "invariant", property: "Linearizable"},
	{name: "the same incarnation after a restart",
		file: "KV.tla", was: `incarnation := incarnation + 1;`, is: `incarnation := 1;`,
		model: "quick", verdict: "invariant", property: "Linearizable"},
	{name: "a read that joins a barrier already begun",
		file: "KV.tla", was: `ReadReplies(data, revision, reading);`, is: `ReadReplies(data, revision, reading \o reads); reads := <<>>;`,
		model: "quick-batches", verdict: "invariant", property: "Linearizable"},
	{name: "a read that rides with a batch made before it came",
		file: "KV.tla", was: `lanes[id.lane].riders);`, is: `lanes[id.lane].riders \o reads); reads := <<>>;`,
		model: "quick-batches", verdict: "invariant", property: "Linearizable"},
	{name: "riders forgotten when their batch is skipped",
		file: "KV.tla", was: `\o ReadReplies(map, revision, lanes[lane].riders) `, is: ``,
		model: "quick-snapshots", verdict: "invariant", property: "NoReadIsForgotten"},
	{name: "two barriers at once",
		file: "KV.tla", was: `await reading = <<>> /\ reads # <<>>`, is: `await reads # <<>>`,
		model: "quick", verdict: "contract", property: "KeepsTotalOrder"},
	{name: "reads forgotten when the stream closes",
		file: "KV.tla", was: `reads := reading \o reads;`, is: ``,
		model: "quick-liveness", narrowed: oneRequest, verdict: "liveness", property: "EventuallyAnswered"},
	{name: "never reading the port",
		file: "KV.tla", was: `with (e = order[self]) {`, is: `await FALSE; with (e = order[self]) {`,
		model: "quick-liveness", narrowed: oneRequest, verdict: "liveness", property: "EventuallyAnswered"},
	{name: "proposing only once",
		file: "KV.tla", was: `await retry[lane][batch.counter];`,
		is:    `await "proposed" \notin DOMAIN batch; lanes[lane] := batch @@ [proposed |-> TRUE];`,
		model: "quick-liveness", narrowed: oneRequest, verdict: "liveness", property: "EventuallyAnswered"},
	{name: "a snapshot without the latest proposals",
		file: "module.toml", was: `"applied", "latest"]`, is: `"applied"]`,
		model: "quick-snapshots", verdict: "invariant", property: "ReplicasAgree"},
	{name: "a checkpoint named by the index at which its save ended",
		file: "KV.tla", was: `index |-> saving`, is: `index |-> applied`,
		model: "quick-snapshots", verdict: "invariant", property: "AppliedIsTheCursor"},
	{name: "a lane that waits for a batch which was skipped",
		file: "KV.tla", was: `restore(e.blob)`, is: `snapshot := e.blob`,
		model: "quick-snapshot-liveness", verdict: "liveness", property: "EventuallyAnswered"},
	{name: "a replaced node that numbers its proposals as before",
		file: "KV.tla", was: `generation |-> generation`, is: `generation |-> 0`,
		model: "quick-replacement", verdict: "invariant", property: "Linearizable"},
}

func TestKVModelsFindPlantedFaults(t *testing.T) { expectFound(t, "distkv", kvFaults) }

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
