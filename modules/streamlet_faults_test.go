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
		file: "Chain.tla", was: ` /\ EpochAt(chain, Len(chain) - 1) = epoch - 2`, is: ``,
		model: "quick-forks", verdict: "invariant", property: "FinalHasNoRival"},
	{name: "finalising the third block too",
		file: "Chain.tla", was: `LastFinal(third) == third - 1`, is: `LastFinal(third) == third`,
		model: "quick-forks", verdict: "invariant", property: "FinalIsHeld"},
	{name: "voting for a block on another chain",
		file: streamletSpec, was: ` /\ m.tip = Tip(chain) /\ ballot \in`, is: ` /\ ballot \in`,
		model: "quick-forks", verdict: "invariant", property: "OneBlockAnEpoch"},
	{name: "counting an earlier epoch's vote",
		file: streamletSpec, was: `m.body.type = "vote" /\ m.epoch = epoch`, is: `m.body.type = "vote"`,
		model: "quick-late", verdict: "invariant", property: "FinalIsHeld"},
	{name: "going back to an earlier epoch",
		file: streamletSpec, was: `if (m.epoch > epoch)`, is: `if (m.epoch # epoch)`,
		model: "quick-forks", verdict: "invariant", property: "OneBlockAnEpoch"},
	{name: "keeping a vote when the chain changes",
		file: streamletSpec, was: `if (ballot # NoProposal) { enter(epoch + 1) };`, is: ``,
		model: "quick-forks", verdict: "invariant", property: "OneBlockAnEpoch"},
	{name: "an epoch that is not durable",
		file: "module.toml", was: `epoch = { resource = "durable-variable" }`, is: `epoch = { resource = "shared-variable" }`,
		model: "quick-crash", verdict: "invariant", property: "OneBlockAnEpoch"},
	{name: "a chain that is not synced",
		file: "module.toml", was: `chain = { resource = "durable-log" }`, is: `chain = { resource = "lazy-variable" }`,
		model: "quick-crash", verdict: "action-property", property: "ChainsNeverShrink"},
	{name: "accepting what is only notarised",
		file: streamletSpec, was: `cursor < FinalIndex(chain);`, is: `cursor < IndexAt(chain, Len(chain));`,
		model: "quick-barriers", verdict: "contract", property: "KeepsTotalOrder"},
	{name: "a barrier that asks no one",
		file: streamletSpec, was: `MeetsEveryQuorum(nodes) == ~IsQuorum(Nodes \ nodes)`, is: `MeetsEveryQuorum(nodes) == TRUE`,
		model: "quick-barriers", verdict: "contract", property: "KeepsTotalOrder"},
	{name: "a barrier that does not wait for its commands",
		file: streamletSpec, was: ` /\ cursor >= IndexAt(chain, target)`, is: ``,
		model: "quick-barriers", verdict: "contract", property: "KeepsTotalOrder"},
	{name: "no empty blocks after the last command",
		file: streamletSpec, was: ` \/ FinalIndex(chain) < IndexAt(chain, Len(chain))`, is: ``,
		model: "quick-single-progress", verdict: "contract", property: "KeepsProgress"},
	{name: "never sending blocks to a node that lags",
		file: streamletSpec, was: `        sendBlocks(m)`, is: `skip`,
		model: "quick-progress", verdict: "contract", property: "KeepsProgress"},
	{name: "waiting for a dead leader",
		file: streamletSpec, was: `await leader # self \/ ballot # NoProposal;`, is: `await ballot # NoProposal;`,
		model: "quick-down", verdict: "liveness", property: "SurvivorsFinalise"},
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
