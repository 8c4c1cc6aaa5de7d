package modules_test

import "testing"

var (
	crdtNoFaults  = []string{"MaxCrashes=0", "MayClose=FALSE"}
	crdtOneUpdate = []string{"MaxUpdates=1", "MayClose=FALSE"}
)

const crdtMerge = `(a \cap b) \cup Unseen(a, clockB) \cup Unseen(b, clockA)`

var crdtFaults = []fault{
	{name: "a remove that drops tags that it had not seen",
		file: "Cells.tla", was: `ELSE Unseen(cell, seen) \cup`, is: `ELSE {} \cup`,
		model: "quick", narrowed: crdtNoFaults, verdict: "contract", property: "KeepsMergedView", says: "of Accept"},
	{name: "a merge that brings removed members back",
		file: "Cells.tla", was: crdtMerge, is: `a \cup b`,
		model: "quick", narrowed: crdtNoFaults, verdict: "contract", property: "KeepsMergedView", says: "of Accept"},
	{name: "a merge that is not idempotent",
		file: "Cells.tla", was: crdtMerge, is: `Unseen(a, clockB) \cup Unseen(b, clockA)`,
		model: "quick-laws", verdict: "invariant", property: "MergeIsIdempotent"},
	{name: "a merge that is not commutative",
		file: "Cells.tla", was: crdtMerge, is: `a \cup Unseen(b, clockA)`,
		model: "quick-laws", verdict: "invariant", property: "MergeIsCommutative"},
	{name: "a merge that is not associative",
		file: "Cells.tla", was: crdtMerge, is: `IF a = {} \/ b = {} THEN a \cup b ELSE a \cap b`,
		model: "quick-laws", verdict: "invariant", property: "MergeIsAssociative"},
	{name: "an add that is lost on the way to the store",
		file: "CRDT.tla", was: `cells := Stored(cells, pairs);`, is: `cells := Stored(cells, SelectSeq(pairs, LAMBDA p : IsCounter(p[1])));`,
		model: "quick", narrowed: crdtNoFaults, verdict: "invariant", property: "AddWins"},
	{name: "tombstones",
		file: "Cells.tla", was: `IF pairs[first][2] = {} THEN`, is: `IF FALSE THEN`,
		model: "quick", narrowed: crdtNoFaults, verdict: "invariant", property: "NoTombstones"},
	{name: "a trail that is never trimmed",
		file: "CRDT.tla", was: `Trimmed(Extended(trail, more), 1, Len(trail) + Len(more))`, is: `Extended(trail, more)`,
		model: "quick-three", narrowed: []string{"Nodes={n1}"}, verdict: "invariant", property: "MetadataIsBounded"},
	{name: "a counter that forgets its share",
		file: "Cells.tla", was: `shares[node] + operation`, is: `operation`,
		model: "quick", narrowed: crdtNoFaults, verdict: "contract", property: "KeepsMergedView", says: "of Accept"},
	{name: "a clock that is not durable",
		file: "module.toml", was: `clock = { resource = "durable-variable" }`, is: `clock = { resource = "shared-variable" }`,
		model: "quick", narrowed: crdtOneUpdate, verdict: "invariant", property: "TagsAreNeverReused"},
	{name: "cells that are not synced",
		file: "module.toml", was: `"durable-map"`, is: `"lazy-map"`,
		model: "quick", narrowed: crdtOneUpdate, verdict: "invariant", property: "AddWins"},
	{name: "a delta with only the latest update's keys",
		file: "CRDT.tla", was: `i \in DOMAIN missed[n]`, is: `i \in DOMAIN missed[n] \cap {lacking[n]}`,
		model: "quick", narrowed: append([]string{"Backlog=400"}, crdtNoFaults...), verdict: "contract", property: "KeepsMergedView", says: "of Accept"},
	{name: "a copy that removes nothing",
		file: "CRDT.tla", was: `merge(DOMAIN cells \cup DOMAIN theirs,`, is: `merge(DOMAIN theirs,`,
		model: "quick", narrowed: []string{"MayClose=FALSE"}, verdict: "contract", property: "KeepsMergedView", says: "of Accept"},
	{name: "a page that follows none",
		file: "CRDT.tla", was: `if (m.after = Len(held))`, is: `if (TRUE)`,
		model: "quick", narrowed: append([]string{"Backlog=0"}, crdtOneUpdate...), verdict: "contract", property: "KeepsMergedView", says: "of Accept"},
	{name: "a trail kept across a copy",
		file: "CRDT.tla", was: `IF m.clock[n] > clock[n] THEN <<>> ELSE trails[n]`, is: `trails[n]`,
		model: "quick-relay", verdict: "contract", property: "KeepsMergedView", says: "of Accept"},
	{name: "never sending a copy",
		file: "CRDT.tla", was: `{ sendPage(peer, ask) }`, is: `{ skip }`,
		model: "quick-progress", narrowed: crdtOneUpdate, verdict: "liveness", property: "EventuallyConverged"},
	{name: "a copy that never gets past its first page",
		file: "CRDT.tla", was: `IF ask.copy = copy.clock THEN ask.held ELSE 0`, is: `0`,
		model: "quick-progress", narrowed: crdtOneUpdate, verdict: "liveness", property: "EventuallyConverged"},
	{name: "a merge that the consumer is never told of",
		file: "CRDT.tla", was: "incoming[n]];\n        store(pairs)", is: `incoming[n]]; cells := Stored(cells, pairs)`,
		model: "quick-progress", narrowed: crdtOneUpdate, verdict: "contract", property: "KeepsProgress"},
	{name: "passing on no one else's updates",
		file: "CRDT.tla", was: `await lacking # Zero;`, is: `await lacking[self] > 0;`,
		model: "quick-rounds", narrowed: []string{"MaxUpdates=3"}, verdict: "liveness", property: "EveryNodeFinishesItsRounds"},
}

func TestCRDTModelsFindPlantedFaults(t *testing.T) { expectFound(t, "crdt", crdtFaults) }
