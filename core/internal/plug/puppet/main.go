// Command puppet is a plugin for tests of the host. It does what it is told over HTTP, and nothing else.
//
// The name of its file picks the module that it claims to be, so links to one binary make a whole cast.
package main

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mpcal-link/mpcal-link/core/internal/plug"
)

//go:embed testdata/Wire.tla
var wire string

// port has Wire under another name, with each old text in edits replaced by the new one after it.
func port(name string, provides bool, contract string, edits ...string) plug.Port {
	text := strings.NewReplacer(append(edits, "Wire", contract)...).Replace(wire)
	return plug.Port{Name: name, Contract: contract, Version: 1, Provides: provides, Files: map[string]string{contract + ".tla": text}}
}

func provides(contract string, edits ...string) plug.Port {
	return port("out", true, contract, edits...)
}
func requires(contract string, edits ...string) plug.Port {
	return port("in", false, contract, edits...)
}

// modelled gives a port's contract the bounds that a check needs.
func modelled(p plug.Port) plug.Port {
	p.Files[p.Contract+".cfg"] = "CONSTANTS Nodes = {1}"
	return p
}

var cast = map[string][]plug.Port{
	"up":     {provides("Wire")},
	"down":   {requires("Wire")},
	"rival":  {provides("Wire")},
	"newer":  {{Name: "out", Contract: "Wire", Version: 2, Provides: true}},
	"middle": {requires("Wire"), provides("Tail")},
	"end":    {requires("Tail")},
	"loop":   {requires("Tail"), provides("Wire")},
	"other":  {provides("Other", "-13", "-7")},
	"even":   {modelled(provides("Even", "Tell(n, number, filler, note) ==", `Tell(n, number, filler, note) == number % 2 = 0 /\`))},
	"easy":   {modelled(requires("Wire"))},
	"twins":  {port("left", true, "Wire"), port("right", true, "Tail")},
	"both":   {port("right", false, "Tail"), port("left", false, "Wire")},
	"hoard":  {requires("Wire", `@ \/ IsEmpty(e)`, "<<@>>")},
}

func main() {
	name := strings.TrimSuffix(filepath.Base(os.Args[0]), ".plugin")
	plug.Serve(plug.Module{
		Name: name, Ports: cast[name], Run: run, Replaceable: name != "down", SourceHash: os.Getenv("PUPPET_BUILD"),
		Listeners: []plug.Listener{{Name: name, Clients: true, Try: "curl {address}/info"}, {Name: "peer"}},
		Settings:  map[string]string{"Mode": "obey"},
		Check: func(_ int, settings map[string]string) error {
			if !slices.Contains([]string{"obey", "echo"}, settings["Mode"]) {
				return fmt.Errorf("the setting Mode must be obey or echo, not %q", settings["Mode"])
			}
			return nil
		},
	})
}

// marked reports whether a test has left a file of this name in the module's folder.
func marked(node *plug.Node, name string) bool {
	_, err := os.Stat(filepath.Join(node.Dir, name))
	return err == nil
}

func run(ctx context.Context, node *plug.Node) error {
	if marked(node, "broken") {
		return errors.New("the store is broken")
	}
	for marked(node, "held") && ctx.Err() == nil {
		time.Sleep(10 * time.Millisecond)
	}
	name := filepath.Base(node.Dir)
	go func() { _ = http.Serve(node.Listener(name), &puppet{node: node, ports: cast[name]}) }()
	node.Ready(func(context.Context) error {
		if marked(node, "sick") {
			return errors.New("it feels sick")
		}
		return nil
	})
	if node.Settings["Mode"] == "echo" {
		if err := echo(ctx, node); err != nil {
			return err
		}
	}
	<-ctx.Done()
	time.Sleep(50 * time.Millisecond) // as a store takes time to close
	return os.WriteFile(filepath.Join(node.Dir, "closed"), nil, 0o600)
}

// echo sends every event back from one goroutine, and takes no more while it cannot.
func echo(ctx context.Context, node *plug.Node) error {
	for {
		inbox := node.Receive()
		if node.Full(0) {
			inbox = nil
		}
		select {
		case events := <-inbox:
			events = slices.DeleteFunc(events, func(e plug.Event) bool { return e.Name == plug.Close })
			for i := range events {
				events[i].Name = map[string]string{"Ask": "Tell", "Tell": "Ask"}[events[i].Name]
			}
			if err := node.Send(ctx, events); err != nil {
				return err
			}
		case <-node.Drained():
		case <-ctx.Done():
			return nil
		}
	}
}
