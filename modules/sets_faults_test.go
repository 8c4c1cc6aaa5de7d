package modules_test

import "testing"

var setsFaults = []fault{
	{name: "skipping the add of a member that is there",
		file: "Commands.tla", was: `Marked(work, listed, TRUE)`, is: `Marked(work, listed \ present, TRUE)`,
		model: "quick-add-wins", verdict: "invariant", property: "AddWins"},
	{name: "answering a write before it is durable",
		file: "Sets.tla", was: ` /\ clock[self] > pending.seen[self]`, is: ``,
		model: "quick", verdict: "invariant", property: "CountedOnce"},
	{name: "reading a view that lacks some changes",
		file: "Sets.tla", was: `await whole /\ reads # <<>>;`, is: `await reads # <<>>;`,
		model: "quick", verdict: "invariant", property: "LoneWriterIsLinearizable"},
	{name: "keeping the view of a closed stream",
		file: "Sets.tla", was: `view := <<>>;`, is: ``,
		model: "quick", verdict: "invariant", property: "Convergence"},
	{name: "an increment that hides an earlier one of its batch",
		file: "Commands.tla", was: `Lookup(@, key, 0) + amount`, is: `amount`,
		model: "quick-single", verdict: "invariant", property: "CountedOnce"},
	{name: "a remove that loses to an earlier add of its batch",
		file: "Commands.tla", was: `marks @@ @`, is: `@ @@ marks`,
		model: "quick-single", verdict: "invariant", property: "LoneWriterIsLinearizable"},
	{name: "a share with no bound",
		file: "Commands.tla", was: `amount > MaxShare - share`, is: `FALSE`,
		model: "quick-single", verdict: "invariant", property: "LoneWriterIsLinearizable"},
	{name: "proposing an update twice on one stream",
		file: "Sets.tla", was: `await whole /\ pending.state = "unsent";`, is: `await whole /\ pending.state # "idle";`,
		model: "quick", verdict: "contract", property: "KeepsMergedView", says: "of Propose"},
	{name: "never proposing a lost update again",
		file: "Sets.tla", was: `{ pending.state := "unsent" }`, is: `{ skip }`,
		model: "quick-liveness", narrowed: oneRequest, verdict: "liveness", property: "EventuallyAnswered"},
}

func TestSetsModelsFindPlantedFaults(t *testing.T) { expectFound(t, "sets", setsFaults) }
