//go:build unix

package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
)

// wantCleanLog passes over lines that tell of a failure which the test has provoked.
func wantCleanLog(t testing.TB, compose *launch.Process, provoked ...string) {
	t.Helper()
	log := compose.Log()
	for line := range strings.Lines(log) {
		if launch.CrashSign.MatchString(line) && !slices.ContainsFunc(provoked, func(text string) bool { return strings.Contains(line, text) }) {
			t.Errorf("the log holds %q", line)
		}
	}
	if t.Failed() {
		t.Logf("log of compose:\n%s", log)
	}
}

// wantExit runs a command, and returns its output.
func wantExit(t *testing.T, cmd *exec.Cmd, status int, text string) []byte {
	t.Helper()
	output, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status || !bytes.Contains(output, []byte(text)) {
		t.Errorf("%v: %v, and output\n%s\nwant status %d and %q", cmd.Args, cmd.ProcessState, output, status, text)
	}
	return output
}

func signal(t testing.TB, signal syscall.Signal, pids []int) {
	t.Helper()
	for _, pid := range pids {
		// A plugin may have followed its host already.
		if err := syscall.Kill(pid, signal); !errors.Is(err, syscall.ESRCH) {
			check(t, err)
		}
	}
	if signal == syscall.SIGSTOP {
		awaitStopped(t, pids)
	}
}

// awaitStopped follows SIGSTOP, which one thread receives. Until that one is scheduled, the others run on.
func awaitStopped(t testing.TB, pids []int) {
	t.Helper()
	eventually(t, func() error {
		for _, pid := range pids {
			threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/stat", pid))
			for _, thread := range threads {
				if stat, err := os.ReadFile(thread); err == nil && !bytes.Contains(stat, []byte(") T ")) && !bytes.Contains(stat, []byte(") Z ")) {
					return fmt.Errorf("not stopped: %s", stat)
				}
			}
		}
		return nil
	})
}

// kill stops all the processes first, so that none sees another die and tidies up.
func kill(t testing.TB, pids []int) {
	t.Helper()
	signal(t, syscall.SIGSTOP, pids)
	signal(t, syscall.SIGKILL, pids)
	awaitGone(t, pids)
}

func awaitGone(t testing.TB, pids []int) {
	t.Helper()
	eventually(t, func() error {
		for _, pid := range pids {
			// In a container nothing may be reaping orphans.
			if state, _ := processState(pid); syscall.Kill(pid, 0) == nil && state != "Z" {
				return fmt.Errorf("process %d still runs", pid)
			}
		}
		return nil
	})
}

// processState knows nothing where there is no /proc.
func processState(pid int) (state string, parent int) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if len(fields) < 2 {
		return "", 0
	}
	parent, _ = strconv.Atoi(fields[1])
	return fields[0], parent
}

func descendants(t *testing.T, root int) []int {
	t.Helper()
	entries, err := os.ReadDir("/proc")
	check(t, err)
	children := map[int][]int{}
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			_, parent := processState(pid)
			children[parent] = append(children[parent], pid)
		}
	}
	family := slices.Clone(children[root])
	for i := 0; i < len(family); i++ {
		family = append(family, children[family[i]]...)
	}
	return family
}
