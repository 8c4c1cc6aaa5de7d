//go:build unix

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
)

// composeFolders builds copies of some modules, as a user would their own, and runs them linked.
func composeFolders(t *testing.T, nodes int, folders ...string) *cluster {
	t.Helper()
	var copies []string
	for _, folder := range folders {
		dir := filepath.Join(t.TempDir(), filepath.Base(folder))
		check(t, os.CopyFS(dir, os.DirFS(folder)))
		if output, err := exec.Command(binary(t), "build", dir).CombinedOutput(); err != nil {
			t.Fatalf("build %s: %v\n%s", folder, err, output)
		}
		copies = append(copies, dir)
	}
	c := &cluster{t: t}
	c.launch(launch.Plan{Binary: binary(t), Composition: strings.Join(copies, "+"), Nodes: nodes, Dir: t.TempDir()})
	t.Cleanup(c.finish)
	return c
}

// reported returns a variable of a module as of the last Refresh, or "".
func (c *cluster) reported(node int, module, variable string) string {
	for _, m := range c.Nodes[node].Modules {
		if m.Name == module {
			return m.Report[variable]
		}
	}
	return ""
}

func TestAUsersModuleRunsOnSnapshotsFilesDetectorsAndItsOwnGo(t *testing.T) {
	heavy(t)
	c := composeFolders(t, 2, "testdata/swap")
	awaitReport := func(node int, variable, want string) {
		t.Helper()
		eventually(t, func() error {
			if err := c.Refresh(t.Context()); err != nil {
				return err
			}
			if got := c.reported(node, "swap", variable); got != want {
				return fmt.Errorf("node %d has %s = %s, want %s", node+1, variable, got, want)
			}
			return nil
		})
	}
	awaitFile := func(node int, name, want string) {
		t.Helper()
		eventually(t, func() error {
			got, err := os.ReadFile(filepath.Join(c.Plan.DataDir(), fmt.Sprint("node", node+1), "swap", name))
			if err == nil && string(got) != want {
				return fmt.Errorf("%s on node %d holds %q, want %q", name, node+1, got, want)
			}
			return err
		})
	}
	for node, want := range []string{"20", "10"} {
		awaitFile(node, "files/trader-receipt/got", want)
		awaitFile(node, "own/trader-printer/page", want)
	}
	awaitReport(0, "outlived", "0")

	// Refresh needs every node to serve, so suspicion shows in a file.
	second := c.plugin(1, "swap")
	thaw := c.freeze(second)
	awaitFile(0, "files/trader-receipt/doubts", "TRUE")
	c.kill(second)
	thaw()
	awaitFile(0, "files/trader-receipt/doubts", "FALSE")
	awaitReport(0, "outlived", "1")
	awaitReport(1, "data", "10")
}
