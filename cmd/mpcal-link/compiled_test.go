package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mpcal-link/mpcal-link/core"
)

// The module is built outside any Go module, as a user's first one is.
func TestCompiledCodePrintsWhatTheModelPrints(t *testing.T) {
	dir := tourWithDrawnExpressions(t, 400)
	var modelLog bytes.Buffer
	report := core.Check(t.Context(), core.CheckOptions{Workers: 1, Log: &modelLog}, dir)
	want := strings.Split(strings.TrimSpace(modelLog.String()), "\n")
	if want[len(want)-1] != lastPrint {
		t.Fatalf("the model did not get to its end:\n%s\n%s", report, &modelLog)
	}
	if said, err := exec.CommandContext(t.Context(), "mpcal-link", "build", dir).CombinedOutput(); err != nil {
		t.Fatalf("build: %v\n%s", err, said)
	}
	got := printedByPlugin(t, filepath.Join(dir, "tour.plugin"))
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Errorf("print %d:\nplugin: %s\nmodel:  %s", i+1, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Errorf("the plugin printed %d values, and the model %d", len(got), len(want))
	}
}

const lastPrint = `"end"`

// tourWithDrawnExpressions copies the tour, and adds random expressions both to a step and as definitions.
func tourWithDrawnExpressions(t *testing.T, count int) string {
	dir := filepath.Join(t.TempDir(), "my tour")
	if err := os.CopyFS(dir, os.DirFS("testdata/compiled")); err != nil {
		t.Fatal(err)
	}
	var definitions, prints strings.Builder
	draw := newExpressions(1)
	for n := range count {
		if e := draw.next(); n%2 == 0 {
			fmt.Fprintf(&prints, "print <<%d, %s>>;\n", n, e)
		} else {
			fmt.Fprintf(&definitions, "Drawn%d(i, truth, set, list) == %s\n", n, e)
			fmt.Fprintf(&prints, "print <<%d, Drawn%[1]d(i, truth, set, list)>>;\n", n)
		}
	}
	tour, err := os.ReadFile(filepath.Join(dir, "Tour.tla"))
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"Tour.tla":  strings.Replace(string(tour), `\* DRAWN`, prints.String(), 1),
		"Drawn.tla": "---- MODULE Drawn ----\n" + expressionPrelude + definitions.String() + "====\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func printedByPlugin(t *testing.T, plugin string) (printed []string) {
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	compose := exec.CommandContext(ctx, "mpcal-link", "compose", plugin, "--unchecked",
		"--nodes", "1", "--port", "0", "--data", t.TempDir(), "--set", "tour.Limit=3")
	compose.Cancel = func() error { return compose.Process.Signal(os.Interrupt) }
	logs, err := compose.StderrPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := compose.Start(); err != nil {
		t.Fatal(err)
	}
	defer compose.Wait() //nolint:errcheck // it is interrupted
	defer stop()
	lines := bufio.NewScanner(logs)
	for lines.Scan() {
		var line struct{ Level, Module, Message string }
		if err := json.Unmarshal(lines.Bytes(), &line); err != nil || line.Level == "error" {
			t.Fatalf("after %d prints: %s", len(printed), lines.Bytes())
		}
		if line.Module == "tour" {
			printed = append(printed, line.Message)
		}
		if line.Message == lastPrint {
			break
		}
	}
	return printed
}
