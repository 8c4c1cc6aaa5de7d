package link_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

func TestDeadOrFrozenPluginIsReplacedAtTheSameAddress(t *testing.T) {
	for fault, why := range map[syscall.Signal]string{
		syscall.SIGKILL: "signal: killed", syscall.SIGTERM: "it stopped by itself", syscall.SIGSTOP: "answered none of 3 pings",
	} {
		t.Run(fault.String(), func(t *testing.T) {
			t.Parallel()
			c := compose(t, t.TempDir(), "up+down")
			before := c.status().Nodes[0]
			tell(before.Up, "/report?role=leader")
			awaitAnswer(t, before.Down, "/reports", "map[up:map[role:leader]]")
			signal(t, before.Modules[0].PID, fault)

			equal(t, tell(before.Down, "/take?count=1"), "0.2 Close\n")
			awaitAnswer(t, before.Down, "/reports", "map[]")
			after := c.awaitNode("up is back", func(node nodeStatus) bool { return node.Modules[0].Restarts == 1 })
			equal(t, gone(before.Modules[0].PID), true)
			equal(t, after.Modules[1].PID, before.Modules[1].PID)
			equal(t, tell(before.Up, "/stream"), "2")
			contains(t, c.log(), why)
		})
	}
}

func TestDeadHostTakesItsPluginsAndIsReplaced(t *testing.T) {
	t.Parallel()
	c := compose(t, t.TempDir(), "up+down")
	before := c.status()
	signal(t, before.Nodes[0].PID, syscall.SIGKILL)
	awaitGone(t, before.pids()...)
	c.awaitNode("the host is back", func(node nodeStatus) bool { return node.PID != before.Nodes[0].PID })
	equal(t, tell(before.Nodes[0].Down, "/info"), "node 1 of 1, mode obey")
	contains(t, c.log(), "the node's host ended; starting it again in 1s")
}

// holdGroup keeps compose's process group from being orphaned, at which the kernel would hang up on its stopped members.
func holdGroup(t *testing.T, c *process) {
	bystander := exec.CommandContext(t.Context(), "sleep", "600")
	bystander.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: c.cmd.Process.Pid}
	must(t, bystander.Start())
	t.Cleanup(func() { _ = bystander.Wait() })
}

func TestNothingOutlivesAKilledCompose(t *testing.T) {
	t.Parallel()
	c := compose(t, t.TempDir(), "up+down", "--nodes", "2")
	status := c.status()
	if runtime.GOOS == "linux" {
		holdGroup(t, c)
		signal(t, status.Nodes[0].PID, syscall.SIGSTOP)
		signal(t, status.Nodes[1].Modules[0].PID, syscall.SIGSTOP)
	}
	signal(t, c.cmd.Process.Pid, syscall.SIGKILL)
	again := compose(t, c.dir, "up+down", "--nodes", "2")
	awaitGone(t, status.pids()...)
	equal(t, again.status().exit, 0)
}

func TestCtrlCLetsEvenFrozenModulesCloseTheirStores(t *testing.T) {
	t.Parallel()
	c := compose(t, t.TempDir(), "lone", "--nodes", "2")
	nodes := c.status().Nodes
	signal(t, nodes[0].PID, syscall.SIGSTOP)
	signal(t, nodes[1].Modules[0].PID, syscall.SIGSTOP)
	c.interrupt()
	closed, _ := filepath.Glob(filepath.Join(c.dir, "mpcal-link-data/lone/node?/lone/closed"))
	equal(t, len(closed), 2)
}

func TestModuleThatCannotStartEndsItsNode(t *testing.T) {
	t.Parallel()
	const why = "node 1: lone failed to start 6 times in a row: the store is broken"
	c := compose(t, t.TempDir(), "lone", "--nodes", "2")
	nodes := c.status().Nodes
	c.mark("lone/node1/lone/broken")
	signal(t, nodes[0].Modules[0].PID, syscall.SIGKILL)
	c.awaitLog(why)
	eventually(t, "node 1 refuses clients", func() bool { return strings.Contains(tell(nodes[0].Lone, "/info"), "refused") })
	equal(t, c.status().exit, 0)
	c.interrupt()

	// Before the cluster has served, it ends the whole cluster.
	again := start(t, c.dir, "compose", puppets("lone"), "--nodes=2", "--port=0")
	equal(t, again.wait(), 2)
	equal(t, strings.HasSuffix(again.log(), "\n"+why+"\n"), true)
}

func TestPluginSwappedForAnotherIsNotRun(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	script := func(name string) {
		must(t, os.WriteFile(filepath.Join(dir, "mine"), []byte("#!/bin/sh\nexec '"+puppets(name)+"'\n"), 0o700))
	}
	script("lone")
	c := start(t, dir, "compose", "mine", "--nodes=1", "--port=0").awaitReady()
	script("up")
	signal(t, c.status().Nodes[0].Modules[0].PID, syscall.SIGKILL)
	equal(t, c.wait(), 2)
	contains(t, c.log(), "has changed its ports, listeners or settings since compose started")
}
