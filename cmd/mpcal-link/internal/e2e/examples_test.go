//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/mpcal-link/mpcal-link/cmd/mpcal-link/internal/launch"
)

// An example is a module that runs alone on three nodes.
type example struct {
	*cluster
	name string
}

func TestExamples(t *testing.T) {
	t.Parallel()
	heavy(t)
	plugin := buildPlugin(t, "examples")
	for name, try := range map[string]func(example){
		"queue": tryQueue, "balancer": tryBalancer, "proxy": tryProxy, "lockserver": tryLockServer,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			original, dir := filepath.Join(moduleRoot, "examples", name), filepath.Join(t.TempDir(), "My exämples", name)
			check(t, os.CopyFS(dir, os.DirFS(original)))
			check(t, os.RemoveAll(filepath.Join(dir, name+".plugin")))
			check(t, os.Link(plugin, filepath.Join(dir, name+".plugin")))
			e := example{cluster: &cluster{t: t}, name: name}
			e.command("check", dir, "--workers=1", "--cache", t.TempDir())
			e.command("build", "--go-only", dir)
			if output, err := exec.Command("cmp", original+"/module.gen.go", dir+"/module.gen.go").CombinedOutput(); err != nil {
				t.Fatalf("the plugin is not what build would make; run go generate ./examples: %v\n%s", err, output)
			}
			e.launch(launch.Plan{Binary: binary(t), Composition: dir, Dir: t.TempDir()})
			t.Cleanup(e.finish)
			try(e)
		})
	}
}

func (e example) command(args ...string) string {
	e.t.Helper()
	output, err := exec.CommandContext(bounded(e.t), binary(e.t), args...).CombinedOutput()
	if err != nil {
		e.t.Fatalf("%v: %v\n%s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

func (e example) wantReply(request, want string) {
	e.t.Helper()
	if got := e.command("call", "--data", e.Plan.DataDir(), "--timeout", patience.String(), request); got != want {
		e.t.Fatalf("%s got %s, want %s", request, got, want)
	}
}

// awaitSum waits until the nodes' reports of a variable add up to want.
func (e example) awaitSum(variable string, want int) {
	e.t.Helper()
	eventually(e.t, func() error {
		if err := e.Refresh(e.t.Context()); err != nil {
			return err
		}
		sum := 0
		for node := range e.Nodes {
			number, _ := strconv.Atoi(e.reported(node, e.name, variable)) // a node without the variable adds nothing
			sum += number
		}
		if sum != want {
			return fmt.Errorf("%s adds up to %d, want %d", variable, sum, want)
		}
		return nil
	})
}

func tryQueue(e example) {
	e.wantReply(`{"job": 1}`, `{"queued":true}`)
	e.awaitSum("total", 1)

	// Each consumer can have asked for only one job, so the crash finds some still in the queue.
	thaw := e.freeze(e.plugin(1, e.name), e.plugin(2, e.name))
	for _, job := range []int{10, 100, 1000, 10000} {
		e.wantReply(fmt.Sprintf(`{"job": %d}`, job), `{"queued":true}`)
	}
	e.killAll()
	thaw()
	e.launch(e.Plan)
	e.awaitSum("total", 11111)
}

func tryBalancer(e example) {
	for _, text := range []string{"hello", "grüß dich"} {
		e.wantReply(fmt.Sprintf(`{"op": "put", "path": "../index.html", "text": %q}`, text), `{"stored":true}`)
		for server := 2; server <= 3; server++ {
			e.wantReply(`{"op": "get", "path": "../index.html"}`, fmt.Sprintf(`{"server":%d,"text":%q}`, server, text))
		}
	}
	e.wantReply(`{"op": "get", "path": "absent"}`, `{"server":2,"text":""}`)
	eventually(e.t, func() error {
		text, err := os.ReadFile(filepath.Join(e.Plan.DataDir(), "node3/balancer/files/server-pages/..%2Findex.html"))
		if err == nil && string(text) != "grüß dich" {
			return fmt.Errorf("the file holds %q", text)
		}
		return err
	})
}

func tryProxy(e example) {
	square := func(number int) (backend int) {
		var reply struct{ Backend, Result int }
		text := e.command("call", "--data", e.Plan.DataDir(), "--timeout", patience.String(), fmt.Sprintf(`{"square": %d}`, number))
		if check(e.t, json.Unmarshal([]byte(text), &reply)); reply.Result != number*number {
			e.t.Fatalf("the square of %d is %s", number, text)
		}
		return reply.Backend
	}
	// Each backend in turn is the one to die. Its host is frozen, and so cannot restart it.
	backend := square(12)
	for number := range 2 {
		plugin := e.plugin(backend-1, e.name)
		thaw := e.freeze(e.Nodes[backend-1].PID)
		e.kill(plugin)
		next := square(number + 2)
		if next == backend {
			e.t.Fatalf("backend %d answered after its death", backend)
		}
		thaw()
		e.awaitAllNodes()
		backend = next
	}
}

func tryLockServer(e example) {
	const rounds, clients = 1000, 2
	e.awaitSum("round", rounds*clients)
	e.awaitSum("counter", rounds*clients)
}
