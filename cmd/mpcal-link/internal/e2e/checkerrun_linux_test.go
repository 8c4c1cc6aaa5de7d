package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// usage is what one or more searches of the same model took.
type usage struct {
	states uint64
	times  []time.Duration
	peak   int64 // resident bytes, of the largest process
}

func (u *usage) add(t testing.TB, more usage) {
	t.Helper()
	if len(u.times) > 0 {
		wantSameStates(t, *u, more)
	}
	u.states, u.times, u.peak = more.states, append(u.times, more.times...), max(u.peak, more.peak)
}

func (u usage) seconds() float64 { return medianSeconds(u.times) }

func medianSeconds(times []time.Duration) float64 {
	sorted := slices.Sorted(slices.Values(times))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]).Seconds() / 2
}

func (u usage) rate() float64 { return float64(u.states) / u.seconds() }

func wantSameStates(t testing.TB, a, b usage) {
	t.Helper()
	if a.states != b.states {
		t.Fatalf("one search found %d distinct states, and another %d", a.states, b.states)
	}
}

// measure runs a checker to its end, whatever its exit status, and returns its standard output and error.
func measure(t testing.TB, cmd *exec.Cmd) (u usage, stdout, stderr []byte) {
	t.Helper()
	var output, diagnostics bytes.Buffer
	cmd.Stdout, cmd.Stderr = &output, &diagnostics
	began := time.Now()
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		check(t, err)
	}
	u.times = []time.Duration{time.Since(began)}
	u.peak = int64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) << 10 //nolint:unconvert // 32 bits on some machines
	return u, output.Bytes(), diagnostics.Bytes()
}

// checkedModel is a spec or a module, with a configuration under which it holds.
type checkedModel struct {
	name, target, config string
	flags                []string // for our checker alone
}

type checkReport struct {
	Verdict  string
	Distinct uint64
	Results  []checkReport
}

func (m checkedModel) check(t testing.TB, workers int) usage {
	t.Helper()
	args := append([]string{"check", m.target, "--config", m.config, "--workers", strconv.Itoa(workers), "--json", "--no-cache"}, m.flags...)
	cmd := exec.CommandContext(t.Context(), binary(t), args...)
	cmd.Env = append(cmd.Environ(), "XDG_CACHE_HOME="+t.TempDir())
	u, stdout, stderr := measure(t, cmd)
	var report checkReport
	err := json.Unmarshal(stdout, &report)
	if len(report.Results) > 0 {
		report = report.Results[0] // a module's next result is its coverage, which one model does not complete
	}
	if err != nil || report.Verdict != "ok" {
		t.Fatalf("%s did not pass (%v):\n%s%s", cmd, cmd.ProcessState, stdout, stderr)
	}
	u.states = report.Distinct
	return u
}

var tlcTotals = regexp.MustCompile(`(?m)^\d+ states generated, (\d+) distinct states found, 0 states left on queue`)

func (m checkedModel) runTLC(t testing.TB) usage {
	t.Helper()
	command := append(strings.Fields(*tlcCommand),
		"-workers", strconv.Itoa(benchWorkers), "-metadir", t.TempDir(), "-noGenerateSpecTE", "-config", m.config, filepath.Base(m.target))
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir = filepath.Dir(m.target)
	u, stdout, stderr := measure(t, cmd)
	totals := tlcTotals.FindSubmatch(stdout)
	if !cmd.ProcessState.Success() || totals == nil {
		t.Fatalf("%s did not pass (%v):\n%s%s", cmd, cmd.ProcessState, stdout, stderr)
	}
	var err error
	u.states, err = strconv.ParseUint(string(totals[1]), 10, 64)
	check(t, err)
	return u
}
