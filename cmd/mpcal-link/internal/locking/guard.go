package locking

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Guard leads the command's process group, and kills it when the last deadline on standard input
// passes or that input ends. So the command cannot outlast its lease even if Run is killed or frozen.
func Guard() error {
	if unix.Getpgrp() != os.Getpid() {
		return errors.New("the guard must lead a process group")
	}
	signal.Ignore(append(relayed, syscall.SIGTTIN, syscall.SIGTTOU)...)
	suspended := make(chan os.Signal, 1)
	signal.Notify(suspended, syscall.SIGTSTP)
	os.Stdout.Close() // tells Run that signals to the group are now safe

	end := func() { _ = unix.Kill(0, syscall.SIGKILL) }
	alarm := time.AfterFunc(math.MaxInt64, end)
	go func() {
		// After Ctrl-Z nobody would take the terminal back, and the locks would stay held.
		for range suspended {
			_ = unix.Kill(0, syscall.SIGCONT)
		}
	}()
	for {
		var deadline time.Duration
		if binary.Read(os.Stdin, binary.BigEndian, &deadline) != nil {
			end()
			return nil
		}
		alarm.Reset(deadline - machineTime())
	}
}

func tellDeadline(guard io.Writer, deadline time.Time) error {
	// In this order, a pause between the two readings makes the deadline earlier.
	now := machineTime()
	return binary.Write(guard, binary.BigEndian, now+time.Until(deadline))
}

// machineTime is the same in every process, and is not moved by setting the date.
func machineTime() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // fails only for an unknown clock
	return time.Duration(now.Nano())
}
