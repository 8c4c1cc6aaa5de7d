//go:build unix

package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
)

var frequentSnapshots = []string{"store-snapshot-bytes=20000", "patience=200ms"}

// blobsIn lists the whole blobs in the modules' folders that match a pattern.
func blobsIn(modules string) []string {
	found, _ := filepath.Glob(filepath.Join(modules, "blobs", strings.Repeat("?", 64)))
	return found
}

// keptSnapshot returns the name of a blob that a node's provider holds, or "".
func (f *fleet) keptSnapshot(node int) string {
	found := blobsIn(filepath.Join(f.dataDir(node), "node*", f.provider))
	if len(found) == 0 {
		return ""
	}
	return filepath.Base(found[0])
}

func TestEveryProviderCatchesUpAStoppedNodeAndReplacesAWipedOne(t *testing.T) {
	for _, p := range providers {
		t.Run(p.name, func(t *testing.T) {
			t.Parallel()
			if p.name != "raft" {
				heavy(t)
			}
			f, last := newFleetOf(t, p.nodes, p.name, p.listeners...), p.nodes-1
			var all []int
			for node, m := range f.machines {
				all, m.flags = append(all, node), []string{"--set", frequentSnapshots[0], "--set", frequentSnapshots[1]}
			}
			f.start(all...)
			takeDown := func(node, witness int) {
				if f.kill(node); p.awaitsDeath {
					check(t, exec.Command(binary(t), "failover", strconv.Itoa(node+1), f.endpointsFlag(witness)).Run())
				}
			}
			var writes int64
			write := func(node int) {
				writes++
				put(t, f.client(node), numberedKey("key/", int(writes%50)), strings.Repeat("v", 2000))
			}
			wantAll := func(node int) {
				t.Helper()
				got := get(t, f.client(node), "key/", clientv3.WithPrefix())
				var versions int64
				for _, pair := range got.Kvs {
					versions += pair.Version
				}
				if versions != writes || got.Header.Revision != writes+1 {
					t.Fatalf("node %d has %d writes at revision %d, want %d", node+1, versions, got.Header.Revision, writes)
				}
			}
			write(last)
			takeDown(last, 0)
			eventually(t, func() error {
				write(0)
				for _, node := range all[:last] {
					if f.keptSnapshot(node) == "" || writes < 100 {
						return fmt.Errorf("node %d has not cut its log", node+1)
					}
				}
				return nil
			})
			if f.keptSnapshot(last) != "" {
				t.Fatal("the stopped node has a snapshot already")
			}
			f.start(last)
			wantAll(last)
			write(last)

			// Node 1 has given out ids and, as a rule, has led.
			takeDown(0, 1)
			write(1)
			check(t, os.RemoveAll(f.dataDir(0)))
			f.wantRefusedAsWiped(0)
			check(t, os.RemoveAll(f.dataDir(0)))
			f.machines[0].flags = append(f.machines[0].flags, "--replace=1")
			f.start(0)
			write(1)
			write(0)
			wantAll(0)

			f.awaitWhole(p, all)
			takeDown(1, 0) // now there is no quorum without the two that caught up
			write(0)
			wantAll(last)
		})
	}
}

func (f *fleet) wantRefusedAsWiped(node int) {
	f.t.Helper()
	cmd := exec.Command(binary(f.t), "compose", f.provider+"+kv", "--unchecked", "--cluster", f.file(), "--node", strconv.Itoa(node+1), "--data", f.dataDir(node))
	process, err := launch.Start(cmd, f.dataDir(node)+"-wiped.log")
	check(f.t, err)
	defer process.Stop()
	eventually(f.t, func() error {
		if log := process.Log(); !strings.Contains(log, "--replace") {
			return errors.New("no refusal names --replace:\n" + log)
		}
		return nil
	})
}

// awaitWhole waits until a provider that keeps a set of members has all the nodes in it again.
func (f *fleet) awaitWhole(p provider, nodes []int) {
	if p.awaitsDeath {
		f.awaitLine(nodes...)
	}
}
