package link_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// built returns a plugin that is the puppet lone, and claims a source hash.
func built(t *testing.T, hash string) string {
	path := filepath.Join(t.TempDir(), "built")
	must(t, os.WriteFile(path, fmt.Appendf(nil, "#!/bin/sh\nPUPPET_BUILD=%s exec '%s'\n", hash, puppets("lone")), 0o700))
	return path
}

func TestPeersRefuseAFolderThatTheyDoNotKnowTheNodeBy(t *testing.T) {
	dir := t.TempDir()
	writeClusterFile(t, filepath.Join(dir, "c.toml"), "orders", 2)
	args := func(node, data string, more ...string) []string {
		return append([]string{"compose", puppets("lone"), "--cluster=c.toml", "--node", node, "--data", data}, more...)
	}
	// join runs node 2 until both nodes have noted the other, and returns its generation.
	join := func(first, data string, more ...string) string {
		run := start(t, dir, args("2", data, more...)...).awaitReady()
		defer run.interrupt()
		generation := tell(run.status("--data", data).Nodes[1].Lone, "/generation")
		for _, path := range []string{first + "/node1", data + "/node2"} {
			eventually(t, "the nodes have met", func() bool {
				text, err := os.ReadFile(filepath.Join(dir, path, "peers.json"))
				return err == nil && (path != first+"/node1" || strings.Contains(string(text), `"generation": `+generation))
			})
		}
		return generation
	}
	namesake := start(t, dir, args("1", "namesake1")...).awaitReady()
	join("namesake1", "namesake2")
	join("namesake1", "namesake2-heir", "--replace=2")
	namesake.interrupt()
	one := start(t, dir, args("1", "one")...).awaitReady()
	equal(t, join("one", "founder"), "0")
	one.interrupt()
	one = start(t, dir, args("1", "one")...).awaitReady() // what it knows is on disk

	refused(t, dir, "node 1 knows node 2 with data that wiped does not hold, and a node cannot safely run without its data; put it back, or pass --replace 2", args("2", "wiped")...)
	refused(t, dir, "namesake2, which belongs to another cluster", args("2", "namesake2")...)
	refused(t, dir, "namesake2-heir, which belongs to another cluster", args("2", "namesake2-heir")...)
	refused(t, dir, "--replace 1 must name the node that runs here, which is 2", args("2", "wiped", "--replace=1")...)
	equal(t, join("one", "founder", "--replace=2"), "0")

	generation := join("one", "wiped", "--replace=2")
	equal(t, generation != "0", true)
	equal(t, join("one", "wiped", "--replace=2"), generation)
	refused(t, dir, "node 1 knows a later generation of node 2 than founder holds", args("2", "founder")...)

	one.interrupt()
	peers := filepath.Join(dir, "one", "node1", "peers.json")
	text, err := os.ReadFile(peers)
	must(t, err)
	tomorrow := fmt.Sprint(time.Now().Add(24 * time.Hour).Unix())
	must(t, os.WriteFile(peers, []byte(strings.Replace(string(text), generation, tomorrow, 1)), 0o600))
	start(t, dir, args("1", "one")...).awaitReady()
	refused(t, dir, "node 1 knows generation "+tomorrow+" of node 2, and this machine's clock says", args("2", "again", "--replace=2")...)
}

func TestNodesOnDifferentBuildsSaySo(t *testing.T) {
	dir := t.TempDir()
	writeClusterFile(t, filepath.Join(dir, "c.toml"), "orders", 2)
	run := func(node, build string) *process {
		return start(t, dir, "compose", built(t, build), "--unchecked", "--cluster=c.toml", "--node", node).awaitReady()
	}
	status := func() string {
		status := start(t, dir, "status")
		equal(t, status.wait(), 0)
		return status.out()
	}
	one, two := run("1", "aaaa"), run("2", "bbbb")
	one.awaitLog(`node 2 runs another build of lone: \"bbbb\" there, and \"aaaa\" here`)
	two.awaitLog(`node 1 runs another build of lone: \"aaaa\" there, and \"bbbb\" here`)
	contains(t, status(), `warning: node 2 runs another build of lone: "bbbb" there, and "aaaa" here`)
	contains(t, tell(one.status().Nodes[0].HTTP, "/metrics"), `mpcal_link_peer_other_builds{peer="2"} 1`)

	two.interrupt()
	run("2", "aaaa")
	eventually(t, "the warning is gone", func() bool { return !strings.Contains(status(), "warning") })
}
