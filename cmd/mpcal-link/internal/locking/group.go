package locking

import (
	"fmt"
	"io"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A group is the process group of a guard, the command and the command's children.
type group struct {
	guard     *exec.Cmd
	deadlines io.Writer
	terminal  bool // the group was given it
}

func newGroup(guardCommand []string) (*group, error) {
	guard := exec.Command(guardCommand[0], guardCommand[1:]...)
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	deadlines, err := guard.StdinPipe()
	if err != nil {
		return nil, err
	}
	ready, err := guard.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := guard.Start(); err != nil {
		return nil, fmt.Errorf("cannot start the command's guard: %w", err)
	}
	_, err = io.Copy(io.Discard, ready)
	return &group{guard: guard, deadlines: deadlines}, err
}

func (g *group) start(command *exec.Cmd, deadline time.Time) error {
	if err := tellDeadline(g.deadlines, deadline); err != nil {
		return fmt.Errorf("the command's guard has ended: %w", err)
	}
	// In a pipeline, the other programs may need the terminal.
	g.terminal = inForeground(unix.Stdin) && inForeground(unix.Stdout)
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.guard.Process.Pid, Foreground: g.terminal, Ctty: unix.Stdin}
	return command.Start()
}

func inForeground(terminal int) bool {
	foreground, err := unix.IoctlGetInt(terminal, unix.TIOCGPGRP)
	return err == nil && foreground == unix.Getpgrp()
}

// signal cannot reach strangers, since the group's number stays taken until close has waited for the guard.
func (g *group) signal(s syscall.Signal) {
	_ = unix.Kill(-g.guard.Process.Pid, s)
	_ = unix.Kill(-g.guard.Process.Pid, syscall.SIGCONT) // a stopped process would not act on it
}

// close kills whatever is left of the group.
func (g *group) close() {
	g.signal(syscall.SIGKILL)
	_ = g.guard.Wait()
	if g.terminal {
		signal.Ignore(syscall.SIGTTOU)
		_ = unix.IoctlSetPointerInt(unix.Stdin, unix.TIOCSPGRP, unix.Getpgrp()) // the terminal may have hung up
	}
}
