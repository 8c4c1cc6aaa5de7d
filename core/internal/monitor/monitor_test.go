package monitor

import (
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/mpcal-link/mpcal-link/core/internal/contract"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

const nodes = 3

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func integer(n int64) *pluginv1.Argument {
	return &pluginv1.Argument{Kind: &pluginv1.Argument_Integer{Integer: n}}
}

func opaque(size int) *pluginv1.Argument {
	return &pluginv1.Argument{Kind: &pluginv1.Argument_Opaque{Opaque: make([]byte, size)}}
}

func encoded(bytes []byte) *pluginv1.Argument {
	return &pluginv1.Argument{Kind: &pluginv1.Argument_Value{Value: bytes}}
}

var blob = &pluginv1.Argument{Kind: &pluginv1.Argument_Blob{Blob: &pluginv1.Blob{Sha256: make([]byte, 32), Size: 9}}}

func event(name string, args ...*pluginv1.Argument) []byte {
	bytes, _ := proto.Marshal(&pluginv1.Events{Events: []*pluginv1.Event{{Name: name, Arguments: args}}})
	return bytes
}

func totalOrder(t testing.TB) *Monitor {
	c, err := contract.FromFiles("TotalOrder", nil)
	must(t, err)
	m, err := New(c, nodes)
	must(t, err)
	return m
}

// sample is a contract whose Local starts on line 14.
func sample(t testing.TB, local string) *contract.Contract {
	t.Helper()
	c, err := contract.FromFiles("Sample", map[string]string{"Sample.tla": `---- MODULE Sample ----
EXTENDS Integers, Sequences, FiniteSets
CONSTANTS Nodes, Limit
VARIABLE x
Init == x = 0
Version == 1
ConsumerEvents == {"Ask"}
ProviderEvents == {"Tell"}
Types == [i |-> "integer", v |-> "value", o |-> "opaque"]
Domains == [i |-> 0..1, v |-> 0..1, o |-> 0..1]
Close(n) == UNCHANGED x
Ask(n, i, o) == UNCHANGED x
Tell(n, i, v) == UNCHANGED x
` + local + "\n===="})
	if err != nil {
		t.Fatalf("%v\n%s", err, local)
	}
	return c
}

// lineOf finds a clause in the contract's text, so that the test outlives an edit above it.
func lineOf(t *testing.T, m *Monitor, text string) string {
	before, _, found := strings.Cut(m.contract.Files["TotalOrder.tla"], text)
	if !found {
		t.Fatalf("TotalOrder lacks %s", text)
	}
	return fmt.Sprintf("TotalOrder.tla:%d:", strings.Count(before, "\n")+1)
}

func TestBreachNamesEventAndClause(t *testing.T) {
	for _, c := range []struct {
		byProvider   bool
		event        []byte
		want, clause string
	}{
		{true, event("Accept", integer(8), opaque(1)), "Accept(index = 8, cmd) when s = [barrier |-> FALSE, cursor |-> 6,", `e.event = "Accept" =>`},
		{true, event("Accept", integer(6), opaque(1)), "e.index = s.cursor + 1", `e.event = "Accept" =>`},
		{true, event("Reached"), "Reached()", `e.event = "Reached" =>`},
		{true, event("Restore", integer(6), blob), "Restore(index = 6, blob)", `e.event = "Restore" =>`},
		{false, event("Resume", integer(6)), "Resume(index = 6)", "s.open = (e.event"},
		{false, append(event("Barrier"), event("Barrier")...), "barrier |-> TRUE", `e.event = "Barrier" =>`},
		{false, event("Checkpoint", integer(7), blob), "Checkpoint(index = 7, blob)", `e.event = "Checkpoint" =>`},
		{false, event("Accept", integer(7), opaque(1)), "not among the ConsumerEvents", "ConsumerEvents =="},
		{true, event("Close"), `"Close", which is not among the ProviderEvents`, "ProviderEvents =="},
		{true, event("Accept", integer(7)), "with 1 arguments", "Accept(n, index, cmd) =="},
		{true, event("Accept", integer(7), integer(1)), "wrong type of cmd", "Accept(n, index, cmd) =="},
		{true, event("Reached")[:4], "malformed", ""},
	} {
		m := totalOrder(t)
		must(t, m.Check(false, event("Resume", integer(5))))
		must(t, m.Check(true, event("Accept", integer(6), opaque(1))))
		err := m.Check(c.byProvider, c.event)
		if err == nil || !strings.Contains(err.Error(), c.want) || c.clause != "" && !strings.Contains(err.Error(), lineOf(t, m, c.clause)) {
			t.Errorf("got %v, want %q and the line of %s", err, c.want, c.clause)
		}
		m.Reset()
		must(t, m.Check(false, event("Resume", integer(0))))
	}
}

func TestTypesAreCheckedWithoutALocal(t *testing.T) {
	m, err := New(sample(t, ""), nodes)
	must(t, err)
	must(t, m.Check(true, event("Tell", integer(1), encoded(value.Encode(nil, value.True)))))
	if err := m.Check(true, event("Tell", integer(1), encoded([]byte{99}))); err == nil || !strings.Contains(err.Error(), "not an encoded value") {
		t.Errorf("got %v for a damaged value", err)
	}
}

func TestLocalThatCannotBeMonitoredIsRefused(t *testing.T) {
	for _, c := range []struct{ allows, next, want string }{
		{"TRUE", `[s EXCEPT !.set = @ \cup {e.i}]`, "s.set may grow without bound"},
		{"TRUE", `[s EXCEPT !.seq = Append(@, 1)]`, "s.seq may grow without bound"},
		{"TRUE", `[s EXCEPT !.n = <<@>>]`, "s.n may grow without bound"},
		{"TRUE", `[s EXCEPT !.set = {@}]`, "s.set may grow without bound"},
		{"TRUE", `[s EXCEPT !.set = Nat \ {e.i}]`, "s.set may grow without bound"},
		{"TRUE", `[s EXCEPT !.set = 0..e.i]`, "s.set may grow without bound"},
		{"TRUE", `[n |-> 1]`, "s must keep the domain"},
		{`\A k \in 0..e.i : k > 0`, "s", "a loop must be over a constant set"},
		{`\A a, b, c \in 1..100 : a + b + c > e.i`, "s", "over 100000 operations"},
		{`e.event = "Ask" => e.o = 1`, "s", "opaque argument o"},
		{"e.i < Limit", "s", "the constant Limit"},
		{"e.i < x", "s", "the variable x"},
		{"e.v = 1", "s", `cannot monitor Ask: "v" is not in the domain`},
		{"(CHOOSE k \\in 1..3 : k > e.i) = 1", "s", "CHOOSE"},
		{"LET F(G(_)) == G(1) IN F(LAMBDA k : k = e.i)", "s", "an operator as an argument"},
		{"LET f[k \\in 0..2] == IF k = 0 THEN e.i ELSE f[k - 1] IN f[2] = 1", "s", "recursion"},
	} {
		_, err := New(sample(t, fmt.Sprintf("LocalInit == [n |-> 0, set |-> {}, seq |-> <<>>]\nLocalAllows(s, e) == %s\nLocalNext(s, e) == %s", c.allows, c.next)), nodes)
		line := "Sample.tla:15:"
		if c.allows == "TRUE" {
			line = "Sample.tla:16:"
		}
		if err == nil || !strings.Contains(err.Error(), c.want) || !strings.HasPrefix(err.Error(), line) {
			t.Errorf("%s, %s: got %v, want %s and %q", c.allows, c.next, err, line, c.want)
		}
	}
}

// accepts is a stream's worth of commands in one parcel.
func accepts(count int) (events []byte) {
	for i := range count {
		events = append(events, event("Accept", integer(int64(i+1)), opaque(150))...)
	}
	return events
}

func TestEventsAllocateNothing(t *testing.T) {
	m, resume, events := totalOrder(t), event("Resume", integer(0)), accepts(1000)
	allocations := testing.AllocsPerRun(5, func() {
		m.Reset()
		must(t, m.Check(false, resume))
		must(t, m.Check(true, events))
	})
	if allocations > 0 {
		t.Errorf("1,001 events made %v allocations", allocations)
	}
}

func BenchmarkAccept(b *testing.B) {
	const count = 256
	m, resume, events := totalOrder(b), event("Resume", integer(0)), accepts(count)
	for b.Loop() {
		m.Reset()
		must(b, m.Check(false, resume))
		must(b, m.Check(true, events))
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*(count+1)), "ns/event")
}
