package child

import (
	"os/exec"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func dieWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }

// lendTimerSlack sets how late this thread's timers may fire, for cmd to inherit. Go's monitor thread wakes
// every 20 µs, plus the slack, while a process is busy. With one thread to watch, once a millisecond will do,
// which saves a cluster about a tenth of its CPU time. Nothing else depends on it, so errors are ignored.
func lendTimerSlack(cmd *exec.Cmd) (restore func()) {
	slack := 50 * time.Microsecond // the kernel's default
	if slices.Contains(cmd.Environ(), OneThread) {
		slack = time.Millisecond
	}
	_ = unix.Prctl(unix.PR_SET_TIMERSLACK, uintptr(slack), 0, 0, 0)
	return func() { _ = unix.Prctl(unix.PR_SET_TIMERSLACK, 0, 0, 0, 0) }
}
