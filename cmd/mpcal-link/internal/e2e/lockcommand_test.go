//go:build unix

package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// A locker is a run of `mpcal-link lock`, in a folder of its own.
type locker struct {
	*exec.Cmd
	t *testing.T
}

// startLocker reads flags and names from options, and runs the script with sh.
func startLocker(t *testing.T, c *cluster, options, script string) locker {
	t.Helper()
	args := append([]string{"lock", "--data", c.Plan.DataDir()}, strings.Fields(options)...)
	return startLogged(t, exec.CommandContext(bounded(t), binary(t), append(args, "--", "sh", "-c", script)...))
}

func startLogged(t *testing.T, cmd *exec.Cmd) locker {
	t.Helper()
	cmd.Dir = t.TempDir()
	output, err := os.Create(filepath.Join(cmd.Dir, "output"))
	check(t, err)
	defer output.Close()
	cmd.Stdout, cmd.Stderr = output, output
	check(t, cmd.Start())
	return locker{cmd, t}
}

func (l locker) file(name string) string {
	text, _ := os.ReadFile(filepath.Join(l.Dir, name))
	return string(text)
}

func (l locker) awaitOutput(text string) {
	l.t.Helper()
	eventually(l.t, func() error {
		if output := l.file("output"); !strings.Contains(output, text) {
			return fmt.Errorf("no %q in %q", text, output)
		}
		return nil
	})
}

func (l locker) wantExit(status int, text string) {
	l.t.Helper()
	_ = l.Wait()
	if output := l.file("output"); l.ProcessState.ExitCode() != status || !strings.Contains(output, text) {
		l.t.Errorf("%q: got %v and %q, want status %d and %q", l.Args[1:], l.ProcessState, output, status, text)
	}
}

// stubborn runs a child, and only SIGKILL ends either.
const stubborn = `trap '' TERM; sleep 600 & trap 'echo asked to stop' TERM; echo $$ $! >pids; echo running; while :; do wait; done`

func (l locker) awaitStubborn() (pids []int) {
	l.t.Helper()
	l.awaitOutput("running")
	for field := range strings.FieldsSeq(l.file("pids")) {
		pid, err := strconv.Atoi(field)
		check(l.t, err)
		pids = append(pids, pid)
	}
	return pids
}

// needsGone is a script that fails if one of the processes still runs. A zombie has no executable.
func needsGone(t *testing.T, pids []int) string {
	if runtime.GOOS != "linux" {
		t.Skip("needs /proc")
	}
	return fmt.Sprintf("test ! -e /proc/%d/exe && test ! -e /proc/%d/exe", pids[0], pids[1])
}

func TestLockCommand(t *testing.T) {
	t.Parallel()
	c := composeLocks(t, 1)
	node := c.lockNodes()[0]
	scenario := func(name string, run func(*testing.T)) {
		t.Run(name, func(t *testing.T) { t.Parallel(); run(t) })
	}

	scenario("commands take turns with rising tokens", func(t *testing.T) {
		log := filepath.Join(t.TempDir(), "log")
		script := fmt.Sprintf(`echo $MPCAL_LINK_TOKEN >>'%s'; sleep 0.05; echo $MPCAL_LINK_TOKEN >>'%[1]s'`, log)
		var lockers []locker
		for _, names := range []string{"x y", "y z", "z x", "y x", "z y", "x z"} {
			lockers = append(lockers, startLocker(t, c, names, script))
		}
		for _, l := range lockers {
			l.wantExit(0, "")
		}
		text, err := os.ReadFile(log)
		check(t, err)
		lines, last := strings.NewReader(string(text)), 0
		for range lockers {
			var began, ended int
			if _, err := fmt.Fscan(lines, &began, &ended); err != nil || began != ended || began <= last {
				t.Fatalf("the commands wrote %q", text)
			}
			last = began
		}
	})

	scenario("the command has its arguments, input and status", func(t *testing.T) {
		cmd := exec.CommandContext(bounded(t), binary(t), "lock", "--endpoints", "http://"+node.String(), "a <b> & é", "--",
			"sh", "-c", `cat; echo "$1"; exit 7`, "sh", "--ttl $HOME")
		cmd.Stdin = strings.NewReader("input ")
		startLogged(t, cmd).wantExit(7, "input --ttl $HOME")
	})

	scenario("waiters give up, and a signal reaches the holder", func(t *testing.T) {
		holder := startLocker(t, c, "busy --ttl 1h", "echo running; exec sleep 600")
		holder.awaitOutput("running")
		startLocker(t, c, "busy --ttl 1h --wait 0", "true").wantExit(1, "another claim is ahead")
		startLocker(t, c, "busy --ttl 1h --wait 100ms", "true").wantExit(1, "was not granted")
		waiter := startLocker(t, c, "busy --ttl 1h", "true")
		waiter.awaitOutput("waits")
		for _, l := range []locker{waiter, holder} {
			check(t, l.Process.Signal(syscall.SIGTERM))
			l.wantExit(128+int(syscall.SIGTERM), "")
		}
		wantLockAnswers(t, c, []lockExchange{{"queue?lock=busy", "", `200 {"claims":[]}`}})
	})

	scenario("the command outlasts its first lease, and leaves nothing running", func(t *testing.T) {
		holder := startLocker(t, c, "long --ttl 2s", "sleep 600 & echo $$ $! >pids; echo running; sleep 2.5")
		pids := holder.awaitStubborn()
		next := startLocker(t, c, "long", needsGone(t, pids))
		holder.wantExit(0, "")
		next.wantExit(0, "")
	})

	for _, harm := range []syscall.Signal{syscall.SIGKILL, syscall.SIGSTOP} {
		scenario(fmt.Sprintf("the command is dead before its successor starts, if lock gets signal %d", harm), func(t *testing.T) {
			name := fmt.Sprint("harmed", int(harm))
			holder := startLocker(t, c, name+" --ttl 2s", stubborn)
			pids := holder.awaitStubborn()
			check(t, holder.Process.Signal(harm))
			startLocker(t, c, name, needsGone(t, pids)).wantExit(0, "")
			if harm == syscall.SIGSTOP {
				check(t, holder.Process.Signal(syscall.SIGCONT))
				holder.wantExit(3, "is lost")
			} else {
				holder.wantExit(-1, "")
			}
			awaitGone(t, pids)
		})
	}

	scenario("the command is killed if another releases its claim", func(t *testing.T) {
		holder := startLocker(t, c, "broken --ttl 4s", stubborn)
		pids := holder.awaitStubborn()
		claim := strings.Split(lockHTTP(t, node, "queue?lock=broken", ""), `"`)[5]
		lockHTTP(t, node, "release", fmt.Sprintf(`{"claim":%q}`, claim))
		holder.wantExit(3, "the cluster has ended the claim")
		awaitGone(t, pids)
	})

	scenario("the command may use the terminal, and gives it back", func(t *testing.T) {
		script, err := exec.LookPath("script")
		if errors.Is(err, exec.ErrNotFound) || runtime.GOOS != "linux" {
			t.Skip("needs util-linux's script")
		}
		line := fmt.Sprintf(`'%s' lock --endpoints %s tty -- sh -c 'kill -TSTP 0; read a; echo inside $a'; read b; echo outside $b`, binary(t), node)
		cmd := exec.CommandContext(bounded(t), script, "-qec", line, os.DevNull)
		cmd.Env, cmd.Stdin = append(cmd.Environ(), "SHELL=/bin/sh"), strings.NewReader("one\ntwo\n")
		startLogged(t, cmd).wantExit(0, "inside one\r\noutside two")
	})

	scenario("bad input", func(t *testing.T) {
		at := "--endpoints " + node.String()
		for _, bad := range []struct{ args, says string }{
			{at + " name true", "then --, then the command"},
			{at + " -- true", "then --, then the command"},
			{at + " name --", "then --, then the command"},
			{at + " --ttl 10ms name -- true", "--ttl must be from 1s to 1h"},
			{at + " --wait -1s name -- true", "--wait cannot be negative"},
			{at + " --data d name -- true", "not both"},
			{at + " name -- ./missing", "no such file"},
			{at + " caf\xe9 -- true", "must be UTF-8"},
			{"--endpoints nowhere name -- true", "HOST:PORT"},
		} {
			startLogged(t, exec.CommandContext(bounded(t), binary(t), strings.Fields("lock "+bad.args)...)).wantExit(2, bad.says)
		}
	})

	scenario("no cluster", func(t *testing.T) {
		startLogged(t, exec.CommandContext(bounded(t), binary(t), "lock", "name", "--", "true")).wantExit(1, "no cluster is running")
	})
}

func TestLockCommandNeedsAMajority(t *testing.T) {
	t.Parallel()
	heavy(t)
	c := composeLocks(t, 3)
	// It outlasts a whole lease after the node that it was using has frozen.
	holder := startLocker(t, c, "job --ttl 4s", "echo started; until test -e frozen; do sleep 0.05; done; sleep 4; "+stubborn)
	holder.awaitOutput("started")
	c.freeze(c.Nodes[0].PIDs()...)
	check(t, os.WriteFile(filepath.Join(holder.Dir, "frozen"), nil, 0o600))
	pids := holder.awaitStubborn()

	c.freeze(c.Nodes[1].PIDs()...)
	late := startLogged(t, exec.CommandContext(bounded(t), binary(t), "lock", "--endpoints", c.Nodes[2].Lock, "--wait=0", "free", "--", "true"))
	holder.wantExit(3, "asked to stop\n"+`the claim on ["job"] is lost, so the command was stopped: the lease was not renewed in time`)
	awaitGone(t, pids)
	late.wantExit(1, "no node answered")
}
