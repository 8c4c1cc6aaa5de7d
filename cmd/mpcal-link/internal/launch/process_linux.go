package launch

import (
	"os/exec"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// tieToParent also gives the child a process group of its own: Ctrl-C then reaches the parent
// alone, which stops its children in order.
func tieToParent(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
}

// CPUTime returns the processor time that the processes have used so far, if all still run.
func CPUTime(pids []int) (total time.Duration, known bool) {
	for _, pid := range pids {
		clock := int32(^pid<<3 | 2) // what clock_getcpuclockid(3) returns
		var used unix.Timespec
		if unix.ClockGettime(clock, &used) != nil {
			return 0, false
		}
		total += time.Duration(used.Nano())
	}
	return total, true
}

// Memory returns the bytes that the processes hold, if all still run. rss counts a shared page
// once for each process, and pss divides it among all that share it.
func Memory(pids []int) (pss, rss uint64, known bool) {
	for _, pid := range pids {
		process, err := procfs.NewProc(pid)
		if err != nil {
			return 0, 0, false
		}
		held, err := process.ProcSMapsRollup()
		if err != nil {
			return 0, 0, false
		}
		pss, rss = pss+held.Pss, rss+held.Rss
	}
	return pss, rss, true
}

// Freeze keeps the processes off the processor until thaw is called.
func Freeze(pids []int) (thaw func()) {
	signalAll(pids, syscall.SIGSTOP)
	return func() { signalAll(pids, syscall.SIGCONT) }
}

func signalAll(pids []int, signal syscall.Signal) {
	for _, pid := range pids {
		_ = syscall.Kill(pid, signal) // fails only if it has ended already
	}
}
