//go:build unix

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
)

func TestChainIsLinearizableAndDurable(t *testing.T) {
	t.Parallel()
	heavy(t)
	batcher := t.TempDir() // build writes into the module's folder
	check(t, os.CopyFS(batcher, os.DirFS(filepath.Join(moduleRoot, "examples", "batcher"))))
	if output, err := exec.Command(binary(t), "build", batcher).CombinedOutput(); err != nil {
		t.Fatalf("build: %v\n%s", err, output)
	}
	c := composePlan(t, launch.Plan{Composition: "raft+" + batcher + "+kv", Nodes: 3})

	acknowledged := &ledger{revisions: map[string]int64{}}
	stop := acknowledged.load(c, 0)
	c.killAll()
	stop()
	acknowledged.resumeAndVerify(t, c)

	// The batcher sees Close from above and from below, and its partners see it from the middle.
	wantLinearizable(t, c, func(c *cluster, h *history, leader int) {
		for i, name := range []string{"raft", "batcher", "kv"} {
			c.kill(c.plugin((leader+i)%3, name))
			h.progress(0, 1, 2)
		}
	})
}
