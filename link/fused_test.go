package link_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mpcal-link/mpcal-link/core"
	"github.com/mpcal-link/mpcal-link/core/handwritten"
	"github.com/mpcal-link/mpcal-link/link"
)

// The test binary is a program with built-in modules of its own, if this is its first argument.
const playFlag = "-play"

var ownModules = map[string]core.Module{
	"flaky": orderEnd("flaky", true, func(node *handwritten.Node, e handwritten.Event) ([]handwritten.Event, error) {
		if e.Name == "Propose" {
			return accept(e.Stream, 3), nil
		}
		if os.Mkdir(filepath.Join(node.Dir(), "lived"), 0o700) == nil {
			return nil, errors.New("its first life is short")
		}
		return accept(e.Stream, 1), nil
	}),
	"witness": orderEnd("witness", false, func(_ *handwritten.Node, e handwritten.Event) ([]handwritten.Event, error) {
		if e.Name == handwritten.Close {
			return resume(e.Stream), nil
		}
		return []handwritten.Event{{Stream: e.Stream, Name: "Propose", Args: e.Args[1:]}}, nil
	}),
}

func resume(stream uint64) []handwritten.Event {
	return []handwritten.Event{{Stream: stream, Name: "Resume", Args: []handwritten.Arg{{Kind: handwritten.Integer}}}}
}

func accept(stream uint64, index int64) []handwritten.Event {
	args := []handwritten.Arg{{Kind: handwritten.Integer, Int: index}, {Kind: handwritten.Opaque}}
	return []handwritten.Event{{Stream: stream, Name: "Accept", Args: args}}
}

// orderEnd answers each event of TotalOrder, and notes its name in the file heard.PID.
func orderEnd(name string, provides bool, answer func(*handwritten.Node, handwritten.Event) ([]handwritten.Event, error)) core.Module {
	run := func(ctx context.Context, node *handwritten.Node) error {
		heard, err := os.OpenFile(filepath.Join(node.Dir(), fmt.Sprint("heard.", os.Getpid())), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
		if err != nil {
			return err
		}
		defer heard.Close()
		if node.Ready(nil); !provides {
			err = node.Send(ctx, resume(node.FirstStream(0))...)
		}
		for err == nil {
			select {
			case <-ctx.Done():
				return nil
			case events := <-node.Receive():
				for _, e := range events {
					fmt.Fprintln(heard, e.Name)
					answers, failure := answer(node, e)
					err = errors.Join(err, failure, node.Send(ctx, answers...))
				}
			}
		}
		return err
	}
	ports := []handwritten.Port{{Name: "order", Contract: "TotalOrder", Version: 1, Provides: provides}}
	return handwritten.TestedOnly(handwritten.Module{Name: name, Ports: ports, Run: run})
}

func play(part string) error {
	if part == "host" {
		return link.Host(context.Background(), ownModules["flaky"], ownModules["witness"])
	}
	core.Serve(ownModules[part])
	return nil
}

func TestFusedModuleIsRestartedAndMonitored(t *testing.T) {
	t.Parallel()
	self, err := os.Executable()
	must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	data := t.TempDir()
	err = link.Compose(ctx, link.Options{
		Composition: "flaky+witness", Fuse: true, Unchecked: true, Nodes: 1, Data: data, Out: io.Discard, Log: io.Discard,
		HostCommand: []string{self, playFlag, "host"},
		Builtins:    map[string][]string{"flaky": {self, playFlag, "flaky"}, "witness": {self, playFlag, "witness"}},
	})
	equal(t, errors.Is(err, link.ErrBreach), true)
	contains(t, err.Error(), "flaky.order broke the contract TotalOrder", "Accept(index = 3, cmd)")

	files, err := filepath.Glob(filepath.Join(data, "*", "*", "heard.*"))
	must(t, err)
	equal(t, len(files), 2)
	equal(t, filepath.Base(files[0]), filepath.Base(files[1]))
	heard, err := os.ReadFile(files[1])
	must(t, err)
	// The node may stop before the witness hears of the second death.
	equal(t, strings.TrimSuffix(string(heard), "Close\n"), "Close\nAccept\n")
}
