package link_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestComposeRunsAProcessPerNodeAndModule(t *testing.T) {
	c := compose(t, t.TempDir(), "down+up", "--nodes", "3", "--set", "Mode=echo", "--set", "down.Mode=obey")
	status := c.status()
	equal(t, status.exit, 0)
	equal(t, status.Composition, "up+down")
	equal(t, len(status.Nodes), 3)
	first := status.Nodes[0]
	contains(t, c.out(), "data    mpcal-link-data/up+down\n", "ready   up+down on 3 nodes", "try     curl "+first.Down+"/info\n")

	distinct := map[int]bool{}
	for _, pid := range status.pids() {
		distinct[pid] = true
		equal(t, gone(pid), false)
	}
	equal(t, len(distinct), 9)
	for i, node := range status.Nodes {
		equal(t, node.ID, i+1)
		contains(t, c.out(), "down "+node.Down, "http "+node.HTTP)
		equal(t, tell(node.Up, "/info"), fmt.Sprintf("node %d of 3, mode echo", i+1))
		equal(t, tell(node.Down, "/info"), fmt.Sprintf("node %d of 3, mode obey", i+1))
		equal(t, tell(node.Down, "/cluster"), tell(first.Up, "/cluster"))
		equal(t, tell(first.Up, fmt.Sprintf("/address?name=peer&node=%d", i+1)), tell(node.Up, "/bound?name=peer"))
		equal(t, tell(first.Up, fmt.Sprintf("/address?name=down&node=%d", i+1)), node.Down)
	}

	c.interrupt()
	for _, pid := range status.pids() {
		equal(t, gone(pid), true)
	}
	closed, _ := filepath.Glob(filepath.Join(c.dir, "mpcal-link-data/up+down/node?/*/closed"))
	equal(t, len(closed), 6)
	equal(t, strings.Contains(c.log(), `"warn"`), false)
}

func TestClusterIDLastsAsLongAsItsFolder(t *testing.T) {
	dir := t.TempDir()
	id := func(data string) string {
		c := compose(t, dir, "lone", "--data", data)
		defer c.interrupt()
		return tell(c.status("--data", data).Nodes[0].Lone, "/cluster")
	}
	first := id("a folder/deep")
	equal(t, id("a folder/deep/"), first)
	equal(t, id("other") == first, false)
}

func TestFirstClientListenerGetsThePort(t *testing.T) {
	listener, port := occupy(t)
	listener.Close()
	c := compose(t, t.TempDir(), "lone", "--port", port)
	equal(t, c.status().Nodes[0].Lone, "127.0.0.1:"+port)
}

func TestFolderNamesItsPlugin(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, "mine"), 0o700))
	must(t, os.Symlink(puppets("lone"), filepath.Join(dir, "mine", "lone.plugin")))
	c := start(t, dir, "compose", "mine", "--nodes", "1", "--port", "0").awaitReady()
	equal(t, c.status().Nodes[0].Modules[0].Name, "lone")
}

func TestLogLinesNameTheirNodeAndModule(t *testing.T) {
	c := compose(t, t.TempDir(), "lone", "--nodes", "2")
	puppet := c.status().Nodes[1].Lone
	tell(puppet, "/log?text=two%0Alines")
	c.awaitLog(`{"level":"error","node":2,"module":"lone","term":7,"time":`)
	contains(t, c.log(), `"message":"two\nlines"}`)
	c.awaitLog(`"message":"stray two"`)
	tell(puppet, "/panic")
	c.awaitLog("lone ended; starting it again")
	contains(t, c.log(), `"message":"panic: the puppet's string broke"`, `"error":"exit status 2"`)
	for line := range strings.Lines(c.log()) {
		contains(t, line, `"node":2,`, `"module":"lone"`)
	}
}

func TestStatusFollowsTheProbes(t *testing.T) {
	c := compose(t, t.TempDir(), "up+down", "--nodes", "2")
	nodes := c.status().Nodes
	tell(nodes[0].Up, "/report?role=leader")
	awaitAnswer(t, nodes[0].Down, "/reports", "map[up:map[role:leader]]")
	equal(t, c.status().Nodes[0].Modules[0].Report["role"], "leader")

	c.mark("up+down/node1/down/sick")
	text := start(t, c.dir, "status")
	equal(t, text.wait(), 0)
	contains(t, text.out(), "up+down is serving on 1 of 2 nodes", "node 1  not serving: down: it feels sick", "role=leader", "up="+nodes[1].Up)
	equal(t, c.status("--endpoints", nodes[0].HTTP).exit, 1)
	both := c.status("--endpoints", nodes[0].HTTP+",http://"+nodes[1].HTTP)
	equal(t, both.exit, 0)
	equal(t, both.Nodes[1].Down, nodes[1].Down)
	contains(t, c.status("--endpoints", nodes[1].Up).Nodes[0].Error, "is not the http address of a node")

	c.mark("up+down/node2/up/sick")
	equal(t, c.status().exit, 1)

	c.interrupt()
	for _, flags := range [][]string{nil, {"--data", "mpcal-link-data/up+down"}} {
		stopped := c.status(flags...)
		equal(t, stopped.exit, 1)
		contains(t, stopped.Error, "no cluster is running")
	}
}

func TestStatusDoesNotGuessBetweenClusters(t *testing.T) {
	dir := t.TempDir()
	one := compose(t, dir, "lone").status().Nodes[0].HTTP
	two := compose(t, dir, "up+down").status("--data", "mpcal-link-data/up+down").Nodes[0].HTTP
	refused(t, dir, "clusters are running in both", "status")
	refused(t, dir, "belong to different clusters", "status", "--endpoints", one+","+two)
}

// writeClusterFile lists nodes of the puppet lone on ports that were free a moment ago.
func writeClusterFile(t *testing.T, path, name string, nodes int) {
	text := fmt.Sprintf("name = %q\n", name)
	for id := 1; id <= nodes; id++ {
		text += fmt.Sprintf("[[node]]\nid = %d\n", id)
		for _, key := range []string{"lone", "http", "lone-peer"} {
			listener, _ := occupy(t)
			defer listener.Close()
			text += fmt.Sprintf("%s = %q\n", key, listener.Addr())
		}
	}
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

func TestClusterFileRunsOneNodeAtATime(t *testing.T) {
	dir := t.TempDir()
	writeClusterFile(t, filepath.Join(dir, "cluster.toml"), "orders", 2)
	args := func(file, node string, more ...string) []string {
		return append([]string{"compose", puppets("lone"), "--cluster", file, "--node", node}, more...)
	}
	two := start(t, dir, args("cluster.toml", "2")...).awaitReady()
	contains(t, two.out(), "mpcal-link-data/lone-node2\n", "on node 2 of 2")
	half := two.status()
	equal(t, half.exit, 0)
	contains(t, half.Nodes[0].Error, "connection refused")

	start(t, dir, args("cluster.toml", "1")...).awaitReady()
	nodes := two.status().Nodes
	// A node that a later release adds must arrive at the same id: the first 63 bits of SHA-256("orders/2").
	for _, node := range nodes {
		equal(t, tell(node.Lone, "/cluster"), "9080084449330591712")
	}
	equal(t, tell(nodes[0].Lone, "/address?node=2&name=peer"), tell(nodes[1].Lone, "/bound?name=peer"))
	refused(t, dir, "cluster.toml:4:1: cannot listen for lone", args("cluster.toml", "1", "--data", "new")...)
	refused(t, dir, "--node must be an id in cluster.toml, from 1 to 2, not 3", args("cluster.toml", "3")...)

	two.interrupt()
	writeClusterFile(t, filepath.Join(dir, "renamed.toml"), "stock", 2)
	writeClusterFile(t, filepath.Join(dir, "grown.toml"), "orders", 3)
	data := []string{"--data", "mpcal-link-data/lone-node2"}
	refused(t, dir, "belongs to node 2, not 1", args("cluster.toml", "1", data...)...)
	refused(t, dir, `belongs to the cluster "orders", not "stock"`, args("renamed.toml", "2")...)
	refused(t, dir, "belongs to a cluster of size 2, not 3", args("grown.toml", "2")...)
	refused(t, dir, "not to a local cluster", "compose", puppets("lone"), "--port=0", data[0], data[1])
}
