//go:build unix

package e2e

import (
	"bytes"
	"errors"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// wantRefused expects one line that says why, and exit status 2.
func wantRefused(t *testing.T, why string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(bounded(t), binary(t), append([]string{"compose", "--unchecked"}, args...)...)
	cmd.Dir = t.TempDir()
	if output := wantExit(t, cmd, 2, why); bytes.Count(output, []byte("\n")) != 1 {
		t.Errorf("compose %v: want one line, got\n%s", args, output)
	}
	wantEmpty(t, cmd.Dir)
}

func TestComposeRefusesBadInputAndKeepsTheData(t *testing.T) {
	c := compose(t, 1)
	put(t, c.clients[0], "k", "kept")
	data := c.Plan.DataDir()
	_, taken, err := net.SplitHostPort(c.Nodes[0].Etcd)
	check(t, err)

	wantRefused(t, `unknown module "kvv": it is not a folder, a plugin or a built-in module (crdt, etcdraft, kv, `, "raft+kvv", "--port=0")
	wantRefused(t, "requires TotalOrder, and no other module provides it", "kv", "--port=0")
	wantRefused(t, "--nodes must be from 1 to 9, not 0", "raft+kv", "--port=0", "--nodes=0")
	wantRefused(t, "port "+taken+" is in use", "raft+kv", "--port", taken)
	wantRefused(t, "is in use by a running cluster", "raft+kv", "--port=0", "--nodes=1", "--data", data)
	wantValue(t, c.clients[0], "k", "kept")
	c.wantNoRestarts()
	c.Stop()

	wantRefused(t, "belongs to a cluster of size 1, not 3; pass --nodes 1", "raft+kv", "--port=0", "--data", data)
	identityPath := filepath.Join(data, "identity.json")
	identity, err := os.ReadFile(identityPath)
	check(t, err)
	check(t, os.WriteFile(identityPath, []byte(strings.Replace(string(identity), "raft+kv", "paxos+kv", 1)), 0o600))
	wantRefused(t, "belongs to the composition paxos+kv, not raft+kv", "raft+kv", "--port=0", "--nodes=1", "--data", data)
	check(t, os.WriteFile(identityPath, identity, 0o600))

	c.Plan.Composition = "kv+raft" // the same one
	c.resume()
	wantValue(t, c.clients[0], "k", "kept")
}

func TestNodeRefusesAnotherNodesFolderAndPorts(t *testing.T) {
	f := newFleet(t, 2)
	f.start(0)
	wantRefused(t, "is in use", "raft+kv", "--cluster", f.file(), "--node=1", "--data", f.dataDir(1))
	if _, err := os.Stat(f.dataDir(1)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a node that could not listen made its folder (%v)", err)
	}
	f.machines[0].compose.Stop()
	wantRefused(t, "belongs to node 1, not 2; pass --node 1", "raft+kv", "--cluster", f.file(), "--node=2", "--data", f.dataDir(0))
	wantRefused(t, `belongs to node 1 of the cluster "orders"`, "raft+kv", "--port=0", "--nodes=2", "--data", f.dataDir(0))
}
