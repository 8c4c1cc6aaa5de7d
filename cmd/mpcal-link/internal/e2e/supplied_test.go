//go:build unix

package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
)

// builtExample builds a copy of an example, as a user would their own module, and returns its folder.
func builtExample(t *testing.T, name string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), name)
	check(t, os.CopyFS(dir, os.DirFS(filepath.Join(moduleRoot, "examples", name))))
	if output, err := exec.Command(binary(t), "build", dir).CombinedOutput(); err != nil {
		t.Fatalf("build %s: %v\n%s", name, err, output)
	}
	return dir
}

// tallied returns a number that tally reports on a node.
func (c *cluster) tallied(node int, name string) (int, error) {
	for _, module := range c.Nodes[node].Modules {
		if module.Name == "tally" {
			return strconv.Atoi(module.Report[name])
		}
	}
	return 0, fmt.Errorf("node %d does not run tally", node+1)
}

// awaitNewNumbers waits until each node hears numbers that have not been said yet, and fails if any came out of turn.
func (c *cluster) awaitNewNumbers() {
	c.t.Helper()
	const more = 10
	goals := map[int]int{}
	eventually(c.t, func() error {
		if err := c.Refresh(c.t.Context()); err != nil {
			return err
		}
		for node := range c.Nodes {
			said, err := c.tallied((node+len(c.Nodes)-1)%len(c.Nodes), "said")
			if err != nil {
				return err
			}
			if goals[node] == 0 {
				goals[node] = said + more
			}
			if heard, err := c.tallied(node, "heard"); err != nil || heard < goals[node] {
				return fmt.Errorf("node %d has heard %d of %d (%v)", node+1, heard, goals[node], err)
			}
		}
		return nil
	})
	for node := range c.Nodes {
		if strays, err := c.tallied(node, "strays"); err != nil || strays != 0 {
			c.t.Fatalf("node %d heard %d numbers out of turn (%v)", node+1, strays, err)
		}
	}
}

func TestAModuleCarriesAnothersReliableLinkThroughKills(t *testing.T) {
	heavy(t)
	plan := launch.Plan{Binary: binary(t), Composition: builtExample(t, "resend") + "+" + builtExample(t, "tally"), Nodes: 3, Dir: t.TempDir()}
	c := &cluster{t: t}
	start := func() {
		started, err := launch.Compose(context.Background(), plan)
		check(t, err)
		c.Cluster = started
	}
	start()
	t.Cleanup(c.finish)
	c.awaitNewNumbers()
	c.wantNoRestarts()

	// The other nodes go on sending, so datagrams are lost each time.
	for _, module := range []string{"resend", "tally"} {
		c.kill(c.plugin(1, module))
		c.awaitNewNumbers()
	}
	c.killAll()
	start()
	c.awaitNewNumbers()
}
