package resource_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/core/internal/value"
)

// history is what resources did in the steps that were taken, in the form that Replay.tla reads.
type history struct {
	trace, answers []value.Value
	crashes        int64
	calm           bool // links and detectors may not err, nor timers fire
}

var actionShape = value.NewShape("node", "did", "at", "value")

func (h *history) add(node int, did string, at int, v value.Value) {
	h.trace = append(h.trace, actionShape.Record(value.Int(int64(node)), value.String(did), value.Int(int64(at)), v))
}

func (h *history) crash(node int) {
	h.crashes++
	h.add(node, "crash", 0, value.Int(h.crashes))
}

// allowed asks the model checker whether the stock macros could have done the same.
func (h *history) allowed(t *testing.T) bool {
	t.Helper()
	return replays(t, "replay", "", fmt.Sprintf("Trace == %s\nAnswers == %s\nCalm == %s",
		value.Tuple(h.trace...), value.SetOf(h.answers...), value.Bool(h.calm)))
}

// replays checks a target in a folder of testdata, beside a module Recorded of some definitions.
// It reports whether the search got to the end of what they record.
func replays(t *testing.T, folder, target, definitions string) bool {
	t.Helper()
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS(filepath.Join("testdata", folder))))
	must(t, os.WriteFile(filepath.Join(dir, "Recorded.tla"), []byte("---- MODULE Recorded ----\nEXTENDS TLC\n"+definitions+"\n====\n"), 0o600))
	report := core.Check(t.Context(), core.CheckOptions{Workers: 1}, filepath.Join(dir, target))
	text := fmt.Sprint(report)
	finished := report.Verdict() == "invariant" && strings.Contains(text, "Unfinished")
	if !finished && report.Verdict() != "ok" && !strings.Contains(text, "no chosen model reaches") {
		t.Fatal(text)
	}
	return finished
}

// written reads a history of actions such as "1 write fifo 2 7": the node, what it did, the index and the value.
func written(t *testing.T, actions string) *history {
	h := &history{}
	for action := range strings.SplitSeq(actions, ", ") {
		var node, at int
		var verb, name string
		var n int64
		if action == "calm" {
			h.calm = true
		} else if _, err := fmt.Sscanf(action, "%d crash", &node); err == nil {
			h.crash(node)
		} else {
			_, err := fmt.Sscan(action, &node, &verb, &name, &at, &n)
			must(t, err)
			if name == "port" {
				h.add(node, verb+" "+name, at, echoEvent(verb == "read", n))
			} else {
				h.add(node, verb+" "+name, at, sample(name, n))
			}
		}
	}
	return h
}

// sample makes a value of the type that a resource holds. 0 gives the one that it starts with.
func sample(name string, n int64) value.Value {
	switch name {
	case "file":
		return value.String(strings.Repeat("x", int(n)))
	case "detector", "timer":
		return value.Bool(n > 0)
	case "durableMap":
		if n == 0 {
			return value.EmptySeq
		}
		return value.MapPut(value.EmptySeq, value.String(fmt.Sprint(n)), value.Int(n))
	}
	return value.Int(n)
}

// Each history is allowed with the first ending and not with the second, so no macro passes by allowing everything.
func TestTheMacrosRefuseWhatTheyShould(t *testing.T) {
	for name, c := range map[string][3]string{
		"a lossy link invents":            {"1 write lossy 2 1, 1 write lossy 2 2, 2 read lossy 2 2, 2 read lossy 2 1", "2 read lossy 2 1", "2 read lossy 2 3"},
		"a calm lossy link repeats":       {"calm, 1 write lossy 2 1, 1 write lossy 2 2, 2 read lossy 2 1", "2 read lossy 2 2", "2 read lossy 2 1"},
		"a FIFO link reorders":            {"1 write fifo 2 1, 1 write fifo 2 2, 1 write fifo 2 3, 2 read fifo 2 2", "2 read fifo 2 3", "2 read fifo 2 1"},
		"a FIFO link repeats":             {"1 write fifo 2 1, 1 write fifo 2 2, 2 read fifo 2 1", "2 read fifo 2 2", "2 read fifo 2 1"},
		"a FIFO link misdelivers":         {"1 write fifo 2 1", "2 read fifo 2 1", "3 read fifo 3 1"},
		"a reliable link loses":           {"1 write reliable 2 1, 1 write reliable 2 2, 1 crash, 2 crash", "2 read reliable 2 1", "2 read reliable 2 2"},
		"an inbox is overcounted":         {"1 write reliable 2 1", "2 read reliableLength 2 1", "2 read reliableLength 2 2"},
		"a counted message vanishes":      {"1 write counted 2 1, 1 write counted 2 2, 2 read countedLength 2 2", "2 crash, 2 read counted 2 2", "2 read counted 2 2"},
		"the living are accused":          {"2 crash", "1 read perfect 2 1", "1 read perfect 3 1"},
		"a node forgets its death":        {"2 crash", "1 read perfect 2 0", "2 read perfect 2 0"},
		"a calm timer fires":              {"calm, 1 write timer 1 1", "1 read timer 1 0", "1 read timer 1 1"},
		"a port loses an event":           {"1 write port 1 1, 1 write port 1 2", "1 read port 1 1", "1 read port 1 2"},
		"an event crosses Close":          {"1 write port 1 1, 1 read port 1 0, 1 write port 1 2", "1 read port 1 2", "1 read port 1 1"},
		"a durable map forgets":           {"1 write durableMap 0 1, 1 crash", "1 read durableMap 0 1", "1 read durableMap 0 0"},
		"a channel reorders":              {"1 write channel 0 1, 1 write channel 0 2", "1 read channel 0 1", "1 read channel 0 2"},
		"a channel outlives a crash":      {"1 write channel 0 1, 1 crash, 1 write channel 0 2", "1 read channel 0 2", "1 read channel 0 1"},
		"a calm detector suspects":        {"calm", "1 read detector 2 0", "1 read detector 2 1"},
		"a file forgets":                  {"1 write file 2 3, 1 crash", "1 read file 2 3", "1 read file 2 0"},
		"a durable variable forgets":      {"1 write durable 0 1, 1 crash", "1 read durable 0 1", "1 read durable 0 0"},
		"a shared variable remembers":     {"1 write shared 0 1, 1 crash", "1 read shared 0 0", "1 read shared 0 1"},
		"a lazy variable forgets unasked": {"1 write lazy 0 1", "1 crash, 1 read lazy 0 0", "1 read lazy 0 0"},
		"an install changes nothing":      {"1 write lazy 0 1, 1 begin snapshot 0 0, 1 read snapshot 0 9, 2 write snapshot 0 9", "2 read lazy 0 1", "2 read lazy 0 0"},
		"a handle means two things":       {"1 begin snapshot 0 0, 1 read snapshot 0 8, 1 write lazy 0 1, 1 begin snapshot 0 0", "1 read snapshot 0 9", "1 read snapshot 0 8"},
		"a save sees a later write":       {"1 begin snapshot 0 0, 1 write lazy 0 1, 1 read snapshot 0 9, 2 write snapshot 0 9", "2 read lazy 0 0", "2 read lazy 0 1"},
		"a save outlives a crash":         {"1 begin snapshot 0 0, 1 crash", "1 begin snapshot 0 0", "1 read snapshot 0 9"},
	} {
		if !written(t, c[0]+", "+c[1]).allowed(t) {
			t.Errorf("%s: %q is refused after %q", name, c[1], c[0])
		}
		if written(t, c[0]+", "+c[2]).allowed(t) {
			t.Errorf("%s: %q is allowed after %q", name, c[2], c[0])
		}
	}
}
