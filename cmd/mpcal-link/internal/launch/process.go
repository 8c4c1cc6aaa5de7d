// Package launch starts real clusters on loopback, ours, etcd's and Redis's, for the benchmark
// and the end-to-end tests.
//
// All are driven from outside, through the commands that a user would type, so that what is
// measured and tested is the shipped binary. On Linux the kernel ends whatever was started
// here when this process dies, however it dies.
package launch

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"time"
)

const (
	// startLimit is generous because a race-detecting build on a busy machine is slow.
	startLimit   = time.Minute
	stopLimit    = 15 * time.Second
	pollInterval = 20 * time.Millisecond
	tailLines    = 10
)

// A Process is a child whose output goes to a file.
type Process struct {
	cmd     *exec.Cmd
	logPath string
	exited  chan struct{}
}

// Start runs cmd and appends all that it prints to the file at logPath.
func Start(cmd *exec.Cmd, logPath string) (*Process, error) {
	log, err := os.OpenFile(logPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	tieToParent(cmd)

	p := &Process{cmd: cmd, logPath: logPath, exited: make(chan struct{})}
	started := make(chan error)
	go func() {
		// The parent-death signal follows the thread that forked, so that thread must stay.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(p.exited)
		err := cmd.Start()
		started <- err
		if err == nil {
			_ = cmd.Wait() // the outcome is in cmd.ProcessState
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	return p, nil
}

// PID returns the process id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Exited is closed once the process has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Kill ends the process at once and waits until it is gone.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // fails only if it has ended already
	<-p.exited
}

// Stop ends the process as Ctrl-C would, and kills it if that does not work.
func (p *Process) Stop() {
	if p.cmd.Process.Signal(os.Interrupt) == nil {
		select {
		case <-p.exited:
		case <-time.After(stopLimit):
		}
	}
	p.Kill()
}

// CrashSign matches in a log Go's last words, or a spec's step that failed.
var CrashSign = regexp.MustCompile(`panic: |fatal error: |DATA RACE|: in step \S+ of `)

// Log returns all that the process has printed.
func (p *Process) Log() string {
	text, err := os.ReadFile(p.logPath)
	if err != nil {
		return err.Error()
	}
	return string(text)
}

func (p *Process) logTail() string {
	lines := strings.Split(strings.TrimSpace(p.Log()), "\n")
	return strings.Join(lines[max(0, len(lines)-tailLines):], "\n")
}

// await polls until ready succeeds, and gives up as soon as one of the processes ends.
func await(ctx context.Context, ready func(context.Context) error, processes ...*Process) error {
	limited, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	for {
		err := ready(limited)
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		for _, p := range processes {
			select {
			case <-p.exited:
				return fmt.Errorf("it ended with %v:\n%s", p.cmd.ProcessState, p.logTail())
			default:
			}
		}
		if limited.Err() != nil {
			return fmt.Errorf("it does not serve after %v (%w):\n%s", startLimit, err, processes[0].logTail())
		}
		time.Sleep(pollInterval)
	}
}
