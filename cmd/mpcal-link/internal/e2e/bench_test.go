//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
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

func TestBenchComparesWithEtcd(t *testing.T) {
	heavy(t)
	installed(t, "etcd")
	cmd, temporary := benchCommand(t, "--json", "--clients", "2,16", "--rounds", "1", "--duration", "500ms")
	var progress strings.Builder
	cmd.Stderr = &progress
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v:\n%s", err, &progress)
	}
	var report bench.Report
	check(t, json.Unmarshal(output, &report))
	if len(report.Comparisons) != 2 {
		t.Fatalf("want two comparisons in %s", output)
	}
	for _, c := range report.Comparisons {
		if c.Composition.Name != "raft+kv" || c.Composition.Errors > 0 || !strings.HasPrefix(c.Peer.Name, "etcd 3.") || c.Ratio <= 0 {
			t.Errorf("got %+v", c)
		}
	}
	wantEmpty(t, temporary)
}

func TestBenchRefusesBadInput(t *testing.T) {
	for want, args := range map[string][]string{
		"--clients takes numbers": {"--clients", "64,0"},
		"--duration must be":      {"--duration", "0s"},
		"--rounds must be":        {"--rounds", "0"},
		`"nosuch"`:                {"--against", "fused", "raft+nosuch"},
	} {
		cmd, temporary := benchCommand(t, args...)
		output, _ := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(output), want) {
			t.Errorf("bench %v: %v, and output\n%s\nwant status 2 and %q", args, cmd.ProcessState, output, want)
		}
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
