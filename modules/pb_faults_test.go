package modules_test

import "testing"

const pbSpec = "PrimaryBackup.tla"

var (
	oneCommand = []string{`Commands={"a"}`}
	noCrash    = []string{"MaxCrashes=0"}
)

var pbFaults = []fault{
	{name: "committing before the backups have synced",
		file: pbSpec, was: `IF n = self THEN Len(log) ELSE match[n]`, is: `Len(log)`,
		model: "quick-pair", verdict: "action-property", property: "CommitsAreSynced"},
	{name: "committing once one backup has synced",
		file: pbSpec, was: `ELSE match[n] : n \in members`, is: `ELSE Max(match[2], match[3]) : n \in members`,
		model: "quick-three", narrowed: noCrash, verdict: "action-property", property: "CommitsAreSynced"},
	{name: "a log that is not synced",
		file: "module.toml", was: `log = { resource = "durable-log" }`, is: `log = { resource = "lazy-variable" }`,
		model: "quick-pair", narrowed: oneCommand, verdict: "action-property", property: "CommitsAreSynced"},
	{name: "an in-sync set that is not durable",
		file: "module.toml", was: `line = { resource = "durable-variable" }`, is: `line = { resource = "shared-variable" }`,
		model: "quick-pair", narrowed: oneCommand, verdict: "deadlock"},
	{name: "taking over after a timeout",
		file: pbSpec, was: `{ await deaths[place.node] > place.life };`, is: `{ await heartbeat[place.node][0] };`,
		model: "quick-succession", verdict: "invariant", property: "OnePrimary"},
	{name: "dropping a backup after a timeout",
		file: pbSpec, was: `await deaths[place.node] > place.life;`, is: `await heartbeat[place.node][0];`,
		model: "quick-succession", verdict: "invariant", property: "BackupsAreInSync"},
	{name: "taking an earlier life's death for this one's",
		file: pbSpec, was: `{ await deaths[place.node] > place.life };`, is: `{ await deaths[place.node] > 0 };`,
		model: "quick-succession", verdict: "invariant", property: "OnePrimary"},
	{name: "a dropped node that may lead after a restart",
		file: pbSpec, was: `leader := Head(line).node; members := NodesOf(line)
    };`, is: `leader := Head(line).node; members := NodesOf(line); role := IF life > 0 THEN "backup" ELSE role
    };`,
		model: "quick-succession", verdict: "invariant", property: "BackupsAreInSync"},
	{name: "a restarted leader that asks no one",
		file: pbSpec, was: `lead("recovering",`, is: `lead("leader",`,
		model: "quick-succession", verdict: "invariant", property: "OnePrimary"},
	{name: "a restarted leader that drops the dead",
		file: pbSpec, was: `await role \in {"leader", "successor"};`, is: `await leader = self;`,
		model: "quick-pair", narrowed: oneCommand, verdict: "invariant", property: "OnePrimary"},
	{name: "following a leader that has been succeeded",
		file: pbSpec, was: `~Supersedes(Head(line), head) /\`, is: ``,
		model: "quick-pair", narrowed: oneCommand, verdict: "invariant", property: "HeirsHaveAll"},
	{name: "promoting a node that has not caught up",
		file: pbSpec, was: ` /\ match[peer] >= commit`, is: ``,
		model: "quick-pair", verdict: "invariant", property: "HeirsHaveAll"},
	{name: "promoting a node that the others do not know of",
		file: pbSpec, was: `/\ Before(line, peer) \ {self} \subseteq heirs`, is: ``,
		model: "quick-succession", verdict: "invariant", property: "BackupsAreInSync"},
	{name: "a successor that serves before it has reconciled",
		file: pbSpec, was: ` /\ everywhere = Len(log))`, is: `)`,
		model: "quick-pair", verdict: "invariant", property: "HeirsHaveAll"},
	{name: "keeping an entry that the successor lacks",
		file: pbSpec, was: ` \/ RankAt(log, last) # RankAt(m.entries, Len(m.entries))`, is: ``,
		model: "quick-pair", verdict: "invariant", property: "HeirsHaveAll"},
	{name: "appending without a matching predecessor",
		file: pbSpec, was: ` /\ RankAt(log, m.index) = m.rank`, is: ``,
		model: "quick-pair", verdict: "invariant", property: "HeirsHaveAll"},
	{name: "a barrier that trusts a backup's commit index",
		file: pbSpec, was: `confirmed := {self}`, is: `confirmed := {self}; target := commit`,
		model: "quick-reads", narrowed: noCrash, verdict: "contract", property: "KeepsTotalOrder"},
	{name: "a barrier that does not wait for its commands",
		file: pbSpec, was: ` /\ target <= cursor`, is: ``,
		model: "quick-reads", narrowed: noCrash, verdict: "contract", property: "KeepsTotalOrder"},
	{name: "never sending lost entries again",
		file: pbSpec, was: `sent[m.from] := Max(match[m.from], Min(sent[m.from], m.index))`, is: `skip`,
		model: "quick-progress", narrowed: []string{"MaxCrashes=0", "MaxBarriers=0"}, verdict: "liveness", property: "EventuallyLed"},
	{name: "never letting a node rejoin",
		file: pbSpec, was: `adopt(Joined(line, m.from, m.life))`, is: `skip`,
		model: "quick-takeover", narrowed: []string{"Nodes={1, 2}", "MaxCrashes=1"}, verdict: "liveness", property: "SurvivorsAreLed"},
	{name: "waiting for a dead backup",
		file: pbSpec, was: `await role \in {"leader", "successor"};`, is: `await FALSE;`,
		model: "quick-takeover", narrowed: []string{"Nodes={1, 2}", "MaxCrashes=1"}, verdict: "liveness", property: "SurvivorsAreLed"},
	{name: "promoting out of order",
		file: pbSpec, was: `\subseteq heirs`, is: `\subseteq agreed`,
		model: "quick-takeover", narrowed: []string{"MaxCrashes=1", "MaxRestarts=0"}, verdict: "liveness", property: "SurvivorsAreLed"},
	{name: "a backup that goes back to a restarted leader",
		file: pbSpec, was: ` /\ (role = "backup" => Holds(line, head.node, head.life))`, is: ``,
		model: "quick-takeover", verdict: "liveness", property: "SurvivorsAreLed"},
	{name: "a backup that forwards no proposal",
		file: pbSpec, was: `network[leader] := [type |-> "propose", cmd |-> e.cmd]`, is: `skip`,
		model: "quick-progress", narrowed: []string{"MaxCrashes=0", "MaxBarriers=0"}, verdict: "contract", property: "KeepsProgress"},
}

func TestPBModelsFindPlantedFaults(t *testing.T) { expectFound(t, "pbstore", pbFaults) }
