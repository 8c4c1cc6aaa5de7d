package contractcheck

import (
	"strings"
	"testing"

	"github.com/mpcal-link/mpcal-link/core/internal/contract"
	"github.com/mpcal-link/mpcal-link/core/internal/derived"
	"github.com/mpcal-link/mpcal-link/core/internal/load"
	"github.com/mpcal-link/mpcal-link/core/internal/report"
	"github.com/mpcal-link/mpcal-link/core/internal/search"
	"github.com/mpcal-link/mpcal-link/core/internal/stock"
	"github.com/mpcal-link/mpcal-link/core/internal/tlamodel"
)

type edit struct{ was, is string }

func (e edit) apply(t *testing.T, text string) string {
	t.Helper()
	if e.was == "" {
		return text
	}
	if count := strings.Count(text, e.was); count != 1 {
		t.Fatalf("the text has %q %d times, not once", e.was, count)
	}
	return strings.Replace(text, e.was, e.is, 1)
}

// totalOrder is an end with an edited TotalOrder, on one node, which is enough for every fault here.
func totalOrder(t *testing.T, module string, e edit) End {
	t.Helper()
	text, _ := stock.ContractFile("TotalOrder.tla")
	bounds, _ := stock.ContractFile("TotalOrder.cfg")
	c, err := contract.Elsewhere(module, "TotalOrder", map[string]string{
		"TotalOrder.tla": e.apply(t, text), "TotalOrder.cfg": edit{"{n1, n2}", "{n1}"}.apply(t, bounds)})
	if err != nil {
		t.Fatal(err)
	}
	return End{Module: module, Contract: c}
}

func run(t *testing.T, m *derived.Model, err error) *report.Result {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	spec, err := load.File(m.Root, m.Options)
	if err != nil {
		t.Fatal(err)
	}
	built, err := tlamodel.New(spec, m.Config, tlamodel.Options{Derived: m.Derived})
	if err != nil {
		t.Fatal(err)
	}
	found := search.Run(t.Context(), built, search.Options{})
	result := &report.Result{Verdict: found.Verdict, Remark: found.Message}
	derived.Loaded{Model: m, Spec: spec, Built: built}.Explain(result, found.Finding)
	return result
}

// expect requires a refusal that says all of says, or a pass if there is nothing to say.
func expect(t *testing.T, result *report.Result, says []string) {
	t.Helper()
	want := report.Contract
	if len(says) == 0 {
		want = search.OK
	}
	if result.Verdict != want {
		t.Fatalf("want %s, got:\n%s", want, result)
	}
	for _, words := range says {
		if !strings.Contains(result.String(), words) {
			t.Errorf("want %q in:\n%s", words, result)
		}
	}
}

func TestLink(t *testing.T) {
	for _, c := range []struct {
		name           string
		link, contract edit
		says           []string
	}{
		{name: "as it is"},
		{name: "a link that keeps old events across Close",
			link: edit{"IF Closing(to_{{.Name}}[n]) THEN", "IF FALSE THEN"},
			says: []string{"cannot link raft to kv", "the link breaks", "stream[n].open"}},
		{name: "a clause that holds only without a queue",
			contract: edit{"/\\ proposed' = proposed \\cup {cmd}", "/\\ stream[n].cursor = Len(decided) /\\ proposed' = proposed \\cup {cmd}"},
			says:     []string{"what kv may send is no longer allowed when it reaches raft", "`stream[n].cursor = Len(decided)` of Propose"}},
		{name: "a monitor that is stricter than the contract",
			contract: edit{"e.index >= 0", "e.index = 0"},
			says:     []string{"its Local would stop an event that it allows", "Resume(index = 1)"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			m, err := link(c.link.apply(t, linkText), totalOrder(t, "raft", c.contract), totalOrder(t, "kv", c.contract))
			expect(t, run(t, m, err), c.says)
		})
	}
}

func TestFit(t *testing.T) {
	for _, c := range []struct {
		name     string
		provided edit
		says     []string
	}{
		{name: "a provider that promises more",
			provided: edit{"ELSE cmd \\in proposed /\\", "ELSE cmd \\in proposed /\\ (\\A i \\in DOMAIN decided : decided[i] # cmd) /\\"}},
		{name: "a provided contract that forbids a Resume",
			provided: edit{"/\\ index \\in 0..Len(decided)\n", "/\\ index = Len(decided)\n"},
			says:     []string{"kv may send what pb's contract forbids", "pb/TotalOrder.tla:", "`index = Len(decided)` of Resume", "Resume(index = 0)"}},
		{name: "a provided contract that may invent a command",
			provided: edit{"ELSE cmd \\in proposed /\\", "ELSE"},
			says:     []string{"pb may send what kv's contract forbids", "kv/TotalOrder.tla:", "`cmd \\in proposed` of Accept"}},
		{name: "a provider that was tried on fewer arguments",
			provided: edit{"[index |-> 0..Len(decided) + 1,", "[index |-> 1..Len(decided) + 1,"},
			says:     []string{"kv may send what no check of pb has tried", "pb/TotalOrder.tla:", "Resume(index = 0) at node n1 is outside these Domains"}},
		{name: "a provided contract that may leave a barrier pending",
			provided: edit{" /\\ BarriersAreReached", ""},
			says:     []string{"promises less Progress", "BarriersAreReached"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			m, err := Fit(totalOrder(t, "pb", c.provided), totalOrder(t, "kv", edit{}))
			expect(t, run(t, m, err), c.says)
		})
	}
}
