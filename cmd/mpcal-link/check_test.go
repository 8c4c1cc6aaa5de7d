package main

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestCheck(t *testing.T) { runScripts(t, "check") }

func TestContracts(t *testing.T) { runScripts(t, "contracts") }

func TestInterruptedCheckIsIncomplete(t *testing.T) {
	folder := t.TempDir()
	for name, text := range map[string]string{
		"Up.tla": "---- MODULE Up ----\nEXTENDS Naturals, TLC\nVARIABLE x\nInit == x = 0\nNext == x' = x + 1 /\\ (x = 100 => PrintT(x))\n====\n",
		"Up.cfg": "INIT Init NEXT Next",
	} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	var stdout bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "mpcal-link", "check", "Up.tla", "--json", "--timeout", "1m")
	cmd.Dir, cmd.Stdout = folder, &stdout
	stderr, err := cmd.StderrPipe()
	if err = cmp.Or(err, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	if line, err := bufio.NewReader(stderr).ReadString('\n'); line != "100\n" {
		t.Fatalf("the search printed %q: %v", line, err)
	}
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	_ = cmd.Wait()
	var got struct {
		Verdict, Remark string
		Distinct        int
	}
	err = json.Unmarshal(stdout.Bytes(), &got)
	if err != nil || cmd.ProcessState.ExitCode() != 3 || got.Verdict != "incomplete" || !strings.Contains(got.Remark, "interrupt") || got.Distinct < 100 {
		t.Fatalf("%s, %v: %s", cmd.ProcessState, err, &stdout)
	}
}
