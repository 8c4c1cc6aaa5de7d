//go:build unix

package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/torture"
)

type tortureRun struct {
	torture.Report
	exit            int
	page, temporary string
}

func runTorture(t *testing.T, args ...string) (run tortureRun) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.html")
	cmd, temporary := withScratch(t, append([]string{"torture", "--json", "--report", path, "--timeout", patience.String()}, args...)...)
	run.exit = decodeOutput(t, cmd, &run.Report)
	page, err := os.ReadFile(path)
	check(t, err)
	run.page, run.temporary = string(page), temporary
	return run
}

// With this seed the leader is frozen, killed, muted and crashed.
func TestRaftPassesAShortTorture(t *testing.T) {
	t.Parallel()
	run := runTorture(t, "raft+kv", "--seed=1541", "--duration=10s", "--clients=6")
	if run.exit != 0 || run.Verdict != "ok" || run.Writes < 200 || run.Reads == 0 || len(run.Faults) < 2 {
		log, _ := os.ReadFile(filepath.Join(run.Folder, "cluster.log"))
		t.Fatalf("want a pass, got status %d and\n%s%s", run.exit, &run.Report, log)
	}
	if last := run.Faults[len(run.Faults)-1]; last.Kind != "blackout" || last.Silence < 0.9 {
		t.Errorf("the last fault is %+v, want a blackout that stops writes until the hosts start again", last)
	}
	if marks := strings.Count(run.page, `class="band"`); marks != len(run.Faults) || strings.Contains(run.page, "ZgotmplZ") {
		t.Errorf("the page marks %d of %d faults:\n%s", marks, len(run.Faults), run.page)
	}
	wantEmpty(t, run.temporary)
}

func TestTortureFindsPlantedFaults(t *testing.T) {
	t.Parallel()
	heavy(t)
	folder := filepath.Dir(buildPlugin(t, "sharer"))
	for _, fault := range []struct{ name, flag, verdict, says string }{
		{"hasty", "--nodes=3", "linearizability", `missed what was answered|no order explains`},
		{"forgetful", "--nodes=1", "linearizability", `missed what was answered|no order explains`},
		{"brittle", "--nodes=1", "crash", `panic: only once`},
		{"deaf", "--timeout=1s", "liveness", `no progress within 1s.*acknowledged 0 of`},
	} {
		t.Run(fault.name, func(t *testing.T) {
			t.Parallel()
			const markup = "<script>"
			shared := filepath.Join(t.TempDir(), markup)
			check(t, os.Mkdir(shared, 0o700))
			run := runTorture(t, folder+"+kv", "--duration=1ns", fault.flag, "--set", "fault="+fault.name, "--set", "folder="+shared)
			if run.exit != 1 || run.Verdict != fault.verdict || !regexp.MustCompile("(?s)"+fault.says).MatchString(run.Message) {
				t.Errorf("want %s and %q, got status %d and\n%s", fault.verdict, fault.says, run.exit, &run.Report)
			}
			if _, err := os.Stat(filepath.Join(run.Folder, "cluster.log")); err != nil {
				t.Errorf("the log was not kept: %v", err)
			}
			if strings.Contains(run.page, markup) || !strings.Contains(run.page, "&lt;script&gt;") {
				t.Error("the page does not show a setting as text")
			}
		})
	}
}

func TestInterruptedTortureDoesNotPassAndLeavesNothing(t *testing.T) {
	t.Parallel()
	heavy(t)
	cmd, temporary := withScratch(t, "torture", "raft+kv", "--fuse", "--seed=1541", "--clients=3", "--duration=1h", "--report=")
	process, err := launch.Start(cmd, filepath.Join(t.TempDir(), "log"))
	check(t, err)
	defer process.Kill()
	eventually(t, func() error {
		if log := process.Log(); !strings.Contains(log, "fault: freeze") {
			return errors.New("nothing is frozen:\n" + log)
		}
		return nil
	})
	family := descendants(t, process.PID())
	check(t, syscall.Kill(process.PID(), syscall.SIGINT))
	awaitGone(t, append(family, process.PID()))
	if <-process.Exited(); cmd.ProcessState.ExitCode() != 3 || !strings.Contains(process.Log(), "incomplete: it was interrupted") {
		t.Errorf("want status 3, got %v and:\n%s", cmd.ProcessState, process.Log())
	}
	wantEmpty(t, temporary)
}

func TestTortureRefusesBadInput(t *testing.T) {
	t.Parallel()
	for args, why := range map[string]string{
		"raft kv":                         "takes one composition",
		"paxos+kv":                        `unknown module "paxos"`,
		"raft+lock":                       "need a listener named etcd",
		"raft+kv --duration=0s":           "--duration must be positive",
		"raft+kv --timeout=-1s":           "--timeout must not be negative",
		"raft+kv --clients=1":             "--clients must be from 2",
		"raft+kv --nodes=0":               "--nodes must be from 1",
		"raft+kv --set nosuch=1":          "unknown setting nosuch",
		"raft+kv --report Raft.tla":       "must end in .html",
		"raft+kv --report absent/at.html": "--report: open absent/at.html",
	} {
		cmd, temporary := withScratch(t, slices.Insert(strings.Fields(args), 0, "torture")...)
		cmd.Dir = temporary
		wantExit(t, cmd, 2, why)
		wantEmpty(t, temporary)
	}
}
