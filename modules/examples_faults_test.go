package modules_test

import (
	"path/filepath"
	"testing"
)

var batcherFaults = []fault{
	{name: "reordering",
		file: "Batcher.tla", was: `log := log \o e.cmd.commands`, is: `log := e.cmd.commands \o log`,
		model: "quick-progress", verdict: "contract", property: "KeepsTotalOrder_above", says: "`cmd = decided[index]` of Accept"},
	{name: "forgetting an accepted command on restart",
		file: "module.toml", was: `"durable-log"`, is: `"shared-variable"`,
		model: "quick-progress", verdict: "contract", property: "KeepsTotalOrder_above", says: "batcher crashes"},
	{name: "a barrier that is not passed down",
		file: "Batcher.tla", was: `        barrier := "wanted"
`, is: "target := Len(log)\n",
		model: "quick", verdict: "contract", property: "KeepsTotalOrder_above", says: "of Reached"},
	{name: "two barriers below at once",
		file: "Batcher.tla", was: ` /\ ~asking;`, is: `;`,
		model: "quick-progress", verdict: "contract", property: "KeepsTotalOrder_below", says: "of Barrier"},
	{name: "a barrier forgotten when the stream below closes",
		file: "Batcher.tla", was: `if (barrier = "asked") { barrier := "wanted" };`, is: ``,
		model: "quick-progress", verdict: "contract", property: "KeepsProgress", says: "BarriersAreReached"},
}

func TestBatcherModelsFindPlantedFaults(t *testing.T) {
	expectFound(t, filepath.Join("..", "examples", "batcher"), batcherFaults)
}

var resendFaults = []fault{
	{name: "delivering past a gap",
		file: "Resend.tla", was: `p.index = seen.delivered + 1`, is: `seen.delivered # Unasked /\ p.index > seen.delivered`,
		model: "quick", verdict: "contract", property: "KeepsReliableLink", says: "of Deliver"},
	{name: "acknowledging what has not been taken",
		file: "Resend.tla", was: `index |-> seen.taken]`, is: `index |-> seen.delivered]`,
		model: "quick", verdict: "contract", property: "KeepsReliableLink", says: "of Release"},
	{name: "never sending again",
		file: "Resend.tla", was: `await silence[peer];`, is: `await FALSE;`,
		model: "quick-progress", verdict: "contract", property: "KeepsProgress", says: "MessagesArrive"},
	{name: "never acknowledging again",
		file: "Resend.tla", was: `p.index <= seen.taken`, is: `FALSE`,
		model: "quick-progress", verdict: "contract", property: "KeepsProgress", says: "MessagesArrive"},
}

func TestResendModelsFindPlantedFaults(t *testing.T) {
	expectFound(t, filepath.Join("..", "examples", "resend"), resendFaults)
}

// smallExampleFaults has, for each example, the mistake that it teaches how to avoid.
var smallExampleFaults = map[string][]fault{
	"queue": {{name: "a queue that a crash forgets",
		file: "module.toml", was: `"durable-log"`, is: `"shared-variable"`,
		model: "quick", verdict: "liveness", property: "EveryJobIsDone", says: "Crash(1)"}},
	"balancer": {{name: "a download that overtakes an upload",
		file: "Balancer.tla", was: ` /\ unsent = {};`, is: `;`,
		model: "quick", verdict: "invariant", property: "GetsSeeTheLastPut"}},
	"proxy": {
		{name: "taking a late answer for the next request's",
			file: "Proxy.tla", was: ` /\ answer.ticket = Ticket(life, Head(waiting))`, is: ``,
			model: "quick", verdict: "invariant", property: "AnswersMatch"},
		{name: "never leaving a dead backend",
			file: "Proxy.tla", was: `target := other`, is: `skip`,
			model: "quick-failover", verdict: "liveness", property: "EveryCallIsAnswered"}},
	"lockserver": {{name: "granting a lock that is held",
		file: "LockServer.tla", was: `if (queue = <<>>)`, is: `if (Len(queue) <= 1)`,
		model: "quick", verdict: "invariant", property: "MutualExclusion"}},
}

func TestSmallExamplesModelsFindPlantedFaults(t *testing.T) {
	for name, faults := range smallExampleFaults {
		t.Run(name, func(t *testing.T) { expectFound(t, filepath.Join("..", "examples", name), faults) })
	}
}
