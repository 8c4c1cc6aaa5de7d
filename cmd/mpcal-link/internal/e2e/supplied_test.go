//go:build unix

package e2e

import (
	"fmt"
	"strconv"
	"testing"
)

// tallied returns a number that tally reports on a node.
func (c *cluster) tallied(node int, name string) (int, error) {
	return strconv.Atoi(c.reported(node, "tally", name))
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
			if heard, err := c.tallied(node, "heard"); err != nil {
				return err
			} else if heard < goals[node] {
				return fmt.Errorf("node %d has heard %d of %d", node+1, heard, goals[node])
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
	c := composeFolders(t, 3, moduleRoot+"/examples/resend", moduleRoot+"/examples/tally")
	c.awaitNewNumbers()
	c.wantNoRestarts()

	// The other nodes go on sending, so datagrams are lost each time.
	for _, module := range []string{"resend", "tally"} {
		c.kill(c.plugin(1, module))
		c.awaitNewNumbers()
	}
	c.killAll()
	c.launch(c.Plan)
	c.awaitNewNumbers()
}
