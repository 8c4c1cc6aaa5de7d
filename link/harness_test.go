package link_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/mpcal-link/mpcal-link/link/internal/child"
)

const patience = 60 * time.Second

// bin holds mpcal-link, and the puppet plugin under each of its names.
var bin string

func TestMain(m *testing.M) {
	var err error
	if len(os.Args) == 3 && os.Args[1] == playFlag {
		if err := play(os.Args[2]); err != nil {
			panic(err)
		}
		return
	}
	if bin, err = os.MkdirTemp("", "link-test"); err == nil {
		defer os.RemoveAll(bin)
		err = buildPrograms()
	}
	if err != nil {
		panic(err)
	}
	m.Run()
}

func buildPrograms() error {
	args := []string{"build", "-ldflags=-s -w", "-o", bin}
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
		os.Setenv("GORACE", "halt_on_error=1 atexit_sleep_ms=0")
	}
	if output, err := exec.Command("go", append(args, "../cmd/mpcal-link", "../core/internal/plug/puppet")...).CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	for _, name := range []string{"up", "down", "rival", "newer", "middle", "end", "loop", "other", "even", "easy", "twins", "both", "hoard", "lone", "http", "bad name"} {
		if err := os.Link(filepath.Join(bin, "puppet"), filepath.Join(bin, name+".plugin")); err != nil {
			return err
		}
	}
	return nil
}

// puppets turns "up+down" into a composition of paths.
func puppets(names string) string {
	parts := strings.Split(names, "+")
	for i, name := range parts {
		parts[i] = filepath.Join(bin, name+".plugin")
	}
	return strings.Join(parts, "+")
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until", what)
		}
	}
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got  %.400v\nwant %.400v", fmt.Sprint(got), fmt.Sprint(want))
	}
}

func contains(t testing.TB, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Fatalf("want %q in:\n%s", want, text)
		}
	}
}

// process is one run of mpcal-link in the folder dir.
type process struct {
	t       testing.TB
	dir     string
	cmd     *exec.Cmd
	outputs string
	exited  chan struct{}
}

func start(t testing.TB, dir string, args ...string) *process {
	t.Helper()
	p := &process{t: t, dir: dir, outputs: t.TempDir(), exited: make(chan struct{})}
	p.cmd = exec.Command(filepath.Join(bin, "mpcal-link"), args...)
	p.cmd.Dir = dir
	// No certificate comes from the user's cache, or goes to it.
	p.cmd.Env = append(os.Environ(), "HOME="+p.outputs, "XDG_CACHE_HOME="+p.outputs)
	for name, writer := range map[string]*io.Writer{"out": &p.cmd.Stdout, "log": &p.cmd.Stderr} {
		file, err := os.Create(filepath.Join(p.outputs, name))
		must(t, err)
		defer file.Close()
		*writer = file
	}
	release, err := child.Tie(p.cmd, func() error {
		p.cmd.SysProcAttr.Setpgid = true
		return p.cmd.Start()
	})
	must(t, err)
	go func() {
		defer release()
		_ = p.cmd.Wait()
		close(p.exited)
	}()
	t.Cleanup(func() {
		_ = p.cmd.Process.Signal(syscall.SIGTERM)
		p.wait()
		if log := p.log(); strings.Contains(log, "DATA RACE") || t.Failed() && log != "" {
			t.Errorf("the log of %s:\n%s", args[0], log)
		}
	})
	return p
}

func (p *process) read(name string) string {
	text, err := os.ReadFile(filepath.Join(p.outputs, name))
	must(p.t, err)
	return string(text)
}

func (p *process) out() string { return p.read("out") }
func (p *process) log() string { return p.read("log") }

// wait returns the exit status.
func (p *process) wait() int {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(patience):
		_ = p.cmd.Process.Kill()
		p.t.Fatal("mpcal-link did not exit")
	}
	return p.cmd.ProcessState.ExitCode()
}

// interrupt signals the whole process group, as Ctrl-C does, and waits for a clean exit.
func (p *process) interrupt() {
	p.t.Helper()
	signal(p.t, -p.cmd.Process.Pid, syscall.SIGINT)
	equal(p.t, p.wait(), 0)
}

func (p *process) awaitReady() *process {
	p.t.Helper()
	eventually(p.t, "compose is ready", func() bool {
		select {
		case <-p.exited:
			p.t.Fatal("compose exited")
		default:
		}
		return strings.Contains(p.out(), "ready ")
	})
	return p
}

func (p *process) awaitLog(text string) {
	p.t.Helper()
	eventually(p.t, "the log has "+text, func() bool { return strings.Contains(p.log(), text) })
}

// compose runs puppets on one node with free ports, unless flags say otherwise.
func compose(t testing.TB, dir, names string, flags ...string) *process {
	t.Helper()
	return start(t, dir, append([]string{"compose", puppets(names), "--nodes", "1", "--port", "0"}, flags...)...).awaitReady()
}

type clusterStatus struct {
	Composition, Error string
	Nodes              []nodeStatus
	exit               int
}

type nodeStatus struct {
	ID, PID                           int
	Serving                           bool
	Error                             string
	HTTP, Up, Down, Middle, End, Lone string
	Other, Even, Easy, Twins, Both    string
	Modules                           []struct {
		Name          string
		PID, Restarts int
		Report        map[string]string
	}
}

func (p *process) status(flags ...string) clusterStatus {
	p.t.Helper()
	run := start(p.t, p.dir, append([]string{"status", "--json"}, flags...)...)
	status := clusterStatus{exit: run.wait()}
	must(p.t, json.Unmarshal([]byte(run.out()), &status))
	return status
}

// awaitNode waits until the first node serves and satisfies holds.
func (p *process) awaitNode(what string, holds func(nodeStatus) bool) (node nodeStatus) {
	p.t.Helper()
	eventually(p.t, what, func() bool {
		node = p.status().Nodes[0]
		return node.Serving && holds(node)
	})
	return node
}

func (s clusterStatus) pids() (pids []int) {
	for _, node := range s.Nodes {
		pids = append(pids, node.PID)
		for _, module := range node.Modules {
			pids = append(pids, module.PID)
		}
	}
	return pids
}

// mark leaves a file that the puppet looks for, and returns a function that removes it.
func (p *process) mark(path string) (remove func()) {
	path = filepath.Join(p.dir, "mpcal-link-data", path)
	must(p.t, os.WriteFile(path, nil, 0o600))
	return func() { must(p.t, os.Remove(path)) }
}

func signal(t testing.TB, pid int, signal syscall.Signal) {
	t.Helper()
	if pid == 0 {
		t.Fatal("there is no process to signal")
	}
	must(t, syscall.Kill(pid, signal))
}

// gone counts a zombie, since nothing may reap orphans in a container.
func gone(pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z ")
}

func awaitGone(t testing.TB, pids ...int) {
	t.Helper()
	for _, pid := range pids {
		eventually(t, fmt.Sprint("process ", pid, " is gone"), func() bool { return gone(pid) })
	}
}

var web = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

// tell gives a puppet an order, and returns its answer or "error: " and why.
func tell(address, order string) string {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+order, nil)
	if err != nil {
		return "error: " + err.Error()
	}
	response, err := web.Do(request)
	if err != nil {
		return "error: " + err.Error()
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return "error: " + err.Error()
	}
	return string(text)
}

func tellLater(address, order string) <-chan string {
	answer := make(chan string, 1)
	go func() { answer <- tell(address, order) }()
	return answer
}

func awaitAnswer(t testing.TB, address, order, want string) {
	t.Helper()
	eventually(t, order+" gives "+want, func() bool { return tell(address, order) == want })
}

// occupy holds a loopback port until the listener is closed.
func occupy(t testing.TB) (net.Listener, string) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	return listener, fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}
