package link_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestAWipedNodeOfALocalClusterIsReplacedOnlyOnRequest(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	args := func(more ...string) []string {
		return append([]string{"compose", puppets("up+middle+end"), "--port=0", "--nodes=2", "--data=d"}, more...)
	}
	// generations runs the cluster, and returns what the first and last module of each node were told.
	generations := func(flags ...string) (told []string, out string) {
		run := start(t, dir, args(flags...)...).awaitReady()
		defer run.interrupt()
		for _, node := range run.status("--data=d").Nodes {
			told = append(told, tell(node.Up, "/generation"), tell(node.End, "/generation"))
		}
		return told, run.out()
	}
	refused(t, dir, "d holds no cluster for node 2 to rejoin", args("--replace=2")...)
	told, _ := generations()
	equal(t, strings.Join(told, " "), "0 0 0 0")

	node2 := filepath.Join(dir, "d", "node2")
	must(t, os.RemoveAll(filepath.Join(node2, "up")))
	refused(t, dir, "move the rest of d/node2 away and pass --replace 2", args("--replace=2")...)
	must(t, os.RemoveAll(node2))
	must(t, os.CopyFS(node2, os.DirFS(filepath.Join(dir, "d", "node1"))))
	refused(t, dir, "d/node2 belongs to node 1", args()...)
	start(t, dir, args("--data=other")...).awaitReady().interrupt()
	must(t, os.RemoveAll(node2))
	must(t, os.Rename(filepath.Join(dir, "other", "node2"), node2))
	refused(t, dir, "d/node2 belongs to another cluster", args("--replace=2")...)
	must(t, os.RemoveAll(node2))
	refused(t, dir, "pass --replace 2", args()...)
	refused(t, dir, "pass --replace 2", args("--replace=1")...)
	for _, module := range []string{"up", "middle", "end"} { // as a kill during --replace leaves it
		must(t, os.MkdirAll(filepath.Join(node2, module), 0o700))
	}
	refused(t, dir, "pass --replace 2", args()...)

	before := time.Now().Unix()
	told, out := generations("--replace=2")
	drawn, _ := strconv.ParseInt(told[2], 10, 64)
	if drawn < before || drawn >= time.Now().Unix() {
		t.Errorf("the generation %d is not a second that has passed since %d", drawn, before)
	}
	want := "0 0 " + told[2] + " " + told[2]
	equal(t, strings.Join(told, " "), want)
	contains(t, out, "replace node 2 starts as generation "+told[2])
	for _, flags := range [][]string{{"--replace=2"}, nil} {
		told, out = generations(flags...)
		equal(t, strings.Join(told, " "), want)
		equal(t, strings.Contains(out, "replace"), false)
	}
}

func TestANodeThatIsWipedWhileItRunsDoesNotStartAgain(t *testing.T) {
	c := compose(t, t.TempDir(), "lone", "--data=d")
	node := c.status("--data=d").Nodes[0]
	must(t, os.RemoveAll(filepath.Join(c.dir, "d", "node1")))
	signal(t, node.Modules[0].PID, syscall.SIGKILL)
	equal(t, c.wait(), 2)
	contains(t, c.log(), "d/node1/lone has gone", "--replace 1")
}
