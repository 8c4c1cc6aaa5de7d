package modules_test

import (
	"testing"

	"github.com/mpcal-link/mpcal-link/core"
)

const streamletSpec = "Streamlet.tla"

var streamletFaults = []fault{
	{name: "notarising with a third of the votes",
		file: "Chain.tla", was: `>= 2 * Cardinality(Nodes)`, is: `>= Cardinality(Nodes)`,
		model: "quick-forks", verdict: "invariant", property: "FinalHasNoRival"},
	{name: "finalising on two consecutive epochs",
		file: "Chain.tla", was: ` /\ At(base, chain, Height(base, chain) - 1).epoch = epoch - 2`, is: ``,
		model: "quick-forks", verdict: "invariant", property: "FinalHasNoRival"},
	{name: "finalising the third block too",
		file: "Chain.tla", was: `LastFinal(third) == third - 1`, is: `LastFinal(third) == third`,
		model: "quick-forks", verdict: "invariant", property: "FinalIsHeld"},
	{name: "voting for a block on another chain",
		file: streamletSpec, was: ` /\ m.tip = Tip(base, chain) /\ ballot \in`, is: ` /\ ballot \in`,
		model: "quick-forks", verdict: "invariant", property: "OneBlockAnEpoch"},
	{name: "counting an earlier epoch's vote",
		file: streamletSpec, was: `m.body.type = "vote" /\ m.epoch = epoch`, is: `m.body.type = "vote"`,
		model: "quick-late", verdict: "invariant", property: "FinalIsHeld"},
	{name: "going back to an earlier epoch",
		file: streamletSpec, was: `if (m.epoch > epoch)`, is: `if (m.epoch # epoch)`,
		model: "quick-forks", verdict: "invariant", property: "OneBlockAnEpoch"},
	{name: "keeping a vote when the chain changes",
		file: streamletSpec, was: `if (ballot # NoProposal) { enter(epoch + 1) }`, is: `skip`,
		model: "quick-forks", verdict: "invariant", property: "OneBlockAnEpoch"},
	{name: "an epoch that is not durable",
		file: "module.toml", was: `epoch = { resource = "durable-variable" }`, is: `epoch = { resource = "shared-variable" }`,
		model: "quick-crash", verdict: "invariant", property: "OneBlockAnEpoch"},
	{name: "a chain that is not synced",
		file: "module.toml", was: `chain = { resource = "durable-log" }`, is: `chain = { resource = "lazy-variable" }`,
		model: "quick-crash", verdict: "action-property", property: "ChainsNeverShrink"},
	{name: "accepting what is only notarised",
		file: streamletSpec, was: `cursor < FinalIndex(base, chain);`, is: `cursor < Top(base, chain).index;`,
		model: "quick-barriers", verdict: "contract", property: "KeepsTotalOrder"},
	{name: "a barrier that asks no one",
		file: streamletSpec, was: `MeetsEveryQuorum(nodes) == ~IsQuorum(Nodes \ nodes)`, is: `MeetsEveryQuorum(nodes) == TRUE`,
		model: "quick-barriers", verdict: "contract", property: "KeepsTotalOrder"},
	{name: "a barrier that does not wait for its commands",
		file: streamletSpec, was: ` /\ cursor >= At(base, chain, Max(target, base.height)).index`, is: ``,
		model: "quick-barriers", verdict: "contract", property: "KeepsTotalOrder"},
	{name: "no empty blocks after the last command",
		file: streamletSpec, was: ` \/ FinalIndex(base, chain) < Top(base, chain).index`, is: ``,
		model: "quick-single-progress", verdict: "contract", property: "KeepsProgress"},
	{name: "never sending blocks to a node that lags",
		file: streamletSpec, was: `        sendBlocks(m)`, is: `skip`,
		model: "quick-progress", verdict: "contract", property: "KeepsProgress"},
	{name: "waiting for a dead leader",
		file: streamletSpec, was: `await leader # self \/ ballot # NoProposal;`, is: `await ballot # NoProposal;`,
		model: "quick-down", verdict: "liveness", property: "SurvivorsFinalise"},
	{name: "cutting a block that the checkpoint splits",
		file: streamletSpec, was: `At(base, chain, middle).index <= index`, is: `At(base, chain, middle - 1).index < index`,
		model: "quick-single", narrowed: []string{"MaxCrashes=0", "MaxBarriers=0"}, verdict: "invariant", property: "CutsAreCovered"},
	{name: "cutting blocks that are not final",
		file: streamletSpec, was: `base.height, KnownFinal(base, chain))`, is: `base.height, Height(base, chain))`,
		model: "quick-snapshots", verdict: "invariant", property: "FinalIsHeld"},
	{name: "restoring at the base's index, not the checkpoint's",
		file: streamletSpec, was: `index |-> base.checkpoint`, is: `index |-> base.index`,
		model: "quick-single", narrowed: []string{"MaxCrashes=0", "MaxBarriers=0"}, verdict: "contract", property: "KeepsTotalOrder"},
	{name: "a snapshot that a crash forgets",
		file: "module.toml", was: `snapshots = { resource = "durable-blob" }`, is: `snapshots = { resource = "shared-variable" }`,
		model: "quick-single", verdict: "invariant", property: "CutsAreCovered"},
	{name: "taking a peer's base without its snapshot",
		file: streamletSpec, was: `snapshots[self] := offer.snapshot.blob;`, is: ``,
		model: "quick-snapshots", verdict: "invariant", property: "CutsAreCovered"},
	{name: "a snapshot that is never sent",
		file: streamletSpec, was: `IF cut THEN [base |-> base, blob |-> snapshots[self]] ELSE NoSnapshot`, is: `NoSnapshot`,
		model: "quick-catch-up", narrowed: []string{"Readers={}"}, verdict: "contract", property: "KeepsProgress"},
	{name: "a replaced node that rejoins with a short chain",
		file: streamletSpec, was: ` /\ Height(base, chain) >= floor`, is: ``,
		model: "quick-replacement", narrowed: []string{`Commands={"a"}`}, verdict: "invariant", property: "FinalIsHeld"},
	{name: "a replaced node that asks only a quorum",
		file: streamletSpec, was: `welcomed = Nodes`, is: `IsQuorum(welcomed)`,
		model: "quick-replacement", narrowed: []string{`Commands={"a"}`}, verdict: "invariant", property: "FinalIsHeld"},
	{name: "a replaced node that stays in an epoch which it may have led",
		file: streamletSpec, was: "floor := 0;\n        enter(epoch + 1)", is: `floor := 0`,
		model: "quick-replacement", narrowed: []string{"MaxEpoch=2", "Tenure=1"}, verdict: "invariant", property: "OneBlockAnEpoch"},
	{name: "a replaced node that votes at once",
		file: streamletSpec, was: `joined = generation /\ proposal.epoch`, is: `proposal.epoch`,
		model: "quick-replacement", verdict: "invariant", property: "FinalHasNoRival"},
	{name: "a replaced node that leads at once",
		file: streamletSpec, was: `joined # generation \/ offer # NoOffer`, is: `offer # NoOffer`,
		model: "quick-replacement", narrowed: []string{"MaxEpoch=1"}, verdict: "invariant", property: "OneBlockAnEpoch"},
}

func TestStreamletModelsFindPlantedFaults(t *testing.T) { expectFound(t, "streamlet", streamletFaults) }

func TestStreamletWithAnEquivocatingNode(t *testing.T) {
	const study = "streamlet/equivocation/"
	for _, c := range []struct {
		name, config string
		constants    []string
		verdict      string
	}{
		{"one liar of four", "Equivocation.cfg", nil, "ok"},
		{"two liars of four", "Equivocation.cfg", []string{"Liars={1, 2}"}, "invariant"},
		{"the third block is final too", "third-final.cfg", nil, "invariant"},
	} {
		t.Run(c.name, func(t *testing.T) {
			options := core.CheckOptions{Config: study + c.config, Constants: c.constants, SearchPath: []string{"streamlet"}}
			report := core.Check(t.Context(), options, study+"Equivocation.tla")
			if report.Verdict() != c.verdict {
				t.Errorf("want %s, got:\n%s", c.verdict, report)
			}
		})
	}
}
