//go:build unix

package e2e

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

type liveReport struct {
	Verdict, Message, Folder string
	Faults                   map[string]int
	Events                   map[string]int `json:"provider_events"`
	exit                     int
}

// withScratch gives the command a temporary folder of its own, with a name short enough for sockets.
func withScratch(t *testing.T, args ...string) (cmd *exec.Cmd, temporary string) {
	t.Helper()
	temporary, err := os.MkdirTemp("", "e2e")
	check(t, err)
	t.Cleanup(func() { os.RemoveAll(temporary) })
	cmd = exec.CommandContext(t.Context(), binary(t), args...)
	cmd.Env = append(os.Environ(), "TMPDIR="+temporary)
	return cmd, temporary
}

// decodeOutput runs a command that prints JSON, and returns its exit status.
func decodeOutput(t *testing.T, cmd *exec.Cmd, report any) (exit int) {
	t.Helper()
	var log bytes.Buffer
	cmd.Stderr = &log
	output, _ := cmd.Output()
	if err := json.Unmarshal(output, report); err != nil {
		t.Fatalf("%v, after %v and:\n%s%s", err, cmd.ProcessState, output, &log)
	}
	return cmd.ProcessState.ExitCode()
}

// With this seed a node restarts soon after a blackout, while the news of its death may still be on its way.
func checkLive(t *testing.T, args ...string) (report liveReport) {
	t.Helper()
	cmd, _ := withScratch(t, append([]string{"check", "--live", "--json", "--seed=7"}, args...)...)
	report.exit = decodeOutput(t, cmd, &report)
	return report
}

func (r liveReport) wantOK(t *testing.T) {
	t.Helper()
	if r.exit != 0 || r.Verdict != "ok" || r.Events["Accept"] == 0 || len(r.Faults) < 5 || r.Folder != "" {
		t.Errorf("want a pass with Accepts and most kinds of fault, got %+v", r)
	}
}

func TestEveryProviderKeepsItsContractLive(t *testing.T) {
	names := []string{"crdt"}
	for _, p := range providers {
		names = append(names, p.name)
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if name != "etcdraft" { // which no model covers
				heavy(t)
			}
			checkLive(t, name, "--faults=8", "--timeout", patience.String()).wantOK(t)
		})
	}
}

func TestLiveCheckFindsWhatNoMonitorSees(t *testing.T) {
	t.Parallel()
	heavy(t)
	plugin := buildPlugin(t, "sharer")
	try := func(t *testing.T, args ...string) liveReport {
		t.Parallel()
		return checkLive(t, append([]string{plugin, "--faults=8", "--set", "folder=" + t.TempDir()}, args...)...)
	}
	t.Run("sound", func(t *testing.T) { try(t).wantOK(t) })
	for _, fault := range []struct{ name, flags, verdict, says string }{
		{"apart", "--nodes=3", "contract", `cmd = decided\[index\]|barrier \\in`},
		{"hasty", "--nodes=3", "contract", `barrier \\in 0\.\.stream\[n\]\.cursor`},
		// It shows only if the consumer happens to resume from an earlier index. The run ends once it does.
		{"forgetful", "--nodes=1 --faults=40", "contract", `cmd = decided\[index\]|barrier \\in`},
		{"deaf", "--timeout=2s", "liveness", `no progress within 2s.*TotalOrder\.tla:\d+:\d+: .*IsDecided`},
	} {
		t.Run(fault.name, func(t *testing.T) {
			report := try(t, append(strings.Fields(fault.flags), "--set", "fault="+fault.name)...)
			if report.exit != 1 || report.Verdict != fault.verdict || !regexp.MustCompile("(?s)"+fault.says).MatchString(report.Message) {
				t.Errorf("want %s and %q, got %+v", fault.verdict, fault.says, report)
			}
			if events, err := os.ReadFile(filepath.Join(report.Folder, "events.log")); !bytes.Contains(events, []byte("Propose")) {
				t.Errorf("the events were not kept: %v", err)
			}
		})
	}
}

func TestLiveCheckRefusesBadInput(t *testing.T) {
	t.Parallel()
	for args, why := range map[string]string{
		"--live kv":                        "provide",
		"--live raft pb":                   "takes one provider",
		"--live paxos":                     `unknown module "paxos"`,
		"--live raft --faults=-1":          "--faults must be from 0",
		"--live raft --nodes=0":            "--nodes must be from 1",
		"--live raft --model=deep":         "does not go with --live",
		"--live etcdraft --set tick=brisk": "tick must be a duration",
		"raft --faults=3":                  "--faults is for --live",
	} {
		wantExit(t, exec.CommandContext(bounded(t), binary(t), strings.Fields("check "+args)...), 2, why)
	}
}
