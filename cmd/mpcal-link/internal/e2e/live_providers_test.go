package e2e

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Eight faults are one of each kind. With this seed a node restarts soon after a blackout,
// while the news of its death may still be on its way.
func TestEveryProviderKeepsItsContractUnderLiveFaults(t *testing.T) {
	for _, p := range providers {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			heavy(t)
			cmd := exec.Command(binary(t), "check", "--live", p.name, "--faults=8", "--seed=7")
			cmd.Env = append(os.Environ(), "TMPDIR="+t.TempDir())
			report, err := cmd.CombinedOutput()
			if err != nil || !strings.Contains(string(report), "ok: this run kept the contract") {
				t.Fatalf("check --live ended with %v:\n%s", err, report)
			}
		})
	}
}
