//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
)

// A fleet is kv and a provider run from a cluster file, so that each node starts and stops by itself.
// Nodes are counted from 0.
type fleet struct {
	t        *testing.T
	provider string
	dir      string
	machines []*machine
}

type machine struct {
	etcd, http string
	peers      []string // of the provider's listeners
	file       string   // its cluster file
	flags      []string // more for compose
	compose    *launch.Process
	client     *clientv3.Client
}

func newFleet(t *testing.T, nodes int) *fleet {
	return newFleetOf(t, nodes, "raft", "network", "snapshots")
}

// newFleetOf writes the file and starts no node.
func newFleetOf(t *testing.T, nodes int, provider string, listeners ...string) *fleet {
	t.Helper()
	f := &fleet{t: t, provider: provider, dir: t.TempDir()}
	text := "name = \"orders\"\n"
	for node := range nodes {
		// Off 127.0.0.1, no outgoing connection takes a node's ports while it is down.
		addresses, err := launch.FreeAddresses(net.IPv4(127, 0, 0, byte(node+2)).String(), 2+len(listeners))
		if err != nil && runtime.GOOS != "linux" {
			t.Skipf("needs more loopback addresses: %v", err)
		}
		check(t, err)
		m := &machine{etcd: addresses[0], http: addresses[1], peers: addresses[2:], file: f.file()}
		f.machines = append(f.machines, m)
		text += fmt.Sprintf("\n[[node]]\nid = %d\netcd = %q\nhttp = %q\n", node+1, m.etcd, m.http)
		for i, listener := range listeners {
			text += fmt.Sprintf("%s-%s = %q\n", provider, listener, m.peers[i])
		}
	}
	check(t, os.WriteFile(f.file(), []byte(text), 0o600))
	t.Cleanup(func() {
		for _, m := range f.machines {
			if m.compose != nil {
				m.compose.Stop()
				wantCleanLog(t, m.compose)
			}
		}
	})
	return f
}

func (f *fleet) file() string { return filepath.Join(f.dir, "cluster.toml") }

func (f *fleet) dataDir(node int) string { return filepath.Join(f.dir, fmt.Sprint("data", node+1)) }

func (f *fleet) client(node int) *clientv3.Client { return f.machines[node].client }

// start returns once the nodes answer from their own copies, which takes no majority.
func (f *fleet) start(nodes ...int) {
	f.t.Helper()
	for _, node := range nodes {
		cmd := exec.Command(binary(f.t), "compose", f.provider+"+kv", "--unchecked", "--cluster", f.machines[node].file, "--node", strconv.Itoa(node+1), "--data", f.dataDir(node))
		cmd.Args = append(cmd.Args, f.machines[node].flags...)
		var err error
		f.machines[node].compose, err = launch.Start(cmd, f.dataDir(node)+".log")
		check(f.t, err)
	}
	for _, node := range nodes {
		m := f.machines[node]
		// A client that finds the port closed waits a second before it tries again.
		eventually(f.t, func() error {
			select {
			case <-m.compose.Exited():
				f.t.Fatalf("node %d has ended", node+1)
			default:
			}
			conn, err := net.Dial("tcp", m.etcd)
			if err == nil {
				conn.Close()
			}
			return err
		})
		m.client = dial(f.t, m.etcd)
		get(f.t, m.client, "any", clientv3.WithSerializable())
	}
}

func (f *fleet) endpointsFlag(nodes ...int) string {
	var endpoints []string
	for _, node := range nodes {
		endpoints = append(endpoints, f.machines[node].http)
	}
	return "--endpoints=" + strings.Join(endpoints, ",")
}

// status runs the command on the nodes' http addresses.
func (f *fleet) status(nodes ...int) (report []launch.Node, exit int) {
	f.t.Helper()
	cmd := exec.Command(binary(f.t), "status", "--json", f.endpointsFlag(nodes...))
	output, _ := cmd.Output()
	var status struct{ Nodes []launch.Node }
	check(f.t, json.Unmarshal(output, &status))
	return status.Nodes, cmd.ProcessState.ExitCode()
}

// pids returns the ids of a node's compose, host and plugins.
func (f *fleet) pids(node int) []int {
	f.t.Helper()
	report, _ := f.status(node)
	return append(report[0].PIDs(), f.machines[node].compose.PID())
}

func (f *fleet) kill(node int) {
	f.t.Helper()
	kill(f.t, f.pids(node))
	f.awaitExit(node)
}

func (f *fleet) awaitExit(node int) {
	<-f.machines[node].compose.Exited()
	f.client(node).Close()
}
