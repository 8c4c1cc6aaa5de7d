package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestCertificates(t *testing.T) { runScripts(t, "certificates") }

// buildPlugins runs `mpcal-link build` with the user's own caches, since a script's empty ones would have Go compile everything.
func buildPlugins(ts *testscript.TestScript, negated bool, folders []string) {
	if negated {
		ts.Fatalf("usage: build FOLDER...")
	}
	cmd := exec.Command("mpcal-link", append([]string{"build"}, folders...)...)
	cmd.Dir = ts.MkAbs(".")
	if said, err := cmd.CombinedOutput(); err != nil {
		ts.Fatalf("%v\n%s", err, said)
	}
}

// served is a cluster on a new data folder, which writes to a script's output.
type served struct {
	ts      *testscript.TestScript
	ctx     context.Context
	compose *exec.Cmd
}

func (s *served) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.ctx, "mpcal-link", append(args, "--data=data")...)
	cmd.Dir, cmd.Env = s.ts.MkAbs("."), []string{"HOME=" + s.ts.Getenv("HOME")}
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	return cmd
}

func (s *served) status(args ...string) []byte {
	said, err := s.command(append([]string{"status"}, args...)...).Output()
	s.ts.Check(err)
	return said
}

// serve runs compose until it is ready and use has returned.
func serve(ts *testscript.TestScript, args []string, use func(*served)) {
	ctx, stop := context.WithTimeout(context.Background(), 5*time.Minute)
	defer stop()
	ts.Check(os.RemoveAll(ts.MkAbs("data")))
	s := &served{ts: ts, ctx: ctx}
	s.compose = s.command(append([]string{"compose", "--nodes=1", "--port=0"}, args...)...)
	var log strings.Builder
	s.compose.Stderr = &log
	output, err := s.compose.StdoutPipe()
	ts.Check(cmp.Or(err, s.compose.Start()))
	defer func() {
		stop()
		_ = s.compose.Wait()
		fmt.Fprint(ts.Stderr(), &log)
	}()
	for lines := bufio.NewScanner(output); !strings.HasPrefix(lines.Text(), "ready "); fmt.Fprintln(ts.Stdout(), lines.Text()) {
		if !lines.Scan() {
			ts.Fatalf("compose ended before it was ready")
		}
	}
	use(s)
}

// serves runs compose until it is ready. Its output is that of compose, status and status --json, and a node's page.
func serves(ts *testscript.TestScript, negated bool, args []string) {
	if negated {
		ts.Fatalf("usage: serves ARGS...")
	}
	serve(ts, args, func(s *served) {
		text := s.status("--json")
		var status struct{ Nodes []struct{ HTTP string } }
		ts.Check(json.Unmarshal(text, &status))
		response, err := http.Get("http://" + status.Nodes[0].HTTP)
		ts.Check(err)
		defer response.Body.Close()
		page, err := io.ReadAll(response.Body)
		ts.Check(err)
		fmt.Fprintf(ts.Stdout(), "%s%s%s", s.status(), text, page)
	})
}

// swaps runs a plugin, puts another in its place, kills it, and requires that compose then fails.
func swaps(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 2 {
		ts.Fatalf("usage: swaps PLUGIN OTHER")
	}
	serve(ts, args[:1], func(s *served) {
		var status struct {
			Nodes []struct{ Modules []struct{ PID int } }
		}
		ts.Check(json.Unmarshal(s.status("--json"), &status))
		pid := status.Nodes[0].Modules[0].PID
		if pid <= 0 {
			ts.Fatalf("the plugin is not running")
		}
		ts.Check(os.Rename(ts.MkAbs(args[1]), ts.MkAbs(args[0])))
		ts.Check(syscall.Kill(pid, syscall.SIGKILL))
		if err := s.compose.Wait(); err == nil || s.ctx.Err() != nil {
			ts.Fatalf("compose went on with the other plugin")
		}
	})
}
