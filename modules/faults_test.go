// Package modules_test shows that the modules' models have teeth: each finds the faults planted in its spec.
package modules_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mpcal-link/mpcal-link/core"
)

type fault struct {
	name              string
	file, was, is     string // the one edit that plants it
	model             string
	narrowed          []string // smaller bounds than the model's, which find it sooner
	verdict, property string
	says              string // part of the report
}

var raftFaults = []fault{
	{name: "voting twice in a term",
		file: "Raft.tla", was: `votedFor \in {None, m.from}`, is: `TRUE`,
		model: "quick-elections", narrowed: []string{"MaxTerm=1", "MaxCrashes=0"}, verdict: "invariant", property: "ElectionSafety"},
	{name: "a vote that is not durable",
		file: "module.toml", was: `votedFor = { resource = "durable-variable" }`, is: `votedFor = { resource = "shared-variable" }`,
		model: "quick-elections", narrowed: []string{"MaxTerm=1"}, verdict: "invariant", property: "ElectionSafety"},
	{name: "a log that is not synced",
		file: "module.toml", was: `log = { resource = "durable-log" }`, is: `log = { resource = "lazy-variable" }`,
		model: "quick-elections", narrowed: []string{"MaxTerm=1"}, verdict: "invariant", property: "LeaderCompleteness"},
	{name: "no up-to-date test when voting",
		file: "Raft.tla", was: `leader = None /\ UpToDate(m.reach, Further(Reach(base, log), floor)) /\`, is: `leader = None /\`,
		model: "quick-elections", narrowed: []string{"MaxCrashes=0"}, verdict: "invariant", property: "LeaderCompleteness"},
	{name: "committing without a majority",
		file: "Raft.tla", was: `IsQuorum({n \in Nodes : held[n] >= s})`, is: `TRUE`,
		model: "quick-replication", verdict: "invariant", property: "LeaderCompleteness"},
	{name: "committing an earlier term's entry by counting replicas",
		file: "Raft.tla", was: `slot > commit /\ At(base, log, slot).term = term`, is: `slot > commit`,
		model: "deep-elections", narrowed: []string{"MaxCrashes=0", "MaxProbing=1"},
		verdict: "invariant", property: "LeaderCompleteness"},
	{name: "a barrier answered by a deposed leader",
		file: "Raft.tla", was: `target <= cursor /\ IsQuorum(confirmed)`, is: `target <= cursor`,
		model: "deep-barriers", verdict: "contract", property: "KeepsTotalOrder"},
	{name: "appending without a matching predecessor",
		file: "Raft.tla", was: `Holds(base, log, m.slot, m.slotTerm)`, is: `m.slot <= End(base, log)`,
		model: "deep-elections", narrowed: []string{"MaxCrashes=0", "MaxProbing=1"},
		verdict: "invariant", property: "LeaderCompleteness"},
	{name: "handing over a command again after Resume",
		file: "Raft.tla", was: `if (entry.index > cursor)`, is: `if (entry.cmd # "")`,
		model: "quick-single", verdict: "contract", property: "KeepsTotalOrder"},
	{name: "skipping an index",
		file: "Raft.tla", was: `scanned := Max(scanned, base.slot) + 1;`, is: `scanned := commit;`,
		model: "quick-single", verdict: "contract", property: "KeepsTotalOrder", says: "`index = stream[n].cursor + 1` of Accept"},
	{name: "inventing a command",
		file: "Raft.tla", was: `cmd |-> entry.cmd]`, is: `cmd |-> "invented"]`,
		model: "quick-single", verdict: "contract", property: "KeepsTotalOrder", says: "`cmd \\in proposed` of Accept"},
	{name: "never accepting anything",
		file: "Raft.tla", was: `await cursor # Unknown /\ cursor >= base.index /\ Max(scanned, base.slot) < commit;`, is: `await FALSE;`,
		model: "quick-single-progress", verdict: "contract", property: "KeepsProgress"},
	{name: "dropping every proposal",
		file: "Raft.tla", was: `        appendCommand(e.cmd)`, is: `skip`,
		model: "quick-single-progress", verdict: "contract", property: "KeepsProgress", says: "RepeatedIsDecided"},
	{name: "never reading the port",
		file: "Raft.tla", was: `await leader # None;`, is: `await FALSE;`,
		model: "quick-single-progress", verdict: "contract", property: "KeepsProgress", says: "never ready"},
	{name: "stuck behind a Checkpoint",
		file: "Raft.tla", was: `{ onEvent(e) }`, is: `{ await e.event # "Checkpoint"; onEvent(e) }`,
		model: "quick-single-progress", verdict: "contract", property: "KeepsProgress", says: "never ready"},
	{name: "never sending lost entries again",
		file: "Raft.tla", was: `sent[m.from] := Max(match[m.from], Min(sent[m.from], m.slot))`, is: `skip`,
		model: "quick-progress", narrowed: []string{"MaxCrashes=0", "MaxBarriers=0"}, verdict: "contract", property: "KeepsProgress"},
	{name: "a leader that never sends",
		file: "Raft.tla", was: `await role = "leader";`, is: `await FALSE;`,
		model: "quick-progress", narrowed: []string{"MaxCrashes=0", "MaxBarriers=0"}, verdict: "liveness", property: "EventuallyLed"},
	{name: "a barrier that asks no one",
		file: "Raft.tla", was: `await askAgain[peer][<<term, barriers>>];`, is: `await FALSE;`,
		model: "quick-progress", narrowed: []string{"MaxCrashes=0"}, verdict: "contract", property: "KeepsProgress"},
	{name: "a candidate that never times out",
		file: "Raft.tla", was: `{ await campaignTimer[self][Reach(base, log)] }`, is: `{ await FALSE }`,
		model: "quick-leader-liveness", narrowed: []string{"Nodes={n1, n2}"}, verdict: "liveness", property: "EventuallyLed"},
	{name: "keeping a conflicting log behind a snapshot",
		file: "Raft.tla", was: `IF Holds(base, log, offer.base.slot, offer.base.term)`, is: `IF offer.base.slot <= End(base, log)`,
		model: "quick-conflict", verdict: "invariant", property: "LogsFollowOn"},
	{name: "a base that a crash forgets",
		file: "module.toml", was: `base = { resource = "durable-variable" }`, is: `base = { resource = "shared-variable" }`,
		model: "quick-single", verdict: "invariant", property: "LogsFollowOn"},
	{name: "a snapshot that is never sent",
		file: "Raft.tla", was: `IF cut THEN [base |-> base, blob |-> snapshots[self]] ELSE NoOffer`, is: `NoOffer`,
		model: "quick-catch-up", verdict: "contract", property: "KeepsProgress"},
	{name: "a replaced server that votes at once",
		file: "Raft.tla", was: `votedFor := self; joined := generation;`, is: `joined := generation;`,
		model: "deep-replacement-five", narrowed: []string{"MaxProbing=1"}, verdict: "invariant", property: "VotesAreKept"},
	{name: "a replaced server that votes by its empty log",
		file: "Raft.tla", was: `floor := Further(floor, m.reach);`, is: ``,
		model: "quick-replacement", verdict: "invariant", property: "LeaderCompleteness"},
	{name: "a replaced server that asks only a majority",
		file: "Raft.tla", was: `if (votes = Nodes) {`, is: `if (IsQuorum(votes)) {`,
		model: "quick-replacement", verdict: "invariant", property: "LeaderCompleteness"},
}

var oneRequest = []string{"MaxRequests=1"}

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

func TestRaftModelsFindPlantedFaults(t *testing.T) { expectFound(t, "raftproto", raftFaults) }

func TestKVModelsFindPlantedFaults(t *testing.T) { expectFound(t, "distkv", kvFaults) }

func expectFound(t *testing.T, module string, faults []fault) {
	if testing.Short() {
		faults = faults[:1] // the others would only run the same checker for longer
	}
	for _, f := range faults {
		t.Run(f.name, func(t *testing.T) {
			options := core.CheckOptions{Models: []string{f.model}, Constants: f.narrowed}
			report := core.Check(t.Context(), options, f.plant(t, module))
			if report.Verdict() != f.verdict || report.Property() != f.property || !strings.Contains(report.String(), f.says) {
				t.Errorf("want %s %s and %q, got:\n%s", f.verdict, f.property, f.says, report)
			}
			t.Logf("%d states", report.Distinct())
		})
	}
}

// plant returns a copy of the module with the fault in it.
func (f fault) plant(t *testing.T, module string) string {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(module)); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(dir, f.file)
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if count := strings.Count(string(text), f.was); count != 1 {
		t.Fatalf("%s has %q %d times, not once", f.file, f.was, count)
	}
	if err := os.WriteFile(path, []byte(strings.Replace(string(text), f.was, f.is, 1)), 0o644); err != nil {
		t.Fatal(err)
	}
	return dir
}
