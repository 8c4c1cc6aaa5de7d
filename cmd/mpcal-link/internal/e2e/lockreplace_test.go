//go:build unix

package e2e

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/locking"
)

func TestReplacedNodeKnowsTheLocksFromASnapshot(t *testing.T) {
	t.Parallel()
	heavy(t)
	c := composePlan(t, launch.Plan{Composition: "etcdraft+lock", Nodes: 3, Fuse: true, Set: []string{"keeper-snapshot-bytes=2000"}})
	acquire := func(name string) (now locking.Standing) {
		t.Helper()
		eventually(t, func() (err error) {
			now, err = c.lockNodes()[0].Acquire(bounded(t), locking.Claim{Name: name, Locks: []string{"kept"}, TTL: time.Hour}, 0)
			return err
		})
		return now
	}
	blobs := func(node string) int {
		return len(blobsIn(filepath.Join(c.Plan.DataDir(), node, "etcdraft")))
	}
	holder := acquire("holder")
	clients := contend(c)
	clients.progress(c.allBut()...)
	eventually(t, func() error {
		if blobs("node2") == 0 || blobs("node3") == 0 {
			return errors.New("a node has no snapshot")
		}
		return nil
	})
	clients.verify(t)

	c.Stop()
	check(t, os.RemoveAll(filepath.Join(c.Plan.DataDir(), "node1")))
	cmd := exec.Command(binary(t), "compose", c.Plan.Composition, "--unchecked", "--port=0", "--fuse", "--data", c.Plan.DataDir(), "--replace=1")
	var err error
	c.Process, err = launch.Start(cmd, filepath.Join(c.Plan.Dir, "replace.log"))
	check(t, err)
	c.awaitAllNodes()
	c.started = c.PIDs()
	if blobs("node1") == 0 {
		t.Error("the replacement caught up without a snapshot")
	}
	if rival, again := acquire("rival"), acquire("holder"); rival.State != locking.Waiting || again.Token != holder.Token || again.State != locking.Held {
		t.Errorf("the holder had %+v and has %+v, and a rival has %+v", holder, again, rival)
	}
}
