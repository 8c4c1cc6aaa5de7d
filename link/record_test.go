package link_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/mpcal-link/mpcal-link/proto/pluginv1"
)

func TestRecordingKnowsItsWiringAndNeverRepeatsAStream(t *testing.T) {
	t.Parallel()
	c := compose(t, t.TempDir(), "end+up+middle", "--record", "steps")
	node := c.status().Nodes[0]
	equal(t, tell(node.Middle, "/record"), filepath.Join(c.dir, "steps/node1/middle"))
	equal(t, tell(node.Middle, "/stream"), "1")
	signal(t, node.PID, syscall.SIGKILL)
	awaitAnswer(t, node.Middle, "/stream", fmt.Sprint(1<<32+1))

	text, err := os.ReadFile(filepath.Join(c.dir, "steps/node1", pluginv1.RecordingFile))
	must(t, err)
	var recording pluginv1.Recording
	must(t, json.Unmarshal(text, &recording))
	last := recording.Links[1]
	equal(t, fmt.Sprintln(last.Provider.Module, last.Provider.Index, last.Consumer.Module, last.Consumer.Contract), "middle 1 end Tail\n")
	equal(t, recording.Modules[0].TestedOnly, true)
	c.interrupt()

	other := start(t, c.dir, "compose", puppets("lone"), "--nodes=1", "--port=0", "--record=steps")
	equal(t, other.wait(), 2)
	contains(t, other.log(), "give --record a new folder")
}
