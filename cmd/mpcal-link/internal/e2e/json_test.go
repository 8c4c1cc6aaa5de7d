//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestTheStockFrontEndOverTLSOnOneOfTwoNodes(t *testing.T) {
	heavy(t)
	t.Parallel()
	module := filepath.Join(t.TempDir(), "echo")
	check(t, os.CopyFS(module, os.DirFS("testdata/echo")))
	wantCommand(t, 0, "echo.plugin", []string{binary(t), "build", module})
	wantCommand(t, 2, "probe: this module does not accept",
		[]string{binary(t), "compose", module, "--unchecked", "--port=0", "--data", t.TempDir(), "--set", "Longest=0"})

	ca := newAuthority(t)
	c := composeIn(t, t.TempDir(), module, append(ca.issue("127.0.0.1").composeFlags("", ca), "--set", "Longest=3")...)
	plain := []string{binary(t), "call", "--data", c.Plan.DataDir(), "--listener", "echo"}
	call := slices.Concat(plain, ca.issue("").commandFlags(ca))
	const request = `{"key":"abc","tags":["é"]}`
	wantCommand(t, 2, "does not accept", call, []string{`{"key":"abcd","tags":[]}`})
	wantCommand(t, 0, request, call, []string{request})
	wantCommand(t, 1, "no process on this node reads requests", call, []string{"--node=1", request})
	wantCommand(t, 2, "has no node 3", call, []string{"--node=3", request})
	wantCommand(t, 2, "has no listener named json", call, []string{"--listener=json", request})
	wantCommand(t, 1, "--cacert", plain, []string{request})
}
