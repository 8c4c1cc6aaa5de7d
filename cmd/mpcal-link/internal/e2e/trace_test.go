//go:build unix

package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
)

func traceCheck(t *testing.T, args ...string) (output string, status int) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), binary(t), append([]string{"trace", "check"}, args...)...)
	printed, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return string(printed), cmd.ProcessState.ExitCode()
}

func wantTrace(t *testing.T, dir string, wantStatus int, pattern string) {
	t.Helper()
	output, status := traceCheck(t, dir)
	if status != wantStatus || !regexp.MustCompile("(?s)"+pattern).MatchString(output) {
		t.Fatalf("want status %d and %q, got %d and:\n%s", wantStatus, pattern, status, output)
	}
	t.Log(output)
}

func TestRecordOfARunWithCrashesFits(t *testing.T) {
	steps := filepath.Join(t.TempDir(), "steps")
	c := composePlan(t, launch.Plan{Composition: "raft+kv", Nodes: 3, Record: steps})
	acknowledged := &ledger{revisions: map[string]int64{}}
	stop := acknowledged.load(c, 0)
	leader := c.leader()
	c.kill(c.plugin(leader, "raft"), c.plugin((leader+1)%3, "kv"))
	c.awaitAllNodes()
	stop()
	stop = acknowledged.load(c, 1)
	c.killAll()
	stop()

	c.Plan.Fuse = true
	c.resume()
	acknowledged.verify(t, c.clients[0])
	wantTrace(t, steps, 0, "ok: every recorded step fits") // while it runs
	c.harmed = true
	c.Stop()

	output, _ := traceCheck(t, "--json", steps)
	var report struct {
		Verdict string
		Modules []struct {
			Starts, Steps int
			Ports         []struct{ Events int }
		}
	}
	check(t, json.Unmarshal([]byte(output), &report))
	if report.Verdict != "ok" || len(report.Modules) != 2 {
		t.Fatal(output)
	}
	for _, m := range report.Modules {
		if m.Starts < 7 || m.Steps < 100 || m.Ports[0].Events < 100 {
			t.Errorf("too little was checked: %s", output)
		}
	}
}

// Between them these have procedures, several processes on a node, a module behind a link, and most stock resources.
func TestRecordsOfOtherModulesFit(t *testing.T) {
	heavy(t)
	for variable, folders := range map[[2]string][]string{
		{"tally", "heard"}:  {"examples/resend", "examples/tally"},
		{"courier", "last"}: {"core/internal/explore/testdata/courier"},
	} {
		t.Run(variable[0], func(t *testing.T) {
			for i := range folders {
				folders[i] = filepath.Join(moduleRoot, folders[i])
			}
			c := composeFolders(t, 2, folders...)
			c.Stop()
			plan := c.Plan
			plan.Dir, plan.Record = t.TempDir(), t.TempDir()
			c.launch(plan)
			await := func(more int) {
				goal := 0
				eventually(t, func() error {
					if err := c.Refresh(t.Context()); err != nil {
						return err
					}
					count, err := strconv.Atoi(c.reported(0, variable[0], variable[1]))
					if err == nil && goal == 0 {
						goal = count + more
					}
					if err != nil || count < goal {
						return errors.Join(err, fmt.Errorf("%s is %d, not yet %d", variable[1], count, goal))
					}
					return nil
				})
			}
			await(20)
			c.kill(c.Nodes[1].Modules[0].PID)
			await(40)
			c.killAll()
			c.launch(plan)
			await(40)
			wantTrace(t, plan.Record, 0, `starts \d+, steps \d{3,}, messages \d{3,}`)
		})
	}
}

func TestTraceCheckNeedsARecord(t *testing.T) {
	wantTrace(t, t.TempDir(), 2, "is not a record: expected the folder that was given to compose --record")
}

// faultyRaft builds a plugin from raft's Go with one edit. It still carries the true spec.
func faultyRaft(t *testing.T, was, is string) string {
	t.Helper()
	original, err := filepath.Abs(filepath.Join(moduleRoot, "modules/raftproto/module.gen.go"))
	check(t, err)
	code, err := os.ReadFile(original)
	check(t, err)
	if count := strings.Count(string(code), was); count != 1 {
		t.Fatalf("raft's Go has %q %d times, not once", was, count)
	}
	dir := t.TempDir()
	write := func(name, text string) string {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
		return filepath.Join(dir, name)
	}
	main := write("main.go", `package main
import ("github.com/mpcal-link/mpcal-link/core"; "github.com/mpcal-link/mpcal-link/modules/raftproto")
func main() { core.Serve(raftproto.Module) }`)
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": {original: write("faulty.go", strings.Replace(string(code), was, is, 1))}})
	check(t, err)
	plugin := filepath.Join(dir, "raft")
	cmd := exec.Command("go", "build", "-ldflags=-s -w", "-overlay", write("overlay.json", string(overlay)), "-o", plugin, main)
	cmd.Dir = moduleRoot
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, output)
	}
	return plugin
}

// Package explore finds the same fault with no cluster.
func TestRecordShowsAFaultInGeneratedGoThatClientsDoNotSee(t *testing.T) {
	heavy(t)
	steps := filepath.Join(t.TempDir(), "steps")
	c := composePlan(t, launch.Plan{Composition: faultyRaft(t, "1)))\n\t\tp.votedFor.Set(s, p.self)", "1)))") + "+kv", Nodes: 3, Record: steps})
	put(t, c.clients[0], "k", "v")
	wantValue(t, c.clients[1], "k", "v")
	wantTrace(t, steps, 1, `Raft.tla:\d+:1: step \d+ of raft on node \d does not fit.*at label serve.*the code gives votedFor 0, and the spec \d`)
}
