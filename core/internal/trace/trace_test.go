package trace

import (
	"archive/zip"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/mpcal-link/mpcal-link/core/internal/record"
)

const (
	fits = "ok: every recorded step fits"
	// Both nodes have open streams, and the provider on node 1 knows of the commands 1 and 2. That is 3 steps of p1, and 1 of p2.
	proposed = `c1 write port 1 Resume:0; p1 read port 0 Resume:0; c2 write port 2 Resume:0; p2 read port 0 Resume:0;
		c1 write port 1 Propose:1; p1 read port 0 Propose:1; c1 write port 1 Propose:2; p1 read port 0 Propose:2;`
)

func TestRecords(t *testing.T) {
	for name, test := range map[string]struct{ lines, want string }{
		"a step of the spec":          {"p1 set last 1; p1 set kept 1", fits},
		"a wrong local":               {"p1 set last 1; p1 set last 3", `step 2 of p on node 1 .*the code gives last 3, and the spec [12]`},
		"a wrong variable":            {"p2 set kept 2", `step 1 of p on node 2 .*the code gives kept 2, and the spec [01]`},
		"a wrong message":             {"p1 write fifo 2 9", `the code gives fifo\[2\] 9, and the spec [123]`},
		"a wrong start":               {"p1 start 2 last=4", `start 2 of p on node 1 .*starts last as 4, and the spec allows only \{0\}`},
		"a failure":                   {"p1 set last 1; p1 fail", `step 2 of p on node 1 .*the module failed: assertion failed`},
		"the earlier of two faults":   {"p1 set last 5 @9; c2 set last 5 @8", `step 1 of c on node 2`},
		"an invention before a fault": {"p2 read fifo 1 1; p1 set last 5; p1 set last 1", `step 1 of p on node 2 .*had not sent`},
		"a fault behind a slow clock": {"p2 read fifo 1 1; p1 set last 5; p1 write fifo 2 1", `step 1 of p on node 1`},

		"a clock that is behind":     {"p1 write fifo 2 1 @90; p2 read fifo 1 1 @10", fits},
		"a read before its write":    {"p1 read fifo 2 1; p1 write fifo 2 1; p2 read fifo 1 1; p2 write fifo 1 1", `step 1 of p on node 1 .*had not sent`},
		"loss on a FIFO link":        {"p1 write fifo 2 1; p1 write fifo 2 2; p2 read fifo 1 2", fits},
		"disorder on a FIFO link":    {"p1 write fifo 2 1; p1 write fifo 2 2; p2 read fifo 1 2; p2 read fifo 1 1", `step 2 of p on node 2 .*not in that order`},
		"a repeat on a FIFO link":    {"p1 write fifo 2 1; p2 read fifo 1 1; p2 read fifo 1 1", `step 2 of p on node 2`},
		"a message that never left":  {"p1? write fifo 2 1; p2 read fifo 1 1", `step 1 of p on node 2`},
		"a lossy link":               {"p1 write lossy 2 1; p1 write lossy 2 2; p2 read lossy 1 2; p2 read lossy 1 1; p2 read lossy 1 2", fits},
		"invention on a lossy link":  {"p1 write lossy 2 1; p2 read lossy 1 3", `node 1 had not sent`},
		"loss on a reliable link":    {"p1 write sure 2 1; p1 write sure 2 2; p2 read sure 1 2", `not the next message that node 1 sent`},
		"a read that a crash undoes": {"p1 write sure 2 1; p2? read sure 1 1; p2 commit; p2 start 2; p2 read sure 1 1", fits},
		"a read that it does not":    {"p1 write sure 2 1; p2? read sure 1 1; p2 commit; p2 start 2 taken=1; p2 read sure 1 1", `step 2 of p on node 2`},
		"a send that was only saved": {"p1? write sure 2 1; p1 commit; p1 start 2 sent=1; p2 read sure 1 1", fits},
		"a channel":                  {"p1 write queue 1 1; p1 write queue 1 2; p1 read queue 0 1; p1 read queue 0 1", `step 4 .*not the next value`},
		"a channel across a crash":   {"p1 write queue 1 1; p1 start 2; p1 read queue 0 1", `not the next value`},
		"a file":                     {`p1 write file 1 "a"; p1 read file 0 "a"; p1 read file 0 "b"`, `step 3 .*that file holds "a"`},

		"a commit that was finished": {"p1? set kept 1; p1 commit; p1 start 2 kept=1; p1 set kept 2", fits},
		"a commit that was not":      {"p1? set kept 1; p1 commit; p1 start 2; p1 set kept 1", fits},
		"a commit that is lost":      {"p1? set kept 1; p1 commit; p1 set last 1; p1 start 2", `start 2 of p .*last commit saved of node-kept, which is 1`},
		"output before its commit":   {"p1 set kept 1; p1 start 2", `node-kept as 0, but outputs had left when that was 1`},
		"a lazy write that is lost":  {"p1 set lazy 1; p1 commit; p1 set lazy 2; p1 start 2 lazy=1; p1 set lazy 2", fits},

		"agreement": {proposed + "p1 write port 1 Accept:1:2; p2 write port 2 Accept:1:2; c2 read port 0 Accept:1:2", fits},
		"disagreement, which no one node can see": {proposed + "p1 write port 1 Accept:1:1; p2 write port 2 Accept:1:2",
			"step 2 of p on node 2 .*TotalOrder.tla:\\d+:\\d+: it breaks the clause `cmd = decided\\[index\\]` of Accept"},
		"a stale barrier": {proposed + "p1 write port 1 Accept:1:1; c2 write port 2 Barrier; p2 read port 0 Barrier; p2 write port 2 Reached",
			`step 3 of p on node 2 .*of Reached`},
		"a decision that a crash undoes": {proposed + "p1? write port 1 Accept:1:1; p1 start 2; p2 write port 2 Accept:1:2", fits},
		"a consumer's breach":            {"c1 write port 1 Resume:2", `step 1 of c on node 1 .*of Resume`},
		"an event that changes on the way": {proposed + "p1 write port 1 Accept:1:1; c1 read port 0 Accept:1:2",
			`step 4 of c on node 1 .*the next event that its partner sent is`},
		"a new stream": {proposed + `c1 write port 1 Barrier; c1 start 2; p1 close 2; p1 read port 0 Close;
			c1 write port 1 Resume:0; p1 read port 0 Resume:0`, fits},
		"an event that crosses a Close": {proposed + "c1 write port 1 Barrier; c1 start 2; p1 close 2; p1 read port 0 Close; p1 read port 0 Barrier",
			`step 5 of p on node 1 .*had not sent on that stream`},
		"a Close from nowhere": {"p1 read port 0 Close", "which the host had not sent"},
	} {
		t.Run(name, func(t *testing.T) {
			report, err := Check(t.Context(), recorded(t, test.lines))
			must(t, err)
			if !regexp.MustCompile("(?s)" + test.want).MatchString(report.String()) {
				t.Errorf("want %q, got:\n%s", test.want, report)
			}
		})
	}
}

func TestRecordsThatCannotBeChecked(t *testing.T) {
	const log = "node2/p/" + record.FileName
	replace := func(was, is string) func(string) string {
		return func(text string) string { return strings.Replace(text, was, is, 1) }
	}
	for name, test := range map[string]struct {
		file   string
		change func(string) string // or nil, to remove it
		want   string
	}{
		"a missing node":    {"node2", nil, "node.json is missing; copy the record of every node"},
		"a missing log":     {log, nil, "no such file"},
		"a missing spec":    {"node1/p/spec", nil, "the record has no spec of p"},
		"an edited spec":    {"node1/p/spec/Free.tla", replace("last + 1", "last + 2"), "the copy was edited"},
		"a cut log":         {log, func(text string) string { return text[:len(text)-3] }, "has been cut"},
		"a damaged log":     {log, replace("last", "lest"), "the wrong checksum"},
		"another file":      {log, strings.ToUpper, "is not a log of steps"},
		"another cluster":   {"node2/node.json", replace(`"7"`, `"8"`), "is of another cluster than node 1"},
		"another node":      {"node2/node.json", replace(`"node":2`, `"node":1`), "lies in the folder of node 2"},
		"a later format":    {"node1/node.json", replace(`"format":1`, `"format":2`), "this version reads format 1"},
		"a later log":       {log, replace("mpsteps1", "mpsteps2"), "log of steps of format 2"},
		"damaged node.json": {"node1/node.json", replace("{", ""), "node.json is damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := recorded(t, "p2 set last 1")
			if path := filepath.Join(dir, test.file); test.change == nil {
				must(t, os.RemoveAll(path))
			} else {
				text, err := os.ReadFile(path)
				must(t, err)
				must(t, os.WriteFile(path, []byte(test.change(string(text))), 0o600))
			}
			wantError(t, dir, test.want)
		})
	}
	wantError(t, recorded(t, "p1 commit"), "holds no step")
}

// The first version recorded this of raft+kv, and every later one must read it.
func TestARecordOfTheFirstFormatIsChecked(t *testing.T) {
	sample, err := zip.OpenReader("testdata/formats/format1.zip")
	must(t, err)
	defer sample.Close()
	dir := t.TempDir()
	must(t, os.CopyFS(dir, sample))
	report, err := Check(t.Context(), dir)
	if must(t, err); !strings.Contains(report.String(), fits) {
		t.Errorf("got:\n%s", report)
	}
}

func wantError(t *testing.T, dir, want string) {
	t.Helper()
	if _, err := Check(t.Context(), dir); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}
