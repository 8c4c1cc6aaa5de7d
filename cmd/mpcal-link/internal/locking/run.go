// Package locking is a client of the module lock, and runs a command under its locks.
// It knows only the HTTP protocol of docs/lock.md, as any other client would.
package locking

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"syscall"
	"time"
)

// The exit statuses that are not the command's own.
const (
	NotGranted = 1
	Lost       = 3
)

var relayed = []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT}

// A Job is a command and the locks that it needs.
type Job struct {
	Nodes   []Node
	Locks   []string
	TTL     time.Duration
	Wait    time.Duration // in the queue
	Command *exec.Cmd
	Guard   []string // a command that calls Guard
}

// Run returns the status to exit with, having said why unless it is the command's. An error is bad input.
func (j Job) Run() (int, error) {
	signals := make(chan os.Signal, len(relayed))
	for _, s := range relayed {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(signals, s)
		}
	}
	defer signal.Stop(signals)
	g, err := newGroup(j.Guard)
	if err != nil {
		return 0, err
	}

	l := &lease{Claim: Claim{Name: claimName(), Locks: j.Locks, TTL: j.TTL.Truncate(time.Millisecond)}, cluster: cluster{nodes: j.Nodes}}
	held, interrupt, err := j.await(l, signals)
	status := 0
	switch _, refused := errors.AsType[Refusal](err); {
	case interrupt != 0:
		status, err = killedBy(interrupt), nil
	case refused:
	case err != nil:
		j.say("was not granted", err)
		status, err = NotGranted, nil
	default:
		status, err = j.supervise(l, held, g, signals)
	}
	g.close()
	if l.answered || interrupt != 0 {
		if err := l.release(); err != nil {
			j.say("was not released, and is left to expire", err)
		}
	}
	return status, err
}

// claimName tells whoever lists a queue where its claims come from.
func claimName() string {
	host, _ := os.Hostname()
	return fmt.Sprintf("%.64s:%d:%s", host, os.Getpid(), rand.Text())
}

func (j Job) say(what string, cause error) {
	fmt.Fprintf(os.Stderr, "the claim on %q %s: %v\n", j.Locks, what, cause)
}

func (j Job) await(l *lease, signals <-chan os.Signal) (held Standing, interrupt syscall.Signal, err error) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	done := make(chan struct{})
	go func() {
		defer close(done)
		held, err = l.acquire(ctx, j.Wait, func() { j.say("waits", errTaken) })
	}()
	select {
	case s := <-signals:
		interrupt = s.(syscall.Signal)
		cancel()
		<-done
	case <-done:
	}
	return held, interrupt, err
}

// supervise returns once the command has ended.
func (j Job) supervise(l *lease, held Standing, g *group, signals <-chan os.Signal) (int, error) {
	j.Command.Env = append(j.Command.Environ(), "MPCAL_LINK_TOKEN="+strconv.FormatInt(held.Token, 10))
	deadline := l.killAt(held)
	if err := g.start(j.Command, deadline); err != nil {
		return 0, err
	}
	// The guard does the same, but a signal to the group may have stopped or killed it.
	// The command itself may have left the group.
	kill := func() { g.signal(syscall.SIGKILL); _ = j.Command.Process.Kill() }
	alarm := time.AfterFunc(time.Until(deadline), kill)
	defer alarm.Stop()

	running, ended := context.WithCancel(context.Background())
	go func() {
		defer ended()
		_ = j.Command.Wait() // the outcome is in ProcessState
	}()
	go func() {
		for {
			select {
			case s := <-signals:
				g.signal(s.(syscall.Signal))
			case <-running.Done():
				return
			}
		}
	}()

	err := l.keep(running, held, func(later time.Time) {
		if time.Now().Before(deadline) && tellDeadline(g.deadlines, later) == nil {
			deadline = later
			alarm.Reset(time.Until(deadline))
		}
	})
	switch {
	case running.Err() != nil && time.Now().Before(deadline):
		if end := j.Command.ProcessState.Sys().(syscall.WaitStatus); end.Signaled() {
			return killedBy(end.Signal()), nil
		}
		return j.Command.ProcessState.ExitCode(), nil
	case running.Err() != nil:
		err = errors.New("the lease ran out")
	case errors.Is(err, errEnded):
		kill() // another may hold the locks already
	default:
		g.signal(syscall.SIGTERM)
	}
	<-running.Done()
	j.say("is lost, so the command was stopped", err)
	return Lost, nil
}

// killedBy is the status that a shell reports.
func killedBy(s syscall.Signal) int { return 128 + int(s) }
