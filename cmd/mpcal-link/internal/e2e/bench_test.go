//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/bench"
	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
)

func benchCommand(t *testing.T, args ...string) (cmd *exec.Cmd, temporary string) {
	t.Helper()
	return withScratch(t, append([]string{"bench"}, args...)...)
}

func wantEmpty(t *testing.T, dir string) {
	t.Helper()
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v (%v)", left, err)
	}
}

// runBench runs one short round, and returns the report that it both printed and saved.
func runBench(t *testing.T, args ...string) (report bench.Report) {
	t.Helper()
	heavy(t)
	out := filepath.Join(t.TempDir(), "results")
	cmd, temporary := benchCommand(t, append(args, "--json", "--out", out, "--rounds", "1")...)
	if exit := decodeOutput(t, cmd, &report); exit != 0 {
		t.Fatalf("the exit status is %d", exit)
	}
	wantEmpty(t, temporary)
	text, err := os.ReadFile(filepath.Join(out, "results.json"))
	check(t, err)
	var saved bench.Report
	if check(t, json.Unmarshal(text, &saved)); !reflect.DeepEqual(saved, report) {
		t.Errorf("it saved %+v and printed %+v", saved, report)
	}
	return report
}

func wantComparisons(t *testing.T, report bench.Report, count int, composition, peer string) {
	t.Helper()
	if len(report.Comparisons) != count {
		t.Fatalf("want %d comparisons in %+v", count, report)
	}
	for _, c := range report.Comparisons {
		if c.Composition.Name != composition || !strings.HasPrefix(c.Peer.Name, peer) || c.Composition.Errors > 0 ||
			c.Ratio <= 0 || runtime.GOOS == "linux" && (c.PSSRatio <= 0 || c.Peer.CPUPerOp <= 0) {
			t.Errorf("got %+v", c)
		}
	}
}

func TestBenchComparesWithEtcd(t *testing.T) {
	installed(t, "etcd")
	wantComparisons(t, runBench(t, "--workloads", "D,F", "--nodes", "1", "--clients", "4", "--duration", "400ms"), 2, "raft+kv", "etcd 3.")
}

func TestBenchComparesWithRedis(t *testing.T) {
	heavy(t)
	installed(t, "redis-server")
	report := runBench(t, "pb+kv", "--fuse", "--against", "redis", "--nodes", "2", "--clients", "4", "--duration", "400ms")
	wantComparisons(t, report, 1, "pb+kv --fuse", "Redis ")
	if peer := report.Comparisons[0].Peer; peer.Errors > 0 {
		t.Errorf("Redis failed: %s", peer.FirstError)
	}
}

func TestBenchTimesSets(t *testing.T) {
	heavy(t)
	report := runBench(t, "crdt+sets", "--fuse", "--workloads", "sets", "--nodes", "2")
	if len(report.Convergences) != 1 || report.Convergences[0].Ratio <= 0 {
		t.Errorf("got %+v", report)
	}
}

func TestBenchKillsALeaderAndAFollower(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("runs on Linux only")
	}
	report := runBench(t, "--fuse", "--against", "etcdraft+kv", "--workloads", "failover", "--nodes", "5", "--clients", "2", "--duration", "50ms")
	if len(report.Failovers) != 1 {
		t.Fatalf("got %+v", report)
	}
	for _, timeline := range []bench.Timeline{report.Failovers[0].Composition, report.Failovers[0].Peer} {
		if p := timeline.Phases; len(p) != 3 || p[1].Killed != "leader" || p[2].Killed != "follower" {
			t.Errorf("got %+v", timeline)
		}
	}
}

func TestBenchRefusesBadInput(t *testing.T) {
	broken := t.TempDir()
	check(t, os.Symlink(installed(t, "false"), filepath.Join(broken, "etcd")))
	for want, args := range map[string]string{
		"apt install redis-server":  "", // the suite, before it has started anything
		"--clients takes numbers":   "--clients 64,0",
		"--nodes takes numbers":     "--nodes 0",
		"--duration must be":        "--duration 0s",
		"--rounds must be":          "--rounds 0",
		`sets, not "E"`:             "--workloads A,E",
		`etcdraft+kv, not "consul"`: "--against consul",
		"leave out --fuse":          "--against fused --fuse",
		"needs --nodes 5":           "--workloads failover",
		"has no peer":               "crdt+sets --workloads sets --against redis",
		"use --workloads sets":      "crdt+sets --nodes 1",
		"which is for crdt+sets":    "--workloads sets --nodes 1",
		"--out: ":                   "--fuse --out " + os.DevNull,
		`"nosuch"`:                  "raft+nosuch",
		"cannot start etcd":         "--nodes 1",
	} {
		cmd, temporary := benchCommand(t, strings.Fields(args)...)
		cmd.Env = append(cmd.Env, "PATH="+broken)
		wantExit(t, cmd, 2, want)
		wantEmpty(t, temporary)
	}
}

func TestEndedBenchLeavesNoProcess(t *testing.T) {
	heavy(t)
	if runtime.GOOS != "linux" {
		t.Skip("needs /proc")
	}
	for signal, form := range map[syscall.Signal]struct {
		flag    string
		perNode int
	}{syscall.SIGINT: {"--fuse", 1}, syscall.SIGKILL: {"raft+kv", 3}} {
		t.Run(signal.String(), func(t *testing.T) {
			installed(t, "etcd")
			cmd, temporary := benchCommand(t, form.flag, "--rounds", "10000", "--duration", "100ms")
			process, err := launch.Start(cmd, filepath.Join(t.TempDir(), "log"))
			check(t, err)
			defer process.Kill()
			eventually(t, func() error {
				if log := process.Log(); !strings.Contains(log, "round 1 of") {
					return fmt.Errorf("no round has ended:\n%s", log)
				}
				return nil
			})
			family := descendants(t, process.PID())
			if want := 3 + 1 + 3*form.perNode; len(family) != want {
				t.Errorf("bench runs %d processes, want %d", len(family), want)
			}

			check(t, syscall.Kill(process.PID(), signal))
			awaitGone(t, append(family, process.PID()))
			if <-process.Exited(); signal == syscall.SIGINT {
				wantEmpty(t, temporary)
				if status := cmd.ProcessState.ExitCode(); status != 3 {
					t.Errorf("the exit status is %d, want 3", status)
				}
			}
		})
	}
}
